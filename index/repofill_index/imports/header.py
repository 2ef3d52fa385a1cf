"""Finds the comments and statements that have to stay above a module's imports."""

from itertools import pairwise

from tree_sitter import Node

from repofill_index.languages import code_patterns
from repofill_index.languages.facts import Definition
from repofill_index.languages.import_style import Import, ImportStyle, TreeOf
from repofill_index.languages.registry import detect_language


class FileHeader:
    """The top of one module, down to where imports may go. Rows count from 0."""

    def __init__(
        self, style: ImportStyle, above: str, scope: Definition, root: Node, tree_of: TreeOf
    ) -> None:
        """`above` runs through the line of the name's use. `scope` may be an inner module."""
        self._style, self._tree_of = style, tree_of
        self.opening_row = scope.lines[0] if scope.parent else 0
        """The first row inside an inner module or a component's script, and otherwise 0."""
        if detect_language(scope.file.path).script and (
            scripts := list(code_patterns.SCRIPT_TAG.finditer(above))
        ):
            self.opening_row = above.count("\n", 0, scripts[-1].end()) + 1
        inner = root.descendant_for_byte_range(scope.start, scope.end) if scope.parent else None
        body = (inner and inner.child_by_field_name("body")) or root
        self._nodes = [e for e in body.named_children if rows_of(e).start >= self.opening_row]

    def header_end(self) -> int:
        """The first row below the statements that must come first, and any licence comment."""
        row, is_opening = self.opening_row, True
        for node, following in pairwise(self._nodes):
            rows, is_comment = rows_of(node), "comment" in node.type
            is_apart = rows.stop < rows_of(following).start
            if rows.start < row or self._style.must_come_first(node):
                row = max(row, rows.stop)
            elif not is_comment or self._style.belongs_to_next(node):
                break
            elif is_opening and is_apart:
                row = rows.stop
            is_opening &= is_comment
        return row

    def setup_end(self, new: Import, use: int) -> int:
        """The row below the last setup statement that the import needs. `use` is a byte offset."""
        needed = self._style.required_setup(new, self._nodes, use, self._tree_of)
        return max((rows_of(each).stop for each in needed), default=0)

    def whole_statement(self, rows: range) -> range:
        """Extends an import's rows to its whole statement, with its attributes and comments."""
        start, stop = rows.start, rows.stop
        for node in reversed(self._nodes) if not self._style.nests_statements else ():
            own = rows_of(node)
            if own.stop > rows.start:
                stop = max(stop, own.stop) if own.start < rows.stop else stop
            elif self._style.belongs_to_next(node):
                start = own.start
            elif "comment" not in node.type:
                break
        return range(start, stop)


def rows_of(node: Node) -> range:
    """The rows of a node, not counting one that it reaches only by including a line end."""
    last_row, last_column = node.end_point
    return range(node.start_point[0], last_row + bool(last_column))
