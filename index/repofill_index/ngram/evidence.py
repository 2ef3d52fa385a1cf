"""Turns the places whose context matches the cursor's into candidate tokens with features."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from repofill_index.ngram.corpus import CONTEXT
from repofill_index.ngram.likeness import counterparts, shared_line_start, shared_pairs
from repofill_index.ngram.word_parts import (
    BLANK_LINE,
    FORM_BITS,
    FORM_MASK,
    NOTHING,
    Tokens,
    WordParts,
)

Floats = NDArray[np.float32]

SOURCES = ("open_file", "nearby_files", "repository")
CANDIDATES = 10
_LOOKED_BACK = np.arange(CONTEXT, 0, -1)
# A place's similarity is the sum of these, over the words before it that equal the cursor's.
_MATCH_WEIGHTS = (2.2 / _LOOKED_BACK**0.75).astype(np.float32)
# A place also votes as a sibling, mostly by the pairs of words that it shares at each reach.
_PAIR_WEIGHTS, _SIMILARITY_WEIGHT = np.array([5, 7], np.float32), 0.4
# Matches are counted by their length, in these bands.
_BANDS = np.searchsorted([1, 2, 3, 4, 6, 9, 14], np.arange(CONTEXT + 1), side="right")
_BAND_COUNT = int(_BANDS[-1]) + 1
_RARITY_SLOTS = 4096
# Votes for no candidate: as many as a place gets that matches the last three words.
_ABSTENTIONS = 80
# Caps a candidate's share of the votes, since even a long exact match may continue differently.
_MAX_VOTES = 0.985
# The scorer's inputs, each once for every source: first of a candidate, then of all its places.
_OF_A_CANDIDATE = (
    *("copy_share", "rename_share", "ngram_chance"),
    *("log_copy_share", "log_rename_share", "log_ngram_chance"),
    *("places", "longest_match", "best_similarity", "nearness"),
    *("sibling_share", "log_sibling_share", "near_pairs", "far_pairs", "line_start"),
    *("adapted_share", "log_adapted_share", "adapted_kinds", "adapted_similarity"),
    *("adapted_match", "replaced_share"),
)
_OF_A_SOURCE = (
    "overall_longest_match",
    "overall_best_similarity",
    "total_votes",
    "candidates",
    "overall_near_pairs",
    "overall_far_pairs",
)
PLACE_FEATURES = [f"{at}.{name}" for name in _OF_A_CANDIDATE + _OF_A_SOURCE for at in SOURCES]
# All places in the repository at large are equally far away.
PLACE_FEATURES.remove("repository.nearness")


@dataclass(frozen=True, slots=True)
class Examples:
    """The matching places, one in each row."""

    windows: Tokens
    sources: NDArray[np.int64]
    distances: Floats
    """How far the place is from the cursor, or down the list of files, as a logarithm."""

    def take(self, rows: NDArray[np.int64]) -> "Examples":
        return Examples(self.windows[rows], self.sources[rows], self.distances[rows])


@dataclass(frozen=True, slots=True)
class Evidence:
    """The candidate tokens, one in each row."""

    tokens: Tokens
    features: Floats
    votes: Floats
    """The candidate's share of the places, each weighted by its similarity."""
    examples: NDArray[np.int64]
    """The row in `Examples` of the place that supports the candidate most."""


def weigh(examples: Examples, context: Tokens, rarities: Floats, vocabulary: WordParts) -> Evidence:
    """The best candidates from one example or more.

    `context` has `WIDE_CONTEXT` tokens, and `rarities` are those of its last `CONTEXT` words.
    """
    own, words = context >> FORM_BITS, examples.windows[:, :-1] >> FORM_BITS
    pairs, line_start = shared_pairs(words, own), shared_line_start(words, own)
    copied = examples.windows[:, -1]
    adapted = counterparts(copied >> FORM_BITS, words, own, vocabulary) << FORM_BITS
    adapted |= copied & FORM_MASK
    own, words = own[-CONTEXT:], words[:, -CONTEXT:]
    agrees = (words == own) & (own != NOTHING)
    lengths = np.where(agrees.all(axis=1), CONTEXT, agrees[:, ::-1].argmin(axis=1))
    # Rare words that a place's context shares with the cursor's count in any position.
    slots = np.zeros(_RARITY_SLOTS, np.float32)
    slots[own % _RARITY_SLOTS] = rarities
    shared = slots[words & (_RARITY_SLOTS - 1)].sum(axis=1)
    same_form = examples.windows[:, -2] == context[-1]
    similarity = (
        agrees @ _MATCH_WEIGHTS + np.sqrt(shared) * 0.7 + same_form - 0.35 * examples.distances
    )
    ways = np.concatenate([copied, _renamed(copied, words, agrees, own), adapted])
    tokens, columns = np.unique(ways, return_inverse=True)
    size, columns = len(tokens), columns.reshape(3, -1)
    cells, renamed_cells, adapted_cells = examples.sources * size + columns

    def by_source(weights: NDArray[np.floating] | None, at: NDArray[np.int64]) -> Floats:
        return np.bincount(at, weights, len(SOURCES) * size).reshape(-1, size).astype(np.float32)

    def most(values: NDArray[np.number], at: NDArray[np.int64] = cells) -> Floats:
        table = np.zeros(len(SOURCES) * size, np.float32)
        np.maximum.at(table, at, values.astype(np.float32))
        return table.reshape(-1, size)

    votes = np.exp(similarity)
    copies, renames = by_source(votes, cells), by_source(votes, renamed_cells)
    totals = copies.sum(axis=1, keepdims=True) + 1
    likeness = np.exp(_SIMILARITY_WEIGHT * similarity + pairs @ _PAIR_WEIGHTS + line_start)
    likeness /= likeness.sum() + 1
    sibling_shares, adapted_shares = by_source(likeness, cells), by_source(likeness, adapted_cells)
    is_changed = adapted != copied
    # Several different words with one counterpart show a pattern.
    changes = np.unique((adapted_cells * size + columns[0])[is_changed])
    smoothed = _witten_bell(cells, lengths, size)
    shares = np.concatenate([copies / totals, renames / totals, smoothed])
    overall = copies.sum(axis=0) / totals.sum() + (sibling_shares + adapted_shares).sum(axis=0)
    best = np.argsort(-(shares.sum(axis=0) + 2 * overall))[:CANDIDATES]
    near_pairs, far_pairs = most(pairs[:, 0]), most(pairs[:, 1])
    longest, closest, nearest = (
        most(lengths + 1),
        most(similarity + 3),
        most(12 - examples.distances),
    )
    logs = np.log(shares + 1e-3) / 4
    rows = {
        "copy_share": shares[:3],
        "rename_share": shares[3:6],
        "ngram_chance": shares[6:],
        "log_copy_share": logs[:3],
        "log_rename_share": logs[3:6],
        "log_ngram_chance": logs[6:],
        "places": np.log1p(by_source(None, cells)) / 2,
        "longest_match": np.log1p(longest) / 2,
        "best_similarity": closest / 8,
        "nearness": nearest[:2] / 8,
        "sibling_share": sibling_shares,
        "log_sibling_share": np.log(sibling_shares + 1e-3) / 4,
        "near_pairs": near_pairs,
        "far_pairs": far_pairs,
        "line_start": most(line_start),
        "adapted_share": adapted_shares,
        "log_adapted_share": np.log(adapted_shares + 1e-3) / 4,
        "adapted_kinds": np.log1p(by_source(None, changes // size)),
        "adapted_match": np.log1p(most((lengths + 1) * is_changed, adapted_cells)) / 2,
        "replaced_share": by_source(likeness * is_changed, cells),
        "adapted_similarity": most((similarity + 3) * is_changed, adapted_cells) / 8,
        "overall_near_pairs": near_pairs.max(axis=1),
        "overall_far_pairs": far_pairs.max(axis=1),
        "overall_longest_match": np.log1p(longest.max(axis=1)) / 2,
        "overall_best_similarity": closest.max(axis=1) / 8,
        "total_votes": np.log(totals[:, 0]) / 8,
        "candidates": np.log1p(np.count_nonzero(longest, axis=1)) / 3,
    }
    separate = np.concatenate([rows[name] for name in _OF_A_CANDIDATE])[:, best].T
    common = np.tile(np.concatenate([rows[name] for name in _OF_A_SOURCE]), (len(best), 1))
    features = np.concatenate([separate, common], axis=1, dtype=np.float32)
    both = (copies + by_source(votes, adapted_cells)).sum(axis=0) / 2
    pooled = _MAX_VOTES * both[best] / (both.sum() + _ABSTENTIONS)
    supports = (columns[:, :, None] == best).any(axis=0)
    return Evidence(tokens[best], features, pooled, (supports * votes[:, None]).argmax(axis=0))


def _renamed(copied: Tokens, words: Tokens, agrees: NDArray[np.bool_], own: Tokens) -> Tokens:
    """Each place's next token, renamed: after `a = a`, the context `b =` predicts `b`."""
    repeats = ((words == (copied >> FORM_BITS)[:, None]) & ~agrees)[:, ::-1]
    theirs = own[::-1][repeats.argmax(axis=1)]
    is_word = (theirs > BLANK_LINE) & (copied >> FORM_BITS > BLANK_LINE)
    return np.where(repeats.any(axis=1) & is_word, theirs << FORM_BITS | copied & FORM_MASK, copied)


def _witten_bell(cells: NDArray[np.int64], lengths: NDArray[np.int64], size: int) -> Floats:
    """Each source's n-gram probabilities, with longer matches backing off to shorter ones."""
    shape = (_BAND_COUNT, len(SOURCES), size)
    longest_first = (_BAND_COUNT - 1 - _BANDS[lengths]) * (len(SOURCES) * size) + cells
    counts = np.bincount(longest_first, minlength=int(np.prod(shape))).reshape(shape).cumsum(axis=0)
    seen, kinds = counts.sum(axis=2), np.count_nonzero(counts, axis=2)
    total = np.maximum(seen + kinds, 1)
    left = np.cumprod(1 - seen / total, axis=0)
    weights = np.concatenate([np.ones_like(left[:1]), left[:-1]]) / total
    probabilities: Floats = np.einsum("bs,bst->st", weights, counts).astype(np.float32)
    return probabilities
