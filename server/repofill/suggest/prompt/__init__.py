"""Which context the model reads, given how fast it reads and what it has read already."""
