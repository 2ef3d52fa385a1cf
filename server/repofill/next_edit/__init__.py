"""The next edit: another place that needs what the user has just changed."""
