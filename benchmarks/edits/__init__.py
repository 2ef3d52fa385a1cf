"""Next edits: replaying real commits one edit at a time."""
