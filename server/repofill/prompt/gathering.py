"""All the candidates for a cursor, without duplicates."""

from collections.abc import Iterable, Iterator

from repofill.prompt.candidate import Candidate
from repofill.prompt.definitions import definition_candidates
from repofill.prompt.query import Query
from repofill.prompt.siblings import is_new_file, siblings_of
from repofill.prompt.similar import recent_candidate, sibling_candidate, similar_candidates
from repofill.prompt.usages import usage_candidates
from repofill.prompt.window import Window
from repofill.workspace.cursor import Visit
from repofill_index.api.view import IndexView, OpenFile, Role

_MATCHES = 12
# Until a file has so many lines, it has too few to find similar code by.
_STARTING_LINES = 8
_SHOWN_SIBLINGS = 2
# An excerpt with more than this share of its lines shown elsewhere is a duplicate.
_MAX_REPEATED_SHARE = 0.8


def gather(
    index: IndexView, window: Window, recent: Iterable[Visit] = (), draft: str = ""
) -> list[Candidate]:
    """The candidates for a window. `draft`, a first answer, guides the search for a second."""
    cursor = window.cursor
    query = Query(cursor, index.rarity, draft)
    current = OpenFile(cursor.path, cursor.text, window.lines)
    matches = index.fragments_like(query.text, _MATCHES, current)
    excerpts = list(similar_candidates(matches, query))
    for visit in recent:
        if visit.path != cursor.path and (text := index.text(visit.path)):
            excerpts.append(recent_candidate(visit.path, text, visit.line, query))
    if is_new_file(cursor) and len(query.above) < _STARTING_LINES:
        siblings = list(siblings_of(index, cursor).items())[:_SHOWN_SIBLINGS]
        excerpts += [
            sibling_candidate(path, text, query)
            for path, text in siblings
            if f"\n{cursor.head}" in f"\n{text}"
        ]
    outlines = index.outlines_at(cursor.path, cursor.text, cursor.offset)
    definitions = list(definition_candidates(outlines, window, query, matches))
    receivers = (each for each in outlines if each.role is Role.RECEIVER)
    if not any(each.is_certain and each.entries for each in receivers):
        definitions += usage_candidates(index, cursor.path, query)
    return [*definitions, *_distinct(excerpts, window)]


def _distinct(candidates: list[Candidate], window: Window) -> Iterator[Candidate]:
    """Drops excerpts that overlap or repeat a better one, or the window."""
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
