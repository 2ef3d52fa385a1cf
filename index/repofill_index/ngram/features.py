"""What is known of each candidate token by itself, and of the line that it would join."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from repofill_index.ngram.evidence import Floats
from repofill_index.ngram.word_parts import FORM_BITS, Tokens

# A word that was used further up than this many tokens is no likelier for it.
RECENT_TOKENS = 1_500
_JUST_USED_TOKENS = 200
# A word is rare from about one in e to this power.
_COMMON = 4.5
_COMMENT_STARTS = ("#", "//", "*", "/*", "--")
_CLOSER_OF = {"(": ")", "[": "]", "{": "}"}


class WordCounts:
    def __init__(self, repository: NDArray[np.int64], file: NDArray[np.int64], total: int) -> None:
        self._repository, self._file, self._total = repository, file, total

    def in_file(self, words: Tokens) -> NDArray[np.int64]:
        return _look_up(self._file, words)

    def rarities(self, words: Tokens) -> Floats:
        seen = _look_up(self._repository, words) + self.in_file(words) + 1
        return (np.maximum(np.log(self._total / seen) - _COMMON, 0) / 2).astype(np.float32)


def token_features(
    tokens: Tokens, texts: Sequence[str], line: str, typed: str, recent: Tokens, counts: WordCounts
) -> Floats:
    """`line` is the cursor's, up to the word of which `typed` is the start."""
    words, code = tokens >> FORM_BITS, line.lstrip()
    uses = (recent >> FORM_BITS)[::-1] == words[:, None]
    back = np.where(uses.any(axis=1), uses.argmax(axis=1), 2 * RECENT_TOKENS)
    owed = _owed(code)
    in_string = owed[-1:] in ('"', "'")
    shared = [
        1, bool(typed), math.log1p(len(typed.strip(" _"))), code[-1:].isalpha(), code[-1:] == ".",
        not code, math.log1p(len(code)) / 4, len(line) / 80, bool(owed), len(owed) > 1, in_string,
        code.startswith(_COMMENT_STARTS), code[-1:] in "([", code[-1:] in ",=", code[-1:] in "{:",
    ]  # fmt: skip
    own = [
        [
            text == typed, text[-1].isalpha(), text[-1].isdigit(), text[0] == "\n", text[0] == " ",
            text[-1] in ")]}", text[-1] in "\"'", text[-1] in ",;", text[-1] == owed[-1:],
            text[-1] in "([.", text[0].isalpha() or text[0] == "_", text.lstrip(" _")[:1].isupper(),
            text[-1].isalpha() and code[-1:].isalpha() and text[0].islower(),
            math.log1p(len(text)) / 2, *shared,
        ]
        for text in texts
    ]  # fmt: skip
    counted = [
        np.log1p(back) / 4,
        np.log1p(uses[:, :_JUST_USED_TOKENS].sum(axis=1)) / 2,
        np.log1p(counts.in_file(words)) / 4,
        counts.rarities(words) / 2,
    ]
    return np.column_stack([np.array(own, np.float32), *counted]).astype(np.float32)


def _owed(code: str) -> str:
    """The closers that a line lacks, the innermost last. A guess, for any language."""
    owed = ""
    for character in code[-160:]:
        if character == owed[-1:]:
            owed = owed[:-1]
        elif character in "([{\"'" and owed[-1:] not in ('"', "'"):
            owed += _CLOSER_OF.get(character, character)
    return owed


def _look_up(counts: NDArray[np.int64], words: Tokens) -> NDArray[np.int64]:
    return np.where(words < len(counts), counts.take(words, mode="clip"), 0)
