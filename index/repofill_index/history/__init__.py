"""Past fixes, mined from git."""
