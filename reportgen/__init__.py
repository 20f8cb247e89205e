"""Model-risk committee packs for insurance pricing models."""

__version__ = "0.1.0"
