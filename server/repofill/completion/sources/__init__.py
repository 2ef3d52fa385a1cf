"""The two sources of a `Continuation`: the repository's n-gram model, and the language model."""
