"""The lines that an example's edit is to be made in."""

from dataclasses import dataclass
from functools import cached_property

from repofill_index.api.history import file_names, without_comments
from repofill_index.api.syntax import CodeTokens, TokenLine, indentation_step, read_tokens

# A larger selection gets no fix, since it doesn't say what is wrong.
_MAX_SELECTED_LINES = 20
# Longer lines are slow to match, and are never mined.
MAX_MATCHED_LINE_CHARS = 400
# More tokens in a few lines are a table of data, where everything matches everything.
_MAX_SELECTED_TOKENS = 400
# So much text is read on each side, which covers any example and its surroundings.
_REACH_CHARS = 500


@dataclass(frozen=True)
class Target:
    path: str
    text: str
    first: int
    last: int
    """The last selected line. `first` and `last` are both included, and count from 1."""
    message: str = ""
    """A diagnostic's message, in one line."""

    @cached_property
    def code(self) -> CodeTokens:
        """The tokens of the selected lines and of those around them."""
        (start, end), text = self._span, self.text
        first = text.find("\n", start - _REACH_CHARS) + 1 if start > _REACH_CHARS else 0
        last = text.rfind("\n", 0, end + _REACH_CHARS)
        span = first, max(end, last) if end + _REACH_CHARS < len(text) else len(text)
        return read_tokens(self.path, text, span, file_names(text))

    @cached_property
    def lines(self) -> list[TokenLine]:
        """The selected lines that have code, and don't start inside a string or a comment."""
        first, last = self.code.places_within(*self._span)
        return [line for line in self.code.lines if max(first, line.first) < min(last, line.last)]

    @cached_property
    def selected(self) -> list[str]:
        """The text of the selected lines, without comments."""
        text = self.text[self.lines[0].start : self.lines[-1].end] if self.lines else ""
        return without_comments(self.path, text).split("\n")

    @property
    def is_fixable(self) -> bool:
        if not 0 < len(self.lines) <= _MAX_SELECTED_LINES:
            return False
        is_small = self.lines[-1].last - self.lines[0].first <= _MAX_SELECTED_TOKENS
        return is_small and all(len(line) <= MAX_MATCHED_LINE_CHARS for line in self.selected)

    @cached_property
    def step(self) -> str:
        return indentation_step(self.text)

    @cached_property
    def _span(self) -> tuple[int, int]:
        lines = self.text.split("\n", self.last)[: self.last]
        return sum(len(line) + 1 for line in lines[: self.first - 1]), len("\n".join(lines))
