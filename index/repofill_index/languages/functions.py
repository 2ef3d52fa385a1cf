"""The functions of a file that have a body, nested ones and callbacks included."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import tree_sitter
from tree_sitter import Node

from repofill_index.languages.language import Language

# A function's text holds those inside it, so deep nesting would be read over and over.
MAX_NESTING = 6
# A shorter callback says too little to be looked for.
MIN_CALLBACK_LINES = 3
MAX_NAME_CHARS = 120

# tree-sitter's grammars share these names, and each has some of them.
_FUNCTIONS = (
    "function_definition", "function_declaration", "function_item", "function_expression",
    "generator_function_declaration", "generator_function", "arrow_function", "func_literal",
    "method_definition", "method_declaration", "constructor_declaration",
    "compact_constructor_declaration", "local_function_statement",
)  # fmt: skip
_OWNERS = (
    "class_definition", "class_declaration", "abstract_class_declaration", "class_specifier",
    "struct_specifier", "struct_declaration", "record_declaration", "interface_declaration",
    "enum_declaration", "impl_item", "trait_item",
)  # fmt: skip
# Where an assignment, a field or a key has the name that it gives to a function.
_NAMING_FIELDS = ("name", "left", "key", "property")
_TYPE_ARGUMENTS = re.compile(r"[<\[].*", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Function:
    owner: str
    """The dotted names of the classes and functions around it."""
    name: str
    node: Node


def functions_in(language: Language, source: bytes) -> Iterator[Function]:
    """In the order in which they start. `source` is `language.parsable` of a text."""
    root = language.parse(source).root_node
    nodes = tree_sitter.QueryCursor(_query(language)).captures(root).get("found", [])
    around: list[tuple[Node, str]] = []
    for node in sorted(nodes, key=lambda node: (node.start_byte, -node.end_byte)):
        while around and around[-1][0].end_byte <= node.start_byte:
            around.pop()
        if len(around) >= MAX_NESTING or node.child_by_field_name("body") is None:
            continue
        if node.type in _OWNERS:
            around.append((node, _type_name(_field(node, "name") or _field(node, "type"))))
        elif name := _name(node):
            owner, _, name = name.replace("::", ".").rpartition(".")
            owners = filter(None, [*(name for _, name in around), _receiver(node), owner])
            yield Function(".".join(owners), name, node)
            around.append((node, name))
        elif not any(name for _, name in around) and (name := _callback_name(node)):
            yield Function("", name, node)
            around.append((node, ""))


@cache
def _query(language: Language) -> tree_sitter.Query:
    grammar = language.grammar
    kinds = [kind for kind in _FUNCTIONS + _OWNERS if grammar.id_for_node_kind(kind, True)]
    return tree_sitter.Query(grammar, f"[{' '.join(f'({kind})' for kind in kinds)}] @found")


def _name(function: Node) -> str:
    if declarator := function.child_by_field_name("declarator"):
        # In C, pointers, references and the parameters are all wrapped around the name.
        while declarator.type.endswith("_declarator") and declarator.named_children:
            inner = declarator.child_by_field_name("declarator")
            declarator = inner or declarator.named_children[-1]
        return _text(declarator)
    if name := _field(function, "name"):
        return name
    parent = function.parent
    names = (_field(parent, field) for field in _NAMING_FIELDS) if parent else ()
    return next(filter(None, names), "").replace(".prototype.", ".").strip("'\"")


def _callback_name(function: Node) -> str:
    """Such as `app.get("/users")`, for the function that is passed to that call."""
    arguments = function.parent
    call = arguments.parent if arguments else None
    lines = function.end_point.row - function.start_point.row + 1
    if arguments is None or call is None or lines < MIN_CALLBACK_LINES:
        return ""
    callee, first = _field(call, "function"), arguments.named_children[0]
    if not re.fullmatch(r"[\w$.]+", callee):
        return ""
    return f"{callee}({_text(first) if 'string' in first.type else ''})"


def _receiver(method: Node) -> str:
    receiver = _TYPE_ARGUMENTS.sub("", _field(method, "receiver"))
    return "".join(re.findall(r"\w+", receiver)[-1:])


def _type_name(spelled: str) -> str:
    return _TYPE_ARGUMENTS.sub("", spelled)


def _field(node: Node, field: str) -> str:
    child = node.child_by_field_name(field)
    return _text(child) if child else ""


def _text(node: Node) -> str:
    return " ".join((node.text or b"")[:MAX_NAME_CHARS].decode(errors="ignore").split())
