"""Search over the open folders, for a command or an editor."""
