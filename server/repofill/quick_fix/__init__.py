"""Patches that repeat what the repository's history did."""
