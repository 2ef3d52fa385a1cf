"""Fits the mix of n-grams and model, for `WEIGHTS` in `model/mixing.py`.

The model reads each true passage, so a whole one takes a single batch.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

from benchmarks.options import EXISTING
from benchmarks.passages import Passage, indexed_passages
from repofill.model.mixing import WEIGHTS, gain_for, mass_of, spans_of
from repofill.model.worker.kv_cache import MAX_BATCH_TOKENS, KVCache
from repofill.model.worker.native import NativeModel
from repofill.model.worker.vocabulary import Vocabulary
from repofill_index.ngram.index import NgramView
from repofill_index.ngram.predictor import Predictor
from repofill_index.ngram.surroundings import choose_files, surroundings_at

_SCORED_TOKENS = 44


class TokenTrial(NamedTuple):
    chance: float
    """The model's probability of the true token, before mixing."""
    guesses: list[tuple[float, float, bool]]
    """For each n-gram guess: its probability, the model's, and whether it is the true token."""


@click.command(help=__doc__)
@click.argument("repositories", type=EXISTING, nargs=-1, required=True)
@click.option("--model", type=EXISTING, required=True)
@click.option("--passages", default=10, help="From each repository.")
@click.option("--prompt", "sizes", type=int, multiple=True, default=(96,), help="In tokens.")
def main(
    repositories: tuple[Path, ...], model: Path, passages: int, sizes: tuple[int, ...]
) -> None:
    native = NativeModel(model)
    vocabulary, cache = Vocabulary(native), KVCache(native, threads=2)
    trials: dict[int, list[TokenTrial]] = {size: [] for size in sizes}
    for repository in repositories:
        for view, passage in indexed_passages(repository, passages, per_commit=1):
            for size in sizes:
                trials[size] += _trials(vocabulary, cache, view, passage, size)
    for size, found in trials.items():
        grid = product((0.6, 0.8, 1.0, 1.25, 1.6), *[(0.55, 0.6, 0.65, 0.72, 0.8)] * 2)
        best, weights = min((bits(found, each), each) for each in grid)
        print(
            f"{size} tokens of prompt: {bits(found, (0, 1, 1)):.2f} bits a token alone, "
            f"{bits(found, WEIGHTS):.2f} mixed, and {best:.2f} with the weights {weights}"
        )


def bits(trials: list[TokenTrial], weights: Sequence[float]) -> float:
    chances = []
    for chance, guesses in trials:
        gains = [(gain_for(ours, mass, weights), mass, is_true) for ours, mass, is_true in guesses]
        raised = chance * (1 + sum(gain for gain, _, is_true in gains if is_true))
        chances.append(raised / (1 + sum(gain * mass for gain, mass, _ in gains)))
    return -float(np.log2(chances).mean())


def _trials(
    vocabulary: Vocabulary, cache: KVCache, view: NgramView, passage: Passage, size: int
) -> Iterator[TokenTrial]:
    above = passage.before.rstrip()
    prompt = vocabulary.tokenize(("\n" + above[-8 * size :],))[-size:]
    truth = vocabulary.tokenize((passage.before[len(above) :] + passage.text,))[:_SCORED_TOKENS]
    tokens, text = prompt + truth, above
    while cache.logits_after(tokens) is None:
        cache.read(tokens, most=MAX_BATCH_TOKENS, outputs=len(truth) + 1)
    others, around = choose_files(view, passage.path, (), {}, (), None), None
    for count, token in enumerate(truth, len(prompt)):
        # The editor supplies the passage's indentation, so those tokens aren't scored.
        if len(text) >= len(passage.before) - 1:
            logits = cache.logits_after(tokens[:count])
            assert logits is not None
            chances = np.exp(logits[vocabulary.order] - logits.max())
            chances /= chances.sum()
            around = surroundings_at(others, text + passage.after, len(text), around)
            found = Predictor(around, text + passage.after, len(text)).predict()
            place, guesses = vocabulary.places[token], []
            for word, probability, _ in found:
                spans = spans_of(vocabulary, word.encode(errors="replace"))
                mass = mass_of(chances, spans)
                guesses.append((probability, mass, any(s.start <= place < s.stop for s in spans)))
            yield TokenTrial(float(chances[place]), guesses)
        text += vocabulary.pieces[token].decode(errors="ignore")
