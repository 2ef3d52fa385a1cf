"""The model's probability of generating nothing, which n-gram mixing must never lower.

The n-gram model can't see what follows the cursor, so it would fill a place where nothing is
missing. Arrays here are indexed by `Vocabulary.order`: tokens sorted by their bytes.
"""

import numpy as np
from numpy.typing import NDArray

from repofill.model.mixing import Probabilities
from repofill.model.worker.vocabulary import Vocabulary

Logits = NDArray[np.float32]

END_INDEX = 0
"""The index of the token that stands for all end tokens, after `pool_end_tokens`."""


def pool_end_tokens(vocabulary: Vocabulary, logits: Logits) -> Logits:
    """Puts the logits in byte order, and gives one end token the probability of them all."""
    ordered = logits.take(vocabulary.order)
    ends = ordered[: len(vocabulary.end_tokens)]
    ends[END_INDEX], ends[END_INDEX + 1 :] = np.logaddexp.reduce(ends), -np.inf
    return ordered


def softmax(logits: Logits) -> Probabilities:
    probs: Probabilities = np.exp(logits - logits.max())
    probs /= probs.sum()
    return probs


def stop_probs(vocabulary: Vocabulary, probs: Probabilities, typed: bytes) -> dict[int, float]:
    """The probabilities, by index, of the tokens that end the answer right after `typed`.

    An infill model may also end it by starting a plain-text marker, such as Qwen's `<|cursor|>`.
    """
    places = [END_INDEX]
    if vocabulary.format.reads_suffix:
        marker = vocabulary.span(typed + b"<|")
        places += range(marker.start, marker.stop)
        if (token := vocabulary.token_for(typed + b"<")) is not None:
            places.append(int(vocabulary.places[token]))
    return {place: float(probs[place]) for place in places}
