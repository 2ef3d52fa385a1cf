"""Replays later commits, with only earlier ones to learn from."""
