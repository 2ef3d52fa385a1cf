"""Which files of a folder count, their text, and when they change."""
