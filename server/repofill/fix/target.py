"""The code that is to be fixed, and the tests that any patch to it must pass."""

import re
from dataclasses import dataclass
from functools import cached_property

from tree_sitter import Node

from repofill.fix.code import Code
from repofill_index.history.hunks import CONTEXT_LINES, MAX_REMOVED_LINES, squeezed
from repofill_index.history.tokens import indentation_step
from repofill_index.languages.registry import count_syntax_errors, language_for
from repofill_index.languages.syntax_errors import syntax_errors
from repofill_index.workspace.text import LineEdit

# A larger selection doesn't say what is wrong.
MAX_SELECTED_LINES = 20
# Matching takes time by the tokens of a line. Mined lines are shorter still.
MAX_LINE_CHARS = 400

_FUNCTION = re.compile(r"(?:function|method|constructor|lambda|closure|func_literal)(?!_invoc)")


@dataclass(frozen=True)
class Target:
    path: str
    text: str
    first: int
    last: int
    """Both lines are included, and count from 1."""
    message: str = ""
    """A diagnostic's, in one line."""

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @property
    def selected(self) -> list[str]:
        return self.lines[self.first - 1 : self.last]

    @property
    def is_fixable(self) -> bool:
        selected = self.selected
        is_small = len(selected) <= MAX_SELECTED_LINES
        is_plain = all(len(line) <= MAX_LINE_CHARS for line in selected)
        return is_small and is_plain and bool(squeezed(selected))

    @property
    def window_start(self) -> int:
        """How many lines come before `window`."""
        return max(0, self.first - MAX_REMOVED_LINES - CONTEXT_LINES)

    @cached_property
    def window(self) -> Code:
        """All that a past fix and its surroundings could cover. Overlong lines are left blank."""
        lines = self.lines[self.window_start : self.last + MAX_REMOVED_LINES + CONTEXT_LINES - 1]
        return Code.of(self.path, [line * (len(line) <= MAX_LINE_CHARS) for line in lines])

    @cached_property
    def step(self) -> str:
        return indentation_step(self.text)

    def edit_from(self, start: int, old: list[str], new: list[str]) -> LineEdit | None:
        """The smallest one that turns the lines after `start` from old to new."""
        while old and new and old[-1] == new[-1]:
            old, new = old[:-1], new[:-1]
        while old and new and old[0] == new[0]:
            start, old, new = start + 1, old[1:], new[1:]
        if squeezed(old) == squeezed(new) or old != self.lines[start : start + len(old)]:
            return None
        return LineEdit(start, len(old), tuple(new))

    def stays_sound(self, edit: LineEdit) -> bool:
        """Whether the edit adds no syntax error."""
        errors = count_syntax_errors(self.path, edit.applied_to(self.text))
        return not errors or (self._tree is not None and errors <= len(syntax_errors(self._tree)))

    @property
    def is_prose(self) -> bool:
        """Whether it lies inside a comment or a string that has several lines."""
        if self._tree is None:
            return False
        rows = (
            (self.first - 1, 0),
            (self.last - 1, len(self.lines[self.last - 1].encode(errors="replace"))),
        )
        node = self._tree.descendant_for_point_range(*rows)
        return node is not None and bool(re.search("comment|string", node.type))

    def mentions(self, name: str) -> bool:
        return name in self.text and _free(name).search(self.text) is not None

    def sees(self, name: str, line: int) -> bool:
        """Whether a variable occurs outside all functions, or by that line in one that holds it."""
        if self._tree is None or name not in self.text:
            return self.mentions(name)
        pattern = _free(name)
        for row, text in enumerate(self.lines):
            if name not in text or (found := pattern.search(text)) is None:
                continue
            point = row, len(text[: found.start()].encode(errors="replace"))
            node = self._tree.descendant_for_point_range(point, (row, point[1] + 1))
            if node is None or "comment" in node.type or node.type.startswith("string_"):
                continue
            scope = _function_around(node)
            if scope is None or (row < line <= scope.end_point.row + 1):
                return True
        return False

    @cached_property
    def _tree(self) -> Node | None:
        language = language_for(self.path)
        return language.parse(language.parsable(self.text)).root_node if language else None


def _free(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w$.])(?<!->){re.escape(name)}(?![\w$])")


def _function_around(node: Node) -> Node | None:
    """A function's own name lies outside it."""
    scope = node.parent
    while scope is not None:
        is_function = _FUNCTION.search(scope.type) and scope.child_by_field_name("body")
        if is_function and scope.child_by_field_name("name") != node:
            return scope
        scope = scope.parent
    return None
