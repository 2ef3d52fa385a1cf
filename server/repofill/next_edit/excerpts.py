"""The part of a file around some lines, so that work on them doesn't grow with the file."""

import re
from typing import NamedTuple

_REACH_CHARS = 1_200
_PARAGRAPH = re.compile(r"\n\n(?=([ \t]*)\S)")


class ExcerptBounds(NamedTuple):
    start: int
    end: int
    lines_above: int


def excerpt_around(text: str, start: int, end: int) -> ExcerptBounds:
    """Whole lines around a span, from the least indented paragraph in reach, so they parse."""
    first = text.rfind("\n", 0, max(0, start - _REACH_CHARS)) + 1
    if first:
        starts = _PARAGRAPH.finditer(text, first, text.rfind("\n", 0, start - _REACH_CHARS // 4))
        first = min(((len(found[1]), found.end()) for found in starts), default=(0, first))[1]
    last = text.find("\n", end + _REACH_CHARS // 2) + 1 or len(text)
    return ExcerptBounds(first, last, text.count("\n", 0, first))
