"""Usable rows in; bands and additive sums out. The last room that sees a row."""
