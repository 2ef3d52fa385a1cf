"""The next edit: where else the last few are due."""
