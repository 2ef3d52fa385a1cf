"""What the repository's n-gram model says at one cursor. All of this blocks, for milliseconds."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from repofill.completion.continuation import Continuation
from repofill.completion.postprocess.postprocessor import Postprocessor
from repofill.completion.postprocess.trimming import has_ended
from repofill.completion.suggestion import Answer
from repofill.model.engine import Engine, Hint, NextWord, Piece
from repofill.workspace.snapshot import Snapshot
from repofill_index.api.view import Activity, Prediction, Surroundings

# With a gate, the most words in one answer. Each takes most of a millisecond.
_MAX_GATED_WORDS = 24
# Even with no gate, the n-gram model stops once its text is this unlikely.
_MIN_CHANCE = 0.002
# A draft for speculative decoding goes on while it is this likely to be right.
_MIN_DRAFT_CHANCE = 0.5
_MAX_DRAFT_WORDS = 8


class NgramAnswer(NamedTuple):
    continuation: Continuation
    answer: Answer


class RepositorySource:
    """The n-gram model at one cursor. Only one thread may use it at a time."""

    def __init__(
        self,
        snapshot: Snapshot,
        engine: Engine | None,
        activity: Activity,
        postprocessor: Postprocessor,
        old: Surroundings | None,
    ) -> None:
        """`old` comes from the last source in the same file, and only saves time."""
        cursor = snapshot.cursor
        recent = [visit.path for visit in reversed(snapshot.visits) if visit.path != cursor.path]
        self._predictor = snapshot.index.word_predictor(
            cursor.path, cursor.text, cursor.offset, recent, activity, old
        )
        self._text, self._max_tokens = cursor.text, snapshot.settings.max_tokens
        is_remote = engine is not None and engine.info.remote
        self._may_send = cache(snapshot.index_for(engine).__contains__) if is_remote else None
        self.postprocessor = postprocessor
        self.surroundings, self.next_keys = self._predictor.surroundings, self._predictor.next_keys

    def answer(self, start: Sequence[Piece] = ()) -> NgramAnswer:
        """Continues `start`, which the model has generated so far, with the most likely words."""
        most = self._max_tokens
        if self.postprocessor.gate:
            most = min(most, _MAX_GATED_WORDS)
        words: list[Piece] = []
        continuation = Continuation.of(start)
        if self.postprocessor.ends_in_marker(continuation):
            most = 0
        following = self._greedy_words(continuation.text)
        while len(start) + len(words) < most and not self._is_enough(continuation):
            if (word := next(following, None)) is None:
                break
            words.append(word)
            continuation = Continuation.of(start, words)
        return NgramAnswer(continuation, self.postprocessor.answer(continuation))

    def hint(self, written: str) -> Hint:
        draft, chance = [], 1.0
        for word in self._greedy_words(written):
            chance *= word.probability
            if chance < _MIN_DRAFT_CHANCE:
                break
            draft.append(NextWord(word.text, word.probability))
            if len(draft) == _MAX_DRAFT_WORDS:
                break
        found = filter(self._may_hint, self._predictor.next_words(written))
        return Hint(tuple(NextWord(each.text, each.probability) for each in found), tuple(draft))

    def _may_hint(self, word: Prediction) -> bool:
        """A word that wins goes into the prompt, so a remote model must be allowed its source."""
        if self._may_send is None or word.text.strip(" _") in self._text:
            return True
        return bool(word.path) and self._may_send(word.path)

    def _is_enough(self, continuation: Continuation) -> bool:
        text = continuation.text
        return (
            self.postprocessor.is_hopeless(continuation)
            or min(continuation.chances, default=1) < _MIN_CHANCE
            or ("\n" in text and has_ended(self.postprocessor.position, text))
        )

    def _greedy_words(self, written: str) -> Iterator[Piece]:
        for word, prefixes in self._predictor.greedy_words(written):
            yield Piece(word.text, word.probability, prefixes)
