"""The small network that turns the candidates' features into probabilities."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from repofill_index.ngram.evidence import Floats
from repofill_index.ngram.features import feature_names

# Fitted by `python -m benchmarks train ngram`.
WEIGHTS_FILE = Path(__file__).with_name("scorer.npz")


@dataclass(frozen=True, slots=True)
class Scorer:
    first: Floats
    second: Floats
    out: Floats
    """Two columns: a candidate's logit, and its part in the logit for "none of these"."""

    def probabilities(self, features: Floats) -> list[float]:
        """One for each candidate. The rest, up to 1, is the chance that none is right."""
        scores = np.maximum(np.maximum(features @ self.first, 0) @ self.second, 0) @ self.out
        logits = np.append(scores[:, 0], scores[:, 1].mean())
        odds = np.exp(logits - logits.max())
        probabilities: list[float] = (odds[:-1] / odds.sum()).tolist()
        return probabilities


@cache
def load_scorer(file: Path = WEIGHTS_FILE) -> Scorer:
    with np.load(file) as weights:
        if weights["features"].tolist() != feature_names():
            raise ValueError(f"{file} was fitted on other features than are computed now")
        return Scorer(weights["first"], weights["second"], weights["out"])
