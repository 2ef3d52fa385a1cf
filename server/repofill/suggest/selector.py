"""Choosing context: from a snapshot and the old state to the new. All of this blocks."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial

from repofill.context.candidate import Candidate
from repofill.context.gathering import Visit
from repofill.context.sticky import Chooser, Context
from repofill.context.window import Window
from repofill.suggest.prompting import Prompter, full_budget
from repofill.workspace.snapshot import Snapshot
from repofill_index.api.repository import Repository

# Nobody waits this long for a suggestion, so a short prompt answers until the full one is read.
_MAX_READING_SECONDS = 3.5
_SHORT_READING_SECONDS = 1.0

Gather = Callable[[Repository, Window, Iterable[Visit], str], list[Candidate]]


@dataclass(frozen=True, slots=True)
class ContextState:
    """For one document and one engine."""

    prompter: Prompter
    current: Context | None = None
    """What the model answers from."""
    cached: Context | None = None
    """The last one that it read to the end, for as long as it is likely to keep it."""
    pending: Context | None = None
    """A better one, which takes over once the model has read it in the pauses."""


class ContextSelector:
    def __init__(
        self, snapshot: Snapshot, state: ContextState, gather: Gather, draft: str = ""
    ) -> None:
        """`draft` is a first answer at the cursor, which then guides the choice of snippets."""
        self._state = state
        self._cursor = snapshot.cursor
        engine = state.prompter.engine
        self._budget = full_budget(engine.info if engine else None, snapshot.settings)
        self._chooser = Chooser(
            snapshot.repository,
            state.prompter,
            lambda window: gather(snapshot.repository, window, snapshot.visits, draft),
            partial(snapshot.may_quote, engine),
        )

    def fresh(self, previous: Context | None = None) -> Context:
        return self._chooser.fresh(self._cursor, self._budget, previous)

    def for_request(self, *, manual: bool = False, patient: bool = False) -> ContextState:
        state, prompter = self._state, self._state.prompter
        # A short context has a budget of its own, for as long as the full one is being read.
        usable = state.current and (state.current.budget == self._budget or state.pending)
        context = self.peek() if usable and not manual else None
        pending = state.pending if context else None
        context = context or self.fresh(state.current)
        is_slow = prompter.seconds_to_read(context, state.cached) > _MAX_READING_SECONDS
        if is_slow and not (manual or patient):
            pending = pending or context
            short = prompter.budget_for(_SHORT_READING_SECONDS, self._budget)
            context = self._chooser.fresh(self._cursor, short)
        return replace(state, current=context, pending=pending)

    def for_guess(self) -> ContextState:
        """For where the user may start. Their first request looks for clearly better snippets."""
        state = self.for_request()
        return replace(state, current=state.current and replace(state.current, generation=-1))

    def peek(self) -> Context | None:
        """The context in use, at this cursor. None after a jump."""
        context = self._state.current
        return context and self._chooser.follow(context, self._cursor)

    def to_read_ahead(self) -> Context | None:
        """The full context after a short one, or one that is clearly better than that in use."""
        if pending := self._state.pending:
            return self._chooser.follow(pending, self._cursor) or self.fresh(pending)
        current = self.peek()
        return current and self._chooser.better(current)
