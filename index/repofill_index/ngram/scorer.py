"""The small network that turns the candidates' features into probabilities."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from repofill_index.ngram.evidence import Floats

WEIGHTS_FILE = Path(__file__).with_name("scorer.npz")


@dataclass(frozen=True, slots=True)
class Scorer:
    first: Floats
    second: Floats
    out: Floats
    """Two columns: a candidate's score, and its say in the score of all other tokens."""

    def probabilities(self, features: Floats) -> list[float]:
        """What is missing from 1 is the chance of a token that is no candidate."""
        scores = np.maximum(np.maximum(features @ self.first, 0) @ self.second, 0) @ self.out
        logits = np.append(scores[:, 0], scores[:, 1].mean())
        odds = np.exp(logits - logits.max())
        probabilities: list[float] = (odds[:-1] / odds.sum()).tolist()
        return probabilities


@cache
def load_scorer() -> Scorer:
    with np.load(WEIGHTS_FILE) as weights:
        return Scorer(weights["first"], weights["second"], weights["out"])
