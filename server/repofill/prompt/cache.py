"""The one owner of each document's context, and of the engine's KV-cache slots."""

import asyncio
from contextlib import aclosing
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

from repofill.model.engine import KEPT_SLOTS, Engine, Generation
from repofill.model.formats import Prompt, spell
from repofill.prompt.candidate import Snippet
from repofill.prompt.prompter import Prompter
from repofill.prompt.selector import ContextChoice, ContextSelector, ContextState, Gather
from repofill.threads import WorkerThread
from repofill.workspace.document import Document
from repofill.workspace.snapshot import Snapshot
from repofill_index.api.languages import detect_language

# Each file has a slot of the KV cache, and one more slot is for reading a better context ahead.
_CACHED_FILES = KEPT_SLOTS - 1
_READ_AHEAD_SLOT = ""
# After reading a better context, the model reads no other for this many times as long as that took.
# Most edits are over by then, so only someone who stays at a place pays for its full context.
_REST_FACTOR = 10


@dataclass(slots=True, eq=False)
class _Entry:
    contexts: ContextState


class PromptCache:
    """Belongs to the event loop. Its thread only computes, so a cancelled call changes nothing."""

    def __init__(self, gather: Gather) -> None:
        self._gather, self._thread = gather, WorkerThread("context")
        self._entries: WeakKeyDictionary[Document, _Entry] = WeakKeyDictionary()
        self._in_slots: list[_Entry] = []
        """The entries whose prompts the engine still holds, the least recently used first."""
        self._rests_until = 0.0

    def __contains__(self, document: Document) -> bool:
        return document in self._entries

    def snippets(self, document: Document) -> tuple[Snippet, ...]:
        """The snippets that the model currently answers from in this document."""
        context = self._entries[document].contexts.current if document in self else None
        return context.snippets if context else ()

    async def preview(
        self, snapshot: Snapshot, engine: Engine | None
    ) -> tuple[tuple[Snippet, ...], str]:
        """Freshly chosen snippets and their prompt, which are not kept."""
        state = _empty_state(snapshot, engine)
        context = await self._thread.run(ContextSelector(snapshot, state, self._gather).fresh)
        return context.snippets, spell(state.prompter.prompt(context))

    async def choose(
        self,
        document: Document,
        snapshot: Snapshot,
        engine: Engine,
        choice: ContextChoice,
        draft: str,
    ) -> ContextState:
        """The context for a request. Call `note_read` once the model has read it.

        `draft`, an earlier answer there, guides the choice, as in RepoCoder's second round.
        """
        entry, selector = self._selector(document, snapshot, engine, draft)
        entry.contexts = await self._thread.run(selector.for_request, choice)
        return entry.contexts

    def note_read(self, document: Document) -> None:
        """The engine now holds this document's prompt, and may have dropped another's for it."""
        entry = self._entries[document]
        entry.contexts = replace(entry.contexts, cached=entry.contexts.current)
        self._in_slots = [other for other in self._in_slots if other is not entry] + [entry]
        if len(self._in_slots) > _CACHED_FILES:
            oldest = self._in_slots.pop(0)
            oldest.contexts = replace(oldest.contexts, cached=None)

    async def warm(self, document: Document, snapshot: Snapshot, engine: Engine) -> None:
        """Has the model read a prompt for a cursor where nothing has been asked yet."""
        entry, selector = self._selector(document, snapshot, engine)
        entry.contexts = await self._thread.run(selector.for_warming)
        await _prefill(engine, entry.contexts.prompt(), entry.contexts.slot)
        self.note_read(document)

    async def read_better(
        self, document: Document, snapshot: Snapshot, engine: Engine
    ) -> ContextState | None:
        """Has the model read a larger or better context, and swaps it in. None if there is none."""
        clock, known = asyncio.get_running_loop().time, self._entries.get(document)
        if known is None or (clock() < self._rests_until and known.contexts.size != "short"):
            return None
        entry, selector = self._selector(document, snapshot, engine)
        context = await self._thread.run(selector.to_read_ahead)
        entry.contexts = replace(selector.state, pending=context)
        if context is None:
            return None
        prompter = entry.contexts.prompter
        await _prefill(engine, prompter.prompt(context), _READ_AHEAD_SLOT)
        # The reading may have been spread over many pauses, so its time is estimated.
        seconds = prompter.seconds_to_read(context, entry.contexts.cached)
        self._rests_until = clock() + _REST_FACTOR * seconds
        entry.contexts = selector.after_reading(context)
        self.note_read(document)
        return entry.contexts

    def _selector(
        self, document: Document, snapshot: Snapshot, engine: Engine, draft: str = ""
    ) -> tuple[_Entry, ContextSelector]:
        entry = self._entries.get(document)
        if entry is None or entry.contexts.prompter.engine is not engine:
            entry = self._entries[document] = _Entry(_empty_state(snapshot, engine))
        return entry, ContextSelector(snapshot, entry.contexts, self._gather, draft)


def _empty_state(snapshot: Snapshot, engine: Engine | None) -> ContextState:
    comment = detect_language(snapshot.cursor.path).line_comment
    return ContextState(Prompter(engine, snapshot.index.name, comment))


async def _prefill(engine: Engine, prompt: Prompt, slot: str) -> None:
    async with aclosing(engine.generate(Generation(prompt, 0, slot))) as steps:
        async for _ in steps:
            pass
