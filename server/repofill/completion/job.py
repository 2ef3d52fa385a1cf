"""What stays the same while one cursor is answered, and the sources that are built from it."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from repofill.completion.cache import CacheKey, CompletionCache
from repofill.completion.confidence.calibration import Calibration
from repofill.completion.confidence.gate import Gate
from repofill.completion.continuation import Continuation
from repofill.completion.options import CompletionOptions
from repofill.completion.outdated import Outdated, Renames, just_deleted
from repofill.completion.postprocess.position import Position, read_position, with_further_lines
from repofill.completion.postprocess.postprocessor import Postprocessor
from repofill.completion.sources.generation import GenerationRequest, Generator
from repofill.completion.sources.repository import RepositorySource
from repofill.completion.steering import Steerer
from repofill.completion.suggestion import Usage
from repofill.model.engine import Engine, Hint, Piece
from repofill.prompt.cache import PromptCache
from repofill.prompt.selector import ContextState
from repofill.threads import WorkerThread
from repofill.workspace.document import Document
from repofill.workspace.recent_edits import EditHistory
from repofill.workspace.snapshot import Snapshot
from repofill_index.api.files import Refusal

OnWithheld = Callable[[str, Refusal], None]
"""Called with a document's path when the engine may not read that document."""


@dataclass(frozen=True, slots=True)
class Services:
    """What all jobs of one `Completer` share."""

    engine: Callable[[], Engine | None]
    on_withheld: OnWithheld
    calibration: Calibration
    prompts: PromptCache
    thread: WorkerThread = field(default_factory=partial(WorkerThread, "answer"))
    """For work of milliseconds, which must not queue behind a choice of context."""
    renames: Renames = field(default_factory=Renames)


@dataclass(frozen=True, slots=True)
class CompletionJob:
    services: Services
    document: Document
    """Only a key for the prompt cache. The text is in the snapshot."""
    cache: CompletionCache
    snapshot: Snapshot
    edits: EditHistory
    """Not redacted, so it serves only to judge other text."""
    options: CompletionOptions
    engine: Engine | None = None

    @property
    def gate(self) -> Gate | None:
        options, model = self.options, self.engine.info.name if self.engine else ""
        if not options.is_gated:
            return None
        head, calibration = self.snapshot.cursor.head, self.services.calibration
        return Gate(calibration, model, options.min_confidence, head, options.wait_for_model)

    @property
    def deleted_text(self) -> str:
        """What the user has just deleted at the cursor."""
        return just_deleted(self.edits.removal, self.snapshot.cursor)

    def cache_key(self) -> CacheKey:
        """Take it before working on an answer, so that a change meanwhile makes that stale."""
        return CacheKey(self.engine, self.snapshot.settings, self.snapshot.index.generation)

    async def with_engine(self) -> "CompletionJob":
        """The same job with the engine that is loaded now, if that may read this document."""
        engine, snapshot = self.services.engine(), self.snapshot
        refusal = None
        if engine and engine.info.remote:
            refusal = await asyncio.to_thread(snapshot.reason_against, engine)
        if refusal:
            self.services.on_withheld(snapshot.cursor.path, refusal)
        return replace(self, engine=None if refusal else engine)

    async def position(self) -> Position:
        snapshot = self.snapshot
        return await self.services.thread.run(read_position, snapshot.cursor, snapshot.syntax)

    async def repository_source(self, position: Position | None = None) -> RepositorySource:
        """The n-gram model at the cursor. Its postprocessor also serves the model's text."""
        position = position or await self.position()
        source = await self.services.thread.run(self._build_source, position)
        self.cache.surroundings = source.surroundings
        return source

    def generator(
        self,
        contexts: ContextState,
        source: RepositorySource,
        usage: Usage,
        expected: str = "",
        start: Sequence[Piece] = (),
    ) -> Generator:
        assert self.engine is not None
        key = self.cache_key()

        async def hint(generated: str) -> Hint:
            return await self.services.thread.run(source.hint, generated)

        def keep(generated: Continuation) -> None:
            if self.options.follows_typing:
                self.cache.keep_generated(self.snapshot.cursor, key, generated)

        request = GenerationRequest(
            self.engine, self.options, contexts, source.postprocessor, hint, keep, usage, expected
        )
        return Generator(request, start)

    def _build_source(self, position: Position) -> RepositorySource:
        snapshot = self.snapshot
        if self.options.follows_typing:
            position = with_further_lines(position)
        renames = self.services.renames.at(snapshot, self.edits.edits)
        outdated = Outdated(position, snapshot.index, self.deleted_text, renames)
        steerer = Steerer(snapshot.index, snapshot.cursor)
        postprocessor = Postprocessor(position, steerer, outdated, self.gate)
        return RepositorySource(
            snapshot, self.engine, self.edits.activity, postprocessor, self.cache.surroundings
        )
