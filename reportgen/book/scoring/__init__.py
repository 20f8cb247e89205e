"""Scores rows with a fitted model, which is read as data and never run as code."""
