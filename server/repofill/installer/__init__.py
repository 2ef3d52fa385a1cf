"""Installs the dependencies, so all but `cleanup` imports the standard library alone."""
