"""What typing has shown about the user and each source. Numbers only, kept in the cache folder."""

import logging
import math
import os
from operator import mul
from pathlib import Path
from typing import Annotated

import numpy as np
import platformdirs
from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from repofill.completion.confidence.evidence import Evidence
from repofill.completion.confidence.pace import Pace

_ONE_FOR_EACH = Field(min_length=len(Evidence._fields), max_length=len(Evidence._fields))
_Row = Annotated[list[FiniteFloat], _ONE_FOR_EACH]

# Every source is at first taken at its word.
_FIRST_WEIGHTS = Evidence(bias=0, log_odds=1, sure_log_odds=0, is_first=0, depth=0)
# The weights' variances before any outcome is seen. At each step a share of these is added, so that
# learning never stops.
_VARIANCES = Evidence(bias=0.1, log_odds=0.04, sure_log_odds=0.01, is_first=0.1, depth=0.05)
_FORGETTING = 1e-4

logger = logging.getLogger(__name__)


class Calibrator(BaseModel):
    """Logistic regression of whether a segment is right, updated by a Kalman step at a time."""

    weights: _Row = list(_FIRST_WEIGHTS)
    covariance: Annotated[list[_Row], _ONE_FOR_EACH] = np.diag(_VARIANCES).tolist()

    def chance(self, evidence: Evidence) -> float:
        return (1 + math.tanh(sum(map(mul, self.weights, evidence)) / 2)) / 2

    def learn(self, evidence: Evidence, *, was_right: bool) -> None:
        chance, features = self.chance(evidence), np.array(evidence)
        covariance = np.array(self.covariance) + _FORGETTING * np.diag(_VARIANCES)
        # The variance has a floor, so that one typo can't move the weights far.
        spread, variance = covariance @ features, max(0.02, chance * (1 - chance))
        gain = spread / (1 + variance * abs(features @ spread))
        self.weights = (self.weights + gain * (was_right - chance)).tolist()
        self.covariance = (covariance - variance * np.outer(gain, spread)).tolist()


class Calibration(BaseModel):
    """All that the gate has learned, by the model's name. The empty name is the n-gram model."""

    calibrators: dict[str, Calibrator] = {}
    caution: dict[str, Annotated[float, Field(ge=-10, le=10)]] = {}
    """Under a `min_confidence`, the logarithm of a learned factor on the cost of being wrong."""
    uptake: dict[str, Annotated[float, Field(gt=0, le=1)]] = {}
    """How many shown suggestions get used, over how many their chances promise. People also jump
    away and start again, which says nothing about a source but wastes the reading."""
    pace: Pace = Pace()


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
