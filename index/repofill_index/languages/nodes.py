"""Functions for walking a syntax tree of any grammar."""

from collections.abc import Callable, Iterable, Iterator

from tree_sitter import Node


def parts(node: Node | None) -> list[Node]:
    """The named children, without comments."""
    return [] if node is None else [child for child in node.named_children if not child.is_extra]


def first(node: Node | None) -> Node | None:
    child = node.named_child(0) if node is not None and node.named_child_count else None
    return next(iter(parts(node)), None) if child is not None and child.is_extra else child


def last(node: Node | None) -> Node | None:
    return next(reversed(parts(node)), None)


def child_of_type(node: Node | None, *types: str) -> Node | None:
    for child in () if node is None else node.children:
        if child.type in types:
            return child
    return None


def child_by_fields(node: Node, fields: Iterable[str]) -> Node | None:
    """The child in the first of these fields that the node has."""
    return next(filter(None, map(node.child_by_field_name, fields)), None)


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def ancestors(node: Node) -> Iterator[Node]:
    """The nodes above this one, the nearest first."""
    while node.parent:
        yield (node := node.parent)


def descendants(node: Node, enters: Callable[[Node], bool]) -> Iterator[Node]:
    """The node, and the named children of each node that `enters` accepts, in order."""
    pending = [node]
    while pending:
        yield (node := pending.pop())
        if enters(node):
            pending += reversed(node.named_children)


def nodes_with_text(name: bytes, root: Node, source: bytes, start: int = 0) -> Iterator[Node]:
    """The nodes from `start` on whose whole text is the name."""
    while name and (start := source.find(name, start)) >= 0:
        span, start = (start, start + len(name)), start + len(name)
        node = root.descendant_for_byte_range(*span)
        if node and node.byte_range == span:
            yield node
