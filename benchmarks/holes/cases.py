"""Holes in a file. They are cut without the product's scanner, whose faults they should show."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass

from repofill.workspace.cursor import Cursor

KINDS = ("line end", "brackets", "mid-line")

_MAX_LINE_CHARS = 120
_TOKEN = re.compile(r"\w+|\S")
_PAIRS = {")": "(", "]": "[", "}": "{"}


@dataclass(frozen=True, slots=True)
class Hole:
    kind: str
    path: str
    before: str
    truth: str
    after: str

    @property
    def cursor(self) -> Cursor:
        return Cursor(self.path, self.before + self.after, len(self.before))


def cut_hole(path: str, text: str, kind: str, rng: random.Random) -> Hole | None:
    """None if the line that was drawn has no place for one of this kind."""
    line = rng.choice(list(re.finditer(r"(?m)^.*", text)))
    spans = list(_spans(line[0].rstrip(), kind)) if len(line[0]) <= _MAX_LINE_CHARS else []
    if not spans:
        return None
    start, end = (line.start() + offset for offset in rng.choice(spans))
    return Hole(kind, path, text[:start], text[start:end], text[end:])


def _spans(line: str, kind: str) -> Iterator[tuple[int, int]]:
    tokens = list(_TOKEN.finditer(line))
    if kind == "brackets":
        opened: list[re.Match[str]] = []
        for token in tokens:
            if token[0] in _PAIRS.values():
                opened.append(token)
            elif opened and opened[-1][0] == _PAIRS.get(token[0]):
                start = opened.pop().end()
                if line[start : token.start()].strip():
                    yield start, token.start()
    elif kind == "line end":
        starts = {0, *(token.start() for token in tokens), *(token.end() for token in tokens)}
        yield from ((start, len(line)) for start in sorted(starts) if start < len(line))
    else:
        # Nothing is suggested in front of a line's code, where Tab indents.
        for place, first in enumerate(tokens[1:], 1):
            yield from ((first.start(), last.end()) for last in tokens[place:-1])
