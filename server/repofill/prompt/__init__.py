"""What the model reads: candidates, ranked on one scale, cut to a budget, and kept in place."""
