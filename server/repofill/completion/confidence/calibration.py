"""What the user's typing has shown about each source. Numbers only, kept in the cache folder."""

import logging
import math
import os
from pathlib import Path
from typing import Annotated

import numpy as np
import platformdirs
from pydantic import BaseModel, Field, FiniteFloat, ValidationError

_Three = Annotated[list[FiniteFloat], Field(min_length=3, max_length=3)]

# A source is never taken to be surer than these log-odds, 99.9%, either way.
_MAX_LOG_ODDS = 7.0
# The weights' variances before any outcome is seen, and the share of those added at each step.
_PRIOR_VARIANCES = (0.1, 0.04, 0.1)
_FORGETTING = 1e-4

logger = logging.getLogger(__name__)


class Calibrator(BaseModel):
    """Platt scaling of a segment's probability, fitted one outcome at a time by a Kalman step."""

    weights: _Three = [0.0, 1.0, 0.0]
    """The intercept, the weight of the source's log-odds, and that of being the first segment."""
    covariance: Annotated[list[_Three], Field(min_length=3, max_length=3)] = np.diag(
        _PRIOR_VARIANCES
    ).tolist()

    def chance(self, probability: float, *, is_first: bool) -> float:
        bias, slope, first = self.weights
        odds = bias + slope * log_odds(probability) + first * is_first
        return (1 + math.tanh(odds / 2)) / 2

    def learn(self, probability: float, *, is_first: bool, was_right: bool) -> None:
        chance = self.chance(probability, is_first=is_first)
        features = np.array([1.0, log_odds(probability), is_first])
        covariance = np.array(self.covariance) + _FORGETTING * np.diag(_PRIOR_VARIANCES)
        # The variance has a floor, so that one surprise, such as a typo, can't move the weights
        # far.
        spread, variance = covariance @ features, max(0.02, chance * (1 - chance))
        gain = spread / (1 + variance * abs(features @ spread))
        self.weights = (self.weights + gain * (was_right - chance)).tolist()
        self.covariance = (covariance - variance * np.outer(gain, spread)).tolist()


class Calibration(BaseModel):
    """All that the gate has learned, by the model's name. The empty name is the n-gram model."""

    calibrators: dict[str, Calibrator] = {}
    caution: dict[str, Annotated[float, Field(ge=-10, le=10)]] = {}
    """The logarithm of a learned factor on the cost of a wrong suggestion."""
    passed_over_right: Annotated[float, Field(ge=0, le=1)] = 0.5
    """Of the suggestions whose start the user typed by hand, the share that proved right."""


def log_odds(probability: float) -> float:
    odds = math.log((probability + 1e-9) / (1 - probability + 1e-9))
    return max(-_MAX_LOG_ODDS, min(_MAX_LOG_ODDS, odds))


def load_calibration() -> Calibration:
    try:
        return Calibration.model_validate_json(_file().read_bytes())
    except (OSError, ValidationError):
        return Calibration()


def save_calibration(content: str) -> None:
    """Writes the file atomically. If several servers run, the last to save wins."""
    file = _file()
    draft = file.with_suffix(f".{os.getpid()}")
    try:
        file.parent.mkdir(0o700, parents=True, exist_ok=True)
        draft.write_text(content, encoding="utf-8")
        draft.replace(file)
    except OSError as error:
        logger.warning("The calibration was not saved: %s", error.strerror)


def _file() -> Path:
    return platformdirs.user_cache_path("repofill", appauthor=False) / "calibration.json"
