"""Speculative decoding: guessing the next tokens from where the prompt has the last ones.

The prompt holds the retrieved and the nearby code. A draft is checked in the same batch as the
token before it, so it changes only the time that an answer takes, and never its text.
"""

from collections.abc import Iterator

from repofill.model.worker.vocabulary import Vocabulary

_MAX_DRAFT_TOKENS = 7
# Matches this long are all about as trustworthy.
_MAX_MATCH_TOKENS = 8
# What is assumed until it has been measured: each further token in a batch costs this share of
# one alone, and a guess after a match of n tokens is right n times in n + 2.
_FIRST_EXTRA_COST = 0.35
_FIRST_MISSES = 2
# Older observations fade by this much with each new one.
_MEMORY = 0.95
# One timing moves an estimate this far, since a busy machine makes timings noisy.
_TIMING_WEIGHT = 0.2
# A draft must promise this much, since the estimates are rough and a miss costs time.
_MIN_GAIN = 1.1


class Drafter:
    """Learns how often guesses are right, and what a batch costs on this machine."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        lengths = range(_MAX_MATCH_TOKENS + 1)
        self._hits = [float(length) for length in lengths]
        self._tries = [float(length + _FIRST_MISSES) for length in lengths]
        self._costs = [1 + _FIRST_EXTRA_COST * extra for extra in range(_MAX_DRAFT_TOKENS + 1)]
        """By the draft's length, against a batch with no draft."""
        self._plain_seconds = 0.0

    def draft(self, tokens: list[int], most: int) -> list[int]:
        """As much of the guess as gives the most tokens a second."""
        matched, start = _longest_match(tokens)
        guess = list(self._rest_of_line(tokens[start : start + min(most, _MAX_DRAFT_TOKENS)]))
        best, best_gain = 0, _MIN_GAIN
        expected = all_right = 1.0
        for size in range(1, len(guess) + 1):
            length = min(_MAX_MATCH_TOKENS, matched + size - 1)
            all_right *= self._hits[length] / self._tries[length]
            expected += all_right
            if (gain := expected / self._costs[size]) > best_gain:
                best, best_gain = size, gain
        return guess[:best]

    def observe_token(self, tokens: list[int], chosen: int) -> None:
        """Every token shows whether a guess would have been right, drafted or not."""
        matched, start = _longest_match(tokens)
        if matched:
            self._hits[matched] = self._hits[matched] * _MEMORY + (tokens[start] == chosen)
            self._tries[matched] = self._tries[matched] * _MEMORY + 1

    def observe_batch(self, drafted: int, seconds: float) -> None:
        if not drafted:
            before = self._plain_seconds or seconds
            self._plain_seconds = before + _TIMING_WEIGHT * (seconds - before)
        elif self._plain_seconds:
            # No batch is slower than its tokens one by one, unless the machine was busy.
            cost = min(1.0 + drafted, max(1.0, seconds / self._plain_seconds))
            self._costs[drafted] += _TIMING_WEIGHT * (cost - self._costs[drafted])

    def _rest_of_line(self, tokens: list[int]) -> Iterator[int]:
        """Most answers end with their line, and nothing is needed after its last token."""
        for token in tokens:
            piece = self._vocabulary.pieces[token]
            if not piece or b"\n" in piece:
                return
            yield token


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
