"""What one request leaves behind for the next in the same document."""

from dataclasses import dataclass, field
from typing import NamedTuple

from repofill.context.candidate import Snippet
from repofill.context.cursor import Cursor
from repofill.suggest.attempt import Attempt
from repofill.suggest.continuation import Continuation
from repofill.suggest.prompt.selector import ContextState
from repofill.suggest.suggestion import Answer, CompletionCache
from repofill_index.api.repository import Surroundings


class AnswerAhead(NamedTuple):
    basis: object
    attempt: Attempt
    continuation: Continuation
    answer: Answer


@dataclass(slots=True, eq=False)
class DocumentState:
    """Only the event loop reads and writes it, so a cancelled job changes nothing more."""

    contexts: ContextState | None = None
    completions: CompletionCache = field(default_factory=CompletionCache)
    surroundings: Surroundings | None = None
    ahead: dict[Cursor, AnswerAhead] = field(default_factory=dict)
    """The repository's, after the likeliest next keys."""
    in_use: tuple[Snippet, ...] = ()
    """What the last suggestion that was shown was made from."""
