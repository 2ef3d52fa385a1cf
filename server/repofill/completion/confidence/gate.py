"""Whether to show a continuation and how much of it, by the keys that it is expected to save."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from repofill.completion.confidence.calibration import Calibration, Calibrator, log_odds
from repofill.completion.continuation import Continuation, Stretch
from repofill.completion.suggestion import keys_saved_by

# A shorter suggestion is not worth a look, unless it finishes its line.
MIN_CHARS = 3
# What is left out can be offered next for one more key, so worth grows far slower than length.
_WORTH_EXPONENT, _MAX_WORTH_EXPONENT = 0.33, 2.0
# A finished line is easier to read and to go on from, which counts as this many keys.
_FINISHING_KEYS = 6
# Below this cost of being wrong, the user asks for length, so the exponent grows.
_LOW_COST = 2.0
# A wrong suggestion costs this many times the odds of `min_confidence`. Fitted so that this share
# of the suggestions is right, and then corrected by `Calibration.caution`.
_WRONG_COST = 0.62
_CAUTION_STEP, _MAX_CAUTION = 0.09, 3.0
# A continuation is followed further if this many more certain characters would make it win.
_HOPED_CHARS = 20
# Some users take every right suggestion at once. With them, one that is passed over is wrong.
_PASSING_STEP, _PASSING_MEANS_WRONG = 0.2, 0.15
_UNTRAINED = Calibrator()


class Cut(NamedTuple):
    end: int
    chance: float
    worth: float


@dataclass(frozen=True, slots=True)
class Gate:
    """Any thread may ask it. Only the event loop calls the methods that learn."""

    calibration: Calibration
    model: str
    """The name of the one that is loaded, or empty."""
    min_confidence: float
    is_strict: bool = False
    """Each suggestion must reach `min_confidence`, and not merely their mean."""

    @property
    def passing_means_wrong(self) -> bool:
        return self.calibration.passed_over_right < _PASSING_MEANS_WRONG

    def cuts(self, continuation: Continuation, ruled_out: str = "") -> list[Cut]:
        """Those that are worth showing, the best first. `ruled_out` is known to be wrong."""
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
        """The user typed that many of its characters, and then perhaps something else."""
        for place, stretch in enumerate(continuation.stretches()):
            is_right = stretch.end <= agreed
            if is_right or diverged:
                known = self.calibration.calibrators
                calibrator = known.setdefault(self._source_name(stretch), Calibrator())
                calibrator.learn(stretch.probability, is_first=not place, was_right=is_right)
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
        for stretch in continuation.stretches():
            calibrator = self.calibration.calibrators.get(self._source_name(stretch), _UNTRAINED)
            chance *= calibrator.chance(stretch.probability, is_first=not found)
            found.append((stretch.end, chance))
        return found

    def _source_name(self, stretch: Stretch) -> str:
        return self.model if stretch.source == "model" else ""

    def _worth(self, keys: int, chance: float) -> float:
        if self.is_strict:
            return (keys + 1) * (chance >= self.min_confidence)
        caution = self.calibration.caution.get(self.model, 0.0)
        cost = _WRONG_COST * math.exp(log_odds(self.min_confidence) + caution)
        exponent = min(_MAX_WORTH_EXPONENT, _WORTH_EXPONENT * max(1, _LOW_COST / cost) ** 0.5)
        return chance * math.pow(max(keys, 0.1), exponent) - cost * (1 - chance)


def _keys(text: str, end: int) -> int:
    return keys_saved_by(text[:end]) + _FINISHING_KEYS * text.startswith("\n", end)
