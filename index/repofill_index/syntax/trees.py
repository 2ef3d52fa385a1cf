"""Parses the versions of a file incrementally, each from the tree of the one before."""

import threading
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from tree_sitter import Node, Parser, Point, Tree

from repofill_index.changes import changed_span
from repofill_index.languages import node_types
from repofill_index.languages.language import Language
from repofill_index.languages.registry import detect_language
from repofill_index.languages.syntax_errors import syntax_errors

# How many trees are cached: a few versions each of the edited file and the files that it affects.
_KEPT_TREES = 12

Span = tuple[int, int]


class ParsedText:
    """A text with its tree. Offsets count characters, and positions count the parsed bytes."""

    def __init__(self, path: str, text: str, source: bytes, tree: Tree) -> None:
        self.path = path
        self.text = text
        self.source = source
        self.tree = tree
        self.root = tree.root_node
        self._is_plain = len(source) == len(text) and text.isascii()

    @property
    def language(self) -> Language:
        return detect_language(self.path)

    @cached_property
    def error_count(self) -> int:
        return len(syntax_errors(self.root))

    def position(self, offset: int) -> int:
        if self._is_plain:
            return offset
        row = int(self._text_starts.searchsorted(offset, "right")) - 1
        head = self.text[self._text_starts[row] : offset]
        return int(self._source_starts[row]) + len(head.encode(errors="replace"))

    def offset(self, position: int) -> int:
        if self._is_plain:
            return position
        row = int(self._source_starts.searchsorted(position, "right")) - 1
        start, size = int(self._text_starts[row]), position - int(self._source_starts[row])
        head = self.text[start : start + size].encode(errors="replace")[:size]
        return start + len(head.decode(errors="ignore"))

    def node_at(self, start: int, end: int) -> Node:
        """The smallest node that covers these offsets."""
        found = self.root.descendant_for_byte_range(self.position(start), self.position(end))
        return found or self.root

    def node_after(self, offset: int) -> Node:
        """The smallest node that covers the character at an offset, or the end of the text."""
        return self.node_at(offset, min(offset + 1, len(self.text)))

    def span(self, node: Node) -> Span:
        return self.offset(node.start_byte), self.offset(node.end_byte)

    def text_of(self, node: Node) -> str:
        return self.text[slice(*self.span(node))]

    @cached_property
    def _text_starts(self) -> NDArray[np.int64]:
        return np.cumsum([0, *(len(line) + 1 for line in self.text.split("\n")[:-1])])

    @cached_property
    def _source_starts(self) -> NDArray[np.int64]:
        """Each line's byte position. A language's `rewrite` may change a line's length."""
        return np.cumsum([0, *(len(line) + 1 for line in self.source.split(b"\n")[:-1])])


class TreeCache:
    """Keeps recent trees for reuse and incremental parsing. Safe to share between threads."""

    def __init__(self) -> None:
        self._kept: list[ParsedText] = []
        """The cached trees, the most recently used last."""
        self._lock = threading.Lock()

    def parse(self, path: str, text: str) -> ParsedText:
        """The tree of a text, whose language must have a grammar."""
        with self._lock:
            versions = [each for each in reversed(self._kept) if each.path == path]
        parsed = next((each for each in versions if each.text == text), None)
        if parsed is None:
            language = detect_language(path)
            source = language.parsable(text)
            if versions:
                parsed = reparse(versions[0], text, source)
            else:
                parsed = ParsedText(path, text, source, language.parse(source))
        with self._lock:
            others = [each for each in self._kept if each is not parsed]
            self._kept = [*others[1 - _KEPT_TREES :], parsed]
        return parsed


def reparse(known: ParsedText, text: str, source: bytes) -> ParsedText:
    """Parses a new version of a text incrementally from the known one."""
    tree = parse_changed(known.language, known.tree, known.source, source)
    return ParsedText(known.path, text, source, tree)


def parse_changed(language: Language, old_tree: Tree, old: bytes, new: bytes) -> Tree:
    """Parses `new` incrementally from the tree of `old`, which is left unchanged."""
    start, new_end, old_end = changed_span(old, new)
    tree = old_tree.copy()
    points = _point(old, start), _point(old, old_end), _point(new, new_end)
    tree.edit(start, old_end, new_end, *points)
    return Parser(language.grammar).parse(new, tree)


def is_name(node: Node) -> bool:
    """Whether the node is an identifier, in any grammar."""
    is_leaf = node.is_named and not node.child_count
    return is_leaf and ("identifier" in node.type or node.type in node_types.OTHER_NAMES)


def is_label(name: Node) -> bool:
    """Whether a name is a label or a lifetime. Those have their own namespaces."""
    is_marked = name.prev_sibling is not None and name.prev_sibling.type == node_types.LABEL_MARK
    return is_marked or (name.parent or name).type in node_types.LABEL_HOLDERS


def is_comment(node: Node | None) -> bool:
    """Whether the node is a comment or a part of one."""
    around = (node, node.parent) if node else ()
    return any(each is not None and "comment" in each.type for each in around)


def _point(source: bytes, position: int) -> Point:
    return Point(source.count(b"\n", 0, position), position - source.rfind(b"\n", 0, position) - 1)
