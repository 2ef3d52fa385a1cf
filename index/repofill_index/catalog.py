"""Holds each file's indexed text, and keeps the BM25, n-gram and graph indexes equal to it."""

from collections.abc import Callable
from dataclasses import dataclass

from repofill_index.cache import Cache
from repofill_index.files.policy import Policy
from repofill_index.files.rules import SkipReason
from repofill_index.graph.graph import Graph
from repofill_index.ngram.index import NgramIndex
from repofill_index.retrieval.index import SimilarIndex


@dataclass(frozen=True, slots=True)
class IndexedFile:
    text: str
    version: int


@dataclass(frozen=True, slots=True)
class Generated:
    """Generated code. Only the graph reads it, since it is no example of how people write."""

    text: str


class Catalog:
    """Every indexed text arrives and leaves by `record`. One thread writes, and any may read."""

    def __init__(self, policy: Policy, read: Callable[[str], str | None], cache: Cache) -> None:
        self._policy = policy
        self.similar = SimilarIndex(cache)
        self.ngrams = NgramIndex()
        self.graph = Graph(policy, read, cache)
        self.files: dict[str, IndexedFile] = {}
        self.generated: dict[str, IndexedFile] = {}
        self.skipped: dict[str, SkipReason] = {}
        self._changes = 0
        self._commits = 0
        self._is_committed = True

    @property
    def generation(self) -> int:
        """Grows at each change, which the graph shows, and each commit, which searches show."""
        return self._changes + self._commits

    def record(self, path: str, content: str | Generated | SkipReason | None) -> None:
        """Stores a file's text or the reason to skip it. None means that the file is gone."""
        if isinstance(content, Generated):
            self._record_generated(path, content.text)
            return
        if self.generated.pop(path, None):
            self._changes += 1
        if isinstance(content, SkipReason):
            self.skipped[path] = content
            self._remove(path)
            return
        self.skipped.pop(path, None)
        if content is None:
            self._remove(path)
            return
        if (old := self.files.get(path)) and old.text == content:
            return
        self.similar.put(path, content)
        self.ngrams.put(path, content)
        self.files[path] = IndexedFile(content, self._changes + 1)
        self.graph.add(path)
        self._changes += 1
        self._is_committed = False

    def commit(self) -> None:
        if not self._is_committed:
            self.similar.commit()
            self.ngrams.commit()
            self._commits += 1
            self._is_committed = True

    def clear(self) -> None:
        """Frees all the indexes and the `read` callback. A running query keeps its own data."""
        self.similar, self.graph = SimilarIndex(), Graph(self._policy, lambda path: None)
        self.ngrams, self.files, self.skipped = NgramIndex(), {}, {}
        self.generated = {}
        self._changes += 1

    def _record_generated(self, path: str, text: str) -> None:
        self.skipped[path] = SkipReason.GENERATED
        if (old := self.generated.get(path)) is None or old.text != text:
            self._remove(path)
            self._changes += 1
            self.generated[path] = IndexedFile(text, self._changes)
            self.graph.add(path)

    def _remove(self, path: str) -> None:
        was_indexed = self.files.pop(path, None)
        # Paths enter the graph before they are read, so it may have one that was never indexed.
        self.graph.remove(path)
        if was_indexed:
            self.similar.remove(path)
            self.ngrams.put(path, None)
            self._changes += 1
            self._is_committed = False
