"""Turns ranked windows into the fragments that are worth showing to a model."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from math import fsum

from repofill_index.retrieval.tokens import terms
from repofill_index.retrieval.windows import STRIDE, WINDOW_LINES, WindowedText

# Adjacent fragments merge up to this size. More would leave a prompt no room for other files.
MAX_FRAGMENT_LINES = 2 * WINDOW_LINES


@dataclass(frozen=True, slots=True)
class Fragment:
    path: str
    start_line: int
    end_line: int
    text: str
    """Lines `start_line` to `end_line`, with no final line end."""
    score: float
    matched: str
    """The text of the best-scoring window that led to this fragment."""


@dataclass(frozen=True, slots=True)
class ScoredWindow:
    path: str
    source: WindowedText
    start: int
    score: float
    held: range = range(0)
    """0-based lines of `source` that neither match nor may be shown."""

    def rank(self) -> tuple[float, str, int]:
        return -self.score, self.path, self.start


def best_fragments(
    ranked: Iterable[ScoredWindow], focus: Mapping[str, float], limit: int
) -> list[Fragment]:
    """Up to `limit` fragments that share no line, best first.

    `focus` weighs each query term by how near it is to the query's end.
    """
    fragments: list[_LineRange] = []
    for window in ranked:
        _merge_into(fragments, _align(window, focus))
        if len(fragments) == limit:
            break
    return [_as_fragment(fragment) for fragment in fragments]


@dataclass(frozen=True, slots=True)
class _LineRange:
    window: ScoredWindow
    start: int
    end: int


def _align(window: ScoredWindow, focus: Mapping[str, float]) -> _LineRange:
    """Centres a fragment on the line most like the query's end, so that it holds what follows."""
    lines = _matched_lines(window)
    similarities = [fsum(focus[term] for term in focus.keys() & terms(line)) for line in lines]
    anchor = window.start + len(lines) - 1 - similarities[::-1].index(max(similarities))
    floor, ceiling = 0, window.source.line_count
    if window.held and anchor < window.held.start:
        ceiling = min(ceiling, window.held.start)
    elif window.held:
        floor = window.held.stop
    start = max(floor, anchor + 1 - STRIDE)
    return _LineRange(window, start, min(ceiling, start + WINDOW_LINES))


def _merge_into(fragments: list[_LineRange], new: _LineRange) -> None:
    """Merges `new` with the fragments that it touches or, if too long, adds only its new lines."""
    touching = [
        position
        for position, old in enumerate(fragments)
        if old.window.path == new.window.path and old.start <= new.end and new.start <= old.end
    ]
    if not touching:
        fragments.append(new)
        return
    olds = [fragments[position] for position in touching]
    start = min(new.start, *(old.start for old in olds))
    end = max(new.end, *(old.end for old in olds))
    if end - start <= MAX_FRAGMENT_LINES:
        fragments[touching[0]] = replace(olds[0], start=start, end=end)
        for position in reversed(touching[1:]):
            del fragments[position]
        return
    start, end = new.start, new.end
    for old in olds:
        if old.start <= new.start:
            start = max(start, old.end)
        else:
            end = min(end, old.start)
    if start < end:
        fragments.append(replace(new, start=start, end=end))


def _matched_lines(window: ScoredWindow) -> list[str]:
    lines = window.source.lines(window.start, window.start + WINDOW_LINES)
    return ["" if n in window.held else line for n, line in enumerate(lines, window.start)]


def _as_fragment(fragment: _LineRange) -> Fragment:
    window = fragment.window
    return Fragment(
        path=window.path,
        start_line=fragment.start + 1,
        end_line=fragment.end,
        text="\n".join(window.source.lines(fragment.start, fragment.end)),
        score=window.score,
        matched="\n".join(_matched_lines(window)),
    )
