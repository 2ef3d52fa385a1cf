"""Fits the weights that the product is packaged with."""
