"""Syntax trees of whole texts, and what edits are made of: tokens, arguments and parameters."""
