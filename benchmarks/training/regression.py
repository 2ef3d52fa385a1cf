"""Logistic regression, for the scores of repeated edits and of quick fixes."""

from collections.abc import Sequence
from typing import NamedTuple

import click
import numpy as np

from benchmarks.report import table

_RIDGE = 10.0
_NEWTON_STEPS = 20


class Row(NamedTuple):
    features: Sequence[float]
    is_right: bool
    weight: float = 1
    offset: float = 0
    """Log-odds that are added to the row's and not fitted."""


def fit(rows: Sequence[Row]) -> list[float]:
    """The features' weights, by Newton's method with a ridge penalty."""
    if not rows:
        raise click.ClickException("The commits there give nothing to fit on.")
    features, labels, shares, offsets = (np.array(c, float) for c in zip(*rows, strict=True))
    weights = np.zeros(features.shape[1])
    for _ in range(_NEWTON_STEPS):
        chances = 1 / (1 + np.exp(-features @ weights - offsets))
        gradient = features.T @ (shares * (labels - chances)) - _RIDGE * weights
        hessian = features.T * (shares * chances * (1 - chances)) @ features
        weights += np.linalg.solve(hessian + _RIDGE * np.eye(len(weights)), gradient)
    return [float(weight) for weight in weights]


def log_loss(rows: Sequence[Row], weights: Sequence[float]) -> float:
    """In bits a row."""
    features, labels, shares, offsets = (np.array(c, float) for c in zip(*rows, strict=True))
    log_odds = features @ np.array(weights) + offsets
    losses = np.logaddexp(0, np.where(labels, -log_odds, log_odds)) / np.log(2)
    return float(np.average(losses, weights=shares))


def comparison(
    rows: Sequence[Row],
    names: Sequence[str],
    packaged: Sequence[float],
    refitted: Sequence[float],
    losses: tuple[float, float],
) -> str:
    """A table of both sets of weights, and how well each fits."""
    cells = zip(names, map("{:.2f}".format, packaged), map("{:.2f}".format, refitted), strict=True)
    return (
        f"{table(['Feature', 'Packaged', 'Refitted'], cells)}\n\n"
        f"{len(rows):,} rows, of which {sum(row.is_right for row in rows):,} are right.\n"
        f"Log loss on them: {losses[0]:.3f} bits packaged, {losses[1]:.3f} refitted.\n"
        f"The two sets of weights correlate at {np.corrcoef(packaged, refitted)[0, 1]:.2f}."
    )
