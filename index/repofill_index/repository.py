"""One workspace folder: its files and open buffers, indexed and kept current."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from posixpath import dirname

from repofill_index.files.diff_filter import DiffFilter
from repofill_index.files.discovery import MAX_FILES
from repofill_index.files.disk import MAX_TOTAL_BYTES
from repofill_index.files.folders import real_path
from repofill_index.files.policy import Policy, Refusal, Use, UserRules, withheld_because
from repofill_index.files.projects import why_no_project
from repofill_index.files.rules import SkipReason
from repofill_index.files.text import NOT_UNICODE, LineEdit
from repofill_index.graph.graph import Graph
from repofill_index.imports.finder import import_for, unimported_names
from repofill_index.indexer import Indexer, Progress
from repofill_index.languages.locating import is_installed, nearest_first
from repofill_index.ngram.features import Activity
from repofill_index.ngram.predictor import Predictor
from repofill_index.ngram.surroundings import Surroundings, choose_files, surroundings_at
from repofill_index.references import ReferencePaths
from repofill_index.retrieval.fragments import Fragment
from repofill_index.retrieval.index import OpenFile, SimilarIndex
from repofill_index.search.encoder import Encoder
from repofill_index.search.functions import FunctionIndex, Hit
from repofill_index.worker import IndexWorker

_EXAMPLES = 3
# From each reference, the n-gram model is given the files that are most like the last few lines.
_BORROWED_FILES = 3
_BORROWING_QUERY_CHARS = 400


@dataclass(frozen=True, slots=True)
class IndexStatus:
    ready: bool
    files: int
    skipped: Mapping[SkipReason, int]
    errors: tuple[str, ...]
    """Messages about a limit that was hit, or something that failed."""
    withheld_reasons: tuple[str, ...]
    """Why files are withheld."""
    notes: tuple[str, ...]
    """Messages that are no errors, such as why nothing was found."""

    @property
    def detail(self) -> str:
        return "; ".join((*self.errors, *self.withheld_reasons, *self.notes))


class Repository:
    """Thread-safe. With no root, it holds only buffers, and never has a thread.

    Its queries are not filtered for any use. The features read it through an `IndexView`.

    A folder that can't be a project, such as the home folder, gives no root.

    `set_buffer`, `drop_buffer`, `set_user_rules`, `status`, `generation` and `close` never wait for
    the index, parse or run git, so an event loop may call them.
    """

    def __init__(self, folder: Path | None, user: UserRules | None = None) -> None:
        self.folder = real_path(folder) if folder else None
        self.root = None if self.folder is None or why_no_project(self.folder) else self.folder
        self.name = self.root.name if self.root else ""
        self.policy = Policy(self.root, user)
        self._indexer = Indexer(self.policy)
        self._worker = IndexWorker(self._indexer)
        self._catalog = self._indexer.catalog
        self._buffers = self._indexer.buffers
        self._functions = FunctionIndex(self._indexer.cache, self._worker.is_closed)
        self._references: Mapping[Repository, ReferencePaths] = {}

    @property
    def similar(self) -> SimilarIndex:
        return self._catalog.similar

    @property
    def graph(self) -> Graph:
        return self._catalog.graph

    @property
    def has_scanned(self) -> bool:
        return self._worker.has_scanned

    @property
    def generation(self) -> int:
        """A number that grows whenever the index changes, here or in a reference folder."""
        own = self._catalog.generation + self._buffers.drops
        return own + sum(other.generation for other in self._references)

    def refer_to(self, others: Sequence["Repository"]) -> None:
        """Adds other folders' code to the results here. The caller scans and closes those."""
        self._references = {
            other: ReferencePaths(other.root, self.root, self._indexer.skip_reason)
            for other in others
            if other.root and self.root
        }

    def scan(
        self, on_progress: Progress | None = None, *, cached: bool = False, graph: bool = True
    ) -> None:
        """Indexes once and returns, in place of `start`. Search can do without the `graph`."""
        self._worker.scan(on_progress, cached=cached, graph=graph)

    def start(
        self,
        on_progress: Progress,
        on_ready: Callable[[], None],
        on_status: Callable[[], object] = lambda: None,
    ) -> None:
        """Scans with the cache and follows changes, on a thread that also runs the callbacks."""
        self._worker.start(on_progress, on_ready, on_status)

    def close(self) -> None:
        """Returns at once. Shortly after, the threads have ended and the index is empty."""
        self._worker.close()
        self._functions = FunctionIndex(self._indexer.cache, self._worker.is_closed)

    def fragments_like(self, query: str, limit: int, current: OpenFile) -> list[Fragment]:
        """The best `limit` fragments of similar code from here, and then from each reference."""
        dropped = self._buffers.dropped
        fragments = self.similar.search(
            query, limit=limit, current=current, wanted=lambda path: path not in dropped
        )
        for other, paths in self._references.items():
            found = other.similar.search(query, limit=limit, wanted=paths.shows)
            fragments += [each for each in paths.renamed(found) if each.path != current.path]
        return fragments

    def predictor(
        self,
        path: str,
        text: str,
        offset: int,
        recent: Sequence[str],
        activity: Activity,
        old: Surroundings | None,
    ) -> Predictor:
        """The n-gram model at a cursor in an open file's redacted text."""
        borrowed: dict[str, str] = {}
        query = text[max(0, offset - _BORROWING_QUERY_CHARS) : offset]
        for other, paths in self._references.items():
            found = other.similar.search(query, limit=_BORROWED_FILES, wanted=paths.shows)
            borrowed |= {each.path: self.text(each.path) or "" for each in paths.renamed(found)}
        view, dropped = self._catalog.ngrams.view, self._buffers.dropped
        others = choose_files(view, path, recent, borrowed, dropped, old.others if old else None)
        return Predictor(surroundings_at(others, text, offset, old), text, offset, activity)

    def functions_like(
        self, encoder: Encoder, query: str, on_progress: Progress | None = None
    ) -> Iterator[Hit]:
        """Search hits from here and the references, the best first. Waits for the first scan."""
        if self.root:
            self._worker.has_read_all.wait()
        self.sync()
        hits = self._functions.search(self._catalog.files.copy(), encoder, query, on_progress)
        own = (hit for hit in hits if self.allows(Use.INDEX, hit.path))
        others = [
            paths.renamed(other.functions_like(encoder, query, on_progress))
            for other, paths in self._references.items()
        ]
        return heapq.merge(own, *others, key=lambda hit: -hit.score)

    def imports_needed(
        self, path: str, text: str, span: tuple[int, int], file_start: int = 0
    ) -> LineEdit | None:
        """The edit that imports the names in a span of new text.

        In a notebook, `text` starts with the cells above, and the edit is of the last cell alone.
        """
        self.sync(but=path)
        old = new = text[file_start:]
        for name in unimported_names(self.graph, path, text, *span):
            offset = len(new) - (len(text) - span[1])
            if edit := import_for(self.graph, path, new, offset, name):
                new = edit.applied_to(new)
        return LineEdit.between(0, old.split("\n"), new.split("\n")) if new != old else None

    def set_buffer(self, path: str, text: str) -> None:
        """Notes an open file's text, to be indexed by a later `sync`."""
        if self._buffers.put(path, text):
            self._worker.wake()

    def buffer_texts(self) -> dict[str, str]:
        """The open files' texts by path, not redacted."""
        return self._buffers.texts.copy()

    def drop_buffer(self, path: str) -> None:
        """Forgets an open file's text. It is hidden at once, even before the disk's is indexed."""
        if self._buffers.drop(path):
            changes = self._buffers.unsynced()
            self._worker.request({path: changes[path]} if path in changes else {})

    def sync(self, but: str | None = None) -> None:
        """Returns once earlier buffer changes are indexed, except in the file being typed in."""
        self._worker.sync(but)

    def set_user_rules(self, user: UserRules) -> None:
        old = self.policy.user
        self.policy.set_user_rules(user)
        if (old.exclude, old.problem) != (user.exclude, user.problem):
            self._worker.note_new_rules()
        self._worker.wake()

    def allows(self, use: Use, path: str, language: str | None = None) -> bool:
        """Whether the rules, which may have changed since indexing, allow this use of a file."""
        holder, own_path = self._holder_of(path)
        if is_installed(own_path):
            # Installed packages are published code, so they are allowed though git ignores them.
            return not self.policy.reason_against(Use.SUGGEST, own_path, language=language)
        if own_path in holder._buffers.dropped:
            return False
        uses = {Use.INDEX, use}
        if any(holder.policy.reason_against(u, own_path, language=language) for u in uses):
            return False
        text = holder._indexer.text(own_path) or ""
        return not DiffFilter(holder.policy, use, own_path).reason_against(text)

    def paths(self) -> list[str]:
        """The paths of the indexed files, without those of reference folders."""
        return sorted(self._catalog.files.copy())

    def paths_beside(self, path: str) -> list[str]:
        """The paths of the other indexed files in the same folder."""
        folder, paths = dirname(path), self._catalog.files.copy()
        found = (each for each in paths if each.startswith(folder) and dirname(each) == folder)
        return sorted(each for each in found if each != path)

    def files_containing(self, texts: Sequence[str], near: str) -> dict[str, str]:
        """By path, the indexed files that may contain any of the texts, the nearest first."""
        files, paths = self._catalog.files, set().union(*map(self.similar.paths_with, texts))
        return {path: file.text for path in nearest_first(paths, near) if (file := files.get(path))}

    def text(self, path: str) -> str | None:
        """The text as indexed, or as it will be. None for a skipped or missing file."""
        holder, own_path = self._holder_of(path)
        if holder.policy.reason_against(Use.INDEX, own_path):
            return None
        return holder._indexer.text(own_path)

    def version(self, path: str) -> int | None:
        """A number that changes with the file's indexed text. None if the file isn't indexed."""
        holder, own_path = self._holder_of(path)
        file = holder._catalog.files.get(own_path) or holder._catalog.generated.get(own_path)
        return file.version if file and own_path not in holder._buffers.dropped else None

    def skip_reason(self, path: str) -> SkipReason | None:
        """Why the path is skipped. Reasons that lie in a file's text show once it has been read."""
        return self._indexer.skip_reason(path)

    def skipped(self) -> Mapping[str, SkipReason]:
        """Why each path is skipped. A skipped folder is one entry."""
        reasons = {path: refusal.reason for path, refusal in self._refusals().items()}
        return self._catalog.skipped | reasons

    def not_unicode(self) -> list[str]:
        """The indexed files of unknown encoding, in which only ASCII words are used."""
        return sorted(filter(self._catalog.files.__contains__, self._indexer.not_unicode.copy()))

    def status(self) -> IndexStatus:
        ready = self._worker.has_scanned and not self._worker.is_catching_up
        files = len(self._catalog.files)
        skipped = dict(Counter(self.skipped().values()))
        errors = [self._worker.error, self._indexer.cache.error]
        if self._indexer.disk and self._indexer.disk.over_limit:
            errors.append(
                f"the folder is too large to index in full (the limits are {MAX_FILES:,} files and "
                f"{MAX_TOTAL_BYTES // 10**6} MB): open a smaller one, or set `exclude`"
            )
        problems = {r.detail for r in self._refusals().values() if r.reason is SkipReason.WITHHELD}
        withheld_reasons = tuple(map(withheld_because, sorted(problems)))
        notes = [_why_nothing_was_found(self.folder, skipped)] if ready and not files else []
        if paths := self.not_unicode():
            shown = ", ".join(paths[:_EXAMPLES]) + ", …" * (len(paths) > _EXAMPLES)
            notes.append(f"only ASCII words are used from files that are {NOT_UNICODE}: {shown}")
        return IndexStatus(
            ready, files, skipped, tuple(filter(None, errors)), withheld_reasons, (*notes,)
        )

    def _refusals(self) -> dict[str, Refusal]:
        return self._indexer.disk.skipped.copy() if self._indexer.disk else {}

    def _holder_of(self, path: str) -> tuple["Repository", str]:
        for other, paths in self._references.items():
            if own_path := paths.own_path(path):
                return other, own_path
        return self, path


def _why_nothing_was_found(root: Path | None, skipped: Mapping[SkipReason, int]) -> str:
    if root is None:
        return "no folder is open, so only open files are indexed"
    if reason := why_no_project(root):
        return f"{reason}, not a project: open a project's own folder to have it indexed"
    if not root.is_dir():
        return f"{root} is not a folder"
    if not skipped:
        return f"{root} has no files"
    counts = ", ".join(f"{count} {reason}" for reason, count in sorted(skipped.items()))
    return f"everything in {root} was skipped: {counts}"
