"""A text that may follow the cursor, with the probability of each of its prefixes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from repofill.completion.suggestion import Source
from repofill.model.engine import Piece

# A segment ends after a number, a punctuation mark or a part of a word, and after that part's first
# letter, which is where a text most often turns out wrong.
_SEGMENT = re.compile(r"(?<=[^\W\d_])[a-zß-ÿа-я]+|\s*(?:\d+|\S)")


class Segment(NamedTuple):
    """A short part of a continuation, which the gate judges as one."""

    end: int
    probability: float
    """The source's probability of this segment, given that the text before it is right."""
    source: Source


@dataclass(frozen=True, slots=True)
class Continuation:
    text: str = ""
    chances: tuple[float, ...] = ()
    """For each character, the probability that the text is right up to and including it."""
    model_chars: int = 0
    """How many of the first characters came from the model. The rest are the n-gram model's."""
    is_whole: bool = False
    """The model ended the text itself."""

    @staticmethod
    def of(
        from_model: Sequence[Piece],
        from_repository: Sequence[Piece] = (),
        *,
        is_whole: bool = False,
    ) -> "Continuation":
        pieces, chances, so_far = [*from_model, *from_repository], [], 1.0
        for piece in pieces:
            starts = piece.starts or [piece.probability] * len(piece.text)
            chances += [so_far * start for start in starts]
            so_far *= piece.probability
        model_chars = sum(len(piece.text) for piece in from_model)
        return Continuation("".join(p.text for p in pieces), tuple(chances), model_chars, is_whole)

    def segments(self) -> Iterator[Segment]:
        before = 1.0
        for found in _SEGMENT.finditer(self.text):
            end, chance = found.end(), self.chances[found.end() - 1]
            source: Source = "model" if end <= self.model_chars else "repository"
            yield Segment(end, min(1.0, chance / before) if before else 0.0, source)
            before = chance

    def with_word(self, start: int, end: int, word: str) -> "Continuation":
        """Replaces the word in a span. The new word inherits the old one's probability and source.

        If the span is empty, it inherits those of the character after it.
        """
        text, last = self.text[:start] + word + self.text[end:], max(0, end - 1)
        chances = self.chances[:start] + (self.chances[last],) * len(word) + self.chances[end:]
        model_chars = self.model_chars + (len(text) - len(self.text)) * (self.model_chars > last)
        return Continuation(text, chances, min(len(text), model_chars), self.is_whole)

    def up_to(self, end: int, *, is_whole: bool = False) -> "Continuation":
        model_chars = min(end, self.model_chars)
        return Continuation(self.text[:end], self.chances[:end], model_chars, is_whole)

    def after(self, typed: str) -> "Continuation | None":
        """The rest, given that its start has proved right. None if other text was typed."""
        if not self.text.startswith(typed):
            return None
        size = len(typed)
        known = max(1e-9, self.chances[size - 1]) if size else 1.0
        chances = tuple(min(1.0, chance / known) for chance in self.chances[size:])
        return Continuation(
            self.text[size:], chances, max(0, self.model_chars - size), self.is_whole
        )

    def speaks_against(self, text: str) -> bool:
        """Whether this differs from a text, and is more likely right than not where it does."""
        agreed = Prefix.similarity(self.text, text)
        # Where the source has ended, its last chance stands for that.
        chances = self.chances + self.chances[-1:] * self.is_whole
        return agreed < min(len(chances), len(text)) and chances[agreed] > 0.5

    def as_pieces(self) -> list[Piece]:
        return [Piece(self.text, self.chances[-1], self.chances)] if self.text else []

    def end_of(self, filtered: str) -> int:
        """The offset in the raw text at which a filtered prefix of it ends.

        The filters may have changed white space, and dropped text at either end.
        """
        shown = "".join(filtered.split())
        visible = [place for place, character in enumerate(self.text) if not character.isspace()]
        count = max(0, "".join(self.text.split()).find(shown)) + len(shown)
        return visible[min(len(visible), count) - 1] + 1 if shown else 0
