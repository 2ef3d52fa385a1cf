"""Fitting a text to the code around the cursor. Pure functions of a `Position` and the text."""
