"""Jinja templates: all the wording of a pack."""
