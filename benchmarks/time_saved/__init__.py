"""Typing time saved, for a person who has to read what is shown."""
