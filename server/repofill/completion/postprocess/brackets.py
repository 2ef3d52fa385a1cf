"""Tracks what a suggestion opens and closes. Tags and keyword blocks count as brackets."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from repofill.completion.postprocess.position import Position
from repofill_index.api.languages import Mark, Scanner, Stack, literal_in


class Imbalance(NamedTuple):
    """Counts of unmatched openers and closers. Less is better."""

    errors: int
    in_text: int
    """The unmatched ones in places where nothing has to match, such as comments."""


class ScannedText:
    """A suggestion, scanned as if it were inserted at the cursor. Offsets count from its start."""

    def __init__(self, position: Position, text: str) -> None:
        self.text = text
        self.line_ends: dict[int, Stack] = {}
        """The open regions at each line break, by its offset."""
        self.outer_closers: list[Mark] = []
        """The closers that match nothing that the suggestion itself opened."""
        self.comment_start = len(text)
        """The offset of the first line comment, or the text's length if it has none."""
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
        """The line breaks at which everything that the suggestion opened is closed."""
        return [end for end, stack in self.line_ends.items() if not self._own(stack)]

    def left_open(self, end: int | None = None) -> Stack:
        """The regions that the suggestion opens before `end` and has not closed by then."""
        return self._own(self.open_at(len(self.text) if end is None else end))

    def open_at(self, offset: int) -> Stack:
        """All regions that are open at an offset, including those opened before the cursor."""
        return self._stacks[bisect_right(self._offsets, offset, 1) - 1]

    def _own(self, stack: Stack) -> Stack:
        own = (frame for frame in stack if frame.start >= self._cursor)
        return tuple(frame for frame in own if frame.closer and not frame.region.is_optional)


def imbalance(position: Position, rest_of_line: str) -> Imbalance:
    """The nearby code's imbalance with this text after the cursor. Use it only to compare."""
    scanner = Scanner(position.file_language, position.open_above)
    text, is_error = rest_of_line + position.following + "\n", []
    for kind, _, _, frame in _scan_line(scanner, position, text):
        if frame is None and kind == "close":
            is_error.append(not literal_in(scanner.stack))
        elif frame and kind == "abandon":
            is_error.append(not frame.region.is_optional)
    is_error += [not frame.region.is_optional for frame in scanner.stack]
    return Imbalance(is_error.count(True), is_error.count(False))


def _scan_line(scanner: Scanner, position: Position, text: str) -> Iterator[Mark]:
    """Scans the text with the start of its line, since a token may begin before the cursor."""
    cursor = position.cursor
    return scanner.scan(f"\n{cursor.head}{text}", 1, base=cursor.line_start - 1)
