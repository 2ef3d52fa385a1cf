"""Installs repofill's dependencies, so it needs only the standard library (except `cleanup`)."""
