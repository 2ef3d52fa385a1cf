"""Code without comments as tokens, and the part that a word plays among them, in any language."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from repofill_index.languages.vocabulary import DECLARING, RESERVED

LINE_BREAK = "\n"
ACCESSORS = frozenset({".", "?.", "->", "::"})
OPENERS = {"(": ")", "[": "]", "{": "}"}
CLOSERS = frozenset(OPENERS.values())

_TOKEN = re.compile(
    r"""
      \n[^\S\n]*
    | (?:[fFrRbBuL$@]{1,2})? (?: "(?:[^"\\\n]|\\.)*+" | (?<![&<])'(?:[^'\\\n]|\\.)*+' )
    | \d+\.\d\w* | [\w$]+
    | \.\.\. | [=!]==? | [-+*/%&|^:<>]= | -> | => | :: | \?[.?] | && | \|\| | \+\+ | -- | //
    | \S """,
    re.VERBOSE,
)
_INDENTATION = re.compile(r"\n([ \t]*)[^\s*]")
# Enough lines to show a file's habit.
_SAMPLED_CHARS = 10_000


@dataclass(frozen=True, slots=True)
class Tokens:
    """A string is one token, and a line break includes the indentation after it."""

    source: str
    texts: list[str]
    """Every line break is `LINE_BREAK` here."""
    starts: list[int]
    ends: list[int]

    def spelling(self, start: int, end: int) -> str:
        return self.source[self.starts[start] : self.ends[end - 1]]

    def gap_before(self, place: int) -> str:
        return self.source[self.ends[place - 1] : self.starts[place]]

    def indentation_at(self, place: int) -> str:
        """Of the line that a token is in, or that a line break starts."""
        while self.texts[place] != LINE_BREAK:
            place -= 1
        return self.spelling(place, place + 1)[1:]


def tokenize(lines: Sequence[str]) -> Tokens:
    """The first and the last token are line breaks."""
    source = "\n".join(["", *lines, ""])
    found = list(_TOKEN.finditer(source))
    texts = [LINE_BREAK if token[0][0] == LINE_BREAK else token[0] for token in found]
    return Tokens(source, texts, [t.start() for t in found], [t.end() for t in found])


def margin_of(line: str) -> str:
    return line.removesuffix(line.lstrip())


def indentation_step(text: str) -> str:
    """What a file most often indents by. Empty if it never does."""
    levels = ["", *_INDENTATION.findall(text, 0, _SAMPLED_CHARS)]
    steps = Counter(
        inner[len(outer) :] for outer, inner in pairwise(levels) if len(inner) > len(outer)
    )
    return steps.most_common(1)[0][0] if steps else ""


def is_name(token: str) -> bool:
    return token.replace("$", "_").isidentifier() and token not in RESERVED


def is_literal(token: str) -> bool:
    return token[0].isdigit() or (len(token) > 1 and token[-1] in "\"'")


def is_free_name(texts: Sequence[str], place: int) -> bool:
    """Not a member, nor the label of an argument or field."""
    if not is_name(texts[place]):
        return False
    previous = texts[place - 1]
    following = texts[place + 1]
    if previous in ACCESSORS:
        return False
    if following == ":":
        return previous not in ("(", ",", "{", LINE_BREAK)
    return not (following == "=" and previous in ("(", ","))


def is_variable(texts: Sequence[str], place: int) -> bool:
    """A free name that is not called, and not spelled like a type or a constant."""
    if not is_free_name(texts, place) or texts[place + 1] in ("(", "!"):
        return False
    return not texts[place].lstrip("_")[:1].isupper()


def is_declared(texts: Sequence[str], place: int) -> bool:
    return texts[place - 1] in DECLARING or texts[place + 1] in ("=", ":=", "=>")
