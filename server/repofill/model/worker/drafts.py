"""Speculative decoding, with drafts from the n-gram model's hint or from the prompt.

A draft is checked in the same batch as the token before it, so it changes only the time that an
answer takes, and never its text.
"""

from collections.abc import Iterator, Sequence
from itertools import islice

from repofill.model.engine import Hint, NextWord
from repofill.model.worker.vocabulary import Vocabulary

_MAX_DRAFT_TOKENS = 7
# Matches against the prompt are counted up to this length. Longer ones predict no better.
_MAX_MATCH_TOKENS = 8
# Priors until measured: each extra token in a batch costs this share of a single token, and a draft
# after a match of n tokens is right n times in n + 2.
_PRIOR_EXTRA_COST = 0.35
_PRIOR_MISSES = 2
# The prior trusts the hints' probabilities, with the weight of this many observations.
_PRIOR_HINTS = 2.0
# Older observations fade by this much with each new one.
_DECAY = 0.95
# After the first few, one timing moves an estimate this far, since timings are noisy.
_TIMING_WEIGHT = 0.2
# The least expected speed-up worth a draft, since estimates are rough and a miss costs time.
_MIN_GAIN = 1.1


class Drafter:
    """Learns how often guesses are right, and what a batch costs on this machine."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        lengths = range(_MAX_MATCH_TOKENS + 1)
        self._hits = [float(length) for length in lengths]
        self._tries = [float(length + _PRIOR_MISSES) for length in lengths]
        self._costs = [1 + _PRIOR_EXTRA_COST * extra for extra in range(_MAX_DRAFT_TOKENS + 1)]
        """The time of a batch for each draft length, relative to a batch with no draft."""
        self._plain_seconds = 0.0
        self._timings = [0] * len(self._costs)
        self._hint_hits = self._hint_expected_hits = _PRIOR_HINTS

    def draft(self, tokens: list[int], most: int, pending: bytes, hint: Hint | None) -> list[int]:
        """The draft with the best expected speed-up. Its text starts with `pending`."""
        guess = self._from_hint(pending, hint.draft) if hint else self._from_prompt(tokens)
        guessed = list(islice(guess, min(most, _MAX_DRAFT_TOKENS)))
        trust = min(1.0, self._hint_hits / self._hint_expected_hits) if hint else 1.0
        best, best_gain, expected = 0, _MIN_GAIN, 1.0
        for size, (_, all_right) in enumerate(guessed, 1):
            expected += all_right * trust**size
            if (gain := expected / self._costs[size]) > best_gain:
                best, best_gain = size, gain
        return [token for token, _ in guessed[:best]]

    def observe_token(
        self, tokens: list[int], pending: bytes, hint: Hint | None, chosen: int
    ) -> None:
        """Updates the hit rates with whether a draft would have predicted `chosen`."""
        if hint:
            for token, chance in islice(self._from_hint(pending, hint.draft), 1):
                self._hint_hits = self._hint_hits * _DECAY + (token == chosen)
                self._hint_expected_hits = self._hint_expected_hits * _DECAY + chance
            return
        matched, start = _longest_match(tokens)
        if matched:
            self._hits[matched] = self._hits[matched] * _DECAY + (tokens[start] == chosen)
            self._tries[matched] = self._tries[matched] * _DECAY + 1

    def observe_batch(self, drafted: int, seconds: float) -> None:
        if not drafted:
            before = self._plain_seconds or seconds
            self._plain_seconds = before + _TIMING_WEIGHT * (seconds - before)
        elif self._plain_seconds:
            # No batch is slower than its tokens one by one, unless the machine was busy.
            cost = min(1.0 + drafted, max(1.0, seconds / self._plain_seconds))
            self._timings[drafted] += 1
            weight = max(_TIMING_WEIGHT, 1 / (1 + self._timings[drafted]))
            self._costs[drafted] += weight * (cost - self._costs[drafted])

    def _from_hint(self, pending: bytes, words: Sequence[NextWord]) -> Iterator[tuple[int, float]]:
        """Yields the hint's tokens, each with the probability that all so far are right."""
        probs = [1.0] * len(pending)
        chance = 1.0
        for word in words:
            chance *= word.probability
            probs += [chance] * len(word.text.encode(errors="replace"))
        text, end = pending.decode(errors="ignore") + "".join(word.text for word in words), 0
        for token in self._vocabulary.tokenize((text,)) if words else ():
            end += len(self._vocabulary.pieces[token])
            yield token, probs[min(end, len(probs)) - 1]

    def _from_prompt(self, tokens: list[int]) -> Iterator[tuple[int, float]]:
        """Drafts what followed the same tokens earlier in the prompt, up to the line's end."""
        (matched, start), all_right = _longest_match(tokens), 1.0
        for length, token in enumerate(tokens[start:], matched):
            piece, length = self._vocabulary.pieces[token], min(_MAX_MATCH_TOKENS, length)
            if not piece or b"\n" in piece:
                return
            all_right *= self._hits[length] / self._tries[length]
            yield token, all_right


def _longest_match(tokens: list[int]) -> tuple[int, int]:
    """How many of the last tokens occur earlier too, and where the latest such run ends."""
    best = (0, len(tokens))
    for end in [place + 1 for place, token in enumerate(tokens[:-1]) if token == tokens[-1]]:
        length = 1
        while (
            length < min(end, _MAX_MATCH_TOKENS) and tokens[end - 1 - length] == tokens[-1 - length]
        ):
            length += 1
        best = max(best, (length, end))
    return best
