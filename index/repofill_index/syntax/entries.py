"""Entries: the statements of a block, the members of a class, and the items of any other list."""

import re
from collections.abc import Iterator
from functools import cached_property

from tree_sitter import Node

from repofill_index.languages import node_types
from repofill_index.languages.nodes import ancestors
from repofill_index.syntax.lists import is_parameter_list
from repofill_index.syntax.trees import ParsedText, Span, is_comment

_PUNCTUATION = re.compile(r"[ \t]*([,;])")


class Entry:
    """One entry, with the attributes above it and without the comma after it."""

    def __init__(self, parsed: ParsedText, node: Node, holder: Node) -> None:
        self._parsed, self._node, self._holder = parsed, node, holder
        self.kind = node.type
        self.holder = parsed.span(holder)
        """The span of the list or block that has the entry."""

    @cached_property
    def span(self) -> Span:
        first = self._node
        while (above := first.prev_named_sibling) and above.type == node_types.ATTRIBUTE:
            first = above
        start, end = self._parsed.span(first)[0], self._parsed.span(self._node)[1]
        return start, start + len(self._parsed.text[start:end].rstrip().removesuffix(","))

    @property
    def text(self) -> str:
        return self._parsed.text[slice(*self.span)]

    @property
    def punctuation(self) -> str:
        """The comma or semicolon that follows the entry, if any."""
        found = _PUNCTUATION.match(self._parsed.text, self.span[1])
        return found[1] if found else ""

    @property
    def separator(self) -> str:
        """What has to stand between two entries: a comma, a chain's operator, or nothing."""
        if self.is_in_chain:
            return _operator_of(self._holder)
        marks = (each.punctuation for each in self.all_entries()[:2])
        has_commas = node_types.COMMA_HOLDERS.search(self._holder.type)
        return "," if has_commas else self.punctuation or next(filter(None, marks), "")

    @property
    def is_in_chain(self) -> bool:
        return self._holder.type in node_types.CHAINS

    @property
    def is_keyed(self) -> bool:
        """Whether it is a literal's key with its value, a keyword argument, or an arm."""
        return bool(node_types.KEYED.search(self.kind))

    @property
    def is_arm(self) -> bool:
        return self.is_keyed and bool(node_types.ARMS.search(self.kind))

    @property
    def is_parameter(self) -> bool:
        return is_parameter_list(self._holder)

    @property
    def is_argument(self) -> bool:
        return self._holder.type in node_types.ARGUMENT_LISTS

    @property
    def is_positional(self) -> bool:
        """Whether it is an item of a tuple or the like, whose length is part of its type."""
        return bool(node_types.POSITIONAL_HOLDERS.search(self._holder.type))

    @property
    def is_statement(self) -> bool:
        """Whether it is a statement or a member, and not an item between commas."""
        return not (self.is_in_chain or self.is_keyed or self.separator == ",")

    def all_entries(self) -> list["Entry"]:
        """The entries of the same holder in order, this one included."""
        return [Entry(self._parsed, each, self._holder) for each in _children(self._holder)]


def entries_around(parsed: ParsedText, start: int, end: int) -> Iterator[Entry]:
    """The entries that contain a span, the innermost first. None in a comment."""
    node = parsed.node_at(start, end)
    if is_comment(node):
        return
    for holder in ancestors(node):
        if _operator_of(holder):
            if _operator_of(node) != _operator_of(holder):
                yield Entry(parsed, node, _whole_chain(holder))
        elif node_types.HOLDERS.search(holder.type) and _is_entry(node, holder):
            yield Entry(parsed, node, holder)
        node = holder


def statement_around(parsed: ParsedText, start: int, end: int) -> Entry | None:
    return next((each for each in entries_around(parsed, start, end) if each.is_statement), None)


def entries_of(parsed: ParsedText, holder: Node) -> list[Entry]:
    return [Entry(parsed, each, holder) for each in _children(holder)]


def _children(holder: Node) -> Iterator[Node]:
    operator = _operator_of(holder)
    for child in holder.named_children:
        if operator and _operator_of(child) == operator:
            yield from _children(child)
        elif _is_entry(child, holder):
            yield child


def _is_entry(node: Node, holder: Node) -> bool:
    is_part = node.is_extra or node.type in (node_types.ATTRIBUTE, node_types.STATEMENT_LIST)
    is_head = any(node == holder.child_by_field_name(each) for each in node_types.HEAD_FIELDS)
    return node.is_named and not (is_part or is_head)


def _operator_of(node: Node) -> str:
    """The operator of a chain. Empty for any other node."""
    signs = (each.type for each in node.children) if node.type in node_types.CHAINS else ()
    return next((each for each in signs if each in node_types.CHAIN_OPERATORS), "")


def _whole_chain(node: Node) -> Node:
    while node.parent and _operator_of(node.parent) == _operator_of(node):
        node = node.parent
    return node
