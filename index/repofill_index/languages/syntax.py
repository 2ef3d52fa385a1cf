"""Caches the scanner's state for one version of a text."""

from bisect import bisect_right
from operator import itemgetter
from typing import Final

from rapidfuzz.distance import Prefix

from repofill_index.languages.language import Language
from repofill_index.languages.registry import detect_language
from repofill_index.languages.scanner import Scanner, Stack

# The distance between saved scanner states, and so about the most that a later query has to scan.
CHECKPOINT_CHARS = 1_000


class SyntaxSnapshot:
    """Tells which regions are open at any line of a text. Immutable, and safe on any thread.

    Text is scanned when it is first asked about. What `previous` has scanned above the first change
    is reused, but no reference to `previous` is kept.
    """

    __slots__ = ("_checkpoints", "language", "text")

    def __init__(
        self, language: Language | str, text: str, previous: "SyntaxSnapshot | None" = None
    ) -> None:
        """`language` is a record, or the path of a file whose language is to be detected."""
        self.language: Final = detect_language(language) if isinstance(language, str) else language
        self.text: Final = text
        # Line starts, each with the regions open there. It is replaced whole, for thread safety.
        self._checkpoints: tuple[tuple[int, Stack], ...] = ((0, ()),)
        if previous is not None and previous.language is self.language:
            known = previous._checkpoints
            shared = Prefix.similarity(previous.text, text)
            self._checkpoints = known[: bisect_right(known, shared, key=itemgetter(0))]

    def open_at(self, line_start: int) -> Stack:
        """The strings, comments, tags and embedded languages that are open where a line starts."""
        text, known = self.text, self._checkpoints
        offset, stack = known[bisect_right(known, line_start, key=itemgetter(0)) - 1]
        scanner = Scanner(self.language, stack, brackets=False)
        added = []
        while offset >= known[-1][0] and (
            end := text.find("\n", offset + CHECKPOINT_CHARS, line_start) + 1
        ):
            added.append((end, scanner.advance(text, offset, end)))
            offset = end
        if added:
            self._checkpoints = (*known, *added)
        return scanner.advance(text, offset, line_start)
