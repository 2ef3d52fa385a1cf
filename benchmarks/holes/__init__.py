"""Whether a model that knows the true text gets it into the file unspoiled."""
