"""Builds a VS Code package with the server inside. See docs/packaging.md."""
