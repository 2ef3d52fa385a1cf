"""Fits the n-gram model's scorer."""

from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import click
import numpy as np
from numpy.typing import NDArray

from benchmarks.options import EXISTING, NEW_FILE
from benchmarks.training.ngram_examples import Example, examples_from
from repofill_index.ngram.evidence import CANDIDATES, Floats
from repofill_index.ngram.features import feature_names
from repofill_index.ngram.scorer import WEIGHTS_FILE, Scorer, load_scorer

_HIDDEN = (128, 64)
_BATCH, _EPOCHS, _RATE, _DECAY = 256, 10, 0.003, 0.02


@click.command(help=__doc__)
@click.argument("repositories", type=EXISTING, nargs=-1, required=True)
@click.option("--commits", default=200, help="From each repository.")
@click.option("--out", type=NEW_FILE, default=WEIGHTS_FILE, help="By default, the packaged file.")
def main(repositories: tuple[Path, ...], commits: int, out: Path) -> None:
    examples = [each for repository in repositories for each in examples_from(repository, commits)]
    training, held_out = examples[: len(examples) * 19 // 20], examples[len(examples) * 19 // 20 :]
    if len(training) < _BATCH:
        raise click.ClickException("The commits there add too few lines of source.")
    scorer = fit(training)
    print(f"Refitted: {_bits(scorer, held_out):.3f} bits a choice, on {len(held_out):,} held out")
    # The packaged weights don't load once the features have changed.
    with suppress(ValueError):
        print(f"Packaged: {_bits(load_scorer(), held_out):.3f}")
    np.savez_compressed(out, features=feature_names(), **asdict(scorer))


def _bits(scorer: Scorer, examples: list[Example]) -> float:
    """The mean log loss."""
    found = (
        (scorer.probabilities(features.astype(np.float32)), right) for features, right in examples
    )
    chances = [each[right] if right < CANDIDATES else 1 - sum(each) for each, right in found]
    return -float(np.log2(np.maximum(chances, 1e-9)).mean())


def fit(examples: list[Example]) -> Scorer:
    """Minimises the log loss with AdamW."""
    rng, width = np.random.default_rng(0), examples[0][0].shape[1]
    features = np.zeros((len(examples), CANDIDATES, width), np.float16)
    for row, (found, _) in zip(features, examples, strict=True):
        row[: len(found)] = found
    present = np.arange(CANDIDATES) < np.array([[len(found)] for found, _ in examples])
    labels, size = np.array([label for _, label in examples]), len(examples)
    shapes = zip((width, *_HIDDEN), (*_HIDDEN, 2), strict=True)
    weights = [rng.normal(0, shape[0] ** -0.5, shape).astype(np.float32) for shape in shapes]
    means, squares = ([np.zeros_like(each) for each in weights] for _ in range(2))
    step, steps = 0, _EPOCHS * (size // _BATCH)
    for _ in range(_EPOCHS):
        for rows in np.array_split(rng.permutation(size), size // _BATCH):
            gradients = _gradients(weights, features[rows], present[rows], labels[rows])
            step += 1
            rate = _RATE * min(step / 100, 1 - step / steps)
            for weight, mean, square, slope in zip(weights, means, squares, gradients, strict=True):
                mean += 0.1 * (slope - mean)
                square += 0.01 * (slope**2 - square)
                weight -= rate * (mean / (np.sqrt(square) + 1e-8) + _DECAY * weight)
    return Scorer(*weights)


def _gradients(
    weights: list[Floats],
    features: NDArray[np.float16],
    present: NDArray[np.bool_],
    labels: NDArray[np.int64],
) -> list[Floats]:
    layers = [features.reshape(-1, features.shape[2]).astype(np.float32)]
    for weight in weights[:-1]:
        layers.append(np.maximum(layers[-1] @ weight, 0))
    scores = (layers[-1] @ weights[-1]).reshape(len(labels), CANDIDATES, 2)
    shares = present / present.sum(axis=1, keepdims=True)
    logits = np.column_stack(
        [np.where(present, scores[:, :, 0], -np.inf), (scores[:, :, 1] * shares).sum(axis=1)]
    )
    chances = np.exp(logits - logits.max(axis=1, keepdims=True))
    chances /= chances.sum(axis=1, keepdims=True)
    chances[np.arange(len(labels)), labels] -= 1
    slopes = np.stack([chances[:, :-1], chances[:, -1:] * shares], axis=2) / len(labels)
    slope, gradients = slopes.reshape(-1, 2).astype(np.float32), []
    for layer, weight in zip(layers[::-1], weights[::-1], strict=True):
        gradients.append(layer.T @ slope)
        slope = (slope @ weight.T) * (layer > 0)
    return gradients[::-1]
