"""How often a missing import is added, and whether it works."""
