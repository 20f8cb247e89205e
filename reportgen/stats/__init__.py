"""Pure functions on arrays. Nothing here knows of specs or packs."""
