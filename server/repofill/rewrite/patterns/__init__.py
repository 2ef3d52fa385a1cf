"""Edits from an example, which is a past commit's hunk or one that the user has just made.

`pattern` finds the nodes that the example changed, `matching` lays them over the `target`, and
`conditions` drops coincidences. `apply_pattern` writes the new code, and `comments` keeps the rest.
"""
