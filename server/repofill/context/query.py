"""The code before the cursor, as something to compare other code with."""

import re
from collections.abc import Callable
from functools import cache

from repofill.context.cursor import Cursor
from repofill_index.api.repository import terms

_LINES = 12
# Each line further from the cursor counts this much of the one below it.
_LINE_DECAY = 0.8
# How far back the use of a variable still says that it is about to be used again.
_MENTION_LINES = 40
_MENTION_DECAY = 0.85
# A file's name says what it is about as well as a line a little further up does.
_FILE_NAME_NEARNESS = 0.6
# Only the end of a very long line bears on the cursor.
_MAX_LINE_CHARS = 400


class Query:
    def __init__(self, cursor: Cursor, rarity: Callable[[str], float], draft: str = "") -> None:
        """`draft` is a guess at what comes next, which then counts as written."""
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
        self._hints = dict.fromkeys(terms(stem), _FILE_NAME_NEARNESS) | self._nearness
        self._weight = sum(near * self.rarity(term) for term, near in self._nearness.items())

    def found_in(self, text: str) -> float:
        """The share of the query that the text holds, with rare and near terms counting most."""
        shared = self._nearness.keys() & set(terms(text))
        held = sum(self._nearness[term] * self.rarity(term) for term in sorted(shared))
        return held / self._weight if self._weight else 0.0

    def explains(self, text: str) -> float:
        """The share of a short text, such as a name, that the query or the file's name holds."""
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
