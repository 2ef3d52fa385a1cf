"""What is offered to the user, and what is left of it as they type along."""

from dataclasses import dataclass, replace
from typing import Literal

from repofill.context.candidate import Snippet
from repofill.context.cursor import Cursor
from repofill.suggest.edit import Edit, fit_to_line
from repofill.suggest.position import Position

Source = Literal["model", "repository"]


@dataclass(frozen=True, slots=True)
class Answer:
    text: str
    confidence: float
    ends_line: bool = True
    """It was not cut short."""


@dataclass(frozen=True, slots=True)
class Suggestion:
    edit: Edit
    source: Source
    confidence: float


@dataclass(slots=True)
class Usage:
    """What one request has cost, since the keystroke that it follows."""

    prompt_tokens: int = 0
    evaluated_tokens: int = 0
    generated_tokens: int = 0
    milliseconds: float = 0.0
    source: Source = "model"


@dataclass(frozen=True, slots=True)
class CachedCompletion:
    cursor: Cursor
    answer: Answer
    source: Source
    basis: object = None
    """All that it depends on outside its own file."""
    snippets: tuple[Snippet, ...] = ()

    def at(self, position: Position) -> Suggestion | None:
        """The rest of the answer, if all that has happened since is typing its start."""
        edit = fit_to_line(position, self.rest_at(position.cursor) or "")
        return Suggestion(edit, self.source, self.answer.confidence) if edit.text.strip() else None

    def rest_at(self, now: Cursor) -> str | None:
        then = self.cursor
        typed = now.text[then.offset : now.offset]
        unchanged = (
            now.offset >= then.offset
            and now.text.startswith(then.text[: then.offset])
            and now.text[now.line_end :] == then.text[then.line_end :]
            # The editor adds closers as brackets are typed, and the user types over them.
            and (now.tail == then.tail or (now.tail_only_closes and then.tail_only_closes))
        )
        text = self.answer.text
        return text[len(typed) :] if unchanged and text.startswith(typed) else None

    def is_spent_at(self, cursor: Cursor) -> bool:
        """Whether the user has all of it, and with it a finished line."""
        return self.answer.ends_line and self.rest_at(cursor) == "" and not cursor.tail.strip()

    def withheld(self) -> "CachedCompletion":
        return replace(self, answer=Answer("", 0.0, ends_line=False))


class CompletionCache:
    """For one document: the completion that was shown last, and then those prepared since."""

    def __init__(self) -> None:
        self._entries: list[CachedCompletion] = []

    def find(self, position: Position, basis: object) -> CachedCompletion | None:
        """One that answers here with no model work."""
        cursor = position.cursor
        current = [each for each in self._entries if each.basis == basis]
        here = [each for each in reversed(current) if each.cursor == cursor]
        along = [each for each in current if each.at(position) or each.is_spent_at(cursor)]
        return next(iter(here + along), None)

    def show(self, completion: CachedCompletion) -> None:
        prepared = self._entries[1:] if any(each is completion for each in self._entries) else []
        self._entries = [completion, *(each for each in prepared if each is not completion)]

    def prepare(self, completion: CachedCompletion) -> None:
        others = [each for each in self._entries[1:] if each.cursor != completion.cursor]
        self._entries[1:] = [*others[-1:], completion]

    def is_spent_at(self, cursor: Cursor) -> bool:
        return bool(self._entries) and self._entries[0].is_spent_at(cursor)

    def draft(self, cursor: Cursor) -> str:
        """What the model has said follows the cursor."""
        return next((rest for each in self._entries if (rest := each.rest_at(cursor))), "")
