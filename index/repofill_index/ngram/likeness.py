"""How alike the lines before two places are, even where a longer name has shifted them."""

import numpy as np
from numpy.typing import NDArray

from repofill_index.ngram.corpus import WIDE_CONTEXT
from repofill_index.ngram.word_parts import BLANK_LINE, Tokens, WordParts

_SLOTS = 8_192
_LOOKED_BACK = np.arange(WIDE_CONTEXT - 1, 0, -1)
# A pair of words counts less the further back it is: within about a line, and within all of them.
_DECAYS = np.exp(-_LOOKED_BACK[:, None] / np.array([8, 40])).astype(np.float32)
_LINE_START_WORDS = 3


def shared_pairs(words: Tokens, own: Tokens) -> NDArray[np.float32]:
    """For each row of words, and each of two reaches, the share of its pairs that `own` has too."""
    own_pairs, slots = _pairs(own), np.zeros(_SLOTS, np.float32)
    slots[own_pairs] = np.sqrt(_DECAYS[:, 1])
    shared: NDArray[np.float32] = (slots[_pairs(words)] @ _DECAYS) / (slots[own_pairs] @ _DECAYS)
    return shared.clip(max=1)


def shared_line_start(words: Tokens, own: Tokens) -> NDArray[np.float32]:
    """For each row of words, the share of the first few of its last line that `own` has too."""
    starts = WIDE_CONTEXT - (words[:, ::-1] <= BLANK_LINE).argmax(axis=1)
    own_line = own[WIDE_CONTEXT - (own[::-1] <= BLANK_LINE).argmax() :][:_LINE_START_WORDS]
    columns = (starts[:, None] + np.arange(len(own_line))).clip(max=WIDE_CONTEXT - 1)
    agrees = np.take_along_axis(words, columns, axis=1) == own_line
    shares: NDArray[np.float32] = (agrees.sum(axis=1) / _LINE_START_WORDS).astype(np.float32)
    return shares


def counterparts(copied: Tokens, words: Tokens, own: Tokens, vocabulary: WordParts) -> Tokens:
    """For each row's next word, the name that `own` has where that one last stood, or else itself.

    After `self.depth = f(depth)`, the context `self.max_size = f(` gives `max` for `depth`.
    """
    uses = words[:, :1:-1] == copied[:, None]
    rows, leads = np.arange(len(words))[:, None], WIDE_CONTEXT - 3 - uses.argmax(axis=1)[:, None]
    # The places in `own` that follow the same two words. The one at the most alike distance counts.
    fits = _pairs(words[rows, leads + np.arange(2)]) == _pairs(own[:-1])
    shifts = np.abs(np.arange(WIDE_CONTEXT - 2) - leads)
    found = own[2:][np.where(fits, shifts, WIDE_CONTEXT).argmin(axis=1)]
    are_names = vocabulary.are_names(found) & vocabulary.are_names(copied)
    return np.where(uses.any(axis=1) & fits.any(axis=1) & are_names, found, copied)


def _pairs(words: Tokens) -> Tokens:
    return (words[..., :-1] * 131 + words[..., 1:]) & (_SLOTS - 1)
