"""Splits text into words, punctuation and indentation, without a syntax tree."""

import re
from collections import Counter
from itertools import pairwise

WORD_OR_SIGN = re.compile(r"[\w$]+|\S")

_INDENTATION = re.compile(r"\n([ \t]*)[^\s*]")
# How much of a file is read to find its usual indentation.
_SAMPLED_CHARS = 10_000


def margin_of(line: str) -> str:
    return line.removesuffix(line.lstrip())


def indentation_step(text: str) -> str:
    """The most common step of indentation in a file. Empty if nothing is indented."""
    levels = ["", *_INDENTATION.findall(text, 0, _SAMPLED_CHARS)]
    steps = Counter(
        inner[len(outer) :] for outer, inner in pairwise(levels) if len(inner) > len(outer)
    )
    return steps.most_common(1)[0][0] if steps else ""
