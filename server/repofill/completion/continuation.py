"""A text that may follow the cursor, with the chance of each start of it, from either source."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from repofill.completion.suggestion import Source
from repofill.model.engine import Piece

# After a word part or a sign.
_CUT = re.compile(r"(?<=[^\W\d_])(?![a-zß-ÿа-я])|(?<=\d)(?!\d)|(?<=[^\w\s])")


class Stretch(NamedTuple):
    """Up to the next place where a suggestion may be cut."""

    end: int
    probability: float
    """As its source gives it, if all before it is right."""
    source: Source


@dataclass(frozen=True, slots=True)
class Continuation:
    text: str = ""
    chances: tuple[float, ...] = ()
    """For each character, that the text is right up to there."""
    model_chars: int = 0
    """The model wrote so many, and the repository the rest."""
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

    def stretches(self) -> Iterator[Stretch]:
        before = 1.0
        for cut in _CUT.finditer(self.text):
            end, chance = cut.start(), self.chances[cut.start() - 1]
            source: Source = "model" if end <= self.model_chars else "repository"
            yield Stretch(end, min(1.0, chance / before) if before else 0.0, source)
            before = chance

    def with_word(self, start: int, end: int, word: str) -> "Continuation":
        """In place of another, whose chance and source it takes.

        If all of that one is typed already, they are those of the character that ends it.
        """
        text, last = self.text[:start] + word + self.text[end:], max(0, end - 1)
        chances = self.chances[:start] + (self.chances[last],) * len(word) + self.chances[end:]
        model_chars = self.model_chars + (len(text) - len(self.text)) * (self.model_chars > last)
        return Continuation(text, chances, min(len(text), model_chars), self.is_whole)

    def up_to(self, end: int, *, is_whole: bool = False) -> "Continuation":
        model_chars = min(end, self.model_chars)
        return Continuation(self.text[:end], self.chances[:end], model_chars, is_whole)

    def end_of(self, filtered: str) -> int:
        """Where a start of the text ends, after filters have changed its white space.

        They may also have dropped text at either end.
        """
        shown = "".join(filtered.split())
        visible = [place for place, character in enumerate(self.text) if not character.isspace()]
        count = max(0, "".join(self.text.split()).find(shown)) + len(shown)
        return visible[min(len(visible), count) - 1] + 1 if shown else 0
