"""Colour and type, for the pages and the charts alike."""
