"""Models on another program's server. `discovery` finds its kind, and `engine` decodes."""
