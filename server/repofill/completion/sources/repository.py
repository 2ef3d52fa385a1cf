"""What the repository's n-gram model says at one cursor. All of this blocks, for milliseconds."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, partial

from repofill.completion.continuation import Continuation
from repofill.completion.postprocess.postprocessor import Postprocessor
from repofill.completion.postprocess.trimming import has_ended
from repofill.completion.suggestion import Answer
from repofill.model.engine import Hint, NextWord, Piece
from repofill.workspace.snapshot import Snapshot
from repofill_index.api.files import Use, has_filler
from repofill_index.api.repository import Prediction, Surroundings

# With a gate. Each word takes most of a millisecond.
_MAX_GATED_WORDS = 24
# Even with no gate, the repository stops where it is only guessing.
_MIN_CHANCE = 0.002
# A draft goes on while it is this likely to be right.
_MIN_DRAFT_CHANCE = 0.5
_MAX_DRAFT_WORDS = 8
_MIN_KEY_CHANCE = 0.03


class RepositorySource:
    """For one thread at a time."""

    def __init__(
        self, snapshot: Snapshot, postprocessor: Postprocessor, old: Surroundings | None
    ) -> None:
        """`old` is from the last source in the same file."""
        cursor, repository = snapshot.cursor, snapshot.repository
        recent = [visit.path for visit in reversed(snapshot.visits) if visit.path != cursor.path]
        self._predictor = repository.predictor(cursor.path, cursor.text, cursor.offset, recent, old)
        self._allows = cache(partial(repository.allows, Use.INDEX))
        self._max_tokens = snapshot.settings.max_tokens
        self.postprocessor = postprocessor
        self.surroundings = self._predictor.surroundings

    def answer(self, start: Sequence[Piece] = ()) -> tuple[Continuation, Answer]:
        """Goes on with the likeliest words from `start`, which the model has written so far."""
        most = self._max_tokens
        if self.postprocessor.gate:
            most = min(most, _MAX_GATED_WORDS)
        words: list[Piece] = []
        continuation = Continuation.of(start)
        if self.postprocessor.ends_in_marker(continuation):
            most = 0
        following = self._likeliest(continuation.text)
        while len(start) + len(words) < most and not self._is_enough(continuation):
            if (word := next(following, None)) is None:
                break
            words.append(word)
            continuation = Continuation.of(start, words)
        return continuation, self.postprocessor.answer(continuation)

    def likely_keys(self) -> list[str]:
        chances: defaultdict[str, float] = defaultdict(float)
        for text, probability, _ in self._predictor.predict():
            chances[text if text[0] == "\n" else text[0]] += probability
        likely = [key for key, chance in chances.items() if chance >= _MIN_KEY_CHANCE]
        return sorted(likely, key=lambda key: -chances[key])

    def hint(self, written: str) -> Hint:
        draft, chance = [], 1.0
        for word in self._likeliest(written):
            chance *= word.probability
            if chance < _MIN_DRAFT_CHANCE:
                break
            draft.append(NextWord(word.text, word.probability))
            if len(draft) == _MAX_DRAFT_WORDS:
                break
        found = filter(self._may_use, self._predictor.predict(written))
        return Hint(tuple(NextWord(each.text, each.probability) for each in found), tuple(draft))

    def _is_enough(self, continuation: Continuation) -> bool:
        text = continuation.text
        return (
            self.postprocessor.is_hopeless(continuation)
            or min(continuation.chances, default=1) < _MIN_CHANCE
            or ("\n" in text and has_ended(self.postprocessor.position, text))
        )

    def _likeliest(self, written: str) -> Iterator[Piece]:
        found = self._predictor.predict(written)
        while best := next(filter(self._may_use, found), None):
            starts = (
                sum(each.probability for each in found if each.text.startswith(best.text[:size]))
                for size in range(1, len(best.text) + 1)
            )
            yield Piece(best.text, best.probability, tuple(starts))
            written += best.text
            found = self._predictor.predict(written, is_whole=True)

    def _may_use(self, word: Prediction) -> bool:
        """The rules may have changed since a file was indexed."""
        return not has_filler(word.text) and (not word.path or self._allows(word.path))
