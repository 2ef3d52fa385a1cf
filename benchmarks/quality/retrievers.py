"""ReACC's ways of finding similar code, to compare with the product's aligned BM25."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from repofill_index.retrieval.fragments import Fragment, ScoredWindow, best_fragments
from repofill_index.retrieval.index import FOCUS_EXPONENT, OpenFile, nearness_of_terms
from repofill_index.retrieval.windows import STRIDE, WINDOW_LINES, WindowedText
from repofill_index.search.encoder import Passage, load_encoder
from repofill_index.search.table import PassageTable
from repofill_index.view import IndexView

# BM25's share, with its scores as shares of the best. ReACC has 0.9 parts to 1.
_LEXICAL_WEIGHT = 0.9 / 1.9
# Each retriever proposes this many times as many fragments as are wanted from both.
_DEPTH = 3

Retriever = Callable[[IndexView, str, int, OpenFile], list[Fragment]]


def dense(index: IndexView, query: str, limit: int, current: OpenFile) -> list[Fragment]:
    """Other files' windows by cosine, aligned as BM25's are."""
    windows, table = _embedded(tuple((p, index.text(p) or "") for p in index.paths()))
    cosines = table.scores(load_encoder(), Passage(query)).dense
    ranked = (
        replace(windows[row], score=float(cosines[row]))
        for row in np.argsort(-cosines, kind="stable")
        if windows[row].path != current.path and cosines[row] > 0
    )
    near, rarity = nearness_of_terms(query), index.rarity
    focus = {term: rarity(term) * weight ** (1 + FOCUS_EXPONENT) for term, weight in near.items()}
    return best_fragments(ranked, focus, limit)


def hybrid(index: IndexView, query: str, limit: int, current: OpenFile) -> list[Fragment]:
    """Both retrievers' matches. One that BM25 missed gets the score of BM25's last match."""
    lexical = index.fragments_like(query, _DEPTH * limit, current)
    if not lexical:
        return dense(index, query, limit, current)
    pool = lexical + [
        replace(match, score=lexical[-1].score)
        for match in dense(index, query, _DEPTH * limit, current)
        if not any(_overlap(match, other) for other in lexical)
    ]
    shares = np.array([match.score for match in pool]) / lexical[0].score
    cosines = similarities(query, [match.matched for match in pool])
    scores = _LEXICAL_WEIGHT * shares + (1 - _LEXICAL_WEIGHT) * np.array(cosines)
    best = np.argsort(-scores, kind="stable")[:limit]
    return [replace(pool[row], score=float(scores[row])) for row in best]


def unaligned(retrieve: Retriever) -> Retriever:
    """Gives the windows that matched, in place of what follows their most similar lines."""
    return lambda *given: [replace(match, text=match.matched) for match in retrieve(*given)]


def similarities(query: str, texts: Sequence[str]) -> list[float]:
    vectors = load_encoder().encode([Passage(text) for text in (query, *texts)])
    return list(map(float, vectors[1:] @ vectors[0]))


@lru_cache(maxsize=1)
def _embedded(texts: tuple[tuple[str, str], ...]) -> tuple[list[ScoredWindow], PassageTable]:
    sources = {path: WindowedText.of(text) for path, text in texts}
    windows = [
        ScoredWindow(path, source, start, 0.0)
        for path, source in sources.items()
        for start in range(0, source.window_count * STRIDE, STRIDE)
    ]
    lines = (each.source.lines(each.start, each.start + WINDOW_LINES) for each in windows)
    return windows, PassageTable.of(load_encoder(), [Passage("\n".join(each)) for each in lines])


def _overlap(one: Fragment, other: Fragment) -> bool:
    is_apart = one.end_line < other.start_line or other.end_line < one.start_line
    return one.path == other.path and not is_apart
