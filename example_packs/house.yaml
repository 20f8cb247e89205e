# Shared by every example.
look:
  firm: Example Insurer
  marking: Simulated data
