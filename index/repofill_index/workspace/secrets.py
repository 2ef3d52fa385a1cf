"""Blanks the keys and tokens that are written in ordinary source.

Every search starts with a literal and every repeat is bounded or possessive, which keeps the work
linear and several times quicker than one pattern of many alternatives.
"""

import re
from collections.abc import Iterator
from itertools import chain

from repofill_index.workspace.secret_names import WORD_PIECE, Span, named_values

# Takes one byte in a `str`, makes no search term, and means nothing in any language.
FILLER = "¤"

# About 120 bits in base 64. Shorter words can't be told from names.
MIN_RANDOM_CHARS = 20
# Random text changes between letters, capitals and digits every two characters; names, every four.
MAX_RANDOM_PIECE_CHARS = 2.6
# In base 64 one character in 32 is a separator; in names and paths, one in six.
CHARS_A_SEPARATOR = 9
# The longest issued tokens have a few hundred characters, and this much of a blob shows its kind.
JUDGED_CHARS = 400


def redact(text: str, path: str = "") -> str:
    """The text with `FILLER` for each character of a secret, so offsets and lines hold.

    `path` tells whether `password = word` holds a password, as in settings, or names a variable.
    """
    source = text.encode("ascii", "replace")
    lowered = source.lower()
    spans = chain(_tokens(source), _framed(source, lowered), named_values(source, lowered, path))
    pieces, copied = [], 0
    for start, end in sorted(spans):
        if end > copied:
            start = max(start, copied)
            pieces += [text[copied:start], re.sub(".", FILLER, text[start:end])]
            copied = end
    return "".join([*pieces, text[copied:]]) if pieces else text


def has_filler(text: str) -> bool:
    """Whether the text holds a part of a blanked secret, and so is not worth suggesting."""
    return FILLER in text


def _tokens(source: bytes) -> Iterator[Span]:
    """Long words that have a well-known shape, or look random."""
    end = 0
    for run in _LONG_WORD.finditer(source.translate(_WORD_MASK)):
        if run.end() <= end or _PLAIN_WORD.fullmatch(source, *run.span()):
            continue
        if issued := _ISSUED.search(source, *run.span()):
            rest = _REST_OF_TOKEN.match(source, issued.end())
            end = rest.end() if rest else issued.end()
            yield issued.start(), end
        if _looks_random(source[run.start() : run.end()][:JUDGED_CHARS]):
            yield run.span()


def _looks_random(word: bytes) -> bool:
    if _DIGEST.search(word):
        return False
    return any(
        len(part) >= MIN_RANDOM_CHARS and _is_jumbled(part)
        for part in {word, *re.split(rb"[_-]", word), *word.split(b"/")}
    )


def _is_jumbled(word: bytes) -> bool:
    separators = len(word) - len(word.translate(None, b"_-/+"))
    if separators and (
        word.islower() or word.isupper() or separators * CHARS_A_SEPARATOR > len(word)
    ):
        return False
    pieces = WORD_PIECE.findall(word)
    has_digits = any(map(bytes.isdigit, pieces))
    is_mixed = has_digits and not _HEXADECIMAL.fullmatch(word) and len(pieces) >= len(word) // 3
    return is_mixed and sum(map(len, pieces)) < MAX_RANDOM_PIECE_CHARS * len(pieces)


def _framed(source: bytes, lowered: bytes) -> Iterator[Span]:
    """What the text around it marks as a secret."""
    for block in _PEM_BLOCK.finditer(source):
        yield from (line.span() for line in _PEM_LINE.finditer(source, *block.span(1)))
    for pattern in _FRAMES:
        yield from (found.span(1) for found in pattern.finditer(lowered))


_WORD_MASK = bytes(ord("w" if re.match(rb"[\w+/-]", bytes([b])) else " ") for b in range(256))
_LONG_WORD = re.compile(b"w" * MIN_RANDOM_CHARS + b"+")
# Nearly all long words: names, paths and rules of dashes.
_PLAIN_WORD = re.compile(
    rb"(?!AKIA|ASIA)(?:[_+/-]++|[A-Z]*+[a-z]{2,15}+(?![a-z])|[A-Z]{2,15}+\b)*+"
)
_HEXADECIMAL = re.compile(rb"(?:0x|[uU])?[0-9a-fA-F_+/-]+[uUlL]*")
_DIGEST = re.compile(rb"^sha\d+-|^_Z|[0-9a-f]{20}|[0-9A-F]{20}")
_ISSUED = re.compile(
    rb"""(?<![A-Za-z0-9])(?:
      (?:AKIA|ASIA)[A-Z0-9]{16}\b | AIza[\w-]{30} | GOCSPX-[\w-]{20} | eyJ[\w-]{12}
    | (?:gh[pousr]|hf|npm|gsk|r8|whsec|shp(?:at|ss|ca)|dop_v1|lin_api)_[A-Za-z0-9]{20}
    | github_pat_\w{20} | gl(?:pat|rt|dt)-[\w-]{16} | pypi-AgE[\w-]{20} | dckr_pat_[\w-]{20}
    | (?:xox[abeprs]|xapp)-[\w-]{12} | [sr]k_(?:live|test)_\w{12} | (?:dapi|key-|SK)[0-9a-f]{32}
    | sk-(?:(?:proj|ant|or|svcacct)-[\w-]{16}|[A-Za-z0-9]{20}) | AGE-SECRET-KEY-\w{20}
    )""",
    re.VERBOSE,
)
_REST_OF_TOKEN = re.compile(rb"[\w-]*+(?:\.[\w-]{8,}+)*+")
# Up to the next armour line, so a block that is cut off at the end of the text counts too.
_PEM_BLOCK = re.compile(rb"PRIVATE KEY(?: BLOCK)?-----((?:[^-]|-(?!----)){0,16000}+)")
_PEM_LINE = re.compile(rb"(?<!\\)[A-Za-z0-9+/]{40,}+=*+|(?<![\w+/])[A-Za-z0-9+/]++=++(?=\s*+\Z)")
_FRAMES = (
    re.compile(rb"://[^\s:/@\"']{0,100}+:(?![$%{<*])([^\s/\"']{1,200})@(?=[\w\[$%{])"),
    re.compile(rb"://hooks\.slack\.com/services/([\w/]{20,}+)"),
    re.compile(rb"bearer (?=[\w.~+/-]{0,200}?[0-9]|[\w.~+/-]{20})([\w.~+/-]{8,}+=*+)"),
    re.compile(
        rb"authorization[\"'\]]{0,2}+ ?[:=,] ?[bf]?[\"'`]?(?:basic|bearer|token|bot|apikey) "
        rb"([\w.~+/-]{6,}+=*+)"
    ),
)
