"""An n-gram model of the repository: it predicts tokens from what followed similar text."""
