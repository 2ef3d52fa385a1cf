"""All the candidates for a cursor, without duplicates."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from repofill.context.candidate import Candidate, Part
from repofill.context.definitions import definition_candidates
from repofill.context.query import Query
from repofill.context.similar import recent_candidate, similar_candidates
from repofill.context.window import Window
from repofill_index.api.languages import detect_language
from repofill_index.api.repository import OpenFile, Repository

_MATCHES = 12
# A window with more than this share of its lines shown elsewhere is a duplicate.
_MAX_REPEATED_SHARE = 0.8
# The last edit is worth about as much as a fair match, and each one before it less.
_EDIT_SCORE, _EDIT_DECAY = 0.4, 0.7
_REMOVED_LINES, _ADDED_LINES, _MAX_DIFF_LINE_CHARS = 3, 5, 120


@dataclass(frozen=True, slots=True)
class Visit:
    """Somewhere that the user has looked or typed."""

    path: str
    line: int


@dataclass(frozen=True, slots=True)
class Diff:
    """One of the user's last edits."""

    path: str
    line: int
    removed: tuple[str, ...]
    added: tuple[str, ...]


def gather(
    repository: Repository, window: Window, recent: Sequence[Visit | Diff] = (), draft: str = ""
) -> list[Candidate]:
    """`draft` is a first attempt at the suggestion, for finding what a second attempt needs."""
    cursor = window.cursor
    query = Query(cursor, repository.similar.rarity, draft)
    current = OpenFile(cursor.path, cursor.text, window.lines)
    matches = repository.fragments_like(query.text, _MATCHES, current)
    windows = list(similar_candidates(matches, query))
    for place in (each for each in recent if isinstance(each, Visit)):
        if place.path != cursor.path and (text := repository.text(place.path)):
            windows.append(recent_candidate(place.path, text, place.line, query))
    outlines = repository.graph.outlines_at(cursor.path, cursor.text, cursor.offset)
    definitions = definition_candidates(outlines, window, query, matches)
    diffs = (each for each in recent if isinstance(each, Diff))
    edits = (_edit_candidate(diff, age) for age, diff in enumerate(diffs))
    return [*definitions, *_distinct(windows, window), *edits]


def _edit_candidate(diff: Diff, age: int) -> Candidate:
    """As a comment, so that the model doesn't take it for code to go on with."""
    comment = detect_language(diff.path).line_comment
    lines = [
        f"{comment} {sign} {line.strip()[:_MAX_DIFF_LINE_CHARS]}"
        for sign, side, most in (
            ("-", diff.removed, _REMOVED_LINES),
            ("+", diff.added, _ADDED_LINES),
        )
        for line in list(filter(str.strip, side))[:most]
    ]
    parts = tuple(Part(n, line, 1 / len(lines)) for n, line in enumerate(lines, diff.line))
    score, last = _EDIT_SCORE * _EDIT_DECAY**age, diff.line + len(lines) - 1
    reason = "you have just changed this"
    return Candidate(diff.path, "edit", diff.line, last, reason, score, parts, len(parts))


def _distinct(candidates: list[Candidate], window: Window) -> Iterator[Candidate]:
    """Of windows that overlap, or are copies of each other, the best stays."""
    shown = [{line.strip() for line in window.text.split("\n")}]
    kept: list[Candidate] = []
    for candidate in sorted(candidates, key=lambda candidate: -candidate.score):
        shares = [(part.text.strip(), part.share) for part in candidate.parts]
        repeated = max(sum(share for line, share in shares if line in other) for other in shown)
        overlaps = any(
            other.path == candidate.path
            and other.start_line <= candidate.end_line
            and candidate.start_line <= other.end_line
            for other in kept
        )
        if not overlaps and repeated <= _MAX_REPEATED_SHARE and any(line for line, _ in shares):
            kept.append(candidate)
            shown.append({line for line, _ in shares})
            yield candidate
