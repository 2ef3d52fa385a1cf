"""Finds functions from plain words or from code, by BM25 and embeddings together."""
