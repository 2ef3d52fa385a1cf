"""Finds code that is like the code before the cursor, by BM25."""
