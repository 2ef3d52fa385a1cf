"""One workspace folder: its files and open buffers, indexed and kept current."""

import heapq
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from repofill_index.indexer import Indexer, Progress
from repofill_index.languages.language import is_installed
from repofill_index.references import Reference
from repofill_index.similar.encoder import Encoder
from repofill_index.similar.functions import FunctionIndex, Hit
from repofill_index.similar.index import Fragment, OpenFile
from repofill_index.worker import IndexWorker
from repofill_index.workspace.discovery import MAX_FILES
from repofill_index.workspace.disk import MAX_TOTAL_BYTES
from repofill_index.workspace.policy import Policy, Refusal, Use, UserRules, withheld_because
from repofill_index.workspace.rules import SkipReason
from repofill_index.workspace.text import NOT_UNICODE

_EXAMPLES = 3


@dataclass(frozen=True, slots=True)
class IndexStatus:
    ready: bool
    files: int
    skipped: Mapping[SkipReason, int]
    troubles: tuple[str, ...]
    """Which limit was hit, or what has failed."""
    doubts: tuple[str, ...]
    """Why files are withheld."""
    notes: tuple[str, ...]
    """What is no fault, such as why nothing was found."""

    @property
    def detail(self) -> str:
        return "; ".join((*self.troubles, *self.doubts, *self.notes))


class Repository:
    """Thread-safe. With no root, it holds only buffers."""

    def __init__(self, root: Path | None, user: UserRules | None = None) -> None:
        real_root = root.resolve() if root else None
        self.policy = Policy(real_root, user)
        self._indexer = Indexer(self.policy)
        self._worker = IndexWorker(real_root, self._indexer)
        self._catalog = self._indexer.catalog
        self._functions = FunctionIndex(self._indexer.cache, self._worker.is_closed)
        self._references: Sequence[Reference] = ()
        self._ready = root is None
        self._has_read_all = threading.Event()
        self.root = real_root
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
        self._indexer.survey([""], self._worker.is_closed)
        self._indexer.read_surveyed(self._worker.is_closed, on_progress)
        self.sync()
        self._has_read_all.set()
        if graph:
            self.graph.build(self._worker.is_closed)
        self._indexer.cache.stop_writing()
        self._ready = True

    def start(
        self,
        on_progress: Progress,
        on_ready: Callable[[], None],
        on_status: Callable[[], object] = lambda: None,
    ) -> None:
        """Scans with the cache and follows changes, on a thread that also runs the callbacks."""

        def note_progress(done: int, total: int) -> None:
            if done == total:
                self._has_read_all.set()
            on_progress(done, total)

        def become_ready() -> None:
            self._has_read_all.set()
            self._ready = True
            on_ready()

        self._worker.on_status = on_status
        self._worker.start(note_progress, become_ready)

    def close(self) -> None:
        """Returns at once; the background work ends shortly after."""
        self._worker.close()
        self._has_read_all.set()

    def fragments_like(self, query: str, limit: int, current: OpenFile) -> list[Fragment]:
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
        hits = self._functions.search(self._catalog.files.copy(), encoder, query, on_progress)
        own = (hit for hit in hits if self.allows(Use.INDEX, hit.path))
        others = [
            reference.renamed(reference.repository.functions_like(encoder, query, on_progress))
            for reference in self._references
        ]
        return heapq.merge(own, *others, key=lambda hit: -hit.score)

    def set_buffer(self, path: str, text: str) -> None:
        """Notes an open file's text, to be indexed by a later `sync`."""
        if self._indexer.set_buffer(path, text):
            self._worker.wake()

    def drop_buffer(self, path: str) -> None:
        self._indexer.drop_buffer(path)
        self._worker.wake()

    def sync(self, but: str | None = None) -> None:
        """Indexes the buffers that have changed, except the one being typed in."""
        disk = self._indexer.disk
        if self._indexer.sync(but) or (disk and disk.has_new_rules()):
            self._worker.wake()

    def set_user_rules(self, user: UserRules) -> None:
        old = self.policy.user
        self.policy.set_user_rules(user)
        if (old.exclude, old.problem) != (user.exclude, user.problem):
            self._worker.note_new_rules()
        self._worker.wake()

    def allows(self, use: Use, path: str, language: str | None = None) -> bool:
        """For a path that a search gave, since the rules may have changed after it was indexed."""
        holder, own_path = self._holder_of(path)
        if self.root and is_installed(own_path):
            # Packages are ignored by git as a rule, and are published code all the same.
            return not self.policy.reason_against(Use.SUGGEST, own_path)
        uses = {Use.INDEX, use}
        return not any(holder.policy.reason_against(u, own_path, language=language) for u in uses)

    def paths(self) -> list[str]:
        """Of its own indexed files."""
        return sorted(self._catalog.files.copy())

    def text(self, path: str) -> str | None:
        """The text as indexed, or as it will be. None for a skipped or missing file."""
        holder, own_path = self._holder_of(path)
        return (
            holder._indexer.text(own_path)
            if not holder.policy.reason_against(Use.INDEX, own_path)
            else None
        )

    def version(self, path: str) -> int | None:
        """Changes with the file's indexed text. None when it is not indexed."""
        holder, own_path = self._holder_of(path)
        file = holder._catalog.files.get(own_path)
        return file.version if file else None

    def skip_reason(self, path: str) -> SkipReason | None:
        """Why the path is skipped. Reasons that lie in a file's text show once it has been read."""
        refusal = self.policy.reason_against(Use.INDEX, path)
        return refusal.reason if refusal else self._catalog.skipped.get(path)

    def skipped(self) -> Mapping[str, SkipReason]:
        """A skipped folder is one entry."""
        reasons = {path: refusal.reason for path, refusal in self._refusals().items()}
        return self._catalog.skipped | reasons

    def not_unicode(self) -> list[str]:
        """The indexed files whose words are blanked unless they are ASCII."""
        return sorted(path for path in self._indexer.not_unicode.copy() if self.version(path))

    def status(self) -> IndexStatus:
        ready, files = self._ready and not self._worker.is_catching_up, len(self._catalog.files)
        skipped = dict(Counter(self.skipped().values()))
        troubles = [self._worker.trouble, self._indexer.cache.trouble]
        if self._indexer.disk and self._indexer.disk.over_limit:
            troubles.append(
                f"the folder is too large to index in full (the limits are {MAX_FILES:,} files and "
                f"{MAX_TOTAL_BYTES // 10**6} MB): open a smaller one, or set `exclude`"
            )
        problems = {r.detail for r in self._refusals().values() if r.reason is SkipReason.WITHHELD}
        doubts = tuple(map(withheld_because, sorted(problems)))
        notes = [_why_nothing_was_found(self.root, skipped)] if ready and not files else []
        if paths := self.not_unicode():
            shown = ", ".join(paths[:_EXAMPLES]) + ", …" * (len(paths) > _EXAMPLES)
            notes.append(f"only ASCII words are used from files that are {NOT_UNICODE}: {shown}")
        return IndexStatus(ready, files, skipped, tuple(filter(None, troubles)), doubts, (*notes,))

    def _refusals(self) -> dict[str, Refusal]:
        return self._indexer.disk.skipped.copy() if self._indexer.disk else {}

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
