"""How much of a text is likely enough to show, and learning that from what the user types."""
