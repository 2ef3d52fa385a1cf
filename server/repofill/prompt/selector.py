"""Choosing context: from a snapshot and the old state to the new. All of this blocks."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Literal

from repofill.model.formats import Prompt
from repofill.prompt.budget import Budget
from repofill.prompt.candidate import Candidate
from repofill.prompt.prompter import Prompter, full_budget
from repofill.prompt.sticky import Chooser, Context
from repofill.prompt.window import Window
from repofill.workspace.cursor import Visit
from repofill.workspace.snapshot import Snapshot
from repofill_index.api.view import IndexView

# A prompt that takes longer than this to read would come after the next key, even in a pause. So a
# short one answers first, then one of middle size, and then the full one, each read in the pauses.
_MAX_READING_SECONDS = 0.75
_SHORT_READING_SECONDS = 0.45
_MIDDLE_READING_SECONDS = 1.8

Gather = Callable[[IndexView, Window, Iterable[Visit], str], list[Candidate]]


class ContextChoice(Enum):
    QUICK = auto()
    """The context in use or a fresh one, unless only a short one can be read in time."""
    FULL = auto()
    """The context in use or a fresh one, however long it takes to read."""
    FRESH = auto()
    """A newly chosen context, however long it takes to read."""


@dataclass(frozen=True, slots=True)
class ContextState:
    """The contexts that are kept for one document and one engine."""

    prompter: Prompter
    current: Context | None = None
    """The context that the model answers from."""
    cached: Context | None = None
    """The last context that the model read to its end, while its KV cache likely holds that."""
    pending: Context | None = None
    """A better context, which takes over once the model has read it between keys."""
    full_budget: Budget | None = None
    """The budget of `current` once it has grown to its full size."""
    size: Literal["short", "middle", "full"] = "full"
    last_full: Context | None = None
    """The last full-size context, which the KV cache may still hold while a short one is used."""

    @property
    def slot(self) -> str:
        """The key of the KV-cache slot that holds the current context."""
        assert self.current is not None
        return self.current.window.cursor.path

    def prompt(self, written: str = "") -> Prompt:
        """The current context's prompt, followed by the answer so far."""
        assert self.current is not None
        return self.prompter.prompt(self.current, written)


class ContextSelector:
    def __init__(
        self, snapshot: Snapshot, state: ContextState, gather: Gather, draft: str = ""
    ) -> None:
        """`draft` is a first answer at the cursor, which then guides the choice of snippets."""
        self.state = state
        self._cursor = snapshot.cursor
        engine = state.prompter.engine
        self._budget = full_budget(engine.info if engine else None, snapshot.settings)
        index = snapshot.index_for(engine)
        self._chooser = Chooser(
            index, state.prompter, lambda window: gather(index, window, snapshot.visits, draft)
        )

    def fresh(self, previous: Context | None = None) -> Context:
        return self._chooser.fresh(self._cursor, self._budget, previous)

    def for_request(self, choice: ContextChoice) -> ContextState:
        state, chooser, cursor = self.state, self._chooser, self._cursor
        may_follow = state.full_budget == self._budget and choice is not ContextChoice.FRESH
        context = self._followed() if may_follow else None
        has_time = choice is not ContextChoice.QUICK
        if context and (has_time or self._is_quick(context)):
            return replace(state, current=context)
        state = replace(state, pending=None, full_budget=self._budget)
        # If even the file's own part is too slow to read, choosing snippets would be wasted.
        if has_time or self._is_quick(chooser.bare(cursor, self._budget, state.current)):
            context = self.fresh(state.current)
            if has_time or self._is_quick(context):
                return replace(state, current=context, size="full")
        bare = replace(self._budget, snippets=0)
        short = chooser.fresh(cursor, state.prompter.budget_for(_SHORT_READING_SECONDS, bare))
        last_full = state.current if state.size == "full" else state.last_full
        return replace(state, current=self._with_room(short), size="short", last_full=last_full)

    def for_warming(self) -> ContextState:
        """A context for a cursor where nothing is asked yet. The first request may replace it."""
        state = self.for_request(ContextChoice.QUICK)
        return replace(state, current=state.current and replace(state.current, generation=-1))

    def to_read_ahead(self) -> Context | None:
        """The context to read between keys: the next larger size, or clearly better snippets."""
        state = self.state
        if state.pending and (followed := self._chooser.follow(state.pending, self._cursor)):
            return followed
        if state.size == "short":
            if last := state.last_full:
                full = self._chooser.follow(last, self._cursor)
                if full and full.budget == self._budget and self._is_soon_read(full, last):
                    return full
            budget = state.prompter.budget_for(_MIDDLE_READING_SECONDS, self._budget)
            return self._chooser.fresh(self._cursor, budget)
        if state.size == "middle":
            return self.fresh()
        current = self._followed()
        return current and self._chooser.better(current)

    def after_reading(self, context: Context) -> ContextState:
        """The state once the model has read what `to_read_ahead` gave."""
        state = replace(self.state, pending=None)
        if context.budget == self._budget:
            return replace(state, current=context, size="full")
        return replace(state, current=self._with_room(context), size="middle")

    def _followed(self) -> Context | None:
        """The current context moved to this cursor, or None after a jump."""
        context = self.state.current
        return context and self._chooser.follow(context, self._cursor)

    def _with_room(self, context: Context) -> Context:
        """Lets the prefix grow as the user types, since moving its start means reading it again."""
        return replace(context, budget=replace(context.budget, prefix=self._budget.prefix))

    def _is_soon_read(self, context: Context, after: Context) -> bool:
        return self.state.prompter.seconds_to_read(context, after) <= _MIDDLE_READING_SECONDS

    def _is_quick(self, context: Context) -> bool:
        state = self.state
        # The KV cache also holds the part of a short prompt that a cancelled job had read.
        known = state.cached, state.current if state.size == "short" else None
        seconds = min(state.prompter.seconds_to_read(context, each) for each in known)
        return seconds <= _MAX_READING_SECONDS
