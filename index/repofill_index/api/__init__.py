"""The public front. Outside this package, nothing else of the index may be imported."""
