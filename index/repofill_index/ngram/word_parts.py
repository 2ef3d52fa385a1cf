"""Text as word parts. A token is a word's number and its form, so `_name` and `Name` are alike."""

import re
import threading
from array import array

import numpy as np
from numpy.typing import NDArray

Tokens = NDArray[np.int32]

FORM_BITS = 7
FORM_MASK = (1 << FORM_BITS) - 1
# Word 0 stands between files. A line break's form is the change of indentation, plus this.
NOTHING, LINE_BREAK, BLANK_LINE = 0, 1, 2
SAME_INDENT = 64
# Any other token's form is its case (0 for lower case), plus the value of the separator before it.
TITLE, UPPER = 1, 2
CASE_MASK = 3
SEPARATORS = {"": 0, " ": 4, "_": 8}
# A word's first bytes are kept as a number, so that whole arrays can be tested for a prefix.
HEAD_BYTES = 7

_PART = re.compile(
    r"""[ _]?(?:[A-Z]?[a-z]{1,30}|[A-Z]{1,30}(?![a-z])|[0-9]{1,8})
    | \n\s* | \ ?(?:[^\W\x00-\x7f\u3040-\u9fff]{1,30}|=+|-+|/+|\*+|\#+|:+|&+|\|+|\S)
    | [^\S\n]+(?=\ \S) | [^\S\n]+""",
    re.VERBOSE,
)
_CAN_GROW = re.compile(r".*[\w=\-/*#:&| \t]")
_SEPARATOR_OF = {form: text for text, form in SEPARATORS.items()}


def split(text: str) -> list[str]:
    return _PART.findall(text)


def can_grow(part: str) -> bool:
    """Whether another character could still become part of this word part."""
    return bool(_CAN_GROW.fullmatch(part))


def word_and_form(part: str) -> tuple[str, int]:
    separator = part[0] if part[0] in " _" and part[1:].strip() else ""
    word = part[len(separator) :]
    if not (word.isascii() and word[0].isupper()):
        return word, SEPARATORS[separator]
    return word.lower(), SEPARATORS[separator] + (UPPER if word[1:].isupper() else TITLE)


def head_of(word: str) -> int:
    return int.from_bytes(word.encode(errors="replace")[:HEAD_BYTES].ljust(HEAD_BYTES, b"\0"))


class WordParts(dict[str, int]):
    """Maps a word part to its token. Thread-safe, and only grows."""

    def __init__(self) -> None:
        self.words = ["", "\n", "\n\n"]
        self._numbers: dict[str, int] = {}
        self._heads = array("q", map(head_of, self.words))
        self._copied_heads = np.array(self._heads)
        self._lock = threading.Lock()

    def __missing__(self, part: str) -> int:
        if part[0] == "\n":
            word = BLANK_LINE if "\n" in part[1:] else LINE_BREAK
            return self.setdefault(part, word << FORM_BITS | min(_indent(part), FORM_MASK))
        text, form = word_and_form(part)
        with self._lock:
            if text not in self._numbers:
                self._numbers[text] = len(self.words)
                self._heads.append(head_of(text))
                self.words.append(text)
        return self.setdefault(part, self._numbers[text] << FORM_BITS | form)

    def heads(self) -> NDArray[np.int64]:
        """The first bytes of each word, by word number."""
        with self._lock:
            if len(self._copied_heads) < len(self._heads):
                self._copied_heads = np.array(self._heads)
            return self._copied_heads

    def are_names(self, words: Tokens) -> NDArray[np.bool_]:
        """Whether each word starts with an ASCII letter."""
        first = self.heads()[words] >> 8 * (HEAD_BYTES - 1)
        return (first >= ord("a")) & (first <= ord("z"))

    def encode(self, parts: list[str], indent: int = 0) -> Tokens:
        """`indent` is that of the line in which the parts start."""
        tokens = np.fromiter(map(self.__getitem__, parts), np.int32, len(parts))
        breaks = np.flatnonzero(tokens < (BLANK_LINE + 1) << FORM_BITS)
        widths = tokens[breaks] & FORM_MASK
        changes = np.diff(widths, prepend=indent) + SAME_INDENT
        tokens[breaks] += np.clip(changes, 0, FORM_MASK) - widths
        return tokens

    def encode_file(self, text: str) -> Tokens:
        """A word that ends the text may be half typed, and is left out."""
        return self.encode(split("\n" + text)[: -1 if text[-1:].isalpha() else None])

    def decode(self, token: int, margin: str = "", unit: str = " ") -> str:
        """For a line break, `margin` is the current indentation and `unit` is a space or tab."""
        number, form = token >> FORM_BITS, token & FORM_MASK
        word = self.words[number]
        if number <= BLANK_LINE:
            width = max(0, len(margin) + form - SAME_INDENT)
            return word and word + margin[:width].ljust(width, unit)
        case = form & CASE_MASK
        spelled = word.upper() if case == UPPER else word.capitalize() if case else word
        return _SEPARATOR_OF[form - case] + spelled


def _indent(line_break: str) -> int:
    return len(line_break) - line_break.rfind("\n") - 1
