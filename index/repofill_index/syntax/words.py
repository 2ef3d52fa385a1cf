"""Text as words, signs and margins, for where no tree is at hand."""

import re
from collections import Counter
from itertools import pairwise

WORD_OR_SIGN = re.compile(r"[\w$]+|\S")

_INDENTATION = re.compile(r"\n([ \t]*)[^\s*]")
# Enough lines to show a file's habit.
_SAMPLED_CHARS = 10_000


def margin_of(line: str) -> str:
    return line.removesuffix(line.lstrip())


def indentation_step(text: str) -> str:
    """What a file most often indents by. Empty if it never does."""
    levels = ["", *_INDENTATION.findall(text, 0, _SAMPLED_CHARS)]
    steps = Counter(
        inner[len(outer) :] for outer, inner in pairwise(levels) if len(inner) > len(outer)
    )
    return steps.most_common(1)[0][0] if steps else ""
