"""Cuts a text into overlapping windows. Line indexes here are 0-based, and ends are exclusive."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from repofill_index.changes import changed_span
from repofill_index.retrieval.bm25 import Integers
from repofill_index.retrieval.tokens import LINE_END, Hashes, term_hashes

# RepoCoder's sizes. A window is two strides, and window `n` starts at line `n * STRIDE`.
STRIDE = 10
WINDOW_LINES = 2 * STRIDE


@dataclass(frozen=True, slots=True, eq=False)
class WindowedText:
    """A text whose lines can be reached without splitting all of it."""

    text: str
    offsets: Integers
    """Where each line starts, and where one more would."""

    @staticmethod
    def of(text: str) -> "WindowedText":
        sizes = np.array([-1, *map(len, text.split("\n"))], np.int32)
        return WindowedText(text, (sizes + 1).cumsum(dtype=np.int32))

    @property
    def line_count(self) -> int:
        return len(self.offsets) - 1 - self.text.endswith("\n")

    @property
    def window_count(self) -> int:
        return max(1, (self.line_count - 1) // STRIDE)

    def lines(self, start: int, end: int) -> list[str]:
        end = min(end, self.line_count)
        return self.text[self.offsets[start] : self.offsets[end]].split("\n")[: end - start]


class TokenizedText(NamedTuple):
    source: WindowedText
    terms: Hashes
    """The hash of each occurrence of a term, in the order of the text."""
    lines: Integers
    """The line of each occurrence."""

    @staticmethod
    def of(text: str, hashes: Hashes | None = None) -> "TokenizedText":
        """`hashes` is `term_hashes(text)`, if the caller has it."""
        hashes = term_hashes(text) if hashes is None else hashes
        is_term = hashes != LINE_END
        lines = (~is_term).cumsum(dtype=np.int32)[is_term]
        return TokenizedText(WindowedText.of(text), hashes[is_term], lines)

    def edited(self, text: str) -> "TokenizedText":
        """Equals `of(text)`, but tokenizes only from the first line that differs to the last."""
        old, offsets = self.source.text, self.source.offsets
        if text == old:
            return self
        start, _, old_end = changed_span(old, text)
        span = np.array([start, old_end], np.int32)
        first, last = (offsets.searchsorted(span, "right") - 1).tolist()
        growth = len(text) - len(old)
        part = TokenizedText.of(text[offsets[first] : offsets[last + 1] - 1 + growth])
        starts = part.source.offsets[:-1] + offsets[first]
        added_lines = len(starts) - (last + 1 - first)
        before, after = self._terms_before(np.array([first, last + 1]))
        return TokenizedText(
            WindowedText(
                text, np.concatenate([offsets[:first], starts, offsets[last + 1 :] + growth])
            ),
            np.concatenate([self.terms[:before], part.terms, self.terms[after:]]),
            np.concatenate(
                [self.lines[:before], part.lines + first, self.lines[after:] + added_lines]
            ),
        )

    def in_windows(
        self, held: range = range(0), wanted: Hashes | None = None
    ) -> tuple[Hashes, Integers, Integers]:
        """The arguments of `Postings.of`, as if the held lines were empty.

        With `wanted`, most other terms are left out, though they count towards a window's length.
        """
        terms, lines, count = self.terms, self.lines, self.source.window_count
        edges = self._terms_before(np.arange(count + 2) * STRIDE)
        first, end = self._terms_before(np.array([held.start, held.stop]))
        edges = edges - edges.clip(first, end)
        is_listed = np.ones(len(terms), np.bool_)
        if wanted is not None:
            # Filters by a hash's low 16 bits. That is faster than `isin`, but passes a few more.
            sieve = np.zeros(2**16, np.bool_)
            sieve[wanted.astype(np.uint16)] = True
            is_listed = sieve.take(terms.astype(np.uint16))
        is_listed[first:end] = False
        listed = np.flatnonzero(is_listed)
        terms, strides = terms[listed], lines[listed] // STRIDE
        # A stride opens one window and closes another, except at the ends of the text.
        opening, closing = strides < count, strides > 0
        return (
            np.concatenate([terms[opening], terms[closing]]),
            np.concatenate([strides[opening], strides[closing] - 1]),
            edges[2:] - edges[:-2],
        )

    def _terms_before(self, lines: Integers) -> Integers:
        return self.lines.searchsorted(lines.astype(self.lines.dtype))
