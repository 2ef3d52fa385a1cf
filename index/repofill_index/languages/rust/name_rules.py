"""Rust's rules for fields in literals and patterns, and for the code in macros' arguments."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from repofill_index.languages.expressions import NOTHING, Attribute, Expression, Fields, Name, This
from repofill_index.languages.name_rules import NameRules
from repofill_index.languages.nodes import first
from repofill_index.languages.reader import Reader

_COPIED = re.compile(r"&(?!.*\bmut\b)|\*|(?:[iuf](?:\d+|size)|bool|char)$")
_COPIED_VALUE = re.compile(
    r"^&(?!mut)|\.(?:len|count|is_\w+|as_str|trim)\(\)$| (?:[-*/%<>]|[=!<>]=|as) "
)
# How many arguments come before a macro's format string, by the end of the macro's name.
_ARGUMENTS_BEFORE_FORMAT = {"assert_eq": 2, "assert_ne": 2, "assert": 1, "vec": 99, "concat": 99}


class RustNames(NameRules):
    shorthands = frozenset({"shorthand_field_initializer", "shorthand_field_identifier"})
    predeclared = frozenset({"self", "Self", "crate", "super", "std", "core", "alloc", "_"})
    overriding = "traits"

    def key(self, reader: Reader, name: Node) -> Expression:
        entry, text = name.parent, reader.text(name)
        if entry is None or entry.parent is None:
            return None
        following = name.next_sibling
        # Macros have their own namespace, so a call refers only to a macro that this file defines.
        if following and following.type == "!":
            named = reader.scope.file.module.named(text)
            return None if any(each.head.startswith("macro") for each in named) else NOTHING
        # The `Item` in `Iterator<Item = T>` is a member of the trait.
        if entry.type == "type_binding" and name == entry.child_by_field_name("name"):
            return Attribute(None, text)
        if entry.type == "token_tree":
            return Attribute(None, text) if following and following.type == ":" else None
        is_field = name.type.endswith("field_identifier") or entry.type in self.shorthands
        if is_field and entry.type.endswith("field_initializer"):
            return Attribute(_fields_of(reader, entry.parent.parent), text)
        if is_field and entry.type == "field_pattern":
            return Attribute(_fields_of(reader, entry.parent), text)
        return None

    def quoted(self, reader: Reader, string: Node, start: int, end: int) -> Expression:
        """Resolves a variable that a format string captures, as in `"{name}"`."""
        literal = string.parent
        tokens = literal.parent if literal and string.type == "string_content" else None
        if literal is None or tokens is None or tokens.type != "token_tree":
            return None
        head, tail = reader.source[literal.start_byte : start], reader.source[end : end + 1]
        opens_field = (len(head) - len(head.rstrip(b"{"))) % 2 and tail in (b"}", b":")
        is_width = tail == b"$" and re.search(rb"\{[^{}]*:[^{}]*$", head)
        macro = reader.text(tokens.prev_named_sibling)
        least = next((n for name, n in _ARGUMENTS_BEFORE_FORMAT.items() if macro.endswith(name)), 0)
        commas = sum(c.type == "," and c.end_byte < start for c in tokens.children)
        is_format = _follows_macro(tokens) and commas >= least
        return Name(reader.between(start, end)) if is_format and (opens_field or is_width) else None

    def is_moved(self, written_type: str) -> bool:
        """Assumes a move unless the type is a primitive, a pointer or a shared reference."""
        return not _COPIED.match(written_type.partition(":")[2].strip())

    def may_reuse(self, expression: str) -> bool:
        """Only for what is surely copied: a shared reference, a number or a condition."""
        return bool(_COPIED_VALUE.search(expression))

    def expand_macros(self, source: bytes, root: Node, positions: Sequence[int]) -> bytes:
        """Rewrites a macro whose arguments are expressions as a call, `name_(...)`."""
        from tree_sitter import Language, Parser
        from tree_sitter_rust import language as rust_grammar

        parser, expanded = Parser(Language(rust_grammar())), bytearray(source)
        for macro in {found for position in positions if (found := _macro_at(root, position))}:
            start, call = macro.start_byte, bytearray(source[slice(*macro.byte_range)])
            for position, sign in _call_punctuation(macro.children[-1]):
                call[position - start] = ord(sign)
            if not parser.parse(b"fn f() { %s; }" % call).root_node.has_error:
                expanded[start : macro.end_byte] = call
        return bytes(expanded)


def _fields_of(reader: Reader, literal: Node | None) -> Expression:
    """The fields of the struct or enum variant that a literal or a pattern names."""
    named = reader.expression(first(literal))
    return This() if isinstance(named, This) else Fields(named)


def _follows_macro(tokens: Node) -> bool:
    return tokens.prev_sibling is not None and tokens.prev_sibling.type == "!"


def _macro_at(root: Node, position: int) -> Node | None:
    """The macro call whose arguments contain the position, unless they are in braces."""
    node = root.descendant_for_byte_range(position, position + 1)
    while node and node.parent and node.parent.type in ("token_tree", "macro_invocation"):
        if node.parent.type == "macro_invocation":
            is_argument = node.type == "token_tree" and node.children[0].type != "{"
            return node.parent if is_argument else None
        node = node.parent
    return None


def _call_punctuation(outermost: Node) -> Iterator[tuple[int, str]]:
    pending = [outermost]
    while pending:
        tokens = pending.pop()
        mark = tokens.prev_sibling
        # A `!` marks a macro only right after a name, so `!(a || b)` is not one.
        if mark and _follows_macro(tokens) and mark.prev_sibling:
            name = mark.prev_sibling
            if "identifier" in name.type and name.end_byte == mark.start_byte:
                yield from ((mark.start_byte, "_"), (tokens.start_byte, "("))
                yield tokens.end_byte - 1, ")"
                yield from ((c.start_byte, ",") for c in tokens.children if c.type == ";")
        pending += [child for child in tokens.children if child.type == "token_tree"]
