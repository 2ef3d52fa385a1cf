"""Installing llama.cpp and the other dependencies, so it imports the standard library alone."""
