"""The code before the cursor, as a weighted query that candidates are scored against."""

import re
from collections.abc import Callable, Iterator
from functools import cache

from repofill.workspace.cursor import Cursor
from repofill_index.api.view import terms

_LINES = 12
# A line's weight, relative to the line below it.
_LINE_DECAY = 0.8
# A variable that was used within this many lines above the cursor is likely to be used again.
_MENTION_LINES = 40
_MENTION_DECAY = 0.85
# Terms in the file's name and in the enclosing blocks' headers weigh as much as a nearby line.
_TITLE_NEARNESS, _HEADER_LINES = 0.7, 150
# Only the end of a very long line bears on the cursor.
_MAX_LINE_CHARS = 400


class Query:
    def __init__(self, cursor: Cursor, rarity: Callable[[str], float], draft: str = "") -> None:
        """`draft` is a guess at the text after the cursor, and is treated as already typed."""
        above = [*cursor.lines_above(_MENTION_LINES), cursor.head + draft]
        self._nearest_first = [line[-_MAX_LINE_CHARS:] for line in reversed(above)]
        self.head = cursor.head[-_MAX_LINE_CHARS:]
        self.draft = draft
        self.above = self._nearest_first[1:_LINES]
        """The lines before the cursor's that aren't blank, the nearest first."""
        self.text = "\n".join(reversed(self._nearest_first[:_LINES]))
        self.rarity = cache(rarity)
        self._nearness: dict[str, float] = {}
        written = [line for line in self._nearest_first[:_LINES] if line.strip()]
        for distance, line in enumerate(written):
            for term in terms(line):
                self._nearness.setdefault(term, _LINE_DECAY**distance)
        stem = cursor.path.rpartition("/")[2].partition(".")[0]
        self._hints = dict(self._nearness)
        for term in terms(" ".join([stem, *_headers_above(cursor)])):
            self._hints[term] = max(_TITLE_NEARNESS, self._hints.get(term, 0.0))
        self._weight = sum(near * self.rarity(term) for term, near in self._nearness.items())

    def found_in(self, text: str) -> float:
        """The share of the query that the text holds, with rare and near terms counting most."""
        shared = self._nearness.keys() & set(terms(text))
        held = sum(self._nearness[term] * self.rarity(term) for term in sorted(shared))
        return held / self._weight if self._weight else 0.0

    def explains(self, text: str) -> float:
        """The share of a short text, such as a name, that the query or a title holds."""
        own = dict.fromkeys(terms(text))
        if self._hints.keys().isdisjoint(own):
            return 0.0
        weight = sum(self.rarity(term) for term in own)
        held = sum(self._hints.get(term, 0.0) * self.rarity(term) for term in own)
        return held / weight if weight else 0.0

    def mentions(self, expression: str) -> float:
        """1 if the cursor's line has the expression, less the further up it is, 0 if nowhere."""
        for distance, line in enumerate(self._nearest_first):
            if expression in line and re.search(rf"(?<!\w){re.escape(expression)}(?!\w)", line):
                return _MENTION_DECAY**distance
        return 0.0


def _headers_above(cursor: Cursor) -> Iterator[str]:
    """The lines that open the blocks around the cursor, by their indentation."""
    indent = len(cursor.head) - len(cursor.head.lstrip())
    for line in reversed(cursor.lines_above(_HEADER_LINES)):
        if (own := len(line) - len(line.lstrip())) < indent:
            indent = own
            yield line[:_MAX_LINE_CHARS]
