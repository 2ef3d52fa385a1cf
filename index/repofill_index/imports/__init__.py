"""Finds the import that an unbound name needs, and writes it where it works."""
