"""What typing and reading cost this user, in seconds."""

import math
import re
from itertools import accumulate

from pydantic import BaseModel, Field

# The quickest tenth of programmers take this long to read and accept a suggestion, by the logs of
# Mozannar et al., "Reading Between the Lines" (CHI 2024). Others are slower by a learned factor.
_READING_SECONDS, _READING_CHAR_SECONDS = 0.7, 0.01
_MAX_READING_FACTOR = 4.0
# A shorter gap is a held key or a macro, and a longer one is a pause.
_MIN_KEY_SECONDS, _MAX_KEY_SECONDS = 0.05, 0.5
# Each observation moves an estimate by a fixed share, so it settles at a quantile and no outlier
# moves it far. Reading settles below the median, since some accepts follow a pause for thought.
_KEY_STEP, _READING_STEP, _READING_QUANTILE = 0.02, 0.15, 0.4
# The editor's own menu finishes a name after so many letters, for a look at it and Tab.
_MENU_LETTERS, _MENU_SECONDS = 3, 0.4
_NAME = re.compile(r"[^\W\d]\w*")
_INDENTATION = re.compile(r"(?<=\n)[ \t]+")


class Pace(BaseModel):
    key_seconds: float = Field(default=0.18, ge=_MIN_KEY_SECONDS, le=_MAX_KEY_SECONDS)
    reading_factor: float = Field(default=1.0, ge=1, le=_MAX_READING_FACTOR)

    @property
    def reading_seconds(self) -> float:
        """For any new suggestion, right or wrong."""
        return _READING_SECONDS * self.reading_factor

    @property
    def reading_char_seconds(self) -> float:
        """For each of its characters, up to the first wrong one."""
        return _READING_CHAR_SECONDS * self.reading_factor

    def typing_seconds(self, text: str, typed: str = "") -> list[float]:
        """For each prefix, from the empty one. `typed` is the word that the text continues."""
        whole, key = typed + text, self.key_seconds
        costs = [key] * len(whole)
        for found in _INDENTATION.finditer(whole):
            costs[found.start() : found.end()] = [0.0] * len(found[0])
        for name in _NAME.finditer(whole):
            start = max(name.start() + _MENU_LETTERS, len(typed))
            if (rest := name.end() - start) > 0:
                costs[start : name.end()] = [min(key, (_MENU_SECONDS + key) / rest)] * rest
        return [0.0, *accumulate(costs[len(typed) :])]

    def learn_from_key(self, gap: float) -> None:
        if _MIN_KEY_SECONDS <= gap <= _MAX_KEY_SECONDS:
            moved = self.key_seconds * math.exp(math.copysign(_KEY_STEP, gap - self.key_seconds))
            self.key_seconds = max(_MIN_KEY_SECONDS, min(_MAX_KEY_SECONDS, moved))

    def learn_from_accept(self, seconds: float, chars: int) -> None:
        """`seconds` passed from showing so many characters to the Tab that accepted them."""
        expected = self.reading_seconds + self.reading_char_seconds * chars + self.key_seconds
        step = _READING_STEP * (_READING_QUANTILE - (seconds < expected))
        moved = self.reading_factor * math.exp(step)
        self.reading_factor = max(1.0, min(_MAX_READING_FACTOR, moved))
