"""One workspace folder: its files and open buffers, indexed and kept current."""

import heapq
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from repofill_index.follower import Follower
from repofill_index.indexer import Indexer, Progress
from repofill_index.references import Reference
from repofill_index.similar.encoder import Encoder
from repofill_index.similar.functions import FunctionIndex, Hit
from repofill_index.similar.index import Match, OpenFile
from repofill_index.workspace.discovery import MAX_FILES
from repofill_index.workspace.disk import MAX_TOTAL_BYTES
from repofill_index.workspace.rules import SkipReason


@dataclass(frozen=True, slots=True)
class IndexStatus:
    ready: bool
    files: int
    skipped: Mapping[SkipReason, int]
    detail: str
    """Why nothing was found, or which limit was hit; otherwise empty."""


class Repository:
    """Thread-safe. With no root, it holds only buffers."""

    def __init__(self, root: Path | None, exclude: Sequence[str] = ()) -> None:
        real_root = root.resolve() if root else None
        self._indexer = Indexer(real_root, exclude)
        self._follower = Follower(real_root, self._indexer)
        self._catalog = self._indexer.catalog
        self._functions = FunctionIndex(self._indexer.cache, self._follower.is_closed)
        self._references: Sequence[Reference] = ()
        self._ready = root is None
        self._has_read_all = threading.Event()
        self.root = real_root
        self.exclude = exclude
        self.name = real_root.name if real_root else ""
        self.similar = self._catalog.similar
        self.graph = self._catalog.graph

    @property
    def generation(self) -> int:
        """Grows whenever what is indexed changes, here or in a reference."""
        references = (reference.repository.generation for reference in self._references)
        return self._catalog.generation + sum(references)

    def refer_to(self, others: Sequence["Repository"]) -> None:
        """Adds their code to what is found here. The caller scans and closes them."""
        self._references = [
            Reference(other, other.root, self, self.root)
            for other in others
            if other.root and self.root
        ]

    def scan(
        self, on_progress: Progress | None = None, *, cached: bool = False, graph: bool = True
    ) -> None:
        """Brings everything up to date, or all but the graph, and returns when that is done."""
        if cached and self.root:
            self._indexer.cache.open()
        self._indexer.survey([""], self._follower.is_closed)
        self._indexer.read_surveyed(self._follower.is_closed, on_progress)
        self.sync()
        self._has_read_all.set()
        if graph:
            self.graph.build(self._follower.is_closed)
        self._indexer.cache.stop_writing()
        self._ready = True

    def start(self, on_progress: Progress, on_ready: Callable[[], None]) -> None:
        """Scans with the cache and follows changes, on a thread that also runs the callbacks."""

        def note_progress(done: int, total: int) -> None:
            if done == total:
                self._has_read_all.set()
            on_progress(done, total)

        def become_ready() -> None:
            self._has_read_all.set()
            self._ready = True
            on_ready()

        self._follower.start(note_progress, become_ready)

    def close(self) -> None:
        """Returns at once; the background work ends shortly after."""
        self._follower.close()
        self._has_read_all.set()

    def fragments_like(self, query: str, limit: int, current: OpenFile) -> list[Match]:
        """Up to `limit` from here, best first, and then up to as many from each reference."""
        matches = self.similar.search(query, limit=limit, current=current)
        for reference in self._references:
            found = reference.repository.similar.search(query, limit=limit, wanted=reference.shows)
            matches += [match for match in reference.renamed(found) if match.path != current.path]
        return matches

    def functions_like(
        self, encoder: Encoder, query: str, on_progress: Progress | None = None
    ) -> Iterator[Hit]:
        """From here and the references, best first. Waits until every file has been read."""
        self._has_read_all.wait()
        self.sync()
        own = self._functions.search(self._catalog.files.copy(), encoder, query, on_progress)
        others = [
            reference.renamed(reference.repository.functions_like(encoder, query, on_progress))
            for reference in self._references
        ]
        return heapq.merge(own, *others, key=lambda hit: -hit.score)

    def set_buffer(self, path: str, text: str) -> None:
        """Notes an open file's text, to be indexed by a later `sync`."""
        if self._indexer.set_buffer(path, text):
            self._follower.wake()

    def drop_buffer(self, path: str) -> None:
        self._indexer.drop_buffer(path)
        self._follower.wake()

    def sync(self, but: str | None = None) -> None:
        """Indexes the buffers that have changed, except the one being typed in."""
        if self._indexer.sync(but):
            self._follower.wake()

    def paths(self) -> list[str]:
        """Of its own indexed files."""
        return sorted(self._catalog.files.copy())

    def text(self, path: str) -> str | None:
        """The text as indexed, or as it will be. None for a skipped or missing file."""
        holder, own_path = self._holder_of(path)
        return holder._indexer.text(own_path)

    def version(self, path: str) -> int | None:
        """Changes with the file's indexed text. None when it is not indexed."""
        holder, own_path = self._holder_of(path)
        file = holder._catalog.files.get(own_path)
        return file.version if file else None

    def skip_reason(self, path: str) -> SkipReason | None:
        """Why the path is skipped. Reasons that lie in a file's text show once it has been read."""
        return self._indexer.reason_from_path(path) or self._catalog.skipped.get(path)

    def skipped(self) -> Mapping[str, SkipReason]:
        """A skipped folder is one entry."""
        disk = self._indexer.disk
        return self._catalog.skipped | (disk.skipped if disk else {})

    def status(self) -> IndexStatus:
        ready, files = self._ready, len(self._catalog.files)
        skipped = dict(Counter(self.skipped().values()))
        details = [self._follower.trouble, self._indexer.cache.trouble]
        if self._indexer.disk and self._indexer.disk.over_limit:
            details.append(
                f"the folder is too large to index in full (the limits are {MAX_FILES:,} files and "
                f"{MAX_TOTAL_BYTES // 10**6} MB): open a smaller one, or set `exclude`"
            )
        if ready and not files:
            details.append(_why_nothing_was_found(self.root, skipped))
        return IndexStatus(ready, files, skipped, "; ".join(filter(None, details)))

    def _holder_of(self, path: str) -> tuple["Repository", str]:
        for reference in self._references:
            if own_path := reference.own_path(path):
                return reference.repository, own_path
        return self, path


def _why_nothing_was_found(root: Path | None, skipped: Mapping[SkipReason, int]) -> str:
    if root is None:
        return "no folder is open, so only open files are indexed"
    if not root.is_dir():
        return f"{root} is not a folder"
    if not skipped:
        return f"{root} has no files"
    counts = ", ".join(f"{count} {reason}" for reason, count in sorted(skipped.items()))
    return f"everything in {root} was skipped: {counts}"
