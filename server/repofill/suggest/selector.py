"""Each document's context over time. All of this blocks, and runs on one thread."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial

from repofill.context.candidate import Candidate, Snippet
from repofill.context.cursor import Cursor
from repofill.context.gathering import Visit, gather
from repofill.context.sticky import Chooser, Context
from repofill.context.window import Window
from repofill.model.engine import Engine
from repofill.model.formats import spell
from repofill.suggest.dialect import dialect_of
from repofill.suggest.document import Document
from repofill.suggest.prompting import Prompter
from repofill_index.repository import Repository

# Nobody waits this long for a suggestion, so a short prompt answers until the full one is read.
_MAX_READING_SECONDS = 3.5
_SHORT_READING_SECONDS = 1.0


@dataclass(frozen=True, slots=True)
class Method:
    """The defaults are the product. Benchmarks change one at a time, to see what it is worth."""

    gather: Callable[[Repository, Window, Iterable[Visit], str], list[Candidate]] = gather
    anchored: bool = True
    steering: bool = True
    drafts: bool = True
    patient: bool = False
    """Give the one best answer however long it takes, so that speed can't change it."""


@dataclass(frozen=True, slots=True)
class Explanation:
    snippets: tuple[Snippet, ...] = ()
    """Freshly chosen."""
    prompt: str = ""
    in_use: tuple[Snippet, ...] = ()
    """What the last suggestion in the file was made from."""


class ContextSelector:
    def __init__(
        self, document: Document, engine: Engine | None, method: Method, draft: str = ""
    ) -> None:
        """`draft` is a first answer at the cursor, which then guides the choice of snippets."""
        repository = document.project.repository
        if document.prompter is None or document.prompter.engine is not engine:
            document.prompter = Prompter(engine, repository.name, dialect_of(document.path).comment)
            document.context = document.cached_context = document.next_context = None
        self.prompter = document.prompter
        self.state = engine and document.state(engine)
        """Taken first, so that a change while choosing or writing makes the answer old."""
        self._document = document
        self._patient = method.patient
        self._budget = self.prompter.budget(document.settings)
        recent = tuple(document.project.recent)
        self._chooser = Chooser(
            repository,
            self.prompter,
            lambda window: method.gather(repository, window, recent, draft),
            partial(document.may_quote, engine),
            method.anchored,
        )

    def for_request(self, cursor: Cursor, *, manual: bool = False) -> Context:
        document = self._document
        previous = document.context
        # A short context has a budget of its own, for as long as the full one is being read.
        usable = previous and (previous.budget == self._budget or document.next_context)
        context = self._chooser.follow(previous, cursor) if previous and usable else None
        if context is None or manual:
            context = self._chooser.fresh(cursor, self._budget, previous)
            document.next_context = None
        waits = manual or self._patient
        if (
            not waits
            and self.prompter.seconds_to_read(context, document.cached_context)
            > _MAX_READING_SECONDS
        ):
            document.next_context = document.next_context or context
            short = self.prompter.budget_for(_SHORT_READING_SECONDS, self._budget)
            context = self._chooser.fresh(cursor, short)
        document.context = context
        return context

    def for_guess(self, cursor: Cursor) -> Context:
        """For where the user may start. Their first request looks for clearly better snippets."""
        self._document.context = replace(self.for_request(cursor), generation=-1)
        return self._document.context

    def peek(self, cursor: Cursor) -> Context | None:
        """The context in use, at a cursor that the user hasn't reached yet."""
        context = self._document.context
        return context and self._chooser.follow(context, cursor)

    def to_read_ahead(self, cursor: Cursor) -> Context | None:
        """The full context after a short one, or one that is clearly better than that in use."""
        document, chooser = self._document, self._chooser
        if ahead := document.next_context:
            ahead = chooser.follow(ahead, cursor) or chooser.fresh(cursor, self._budget, ahead)
        elif current := self.peek(cursor):
            ahead = chooser.better(current)
        document.next_context = ahead
        return ahead

    def explain(self, cursor: Cursor) -> Explanation:
        context = self._chooser.fresh(cursor, self._budget)
        return Explanation(
            context.snippets, spell(self.prompter.prompt(context)), self._document.in_use
        )
