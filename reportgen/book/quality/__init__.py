"""Sets aside the rows that cannot be used, reconciles the rest, and stops the build at a mistake in the inputs."""
