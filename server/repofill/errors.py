"""The error type whose message is shown to the user."""


class UserError(Exception):
    """A problem that the user can fix. The message is one line, and says how."""
