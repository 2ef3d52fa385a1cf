"""Comparing what was predicted, shown or not, with what the user goes on to type."""

from collections.abc import Callable
from dataclasses import dataclass

from rapidfuzz.distance import Prefix

from repofill.completion.confidence.gate import Gate
from repofill.completion.continuation import Continuation
from repofill.completion.suggestion import Suggestion
from repofill.workspace.cursor import Cursor

# A typo is corrected, or a suggestion undone, within about this many more characters.
_SETTLING_CHARS = 4
# A prediction's place is recognised again by so many characters before it.
_LANDMARK_CHARS = 40
_MAX_WATCHED = 200


@dataclass(slots=True)
class _Watched:
    text: str
    path: str
    offset: int
    landmark: str
    chars_below: int
    """The length of the text below the prediction's line, which typing there doesn't change."""
    on_outcome: "Callable[[_Watched], None]"
    typed: str = ""
    first_seen: tuple[str, float] | None = None
    """The text that the user's first change here added, and the time of that."""

    @property
    def agreed(self) -> int:
        return Prefix.similarity(self.typed, self.text)

    @property
    def diverged(self) -> bool:
        return self.agreed < min(len(self.typed), len(self.text))

    def follow(self, cursor: Cursor, time: float) -> bool:
        """Records what has been typed so far. Returns whether the outcome is still undecided."""
        text = cursor.text
        if not (
            cursor.path == self.path
            and self.offset <= cursor.offset
            and text.endswith(self.landmark, 0, self.offset)
            and len(text) - cursor.line_end >= self.chars_below
        ):
            return False
        self.typed = text[self.offset : cursor.offset][: len(self.text) + _SETTLING_CHARS]
        if self.typed and not self.first_seen:
            self.first_seen = self.typed, time
        return len(self.typed) < self.agreed + _SETTLING_CHARS


class Feedback:
    """Watches predictions for a few keys, in memory only. Only the event loop may use it."""

    def __init__(self, on_learned: Callable[[], None]) -> None:
        self._on_learned = on_learned
        self._watched: list[_Watched] = []

    def note_cursor(self, cursor: Cursor, time: float) -> None:
        watched, self._watched = self._watched, []
        for each in watched:
            if each.follow(cursor, time):
                self._watched.append(each)
            else:
                each.on_outcome(each)
                self._on_learned()

    def note_predicted(self, gate: Gate, cursor: Cursor, continuation: Continuation) -> None:
        def learn(seen: _Watched) -> None:
            gate.learn_from(continuation, seen.agreed, diverged=seen.diverged)

        self._watch(cursor, continuation.text, learn)

    def note_shown(self, gate: Gate, cursor: Cursor, shown: Suggestion, time: float) -> None:
        text = shown.edit.text

        def learn(seen: _Watched) -> None:
            gate.learn_uptake(shown.confidence, was_used=seen.agreed == len(text))
            if seen.diverged or seen.agreed == len(text):
                gate.learn_from_shown(was_right=not seen.diverged)
            if seen.first_seen and seen.first_seen[0] == text and len(text) > 1:
                gate.calibration.pace.learn_from_accept(seen.first_seen[1] - time, len(text))

        self._watch(cursor, text, learn)

    def _watch(self, cursor: Cursor, text: str, learn: Callable[[_Watched], None]) -> None:
        landmark = cursor.text[max(0, cursor.offset - _LANDMARK_CHARS) : cursor.offset]
        below = len(cursor.text) - cursor.line_end
        watched = _Watched(text, cursor.path, cursor.offset, landmark, below, learn)
        self._watched = [*self._watched[-_MAX_WATCHED:], watched]
