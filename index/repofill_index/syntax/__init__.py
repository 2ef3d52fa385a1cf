"""Syntax trees, and the parts that edits work on: tokens, arguments and parameters."""
