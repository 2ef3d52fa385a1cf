"""Finds, reads and watches a folder's files, and decides which of them may be used."""
