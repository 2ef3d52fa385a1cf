"""What a text opens and closes at the cursor. Tags and keyword blocks count as brackets do."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from repofill.completion.postprocess.position import Position
from repofill_index.api.languages import Mark, Scanner, Stack, literal_in


class Imbalance(NamedTuple):
    """Counts of unmatched openers and closers. Less is better."""

    errors: int
    in_text: int
    """Where nothing has to match, as in a comment."""


class ScannedText:
    """A text as it would read at the cursor. Offsets count from its start."""

    def __init__(self, position: Position, text: str) -> None:
        self.text = text
        self.line_ends: dict[int, Stack] = {}
        """All that is open at each line break."""
        self.outer_closers: list[Mark] = []
        """Those that close nothing of the text's own."""
        self.comment_start = len(text)
        """Of the first comment that runs to its line's end."""
        self._cursor = cursor = position.cursor.offset
        self._offsets, self._stacks = [0], [position.open_above]
        scanner = Scanner(position.file_language, position.open_above)
        for kind, start, end, frame in _scan_line(scanner, position, text):
            start, end = start - cursor, end - cursor
            if kind == "newline":
                self.line_ends[start] = tuple(scanner.stack)
            elif kind == "open" and frame and not frame.closer and start >= 0:
                self.comment_start = min(self.comment_start, start)
            elif kind == "close" and end > max(0, start):
                is_outer = frame.start < cursor if frame else not literal_in(scanner.stack)
                if is_outer:
                    self.outer_closers.append(Mark(kind, max(0, start), end, frame))
            self._offsets.append(end if kind == "close" else start + 1)
            self._stacks.append(tuple(scanner.stack))

    @property
    def statement_ends(self) -> list[int]:
        """The line breaks at which all that the text has opened is closed."""
        return [end for end, stack in self.line_ends.items() if not self._own(stack)]

    def left_open(self, end: int | None = None) -> Stack:
        """What the text up to an offset opens and still has to close."""
        return self._own(self.open_at(len(self.text) if end is None else end))

    def open_at(self, offset: int) -> Stack:
        """All that is open there, whatever opened it."""
        return self._stacks[bisect_right(self._offsets, offset, 1) - 1]

    def _own(self, stack: Stack) -> Stack:
        own = (frame for frame in stack if frame.start >= self._cursor)
        return tuple(frame for frame in own if frame.closer and not frame.region.is_optional)


def imbalance(position: Position, rest_of_line: str) -> Imbalance:
    """Of the nearby code, with this in place of the line's tail. Only differences mean anything."""
    scanner = Scanner(position.file_language, position.open_above)
    is_error = []
    for kind, _, _, frame in _scan_line(
        scanner, position, rest_of_line + position.following + "\n"
    ):
        if frame is None and kind == "close":
            is_error.append(not literal_in(scanner.stack))
        elif frame and kind == "abandon":
            is_error.append(not frame.region.is_optional)
    is_error += [not frame.region.is_optional for frame in scanner.stack]
    return Imbalance(is_error.count(True), is_error.count(False))


def _scan_line(scanner: Scanner, position: Position, text: str) -> Iterator[Mark]:
    """Starts at the line's start, since a token may begin before the cursor."""
    cursor = position.cursor
    return scanner.scan(f"\n{cursor.head}{text}", 1, base=cursor.line_start - 1)
