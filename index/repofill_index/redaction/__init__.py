"""Finds the secrets in a text: by their shape, and by the record that names them."""
