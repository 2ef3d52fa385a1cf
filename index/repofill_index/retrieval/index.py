"""An incremental BM25 index over sliding windows, whose results never depend on its history."""

import heapq
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from repofill_index.cache import Cache
from repofill_index.retrieval.bm25 import Postings, inverse_document_frequency
from repofill_index.retrieval.fragments import Fragment, ScoredWindow, best_fragments
from repofill_index.retrieval.segments import Segment, Statistics, merged
from repofill_index.retrieval.tokens import hashes_of, term_hashes, terms
from repofill_index.retrieval.windows import TokenizedText

# The kind of this index's entries in the cache.
TERMS = "terms"
# Text further from the cursor is left out of the query, since its weight would be near zero.
MAX_QUERY_CHARS = 4_000
# A query line's weight, relative to the line below: half at seven lines, an eighth at twenty.
LINE_DECAY = 0.9
# Only this many query terms are used. Weaker ones are common, so they cost most and change least.
MAX_QUERY_TERMS = 48
# Aligning a fragment weighs terms by this power of their nearness, to favour the last lines.
FOCUS_EXPONENT = 4
# Files are sorted into postings once they have this many terms, which bounds the working memory.
BATCH_TERMS = 100_000


@dataclass(frozen=True, slots=True)
class OpenFile:
    path: str
    text: str
    """The buffer's text, already redacted."""
    held: range
    """The 1-based lines that the prompt already holds."""


class SimilarIndex:
    """One thread writes. Any thread may search the last commit without waiting."""

    def __init__(self, cache: Cache | None = None) -> None:
        self._cache = cache or Cache()
        self._batch: dict[str, TokenizedText | None] = {}
        self._batch_terms = 0
        self._written: tuple[list[Segment], Statistics] = [], Statistics()
        self._committed = self._written
        self._last_open = TokenizedText.of("")

    def put(self, path: str, text: str) -> None:
        hashes = self._cache.value(TERMS, path, text, lambda: term_hashes(text).tobytes())
        file = self._batch[path] = TokenizedText.of(text, np.frombuffer(hashes, np.uint32))
        self._batch_terms += len(file.terms)
        if self._batch_terms > BATCH_TERMS:
            self._write_batch()

    def remove(self, path: str) -> None:
        self._batch[path] = None

    def commit(self) -> None:
        if self._batch:
            self._write_batch()
        self._committed = self._written

    def rarity(self, term: str) -> float:
        """BM25's inverse document frequency, over windows."""
        _, statistics = self._committed
        [with_term] = statistics.frequencies(hashes_of([term]))
        return float(inverse_document_frequency(with_term, statistics.windows))

    def paths_with(self, text: str) -> set[str]:
        """The files that have all the terms of the text's longest line close together."""
        segments, _ = self._committed
        hashes = np.unique(hashes_of(terms(max(text.split("\n"), key=len))))
        return {path for segment in segments if len(hashes) for path in segment.paths_with(hashes)}

    def search(
        self,
        query: str,
        *,
        limit: int,
        current: OpenFile | None = None,
        wanted: Callable[[str], bool] = lambda path: True,
    ) -> list[Fragment]:
        """The fragments that follow code like `query`, best first.

        `current` replaces that file's indexed text, and its held lines are left out.
        """
        nearness = nearness_of_terms(query)
        if not nearness or limit <= 0:
            return []
        hashes, near = hashes_of(nearness), np.array(list(nearness.values()))
        segments, statistics = self._committed
        if current:
            file = self._last_open = self._last_open.edited(current.text)
        else:
            current, file = OpenFile("", "", range(0)), TokenizedText.of("")
        held = range(current.held.start - 1, current.held.stop - 1)
        live = Segment({current.path: file.source}, Postings.of(*file.in_windows(held, hashes)))

        with_term = statistics.frequencies(hashes) + live.postings.frequencies(hashes)
        windows = statistics.windows + int(np.count_nonzero(live.postings.lengths))
        length = statistics.length + int(live.postings.lengths.sum())
        outdated = {segment: segment.rows_of(current.path) for segment in segments}
        for segment, rows in outdated.items():
            if rows:
                lengths = segment.postings.lengths[rows.start : rows.stop]
                with_term -= segment.postings.rows_with(hashes, rows)
                windows -= int(np.count_nonzero(lengths))
                length -= int(lengths.sum())
        weights = near * inverse_document_frequency(with_term, windows) * (with_term > 0)
        weights[np.argsort(-weights, kind="stable")[MAX_QUERY_TERMS:]] = 0
        if not weights.any():
            return []

        scoring = hashes[weights > 0], weights[weights > 0], length / windows
        rankings = [live.ranked(live.scores(*scoring), held)]
        for segment, rows in outdated.items():
            scores = segment.scores(*scoring)
            scores[rows.start : rows.stop] = 0
            rankings.append(window for window in segment.ranked(scores) if wanted(window.path))
        focus = dict(zip(nearness, (weights * near**FOCUS_EXPONENT).tolist(), strict=True))
        return best_fragments(heapq.merge(*rankings, key=ScoredWindow.rank), focus, limit)

    def _write_batch(self) -> None:
        batch, self._batch, self._batch_terms = self._batch, {}, 0
        segments, statistics = self._written
        kept = []
        for segment in segments:
            if segment.sources.keys().isdisjoint(batch.keys()):
                kept.append(segment)
                continue
            statistics = statistics.plus(segment.take(batch).postings, -1)
            if others := segment.sources.keys() - batch.keys():
                kept.append(segment.take(others))
        if added := {path: file for path, file in batch.items() if file}:
            kept.append(Segment.of(added))
            statistics = statistics.plus(kept[-1].postings)
        self._written = merged(kept), statistics


def nearness_of_terms(query: str) -> dict[str, float]:
    """Each term's weight, from 1 on the last line that has terms towards 0 further up."""
    nearness: dict[str, float] = {}
    weight = 1.0
    for line in reversed(query[-MAX_QUERY_CHARS:].split("\n")):
        line_terms = terms(line)
        for term in line_terms:
            nearness.setdefault(term, weight)
        if line_terms:
            weight *= LINE_DECAY
    return nearness
