"""Decides whether an identifier refers to a name or declares one, in any grammar."""

import re

from tree_sitter import Node

from repofill_index.languages.facts import FileFacts

_USES = ("identifier", "type_identifier", "package_identifier", "shorthand_property_identifier")
_DECLARING_FIELDS = ("name", "key", "pattern", "alias", "label", "parameter", "field", "attribute")
# Nodes whose `name` field is a reference, and not a declaration.
_NAMING = re.compile(
    r"jsx_\w+_element|method_invocation|\w*annotation|struct_expression|generic_type$"
)
_DECLARING = re.compile(
    r"import|use_|package_(?:declaration|clause)|global_|nonlocal_|parameters$|splat_pattern"
    r"|as_pattern_target|lifetime|_label$|label\w*_statement|^attribute_item"
)


def is_reference(file: FileFacts, node: Node) -> bool:
    parent = node.parent
    if node.type not in _USES or parent is None or is_declaration(node):
        return False
    before = file.source[max(0, node.start_byte - 80) : node.start_byte].rstrip()
    if before.endswith((b".", b"::")) and not before.endswith(b".."):
        return False
    if parent.child_by_field_name("object") and parent.child_by_field_name("name") == node:
        return False
    is_lower, outer = (node.text or b"")[:1].islower(), parent
    while outer.type.startswith("token_") and outer.parent:
        outer = outer.parent
    # The names in a macro's definition are looked up where the macro is used.
    if outer.type == "macro_rule":
        return False
    if parent.type == "token_tree" and is_lower:
        # In a macro's arguments, a lower-case word counts only if it is called or starts a path.
        return file.source.startswith((b"(", b"::"), node.end_byte)
    return not (is_lower and parent.type.startswith("jsx_") and parent.type.endswith("_element"))


def is_declaration(node: Node) -> bool:
    parent = node.parent
    if parent is None:
        return False
    if any(parent.child_by_field_name(field) == node for field in _DECLARING_FIELDS):
        return not _NAMING.match(parent.type)
    is_lower = (node.text or b"")[:1].islower()
    holder = parent.parent if parent.type == "dotted_name" and parent.parent else parent
    is_captured = is_lower and "pattern" in holder.type and holder.type != "as_pattern"
    return is_captured or bool(_DECLARING.search(holder.type))


def declares_variable(file: FileFacts, node: Node) -> bool:
    """Whether the node declares a variable, as opposed to a member or an argument's label."""
    if node.type != "identifier" or node.parent is None:
        return False
    is_label = re.search("argument|attribute|field|access", node.parent.type)
    is_member = file.source.endswith((b".", b"::"), 0, node.start_byte)
    return not (is_label or is_member) and is_declaration(node)
