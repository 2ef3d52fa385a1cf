"""Trains the encoder, and measures how well functions are found."""
