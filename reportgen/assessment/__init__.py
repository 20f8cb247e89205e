"""Runs the checks on a book and assembles the results, for each kind of pack."""
