"""Finds a file's code outside functions: constants, tables, fields and a script's own lines."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice

from tree_sitter import Node

from repofill_index.languages.functions import Function, name_of

# Statements with no blank line between them are one paragraph, until it has this many lines.
MAX_PARAGRAPH_LINES = 30
# How many nodes of a statement are looked at for its name.
_NAMING_NODES = 12

# Patterns for node types. Boilerplate, such as imports and comments, says nothing of what a file
# does.
_BOILERPLATE = re.compile(
    r"comment|import|^using|^use_|_use_|^package|^file_scoped|^declare_|^preproc_(?!(?:\w+_)?def$)"
    r"|attribute_|decorator|annotation$|modifier|_tag$|shebang|hash_bang"
)
_CONTAINER = re.compile(r"^(?:preproc_(?:if|el)|namespace_de|linkage_spec|declaration_list$)")
_STATEMENT = re.compile(r"statement|declaration|definition|^call$|alias")


@dataclass(frozen=True, slots=True)
class Paragraph:
    name: str
    """The first name that the paragraph defines, if any."""
    first: Node
    last: Node


def paragraphs_outside(root: Node, functions: Sequence[Function]) -> Iterator[Paragraph]:
    """The paragraphs of code outside `functions`, which must be in the order of the file."""
    for nodes in _runs(_nodes_outside(root, [function.node for function in functions])):
        # Drop trailing comments and attributes, which are about what follows.
        while nodes and _BOILERPLATE.search(nodes[-1].type):
            nodes.pop()
        code = [node for node in nodes if not _BOILERPLATE.search(node.type)]
        name = next(filter(None, map(_defined_name, code)), "")
        if name or any(map(_does_something, code)):
            yield Paragraph(name, nodes[0], nodes[-1])


def _does_something(node: Node) -> bool:
    """Whether the node is a statement, other than a lone string such as a docstring."""
    is_string = [child.type for child in node.named_children] == ["string"]
    return bool(_STATEMENT.search(node.type)) and not is_string


def _nodes_outside(root: Node, functions: Sequence[Node]) -> Iterator[Node]:
    """The largest nodes that share no line with a function."""
    starts = [node.start_point.row for node in functions]
    # For each function, the last row reached by it or by any function before it.
    reaches = list(accumulate((node.end_point.row for node in functions), max))
    skipped = {node.id for node in functions}
    stack = root.named_children[::-1]
    while stack:
        node = stack.pop()
        above = bisect_left(starts, last_row(node) + 1)
        if _CONTAINER.search(node.type):
            name = node.child_by_field_name("name")
            stack += [child for child in node.named_children[::-1] if child != name]
        elif not above or reaches[above - 1] < node.start_point.row:
            yield node
        elif node.id not in skipped:
            stack += node.named_children[::-1]


def last_row(node: Node) -> int:
    """A node's last row, not counting one that it reaches only by including a line end."""
    row, column = node.end_point
    return row - 1 if not column and row > node.start_point.row else row


def _runs(nodes: Iterator[Node]) -> Iterator[list[Node]]:
    run: list[Node] = []
    for node in nodes:
        row = node.start_point.row
        is_full = run and row >= run[0].start_point.row + MAX_PARAGRAPH_LINES
        if run and (is_full or row > last_row(run[-1]) + 1):
            yield run
            run = []
        run.append(node)
    if run:
        yield run


def _defined_name(statement: Node) -> str:
    parent = statement.parent
    if parent and parent.child_by_field_name("name") == statement:
        return name_of(parent)
    nearest = [statement]
    for node in islice(nearest, _NAMING_NODES):
        if name := name_of(node):
            return name
        if "argument" not in node.type:
            nearest += node.named_children[:_NAMING_NODES]
    return ""
