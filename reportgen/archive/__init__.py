"""Manifest, ledger, sign-off and verification."""
