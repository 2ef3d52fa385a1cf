"""What one request leaves behind for the next in the same document."""

from dataclasses import dataclass, field
from typing import NamedTuple

from repofill.completion.cache import CompletionCache
from repofill.completion.continuation import Continuation
from repofill.completion.sources.repository import RepositorySource
from repofill.completion.suggestion import Answer
from repofill.prompt.candidate import Snippet
from repofill.prompt.selector import ContextState
from repofill.workspace.cursor import Cursor
from repofill_index.api.repository import Surroundings


class RepositoryAnswer(NamedTuple):
    basis: object
    """As in `CachedCompletion`."""
    source: RepositorySource
    continuation: Continuation
    answer: Answer


@dataclass(slots=True, eq=False)
class DocumentState:
    """Only the event loop reads and writes it, so a cancelled job changes nothing more."""

    contexts: ContextState | None = None
    completions: CompletionCache = field(default_factory=CompletionCache)
    surroundings: Surroundings | None = None
    ahead: dict[Cursor, RepositoryAnswer] = field(default_factory=dict)
    """With no model: by the cursor after each of the likeliest next keys."""
    in_use: tuple[Snippet, ...] = ()
    """What the last suggestion that was shown was made from."""

    @property
    def snippets(self) -> tuple[Snippet, ...]:
        """Of the context that the model answers from."""
        context = self.contexts and self.contexts.current
        return context.snippets if context else ()
