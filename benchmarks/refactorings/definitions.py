"""Definitions and calls, read from the grammars alone. Nothing here is the product's."""

import re
from collections.abc import Collection, Iterator
from functools import cache
from typing import NamedTuple

from tree_sitter import Language, Node, Query, QueryCursor

from benchmarks.quality.grammars import Grammar, grammar_for
from benchmarks.quality.sources import Span, parse

_QUERIES = {
    "python": """
        (module [(function_definition name: (_) @function)
          (decorated_definition (function_definition name: (_) @function))])
        (class_definition (block [(function_definition name: (_) @method)
          (decorated_definition (function_definition name: (_) @method))]))
        (class_definition name: (_) @class)
        (class_definition (block (expression_statement (assignment left: (identifier) @field))))
        (function_definition name: (_) @_name (#eq? @_name "__init__") (block (expression_statement
          (assignment left: (attribute object: (identifier) attribute: (_) @field)))))
        (function_definition (block (expression_statement (assignment left: (identifier) @local))))
    """,
    "typescript": """
        (function_declaration name: (_) @function)
        (program (export_statement (_ (variable_declarator name: (identifier) @function
          value: (arrow_function)))))
        (class_body (method_definition name: (_) @method))
        (method_signature name: (_) @method)
        (abstract_method_signature name: (_) @method)
        (class_declaration name: (_) @class)
        (interface_declaration name: (_) @class)
        (type_alias_declaration name: (_) @class)
        (public_field_definition name: (_) @field)
        (interface_body (property_signature name: (property_identifier) @field))
        (type_alias_declaration (object_type (property_signature (property_identifier) @field)))
        (statement_block (lexical_declaration (variable_declarator name: (identifier) @local)))
    """,
    "go": """
        (function_declaration name: (_) @function)
        (method_declaration name: (_) @method)
        (method_elem name: (_) @method)
        (type_spec name: (_) @class)
        (field_declaration name: (_) @field)
        (short_var_declaration left: (_ . (identifier) @local))
    """,
    "java": """
        (method_declaration name: (_) @method)
        (constructor_declaration name: (_) @constructor)
        (class_declaration name: (_) @class)
        (interface_declaration name: (_) @class)
        (enum_declaration name: (_) @class)
        (field_declaration declarator: (_ name: (_) @field))
        (local_variable_declaration declarator: (_ name: (_) @local))
    """,
    "rust": """
        (source_file (function_item name: (_) @function))
        (impl_item (declaration_list (function_item name: (_) @method)))
        (trait_item (declaration_list [(function_item name: (_) @method)
          (function_signature_item name: (_) @method)]))
        (struct_item name: (_) @class)
        (enum_item name: (_) @class)
        (trait_item name: (_) @class)
        (field_declaration name: (_) @field)
        (let_declaration pattern: (identifier) @local)
    """,
}
LANGUAGES = tuple(_QUERIES)

_PARAMETER_LISTS = ("parameters", "formal_parameters", "parameter_list")
_ARGUMENT_LISTS = ("arguments", "argument_list", "token_tree")
_BEFORE_A_LIST = ("type_arguments", "type_parameters", "optional_chain", "?.", "?", "!", "::", "=")
_RECEIVERS = ("self", "cls", "this")
_VARIADIC = re.compile(r"^\*|^/$|^[^=]*\.\.\.")


class Parameter(NamedTuple):
    name: str
    """Empty for a pattern, a separator, or one that takes any number of arguments."""
    name_span: Span
    span: Span
    is_optional: bool
    group: int | None
    """The start of a group such as Go's `a, b int`. `span` is then only the name's."""


class CallOrHead(NamedTuple):
    """A name with the arguments or the parameters that follow it."""

    name: Node
    brackets: Node

    @property
    def is_call(self) -> bool:
        return self.brackets.type in _ARGUMENT_LISTS

    @property
    def lines(self) -> range:
        """Line numbers, from 1. A declaration's include its annotations and decorators."""
        first = self.name if self.is_call else self.name.parent or self.name
        if first.parent and first.parent.type == "decorated_definition":
            first = first.parent
        return range(first.start_point[0] + 1, self.brackets.end_point[0] + 2)

    @property
    def items(self) -> list[list[Node]]:
        """The nodes of each argument or parameter."""
        found: list[list[Node]] = [[]]
        for child in self.brackets.children[1:-1]:
            if child.type == ",":
                found.append([])
            elif "comment" not in child.type:
                found[-1].append(child)
        return [item for item in found if item]

    @property
    def has_receiver(self) -> bool:
        return any(text_of(_name_in(item[-1])) in _RECEIVERS for item in self.items[:1])

    @property
    def parameters(self) -> list[Parameter]:
        """The parameters, without the receiver."""
        found = []
        for *_, node in self.items[self.has_receiver :]:
            names, name = node.children_by_field_name("name"), _name_in(node)
            if len(names) > 1:
                found += [
                    Parameter(text_of(n), n.byte_range, n.byte_range, False, node.start_byte)
                    for n in names
                    if n.is_named
                ]
                continue
            is_plain = name.type == "identifier" and not _VARIADIC.match(text_of(node))
            is_optional = bool(node.child_by_field_name("value")) or "optional" in node.type
            spelled = text_of(name) if is_plain else ""
            found.append(Parameter(spelled, name.byte_range, node.byte_range, is_optional, None))
        return found


def language_of(path: str) -> str:
    grammar = grammar_for(path)
    return grammar.language if grammar else ""


def tree_of(path: str, text: str) -> Node:
    """Parses with non-ASCII characters replaced, so that byte offsets count characters."""
    grammar = grammar_for(path)
    assert grammar is not None
    return parse(re.sub(r"[^\0-\x7f]", "x", text), grammar)


def text_of(node: Node) -> str:
    return (node.text or b"").decode()


def definitions_in(path: str, tree: Node) -> list[tuple[str, Node]]:
    """Each name with its kind, in the order of the text."""
    captures = QueryCursor(_query(grammar_for(path))).captures(tree)
    found = [(kind, n) for kind, nodes in captures.items() if kind[0] != "_" for n in nodes]
    return sorted(found, key=lambda each: each[1].start_byte)


def lists_after(names: Collection[str], tree: Node) -> Iterator[CallOrHead]:
    """The calls and the declarations of functions with those names."""
    for word in re.finditer(r"[\w$#]+", text_of(tree)):
        if word[0] in names:
            start, end = (tree.start_byte + offset for offset in word.span())
            node = tree.descendant_for_byte_range(start, end)
            if node and node.byte_range == (start, end) and (listed := list_after(node)):
                yield listed


def list_after(name: Node) -> CallOrHead | None:
    node = name
    while True:
        while node.next_sibling is None:
            if node.parent is None:
                return None
            node = node.parent
        if (node := node.next_sibling).type not in _BEFORE_A_LIST:
            break
    if node.type == "arrow_function":
        node = node.child_by_field_name("parameters") or node
    is_list = node.type in _PARAMETER_LISTS + _ARGUMENT_LISTS and text_of(node).startswith("(")
    is_bases = node.parent is not None and node.parent.type == "class_definition"
    return CallOrHead(name, node) if is_list and not is_bases else None


def ancestors(node: Node) -> Iterator[Node]:
    while node.parent:
        yield (node := node.parent)


def _name_in(parameter: Node) -> Node:
    named = parameter.child_by_field_name("name") or parameter.child_by_field_name("pattern")
    if parameter.type in ("typed_parameter", "self_parameter"):
        return parameter.children[0 if parameter.type == "typed_parameter" else -1]
    return named or parameter


@cache
def _query(grammar: Grammar) -> Query:
    return Query(Language(grammar.load()), _QUERIES[grammar.language])
