"""Questions about one place in a parsed file. Rows count from 0, and columns count characters."""

from tree_sitter import Node

from repofill_index.languages.functions import FUNCTIONS
from repofill_index.languages.language import Language

_SCOPES = (*FUNCTIONS, "lambda", "closure_expression", "anonymous_method_expression")


class Scopes:
    def __init__(self, language: Language, text: str) -> None:
        """The language must have a grammar."""
        self._lines = text.split("\n")
        self._root = language.parse(language.parsable(text)).root_node

    def is_in_string(self, rows: range) -> bool:
        end = self._point(rows[-1], len(self._lines[rows[-1]]))
        node = self._root.descendant_for_point_range((rows.start, 0), end)
        return node is not None and "string" in node.type

    def is_visible(self, row: int, column: int, *, from_row: int) -> bool:
        """Whether a name is outside all functions, or by that row in one that holds the row."""
        start = self._point(row, column)
        node = self._root.descendant_for_point_range(start, (row, start[1] + 1))
        if node is None or node.type.startswith("string_"):
            return False
        scope = _function_around(node)
        return scope is None or row <= from_row <= scope.end_point.row

    def may_await(self, row: int) -> bool:
        """Grammars accept `await` anywhere, so no syntax error tells."""
        row = min(row, len(self._lines) - 1)
        point = self._point(row, len(self._lines[row]) - len(self._lines[row].lstrip()))
        scope = _function_around(self._root.descendant_for_point_range(point, point))
        return scope is None or any(child.text == b"async" for child in scope.children)

    def _point(self, row: int, column: int) -> tuple[int, int]:
        return row, len(self._lines[row][:column].encode(errors="replace"))


def _function_around(node: Node | None) -> Node | None:
    """A function's own name lies outside it."""
    scope = node.parent if node else None
    while scope is not None:
        if scope.type in _SCOPES and scope.child_by_field_name("name") != node:
            return scope
        scope = scope.parent
    return None
