"""What is offered to the user, and what is left of it as they type along."""

import re
from dataclasses import dataclass
from typing import Literal

from repofill.context.candidate import Snippet
from repofill.context.cursor import Cursor
from repofill.suggest.fitting.edit import Edit, fit_to_line
from repofill.suggest.fitting.position import Position

Source = Literal["model", "repository"]

_INDENTATION = re.compile(r"\n[ \t]+")


def keys_for(text: str) -> int:
    """To type it by hand, in an editor that indents new lines."""
    return len(_INDENTATION.sub("\n", text))


def keys_saved_by(text: str) -> int:
    """Accepting takes one key."""
    return max(0, keys_for(text) - 1)


@dataclass(frozen=True, slots=True)
class Answer:
    text: str
    confidence: float
    source: Source
    ends_line: bool
    """It was not cut short."""
    ends_word: bool = True


NO_ANSWER = Answer("", 0.0, "repository", ends_line=False)


@dataclass(frozen=True, slots=True)
class Suggestion:
    edit: Edit
    source: Source
    confidence: float
    ends_word: bool = True
    """Otherwise its last word may be only the start of a name."""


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
    basis: object
    """All that it depends on outside its own file."""
    snippets: tuple[Snippet, ...] = ()

    def at(self, position: Position) -> Suggestion | None:
        """The rest of the answer, if all that has happened since is typing its start."""
        edit = fit_to_line(position, self.rest_at(position.cursor) or "")
        answer = self.answer
        return (
            Suggestion(edit, answer.source, answer.confidence, answer.ends_word)
            if edit.text.strip()
            else None
        )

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


class CompletionCache:
    """For one document: the completion that was shown last, and then those prepared since."""

    def __init__(self) -> None:
        self._entries: list[CachedCompletion] = []
        self._last_offer: CachedCompletion | None = None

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
        if completion.answer.text:
            self._last_offer = completion

    def is_showing(self, completion: CachedCompletion) -> bool:
        return self._last_offer is completion

    def passed_over(self, cursor: Cursor) -> str:
        """The rest of the last text that was shown, if the user is typing it by hand."""
        offer = self._last_offer
        return (offer and offer.cursor != cursor and offer.rest_at(cursor)) or ""

    def prepare(self, completion: CachedCompletion) -> None:
        others = [each for each in self._entries[1:] if each.cursor != completion.cursor]
        self._entries[1:] = [*others[-1:], completion]

    def draft(self, cursor: Cursor) -> str:
        """What the model has said follows the cursor."""
        return next((rest for each in self._entries if (rest := each.rest_at(cursor))), "")
