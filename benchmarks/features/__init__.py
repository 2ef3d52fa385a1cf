"""The speed of every feature, each beside a peer that does the same job."""
