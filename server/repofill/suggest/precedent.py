"""The repository's own answer: what follows where the same was written before."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from rapidfuzz import fuzz

from repofill.context.cursor import Cursor
from repofill.context.query import Query
from repofill.suggest.filters import finish
from repofill.suggest.position import Position
from repofill.suggest.suggestion import Answer
from repofill_index.api.history import margin_of
from repofill_index.api.repository import OpenFile, Repository

_MATCHES = 8
# A match's fragment starts part-way into the window that matched.
_LINES_BEFORE_MATCH = 20
_NEARBY_LINES = 60
# The weights of the cursor's line and of those above it, for each of their characters.
_WEIGHTS = (4.0, 1.0, 0.5)
_MAX_COUNTED_CHARS = 40
# Less evidence than this, such as `return ` alone, matches by chance.
_MIN_EVIDENCE = 50.0
_MIN_CLOSENESS = 0.7
_FOLLOWING_LINES = 12
# The expression at the cursor, which must be the same in both places.
_LAST_EXPRESSION = re.compile(r"(?:\w+(?:\.|->|::))*\w+\W*$|\S+\s*$")


@dataclass(frozen=True, slots=True)
class Precedent:
    following: str
    closeness: float


def find_precedents(repository: Repository, cursor: Cursor) -> list[Precedent]:
    """The closest first."""
    query = Query(cursor, repository.similar.rarity)
    line = cursor.line
    current = OpenFile(cursor.path, cursor.text, range(line - _NEARBY_LINES, line + _NEARBY_LINES))
    places: dict[str, set[int]] = defaultdict(set)
    places[cursor.path].update(current.held)
    for match in repository.fragments_like(query.text, _MATCHES, current):
        places[match.path].update(range(match.start_line - _LINES_BEFORE_MATCH, match.end_line + 1))
    places[cursor.path].discard(line)
    found: list[Precedent] = []
    for path, numbers in places.items():
        text = cursor.text if path == cursor.path else repository.text(path)
        found += _precedents(query, (text or "").split("\n"), numbers)
    return sorted(found, key=lambda precedent: -precedent.closeness)


def answer_from(precedents: list[Precedent], position: Position) -> Answer:
    """Its confidence is the closeness of the best place, times the share that agree with it."""
    texts = [
        (finish(position, p.following + "\n", whole=False), p.closeness)
        for p in precedents[:_MATCHES]
    ]
    texts = [(text, closeness) for text, closeness in texts if text.strip()]
    if not texts:
        return Answer("", 0.0)
    best, closeness = texts[0]
    # The power lets a much closer place outvote several loose ones.
    votes = [(text == best, weight**8) for text, weight in texts]
    agreement = sum(vote for agrees, vote in votes if agrees) / sum(vote for _, vote in votes)
    return Answer(best, closeness * agreement)


def _precedents(query: Query, lines: list[str], numbers: set[int]) -> Iterator[Precedent]:
    ours = [query.head.lstrip(), *(line.strip() for line in query.above)]
    expression = found[0] if (found := _LAST_EXPRESSION.search(ours[0])) else ""
    starts_word = re.compile(rf"(?<!\w){re.escape(expression)}")
    for index in sorted(number - 1 for number in numbers if 0 < number <= len(lines)):
        line = lines[index].lstrip()
        if expression not in line:
            continue
        # Of several places in a line, the one that is as far along it as the cursor.
        places = starts_word.finditer(line)
        at = min(places, key=lambda place: abs(place.end() - len(ours[0])), default=None)
        if at is None or not line[at.end() :].strip():
            continue
        above = [
            text.strip() for text in reversed(lines[max(0, index - 6) : index]) if text.strip()
        ]
        closeness = _closeness(ours, [line[: at.end()], *above, "", ""])
        if closeness >= _MIN_CLOSENESS:
            below = lines[index + 1 : index + _FOLLOWING_LINES]
            ours_indent, theirs = (margin_of(text) for text in (query.head, lines[index]))
            moved = [
                ours_indent + t[len(theirs) :] if t.startswith(theirs) else t.lstrip()
                for t in below
            ]
            yield Precedent("\n".join([line[at.end() :], *moved]), closeness)


def _closeness(ours: list[str], theirs: list[str]) -> float:
    weights = [
        w * min(len(line), _MAX_COUNTED_CHARS) for line, w in zip(ours, _WEIGHTS, strict=False)
    ]
    alike = sum(w * fuzz.ratio(a, b) / 100 for w, a, b in zip(weights, ours, theirs, strict=False))
    return alike / max(_MIN_EVIDENCE, sum(weights))
