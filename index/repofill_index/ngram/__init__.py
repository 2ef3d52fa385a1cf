"""A language model of the repository: what follows, from where the like was written before."""
