"""Candidates from code that resembles the cursor's, or that the user has just been at.

Each is an excerpt: a run of a file's lines, as they stand.
"""

import math
from collections.abc import Iterator, Sequence

from rapidfuzz import fuzz

from repofill.prompt.candidate import Candidate, Kind, Part
from repofill.prompt.query import Query
from repofill_index.api.view import Fragment

# The shortest excerpt that is shown. A shorter one doesn't help the model.
_MIN_LINES = 5
# The weights of the cursor's line and those above it, when aligning them with an excerpt.
_HEAD_WEIGHT = 2.0
_ALIGNMENT_WEIGHTS = (1.0, 0.6, 0.3)
# A line has full weight from this length on. Short ones, such as a lone brace, match anywhere.
_FULL_WEIGHT_CHARS = 30
# Unrelated lines of code are about this similar by edit distance.
_CHANCE_SIMILARITY = 0.45
# The score of an excerpt that has all the query's terms, and of one whose lines match exactly.
# Both are squared first, since half a match is worth much less than half.
_OVERLAP_WEIGHT = 0.5
_CLOSENESS_WEIGHT = 0.6
# After an exact match, the next line is worth this many of the excerpt's others, fading over
# about this many lines.
_FOCUS = 40
_FOCUS_LINES = 1.5
# Added to the score of recently visited code, which may help even if it looks unrelated.
_RECENT_SCORE = 0.05
_RECENT_LINES = 10
# In a new file, this many lines of a sibling are shown, as if they had this overlap.
_SIBLING_LINES, _SIBLING_OVERLAP = 40, 0.8


def similar_candidates(matches: Sequence[Fragment], query: Query) -> Iterator[Candidate]:
    for match in matches:
        overlap = query.found_in(match.matched)
        reason = f"shares {overlap:.0%} of the terms before the cursor"
        yield _excerpt(match.path, "similar", match.start_line, match.text, reason, overlap, query)


def recent_candidate(path: str, text: str, line: int, query: Query) -> Candidate:
    first = max(1, line - _RECENT_LINES)
    near = "\n".join(text.split("\n")[first - 1 : line + _RECENT_LINES])
    return _excerpt(path, "recent", first, near, "you were just here", query.found_in(near), query)


def sibling_candidate(path: str, text: str, query: Query) -> Candidate:
    top = "\n".join(text.split("\n", _SIBLING_LINES)[:_SIBLING_LINES])
    return _excerpt(path, "similar", 1, top, "it is beside this new file", _SIBLING_OVERLAP, query)


def _excerpt(
    path: str, kind: Kind, first_line: int, text: str, reason: str, overlap: float, query: Query
) -> Candidate:
    lines = text.split("\n")
    focus, closeness = _align(lines, query)
    # What follows the corresponding place is what the user may write; what precedes it only
    # shows the model that the place does correspond.
    distances = [n - focus if n >= focus else 2 * (focus - n) - 1.5 for n in range(len(lines))]
    weights = [
        (1 + _FOCUS * closeness * math.exp(-distance / _FOCUS_LINES)) if line.strip() else 0.0
        for line, distance in zip(lines, distances, strict=True)
    ]
    total = sum(weights) or 1.0
    order = sorted(range(len(lines)), key=distances.__getitem__)
    parts = tuple(Part(first_line + n, lines[n], weights[n] / total) for n in order)
    score = _OVERLAP_WEIGHT * overlap**2 + _CLOSENESS_WEIGHT * closeness**2
    score += _RECENT_SCORE if kind == "recent" else 0
    last_line = first_line + len(lines) - 1
    min_parts = min(_MIN_LINES, len(parts))
    return Candidate(path, kind, first_line, last_line, reason, min(1.0, score), parts, min_parts)


def _align(lines: list[str], query: Query) -> tuple[int, float]:
    """The index of the line that corresponds to the cursor's, and its closeness from 0 to 1."""
    written = [(number, line.strip()) for number, line in enumerate(lines) if line.strip()]
    head = (query.head + query.draft).strip()
    above = [(line.strip(), w) for line, w in zip(query.above, _ALIGNMENT_WEIGHTS, strict=False)]
    best = (0, 0.0)
    for place, (number, line) in enumerate(written):
        pairs = [(head, line[: len(head)], _HEAD_WEIGHT)]
        for back, (ours, weight) in enumerate(above, start=1):
            pairs.append((ours, written[place - back][1] if back <= place else "", weight))
        weighed = [
            (ours, theirs, w * min(len(ours), _FULL_WEIGHT_CHARS)) for ours, theirs, w in pairs
        ]
        total = max(_FULL_WEIGHT_CHARS, sum(weight for _, _, weight in weighed))
        similarity = sum(fuzz.ratio(ours, theirs) * w for ours, theirs, w in weighed) / total / 100
        if similarity > best[1]:
            best = (number, similarity)
    return best[0], max(0.0, (best[1] - _CHANCE_SIMILARITY) / (1 - _CHANCE_SIMILARITY))
