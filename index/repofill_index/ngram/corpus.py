"""Token arrays, and finding the places in them that follow a context like the cursor's.

A place is an index into such an array.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from repofill_index.ngram.word_parts import FORM_BITS, HEAD_BYTES, Tokens, head_of

Places = NDArray[np.int64]

# How many tokens before a place are compared with those before the cursor.
CONTEXT = 20
PADDING = np.zeros(CONTEXT, np.int32)
# How many tokens are compared loosely, in any order: some four lines.
WIDE_CONTEXT = 64
# The sort key holds this many low bits of each word before a place, the nearest first.
_KEY_BITS = (16, 10, 8, 6, 5, 4, 3, 3, 2, 2, 2, 2)
_KEY_MASKS = np.array([(1 << bits) - 1 for bits in _KEY_BITS])
_KEY_SHIFTS = sum(_KEY_BITS) - np.cumsum(_KEY_BITS)
# One sort key in this many is kept, as a sparse index for binary search.
_KEY_STRIDE = 32
# Places are sorted in parts of about this many, so that sorting takes little memory.
_SORTED_AT_ONCE = 250_000
# A half-typed word rules out most places, so this many times as many are looked at.
_WIDER_FOR_A_PREFIX = 16


@dataclass(frozen=True, slots=True)
class WordStart:
    """What has been typed of the next word."""

    text: str
    heads: NDArray[np.int64]
    """The first bytes of every word of the vocabulary, by its number."""

    def begins(self, heads: NDArray[np.int64]) -> NDArray[np.bool_]:
        shift = 8 * max(0, HEAD_BYTES - len(self.text.encode(errors="replace")))
        matches: NDArray[np.bool_] = heads >> shift == head_of(self.text) >> shift
        return matches


class Corpus:
    """Some files' tokens in one array, which is searched by a linear scan. Immutable."""

    def __init__(self, files: Mapping[str, Tokens]) -> None:
        self.paths = list(files)
        self._starts = np.cumsum([0, *(CONTEXT + len(tokens) for tokens in files.values())])
        padded = (each for tokens in files.values() for each in (PADDING, tokens))
        self.tokens: Tokens = np.concatenate([*padded, PADDING])

    @cached_property
    def words(self) -> Tokens:
        return self.tokens >> FORM_BITS

    def files(self) -> Iterator[tuple[str, Tokens]]:
        for path, start, end in zip(self.paths, self._starts, self._starts[1:], strict=False):
            yield path, self.tokens[start + CONTEXT : end]

    def file_numbers(self, places: Places) -> Places:
        return np.minimum(self._starts.searchsorted(places, "right"), len(self.paths)) - 1

    def windows(self, places: Places, size: int = WIDE_CONTEXT) -> Tokens:
        """A row for each place: the tokens before it, and last the one there."""
        return self.tokens.take(places[:, None] + np.arange(-size, 1), mode="clip")

    def find(self, context: Tokens, start: WordStart | None, most: int, centre: int = 0) -> Places:
        """`context` holds word numbers. Among equal matches, those nearest to `centre` win."""
        words, size = self.words, len(self.words) - CONTEXT
        if start:
            found = start.begins(start.heads)[words[CONTEXT:size]]
        else:
            # If the last word is a new name, a match of the two words before it still counts.
            found = words[CONTEXT - 2 : size - 2] == context[-2]
            found &= words[CONTEXT - 3 : size - 3] == context[-3]
            found |= words[CONTEXT - 1 : size - 1] == context[-1]
        places = np.flatnonzero(found) + CONTEXT
        if len(places) <= most:
            return places
        ranks = np.abs(places - centre) / len(words)
        for back, weight in enumerate((3, 2, 1, 1), 1):
            ranks -= weight * (words[places - back] == context[-back])
        return places[np.argpartition(ranks, most)[:most]]


class SortedCorpus(Corpus):
    """A corpus with its places sorted by the words before them, for binary search."""

    def __init__(self, files: Mapping[str, Tokens]) -> None:
        super().__init__(files)
        tokens = self.tokens
        self._order = np.empty(np.count_nonzero(tokens), np.int32)
        self.word_counts = np.zeros(int(tokens.max() >> FORM_BITS) + 1, np.int64)
        sampled_keys, done = [np.empty(0, np.int64)], 0
        for places in self._by_last_word():
            keys = np.zeros(len(places), np.int64)
            for back, (mask, shift) in enumerate(zip(_KEY_MASKS, _KEY_SHIFTS, strict=True), 1):
                keys |= ((tokens[places - back] >> FORM_BITS) & mask) << shift
            order = keys.argsort()
            self._order[done : done + len(places)] = places[order]
            sampled_keys.append(keys[order[-done % _KEY_STRIDE :: _KEY_STRIDE]])
            done += len(places)
        self._sampled_keys = np.concatenate(sampled_keys)

    def find(self, context: Tokens, start: WordStart | None, most: int, centre: int = 0) -> Places:
        """The places with the longest matches, and a sample of those matching only one word."""
        fields = (context[: -len(_KEY_BITS) - 1 : -1] & _KEY_MASKS) << _KEY_SHIFTS
        bounds = [fields[0], fields.sum(), fields[0] + ((1 << int(_KEY_SHIFTS[0])) - 1)]
        low, middle, high = (self._sampled_keys.searchsorted(bounds) * _KEY_STRIDE).tolist()
        low, reach = max(0, low - _KEY_STRIDE), most // 3 * (_WIDER_FOR_A_PREFIX if start else 1)
        first, last = max(low, middle - _KEY_STRIDE // 2 - reach), min(high, middle + reach)
        step = (high - low) // reach + 1
        order = self._order
        parts = [order[first:last], order[low:first:step], order[last:high:step]]
        places = np.concatenate(parts, dtype=np.int64)
        found: Places = places[self.tokens[places - 1] >> FORM_BITS == context[-1]]
        if start:
            found = found[start.begins(start.heads[self.tokens[found] >> FORM_BITS])]
        if len(found) <= most:
            return found
        lengths = (self.windows(found, 4)[:, :-1] >> FORM_BITS == context[-4:]).sum(axis=1)
        return found[np.argsort(-lengths, kind="stable")[:most]]

    def _by_last_word(self) -> Iterator[Places]:
        """All places, in consecutive groups of the sorted order. Also fills `word_counts`."""
        tokens, first_bits = self.tokens, int(_KEY_MASKS[0])
        last_words = np.empty(len(tokens), np.uint16)
        sizes = np.zeros(first_bits + 1, np.int64)
        for start in range(0, len(tokens), _SORTED_AT_ONCE):
            words = tokens[start : start + _SORTED_AT_ONCE] >> FORM_BITS
            self.word_counts += np.bincount(words, minlength=len(self.word_counts))
            last_words[start : start + len(words)] = words & first_bits
            sizes += np.bincount(words & first_bits, minlength=len(sizes))
        # Each group is a pass over all the tokens, so their number is bounded too.
        shares = np.linspace(0, len(tokens), min(len(tokens) // _SORTED_AT_ONCE + 2, 33))[1:-1]
        edges = sorted({0, *sizes.cumsum().searchsorted(shares).tolist(), len(sizes)})
        for low, stop in pairwise(edges):
            places = np.flatnonzero((last_words >= low) & (last_words <= stop - 1))
            places = places[places < len(tokens) - 1] + 1
            yield places[tokens[places] != 0]
