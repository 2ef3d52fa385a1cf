"""Answers that are kept, so that typing along one, or asking again, needs no new work."""

from dataclasses import dataclass
from typing import NamedTuple

from repofill.completion.continuation import Continuation
from repofill.completion.postprocess.edit import fit_to_line
from repofill.completion.postprocess.position import Position
from repofill.completion.sources.repository import NgramAnswer
from repofill.completion.suggestion import Answer, Suggestion
from repofill.model.engine import Engine
from repofill.prompt.candidate import Snippet
from repofill.settings import Settings
from repofill.workspace.cursor import Cursor
from repofill_index.api.view import Surroundings


class CacheKey(NamedTuple):
    """All that an answer depends on outside its own file. Once it differs, the answer is stale."""

    engine: Engine | None
    settings: Settings
    index_generation: int


@dataclass(frozen=True, slots=True)
class CachedCompletion:
    cursor: Cursor
    answer: Answer
    key: CacheKey
    snippets: tuple[Snippet, ...] = ()

    def at(self, position: Position) -> Suggestion | None:
        """The rest of the answer, if the user has done nothing since but type its start."""
        edit = fit_to_line(position, self.rest_at(position.cursor) or "")
        answer = self.answer
        return Suggestion(edit, answer.source, answer.confidence) if edit.text.strip() else None

    def rest_at(self, now: Cursor) -> str | None:
        typed, text = _typed_between(self.cursor, now), self.answer.text
        return text[len(typed) :] if typed is not None and text.startswith(typed) else None

    def is_mostly_left_at(self, cursor: Cursor) -> bool:
        return 2 * len(self.rest_at(cursor) or "") > len(self.answer.text)

    def is_spent_at(self, cursor: Cursor) -> bool:
        """Whether the user has typed or accepted the whole answer, and that finished the line."""
        return self.answer.ends_line and self.rest_at(cursor) == "" and not cursor.tail.strip()


class CompletionCache:
    """What one document's requests leave for the next. Only the event loop writes it."""

    def __init__(self) -> None:
        self.surroundings: Surroundings | None = None
        """The n-gram model's tokens of this file and those near it."""
        self.shown_snippets: tuple[Snippet, ...] = ()
        """The snippets that the last reply was generated from."""
        self._prefetched: dict[Cursor, tuple[CacheKey, NgramAnswer]] = {}
        """With no model: answers by the cursor after each likely next key."""
        self._entries: list[CachedCompletion] = []
        """The completion that was shown last, and then those prepared since."""
        self._last_shown: CachedCompletion | None = None
        """The last completion that had any text, whereas the first entry may be empty."""
        self._generated: tuple[Cursor, CacheKey, Continuation] | None = None
        """What the model has last generated, whether or not any of it was shown."""

    def find(self, position: Position, key: CacheKey) -> CachedCompletion | None:
        """A kept completion that answers this position. What is being shown comes first."""
        cursor = position.cursor
        current = [each for each in self._entries if each.key == key]
        shown = [each for each in current if self.is_showing(each) and each.at(position)]
        here = [each for each in reversed(current) if each.cursor == cursor]
        spent = [each for each in current if each.is_spent_at(cursor)]
        # What is left of a text that was never shown may be too short to be worth reading.
        along = [each for each in current if each.is_mostly_left_at(cursor) and each.at(position)]
        return next(iter(shown + here + spent + along), None)

    def show(self, completion: CachedCompletion) -> None:
        """Records a reply. Prepared completions are dropped, unless the reply was one of them."""
        prepared = self._entries[1:] if any(each is completion for each in self._entries) else []
        self._entries = [completion, *(each for each in prepared if each is not completion)]
        self.shown_snippets = completion.snippets
        if completion.answer.text:
            self._last_shown = completion

    def is_showing(self, completion: CachedCompletion) -> bool:
        return self._last_shown is completion

    def prepare(self, completion: CachedCompletion) -> None:
        """Keeps a completion that nobody has asked for yet, and at most one older such."""
        others = [each for each in self._entries[1:] if each.cursor != completion.cursor]
        self._entries[1:] = [*others[-1:], completion]

    def keep_generated(self, cursor: Cursor, key: CacheKey, generated: Continuation) -> None:
        self._generated = cursor, key, generated

    def generated_at(self, cursor: Cursor, key: CacheKey) -> Continuation:
        """The rest of the model's last text, if the user has typed along it. Otherwise empty."""
        if self._generated is None or key.engine is None:
            return Continuation()
        then, known_key, generated = self._generated
        typed = _typed_between(then, cursor)
        # An infill model must see a closer that the editor has added since.
        is_stale = known_key != key or (
            key.engine.info.format.reads_suffix and then.tail != cursor.tail
        )
        rest = None if is_stale or typed is None else generated.after(typed)
        return rest if rest and rest.text else Continuation()

    def prefetched(self, cursor: Cursor, key: CacheKey) -> NgramAnswer | None:
        known_key, answer = self._prefetched.get(cursor, (None, None))
        return answer if known_key == key else None

    def add_prefetched(self, cursor: Cursor, key: CacheKey, answer: NgramAnswer) -> None:
        self._prefetched[cursor] = key, answer

    def clear_prefetched(self) -> None:
        self._prefetched = {}

    def draft(self, cursor: Cursor) -> str:
        """The text that a kept answer predicts at the cursor, or an empty string."""
        return next((rest for each in self._entries if (rest := each.rest_at(cursor))), "")


def _typed_between(then: Cursor, now: Cursor) -> str | None:
    """None if the user has done anything else but type at the cursor."""
    is_only_typed = (
        now.offset >= then.offset
        and now.text.startswith(then.text[: then.offset])
        and now.text[now.line_end :] == then.text[then.line_end :]
        # The editor adds closers as brackets are typed, and the user types over them.
        and (now.tail == then.tail or (now.tail_only_closes and then.tail_only_closes))
    )
    return now.text[then.offset : now.offset] if is_only_typed else None
