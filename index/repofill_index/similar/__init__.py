"""Finds code: like that before the cursor in `index.py`, and by meaning in `functions.py`."""
