"""Fits generated text to the code at the cursor, by pure functions of a `Position` and the text."""
