"""Finds a `pub` that Rust's grammar accepts and its compiler doesn't."""

from tree_sitter import Node

from repofill_index.languages.nodes import child_of_type, descendants, parts

_HOLDERS_OF_ITEMS = ("source_file", "mod_item", "declaration_list")


def has_visibility_in_trait(root: Node) -> bool:
    """Whether a member of a trait, or of a trait's implementation, states a visibility."""
    items = descendants(root, lambda node: node.type in _HOLDERS_OF_ITEMS)
    traits = (e for e in items if e.type == "trait_item" or e.child_by_field_name("trait"))
    members = (member for each in traits for member in parts(each.child_by_field_name("body")))
    return any(child_of_type(member, "visibility_modifier") for member in members)
