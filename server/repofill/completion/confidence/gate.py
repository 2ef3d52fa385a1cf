"""Whether to show a continuation and how much of it, by the seconds that it is expected to save.

Accepting saves the time to type the text, less the Tab. Reading costs time whether the text is
right or not. Often it pays to wait a key or two, until the text's least sure part has been typed.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from repofill.completion.confidence.calibration import Calibration, Calibrator
from repofill.completion.confidence.evidence import evidence_for, log_odds
from repofill.completion.continuation import Continuation, Segment
from repofill.workspace.cursor import last_word

# A wrong suggestion also distracts. With this factor on its cost, fewer save as much time.
_WRONG_FACTOR = 1.6
# A suggestion interrupts even when it is right, so it has to save this much more than it costs.
_INTERRUPTION_SECONDS = 0.15
# About this share of the suggestions that save the most time is right. A `min_confidence` above it
# makes being wrong cost more, and one below it makes reading cost less.
_USUAL_PRECISION = 0.7
_CAUTION_STEP, _MAX_CAUTION = 0.2, 4.0
# At the lowest uptake a long and sure suggestion still shows, so that the estimate can recover.
_UPTAKE_STEP, _MIN_UPTAKE = 0.05, 0.4
_UNTRAINED = Calibrator()


class Cut(NamedTuple):
    end: int
    chance: float


@dataclass(frozen=True, slots=True)
class Gate:
    """For one cursor. Any thread may ask, but only the event loop makes it learn."""

    calibration: Calibration
    model: str
    """The name of the loaded model, or empty."""
    min_confidence: float | None = None
    """The share of suggestions that the user wants to be right, if they have set one."""
    head: str = ""
    """The line up to the cursor."""
    is_strict: bool = False
    """Nobody is typing, and every suggestion must reach `min_confidence`."""

    def best_cut(self, continuation: Continuation, ends: Sequence[int]) -> Cut | None:
        """The one of `ends` that saves the most time. None if waiting would save more."""
        chances, segment_ends = self._chances(continuation)
        if self.is_strict:
            cuts = (Cut(end, chances[end]) for end in reversed(ends))
            return next((cut for cut in cuts if cut.chance >= (self.min_confidence or 0)), None)
        typing, read_so_far = self._typing_seconds(continuation), [0, *accumulate(chances)]
        pace, (right_cost, wrong_cost) = self.calibration.pace, self._reading_costs()
        char_cost = pace.reading_char_seconds * right_cost / pace.reading_seconds
        cost = pace.key_seconds + right_cost * (1 + _INTERRUPTION_SECONDS / pace.reading_seconds)
        uptake = self.calibration.uptake.get(self.model, 1.0) if self.min_confidence is None else 1
        # By offset: the most seconds that can still be saved from there on, times its chance.
        best_from: dict[int, float] = {}

        def saved(start: int, end: int) -> float:
            used = uptake * chances[end]
            gain, risk = typing[end] - typing[start] - cost, (chances[start] - used) * wrong_cost
            reading = (read_so_far[end] - read_so_far[start]) * char_cost
            return used * gain - risk - reading + best_from[end]

        by_waiting = 0.0
        for start in sorted({*segment_ends, *ends}, reverse=True):
            by_showing = (saved(start, end) for end in ends if end > start)
            by_waiting = best_from[start] = max(by_waiting, *by_showing, 0)
        seconds, end = max(((saved(0, end), end) for end in ends), default=(0, 0))
        return Cut(end, chances[end]) if seconds > by_waiting else None

    def is_hopeless(self, continuation: Continuation) -> bool:
        """Whether no longer text could be shown now, however sure the rest of it were."""
        chance = self._chances(continuation)[0][-1]
        if self.is_strict:
            return chance < (self.min_confidence or 0)
        # The risk of showing this part then outweighs the time to let the user type it.
        seconds = self._typing_seconds(continuation)[-1]
        return chance * seconds < (1 - chance) * self._reading_costs()[1]

    def learn_from(self, continuation: Continuation, agreed: int, *, diverged: bool) -> None:
        """Learns that the user typed `agreed` of its characters, and other text if `diverged`."""
        for segment, evidence in evidence_for(continuation):
            is_right = segment.end <= agreed
            if is_right or diverged:
                known, name = self.calibration.calibrators, self._source_name(segment)
                known[name] = known.get(name) or Calibrator()
                known[name].learn(evidence, was_right=is_right)
            if not is_right:
                return

    def learn_from_shown(self, *, was_right: bool) -> None:
        if self.min_confidence is not None:
            caution = self.calibration.caution.get(self.model, 0.0)
            caution += _CAUTION_STEP * (self.min_confidence - was_right)
            self.calibration.caution[self.model] = max(-_MAX_CAUTION, min(_MAX_CAUTION, caution))

    def learn_uptake(self, chance: float, *, was_used: bool) -> None:
        """Learns whether a suggestion that was shown with that chance ended up in the text."""
        uptake = self.calibration.uptake.get(self.model, 1.0)
        uptake += _UPTAKE_STEP * (was_used - uptake * chance)
        self.calibration.uptake[self.model] = max(_MIN_UPTAKE, min(1.0, uptake))

    def _chances(self, continuation: Continuation) -> tuple[list[float], list[int]]:
        """The chance of each prefix from the empty one on, and the ends of the segments."""
        chances, ends = [1.0], []
        for segment, evidence in evidence_for(continuation):
            calibrator = self.calibration.calibrators.get(self._source_name(segment), _UNTRAINED)
            chance = chances[-1] * calibrator.chance(evidence)
            chances += [chance] * (segment.end + 1 - len(chances))
            ends.append(segment.end)
        return chances + chances[-1:] * (len(continuation.text) + 1 - len(chances)), ends

    def _typing_seconds(self, continuation: Continuation) -> list[float]:
        return self.calibration.pace.typing_seconds(continuation.text, last_word(self.head))

    def _reading_costs(self) -> tuple[float, float]:
        """The seconds that a right and a wrong suggestion are each taken to cost."""
        seconds, factor = self.calibration.pace.reading_seconds, _WRONG_FACTOR
        if self.min_confidence is not None:
            caution = self.calibration.caution.get(self.model, 0.0)
            factor = math.exp(log_odds(self.min_confidence) - log_odds(_USUAL_PRECISION) + caution)
        return seconds * min(1, factor), seconds * factor

    def _source_name(self, segment: Segment) -> str:
        return self.model if segment.source == "model" else ""
