"""Finds and counts the syntax errors in a parse."""

import re

from tree_sitter import Node

from repofill_index.languages.language import Language

# How much text on each side of a span is parsed. This takes a millisecond or two.
_REACH_CHARS = 5_000
_TOP_LEVEL = re.compile(r"\n\n(?=[^\s)\]}])")


def syntax_errors(root: Node) -> list[Node]:
    """The outermost nodes that are errors or missing tokens."""
    errors = []
    pending = [root] if root.has_error else []
    while pending:
        node = pending.pop()
        inner = [] if node.is_error else [child for child in node.children if child.has_error]
        pending += inner
        if not inner:
            errors.append(node)
    return errors


def count_syntax_errors(language: Language, text: str) -> int:
    """The number of syntax errors in a text, whose language must have a grammar."""
    return len(syntax_errors(language.parse(language.parsable(text)).root_node))


def whole_definitions(text: str, start: int, end: int) -> tuple[int, int]:
    """The range to parse to check a span: all the text or, in a big file, nearby definitions."""
    first, last = max(0, start - _REACH_CHARS), end + _REACH_CHARS
    if first and (found := _TOP_LEVEL.search(text, first, start)):
        first = found.end()
    if last < len(text):
        last = max((found.start() for found in _TOP_LEVEL.finditer(text, end, last)), default=last)
    return first, last
