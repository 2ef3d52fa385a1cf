"""Whether the prompt has the names that real commits went on to write."""
