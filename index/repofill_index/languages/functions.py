"""Finds a file's functions that have a body, including nested and unnamed ones."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import tree_sitter
from tree_sitter import Node

from repofill_index.languages import node_types
from repofill_index.languages.language import Language
from repofill_index.languages.nodes import child_by_fields, child_of_type

# How deeply nested functions are listed. Each level repeats the text of those inside it.
MAX_NESTING = 6
# An unnamed function with fewer lines is not worth searching for.
MIN_UNNAMED_LINES = 3
MAX_NAME_CHARS = 120

# The node types whose names qualify the functions inside them.
_OWNERS = (
    "class_definition", "class_declaration", "abstract_class_declaration", "class_specifier",
    "struct_specifier", "struct_declaration", "record_declaration", "interface_declaration",
    "enum_declaration", "impl_item", "trait_item", "property_declaration",
    "class", "module", "trait_declaration", "object_declaration",
)  # fmt: skip
# The fields in which an assignment, a field or a key names the function that it holds.
_NAMING_FIELDS = ("name", "left", "key", "property", "declarator")
_WRAPPERS = ("expression_list", "literal_element", "parenthesized_expression", "as_expression")
# How many nodes above a function its name is looked for: enough for `name = f(g(function))`.
_WRAPPING_STEPS = 5
_ENDS_NAMING = re.compile(r"statement|block|body|binary|^array$")
_QUOTES = ("'", '"', "`")
_NAME = re.compile(r"[\w$.]+")
_TYPE_ARGUMENTS = re.compile(r"[<\[].*", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Function:
    owner: str
    """The dotted names of the classes and functions around the function."""
    name: str
    node: Node


def functions_under(language: Language, root: Node) -> Iterator[Function]:
    """The functions in a tree, in order of their starts."""
    nodes = tree_sitter.QueryCursor(_query(language)).captures(root).get("found", [])
    around: list[tuple[Node, str]] = []
    for node in sorted(nodes, key=lambda node: (node.start_byte, -node.end_byte)):
        while around and around[-1][0].end_byte <= node.start_byte:
            around.pop()
        if len(around) >= MAX_NESTING or node == root:
            continue
        if node.type in _OWNERS:
            spelled = _field(node, "name") or _field(node, "type")
            around.append((node, _TYPE_ARGUMENTS.sub("", spelled)))
            continue
        if not (node.child_by_field_name("body") or child_of_type(node, "function_body")):
            continue
        name = _own_name(node) or _given_name(node, steps=1)
        is_long = node.end_point.row - node.start_point.row + 1 >= MIN_UNNAMED_LINES
        # Skip an unnamed function that is short, or is only part of a named one.
        is_part = (outer and each.type in node_types.FUNCTIONS for each, outer in around)
        if not name and (not is_long or any(is_part)):
            continue
        name = name or _given_name(node, steps=_WRAPPING_STEPS)
        owner, _, last = name.replace("::", ".").rpartition(".")
        owners = filter(None, [*(outer for _, outer in around), _receiver(node), owner])
        yield Function(".".join(owners), last or _callback_name(node), node)
        around.append((node, last))


def name_of(node: Node) -> str:
    """The name that a declaration or an assignment defines. Empty for any other node."""
    named = child_by_fields(node, ("name", "left", "declarator"))
    name = _text(named) if named else ""
    return name if _NAME.fullmatch(name) else ""


@cache
def _query(language: Language) -> tree_sitter.Query:
    grammar = language.grammar
    known = (k for k in node_types.FUNCTIONS + _OWNERS if grammar.id_for_node_kind(k, True))
    return tree_sitter.Query(grammar, f"[{' '.join(f'({kind})' for kind in known)}] @found")


def _own_name(function: Node) -> str:
    declarator = whole = function.child_by_field_name("declarator")
    if declarator is None or "lambda" in function.type:
        operator = _field(function, "operator")
        return f"operator{operator}" if operator else _field(function, "name")
    # In C, pointers, references and the parameters are all wrapped around the name.
    while declarator.type.endswith("_declarator") and declarator.named_children:
        inner = declarator.child_by_field_name("declarator")
        declarator = inner or declarator.named_children[-1]
    name = _text(declarator)
    is_macro = name.isupper() and function.child_by_field_name("type") is None
    return _text(whole) if is_macro and whole else name


def _given_name(function: Node, steps: int) -> str:
    """The name that an assignment, a field or a key gives a function, at most `steps` nodes up."""
    node = function
    while (parent := node.parent) and steps and not _ENDS_NAMING.search(parent.type):
        if parent.type not in _WRAPPERS:
            if name := next(filter(None, (_field(parent, f) for f in _NAMING_FIELDS)), ""):
                return name.replace(".prototype.", ".").strip("'\"")
            steps -= 1
        node = parent
    return ""


def _callback_name(function: Node) -> str:
    """Names a callback after the call that it is passed to, such as `app.get("/users")`."""
    arguments = function.parent
    if arguments and arguments.type == "argument":
        arguments = arguments.parent
    call = arguments.parent if arguments and "argument" in arguments.type else None
    if arguments is None or call is None or not (callee := _field(call, "function")):
        return "(unnamed)"
    first = _text(arguments.named_child(0) or function)
    return f"{callee}({first if first.endswith(_QUOTES) else ''})"


def _receiver(method: Node) -> str:
    receiver = _TYPE_ARGUMENTS.sub("", _field(method, "receiver"))
    return "".join(re.findall(r"\w+", receiver)[-1:])


def _field(node: Node, field: str) -> str:
    child = node.child_by_field_name(field)
    return _text(child) if child else ""


def _text(node: Node) -> str:
    return " ".join((node.text or b"")[:MAX_NAME_CHARS].decode(errors="ignore").split())
