"""Finds the secrets in a text, by their format or by the name that they are assigned to."""
