"""Turns code in any language into search terms."""

import re
from array import array
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain, pairwise
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

# Longer words are hashes or encoded data, which would only bloat the vocabulary.
MAX_WORD_CHARS = 80
# Identifiers repeat within a file and its neighbours, so a small cache answers most words.
CACHED_WORDS = 32_768
# Marks a line end among hashes. No term has this hash.
LINE_END = 0

Hashes = NDArray[np.uint32]

# Chinese and Japanese put no spaces between words.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(r"\w+|\n")
_UNSPACED_RUN = re.compile(f"([{_UNSPACED}]+)")
_PART = re.compile(r"[A-Z]+(?![a-z])[0-9]*|[A-Z]?[a-z]+[0-9]*|[0-9]+")
_NON_WORD_TO_SPACE = bytes(byte if _WORD.match(chr(byte)) else ord(" ") for byte in range(256))


def terms(text: str) -> list[str]:
    """Each identifier whole and, if it has several, its snake and camel case parts; lower-cased."""
    if text.isascii() and text.isidentifier():
        return list(_terms_of_word(text))
    return list(chain.from_iterable(map(_terms_of_word, _words(text.replace("\n", " ")))))


def term_hashes(text: str) -> Hashes:
    """The hashes of `terms(text)`, with `LINE_END` for each line end."""
    return np.frombuffer(b"".join(map(_hashes_of_word, _words(text))), np.uint32)


def hashes_of(found: Iterable[str]) -> Hashes:
    return np.fromiter(map(_hash, found), np.uint32)


def _hash(term: str) -> int:
    """A hash that, unlike Python's own, is the same in every process and so can be cached."""
    return crc32(term.encode()) or LINE_END + 1


def _words(text: str) -> list[str]:
    """Splits a text into words. Each line end is a word too: `;` or `\\n`."""
    # Splitting is most of the cost of indexing, and this path for ASCII is several times as fast.
    if text.isascii():
        return text.encode().translate(_NON_WORD_TO_SPACE).decode().replace("\n", " ; ").split()
    return _WORD.findall(text)


@lru_cache(maxsize=CACHED_WORDS)
def _hashes_of_word(word: str) -> bytes:
    is_line_end = word in (";", "\n")
    hashes = [LINE_END] if is_line_end else map(_hash, _terms_of_word.__wrapped__(word))
    return array("I", hashes).tobytes()


@lru_cache(maxsize=CACHED_WORDS)
def _terms_of_word(word: str) -> tuple[str, ...]:
    if word.isascii():
        return _terms_of_identifier(word)
    found: list[str] = []
    for piece in _UNSPACED_RUN.split(word):
        if _UNSPACED_RUN.match(piece):
            found += [first + second for first, second in pairwise(piece)] or [piece]
        elif piece:
            found += _terms_of_identifier(piece)
    return tuple(found)


def _terms_of_identifier(word: str) -> tuple[str, ...]:
    if len(word) > MAX_WORD_CHARS:
        return ()
    whole = word.lower()
    if word[0].isdigit() or (word == whole and word.isalpha()):
        return (whole,)
    parts = _PART.findall(word) if word.isascii() else _parts_in_any_script(word)
    return (whole,) if parts == [word] else (whole, *map(str.lower, parts))


def _parts_in_any_script(word: str) -> list[str]:
    """`re` has no class for capitals, so the pattern runs on an ASCII word of the same shape."""
    shape = "".join(c if c.isascii() else "A" if c.isupper() else "a" for c in word)
    return [word[part.start() : part.end()] for part in _PART.finditer(shape)]
