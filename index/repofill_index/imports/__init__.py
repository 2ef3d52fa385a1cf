"""Finds the import that an unbound name needs, and where in the file to add it."""
