"""The part of the current file that the model reads, laid out so that typing only appends.

    prefix | suffix | middle

The prefix ends at the anchor, and the middle runs from there to the cursor. The start of the
prefix and the anchor stay put for as long as they can, since moving either means reading again
all that follows.
"""

import re
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass

from repofill.prompt.budget import Budget, TokenCounter
from repofill.workspace.cursor import Cursor

# A new prefix leaves room for the anchor to move down before its start has to.
_FRESH_PREFIX_SHARE = 0.75
# A suffix that starts with the rest of the cursor's line is soon read again, so it is short.
_TAIL_SUFFIX_SHARE = 0.25
# No code has more characters per token, so a longer text is rejected without counting.
_MAX_CHARS_PER_TOKEN = 8
_USUAL_CHARS_PER_TOKEN = 4
_CLOSERS = re.compile(r"""(?:[)\]}]|["'`](?=[)\]}>\s,;:]))+""")


@dataclass(frozen=True, slots=True)
class Window:
    cursor: Cursor
    start: int
    anchor: int
    suffix_start: int
    """Where the suffix starts: past the closing brackets and quotes that follow the cursor."""
    end: int

    @property
    def prefix(self) -> str:
        return self.cursor.text[self.start : self.anchor]

    @property
    def middle(self) -> str:
        return self.cursor.text[self.anchor : self.cursor.offset]

    @property
    def suffix(self) -> str:
        return self.cursor.text[self.suffix_start : self.end]

    @property
    def text(self) -> str:
        return self.cursor.text[self.start : self.end]

    @property
    def lines(self) -> range:
        """The lines that it touches, counted from 1."""
        first = self.cursor.text.count("\n", 0, self.start) + 1
        return range(first, first + self.text.count("\n") + 1)


def place_window(
    cursor: Cursor, budget: Budget, counter: TokenCounter, previous: Window | None
) -> Window:
    text = cursor.text
    suffix_start = cursor.offset + len(closers_after(cursor))
    room = budget.suffix if cursor.tail_only_closes else int(budget.suffix * _TAIL_SUFFIX_SHARE)
    end = _latest_end(text, suffix_start, room, counter)

    if (
        previous is not None
        and previous.anchor <= cursor.offset
        and previous.suffix == text[suffix_start:end]
        and _same_up_to(previous, cursor, previous.anchor)
        and _fits(text[previous.anchor : cursor.offset], budget.middle, counter)
    ):
        anchor = previous.anchor
    elif _fits(cursor.head, budget.middle, counter):
        anchor = cursor.line_start
    else:
        anchor = _earliest_start(text, cursor.offset, budget.middle // 2, counter)

    if previous is not None and _can_keep_start(previous, cursor, anchor, budget, counter):
        start = previous.start
    else:
        start = _earliest_start(text, anchor, int(budget.prefix * _FRESH_PREFIX_SHARE), counter)
    return Window(cursor, start, anchor, suffix_start, end)


def closers_after(cursor: Cursor) -> str:
    """The closers after the cursor. Editors add and remove them, so the prompt leaves them out."""
    found = _CLOSERS.match(cursor.tail)
    return cursor.tail if cursor.tail_only_closes else found[0] if found else ""


def _can_keep_start(
    previous: Window, cursor: Cursor, anchor: int, budget: Budget, counter: TokenCounter
) -> bool:
    start = previous.start
    # When the cursor moves up, the old start is kept only while half of the prefix is left.
    enough = start == 0 or anchor - start >= len(previous.prefix) // 2
    return (
        enough
        and _same_up_to(previous, cursor, start)
        and _fits(cursor.text[start:anchor], budget.prefix, counter)
    )


def _same_up_to(previous: Window, cursor: Cursor, offset: int) -> bool:
    return cursor.text.startswith(previous.cursor.text[:offset])


def _fits(text: str, tokens: int, counter: TokenCounter) -> bool:
    if len(text) > tokens * _MAX_CHARS_PER_TOKEN:
        return False
    return (text.isascii() and len(text) <= tokens) or counter.text(text) <= tokens


def _how_many_fit(
    sizes: list[int], text_of: Callable[[int], str], tokens: int, counter: TokenCounter
) -> int:
    """How many of the ascending `sizes` give a text within `tokens`, by interpolation search."""
    fitting, too_long, size = 0, len(sizes), tokens * _USUAL_CHARS_PER_TOKEN
    while fitting < too_long:
        place = min(max(fitting, bisect_right(sizes, size) - 1), too_long - 1)
        count = counter.text(text_of(sizes[place]))
        fitting, too_long = (place + 1, too_long) if count <= tokens else (fitting, place)
        size = sizes[place] * tokens // max(1, count)
    return fitting


def _earliest_start(text: str, end: int, tokens: int, counter: TokenCounter) -> int:
    """The earliest line start, or else word start, from which the text fits in `tokens`."""
    lowest = max(0, end - tokens * _MAX_CHARS_PER_TOKEN)
    for boundary in (r"(?m)^", r"(?<=\s)(?=\S)|(?<=\W)\b", r""):
        starts = [found.start() for found in re.compile(boundary).finditer(text, lowest, end)]
        starts = [start for start in reversed(starts) if start < end]
        if count := _how_many_fit(
            [end - start for start in starts], lambda n: text[end - n : end], tokens, counter
        ):
            return starts[count - 1]
    return end


def _latest_end(text: str, start: int, tokens: int, counter: TokenCounter) -> int:
    """The latest line end, or else word end, up to which the text fits in `tokens`."""
    highest = min(len(text), start + tokens * _MAX_CHARS_PER_TOKEN)
    for boundary in (r"(?=\n)", r"\b"):
        ends = [found.start() for found in re.compile(boundary).finditer(text, start, highest)]
        ends = [*ends, highest] if highest == len(text) else ends
        sizes = [end - start for end in ends]
        place = _how_many_fit(sizes, lambda size: text[start : start + size], tokens, counter)
        if place and ends[place - 1] > start:
            return ends[place - 1]
    return start
