"""Mixes the n-gram model's next-word predictions into the language model's probabilities.

The two split text differently, so each word boosts all the tokens that could start it, and the
model chooses among those. Arrays here are indexed as `SortedTokens` are.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from repofill.model.engine import Hint, NextWord

Probabilities = NDArray[np.float32]

# The scale of a word's boost, and the exponents of the n-gram model's odds and of the language
# model's probability in it. Fitted by `python -m benchmarks train mixing`.
WEIGHTS = (0.8, 0.65, 0.72)


class SortedTokens(Protocol):
    """Tokens sorted by their bytes: a whole vocabulary, or the few that a server has listed."""

    def span(self, start: bytes) -> slice:
        """The indexes of the tokens that begin with `start`."""
        ...

    def token_for(self, piece: bytes) -> int | None: ...

    def place_of_first(self, text: str) -> int:
        """The index of the token that a text begins with."""
        ...


def mix(tokens: SortedTokens, probs: Probabilities, typed: bytes, hint: Hint) -> Probabilities:
    """Boosts the hinted words. `typed` is the healed text that every token must start with."""
    mixed = probs.copy()
    for text, probability in hint.next_words:
        spans = spans_of(tokens, typed + text.encode(errors="replace"))
        gain = gain_for(probability, mass_of(probs, spans))
        for span in spans:
            mixed[span] += gain * probs[span]
    _favour_joined_words(tokens, mixed, typed, hint.draft)
    mixed /= mixed.sum()
    return mixed


def mass_of(probs: Probabilities, spans: Sequence[slice]) -> float:
    return sum(float(probs[span].sum()) for span in spans)


def _favour_joined_words(
    tokens: SortedTokens, probs: Probabilities, typed: bytes, draft: Sequence[NextWord]
) -> None:
    """Boosts tokens that span several words of the draft, such as `()` or `.total`."""
    texts = accumulate(word.text.encode(errors="replace") for word in draft)
    for (start, longer), word in zip(pairwise(texts), draft[1:], strict=True):
        outer, inner = tokens.span(typed + start), spans_of(tokens, typed + longer)
        # Skip the token that is exactly `start`, which sorts first if it exists.
        first = outer.start + (tokens.token_for(typed + start) is not None)
        inner = [span for span in inner if first <= span.start < span.stop <= outer.stop]
        whole, part = mass_of(probs, [outer]), mass_of(probs, inner)
        if not part:
            return
        gain = gain_for(word.probability, part / whole)
        for span in inner:
            probs[span] *= 1 + gain
        probs[outer] *= whole / (whole + gain * part)


def gain_for(repository: float, model: float, weights: Sequence[float] = WEIGHTS) -> float:
    """A word's boost, from its two probabilities. The model's is multiplied by 1 + this."""
    scale, repository_power, model_power = weights
    odds = repository / (1.001 - repository)
    return scale * math.pow(odds, repository_power) / math.pow(model + 1e-12, model_power)


def spans_of(tokens: SortedTokens, word: bytes) -> list[slice]:
    """Index ranges of the word's first token, and of tokens that start with the whole word."""
    span = tokens.span(word)
    spans = [span]
    if word[-1:].isalpha():
        longer = tokens.span(word + b"a").start, tokens.span(word + b"z").stop
        spans = [slice(span.start, longer[0]), slice(longer[1], span.stop)]
    elif word[-1:].isspace():
        spans = []
    # The last blank of an indentation belongs to the token of the word after it.
    following = "x" * word.endswith((b" ", b"\t", b"\n"))
    first = tokens.place_of_first(word.decode(errors="ignore") + following)
    is_counted = any(each.start <= first < each.stop for each in spans)
    return spans if is_counted else [*spans, slice(first, first + 1)]


def with_at_least(probs: Probabilities, least: Mapping[int, float]) -> Probabilities:
    """Raises the probabilities at the indexes in `least`, and scales down all the others."""
    places = list(least)
    kept, others = np.maximum(probs[places], list(least.values())), probs.copy()
    others[places] = 0
    if total := others.sum():
        others *= max(0.0, 1 - kept.sum()) / total
    others[places] = kept
    return others
