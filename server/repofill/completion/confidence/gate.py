"""Whether to show a continuation and how much of it, by the keys that it is expected to save."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from repofill.completion.confidence.calibration import Calibration, Calibrator, log_odds
from repofill.completion.continuation import Continuation, Segment
from repofill.completion.suggestion import keys_saved_by

# A shorter suggestion isn't worth reading, unless it finishes its line.
MIN_CHARS = 3
# A cut's value grows far more slowly than its length, as one more Tab can bring the rest.
_WORTH_EXPONENT, _MAX_WORTH_EXPONENT = 0.33, 2.0
# Finishing a line adds as much value as this many keys, since that is easier to read.
_FINISHING_KEYS = 6
# A cost of being wrong below this means that the user wants length, so the exponent grows.
_LOW_COST = 2.0
# A wrong suggestion costs this many times the odds of `min_confidence`. With this factor, about
# that share of the suggestions is right. `Calibration.caution` corrects it further.
_WRONG_COST = 0.62
_CAUTION_STEP, _MAX_CAUTION = 0.09, 3.0
# A source goes on while this many more certain characters would give a better cut.
_HOPED_CHARS = 20
# Some users accept every right suggestion at once. Once few of those that they type over turn out
# right, typing over a suggestion is taken to mean that it is wrong.
_PASSING_STEP, _PASSING_MEANS_WRONG = 0.2, 0.15
_UNTRAINED = Calibrator()


class Cut(NamedTuple):
    end: int
    chance: float
    worth: float


@dataclass(frozen=True, slots=True)
class Gate:
    """Chooses where to cut a text. Any thread may ask, but only the event loop makes it learn."""

    calibration: Calibration
    model: str
    """The name of the loaded model, or empty."""
    min_confidence: float
    is_strict: bool = False
    """Every suggestion must reach `min_confidence`, and not only their average."""

    @property
    def passing_means_wrong(self) -> bool:
        return self.calibration.passed_over_right < _PASSING_MEANS_WRONG

    def cuts(self, continuation: Continuation, ruled_out: str = "") -> list[Cut]:
        """The cuts worth showing, the best first. `ruled_out` is a text known to be wrong."""
        chances = self._chances(continuation)
        if ruled_out and continuation.text.startswith(ruled_out):
            wrong = next((p for end, p in chances if end >= len(ruled_out)), 0.0)
            chances = [(end, max(0.0, p - wrong) / (1 - wrong + 1e-9)) for end, p in chances]
        text = continuation.text + "\n" * continuation.is_whole
        cuts = (Cut(end, chance, self._worth(_keys(text, end), chance)) for end, chance in chances)
        return sorted((cut for cut in cuts if cut.worth > 0), key=lambda cut: -cut.worth)

    def is_hopeless(self, continuation: Continuation) -> bool:
        """Whether more text could hardly give a better cut."""
        chances, cuts = self._chances(continuation), self.cuts(continuation)
        if not chances:
            return False
        hoped = self._worth(len(continuation.text) + _HOPED_CHARS, chances[-1][1])
        return hoped <= (cuts[0].worth if cuts else 0)

    def learn_from(self, continuation: Continuation, agreed: int, *, diverged: bool) -> None:
        """Learns that the user typed `agreed` of its characters, and other text if `diverged`."""
        for place, segment in enumerate(continuation.segments()):
            is_right = segment.end <= agreed
            if is_right or diverged:
                known = self.calibration.calibrators
                calibrator = known.setdefault(self._source_name(segment), Calibrator())
                calibrator.learn(segment.probability, is_first=not place, was_right=is_right)
            if not is_right:
                return

    def learn_from_shown(self, *, was_right: bool, was_passed_over: bool) -> None:
        known = self.calibration
        caution = known.caution.get(self.model, 0.0)
        caution += _CAUTION_STEP * (self.min_confidence - was_right)
        known.caution[self.model] = max(-_MAX_CAUTION, min(_MAX_CAUTION, caution))
        if was_passed_over:
            known.passed_over_right += _PASSING_STEP * (was_right - known.passed_over_right)

    def _chances(self, continuation: Continuation) -> list[tuple[int, float]]:
        found: list[tuple[int, float]] = []
        chance = 1.0
        for segment in continuation.segments():
            calibrator = self.calibration.calibrators.get(self._source_name(segment), _UNTRAINED)
            chance *= calibrator.chance(segment.probability, is_first=not found)
            found.append((segment.end, chance))
        return found

    def _source_name(self, segment: Segment) -> str:
        return self.model if segment.source == "model" else ""

    def _worth(self, keys: int, chance: float) -> float:
        if self.is_strict:
            return (keys + 1) * (chance >= self.min_confidence)
        caution = self.calibration.caution.get(self.model, 0.0)
        cost = _WRONG_COST * math.exp(log_odds(self.min_confidence) + caution)
        exponent = min(_MAX_WORTH_EXPONENT, _WORTH_EXPONENT * max(1, _LOW_COST / cost) ** 0.5)
        return chance * math.pow(max(keys, 0.1), exponent) - cost * (1 - chance)


def _keys(text: str, end: int) -> int:
    return keys_saved_by(text[:end]) + _FINISHING_KEYS * text.startswith("\n", end)
