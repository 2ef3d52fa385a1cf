"""Undoes the reformatting in a model's answer, and tells a fix from a loss of text."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from repofill_index.api.history import is_literal, margin_of, tokenize, without_layout


def in_layout_of(old: Sequence[str], answer: Sequence[str], step: str) -> list[str]:
    """The answer with the old lines' blank lines, indentation and quotes.

    `step` is what the file indents by.
    """
    margin = least_margin(old)
    # By the width of an indentation in the answer, what it is in the file.
    margins: dict[int, str] = {}
    # The width at which an added line may have opened a block around old ones.
    opened: int | None = None
    lines = []
    for before, after in _pairs(old, answer):
        if after is None:
            if before == "":
                lines.append("")
            continue
        width = len(margin_of(after).expandtabs())
        if opened is None or width <= opened:
            opened = width if before is None else None
        if before is not None and opened is None:
            margins[width] = margin_of(before)
        elif width not in margins:
            outer = [known for known in margins if known < width]
            margins[width] = margins[max(outer)] + step if outer else margin
        is_same = before is not None and without_layout([before]) == without_layout([after])
        code = before if before and is_same else _with_quotes_of(old, after)
        lines.append(margins[width] + code.lstrip())
    return lines


def least_margin(lines: Sequence[str]) -> str:
    return min((margin_of(line) for line in lines if line.strip()), key=len, default="")


def lines_lost(old: Sequence[str], answer: Sequence[str]) -> int:
    """How many lines of code have nothing in their place."""
    return sum(bool(before) and after is None for before, after in _pairs(old, answer))


def only_drops_text(old: Sequence[str], new: Sequence[str]) -> bool:
    """Also true if nothing but the layout differs."""
    remaining = _words(old)
    return without_layout(old) == without_layout(new) or all(
        word in remaining for word in _words(new)
    )


def _pairs(old: Sequence[str], answer: Sequence[str]) -> Iterator[tuple[str | None, str | None]]:
    """Each old line with what takes its place, and added lines. The answer's blank lines go."""
    filled = [number for number, line in enumerate(old) if line]
    new = [line for line in answer if line]
    keys = [without_layout([old[number]]) for number in filled]
    matcher = SequenceMatcher(a=keys, b=[without_layout([line]) for line in new], autojunk=False)
    copied = 0
    for _, start, end, new_start, new_end in matcher.get_opcodes():
        rest = new[new_start:new_end]
        for place in range(start, end):
            number = filled[place]
            yield from (("", None) for _ in range(copied, number))
            copied = number + 1
            # Where there are lines to spare, those before the most similar one were added.
            choices = rest[: max(1, len(rest) - (end - place) + 1)]
            likeness = [SequenceMatcher(a=old[number], b=line).ratio() for line in choices]
            added = likeness.index(max(likeness)) if choices else 0
            yield from ((None, line) for line in rest[:added])
            yield old[number], rest[added] if choices else None
            rest = rest[added + 1 :]
        yield from ((None, line) for line in rest)
    yield from (("", None) for _ in range(copied, len(old)))


def _with_quotes_of(old: Sequence[str], line: str) -> str:
    known = tokenize(old).texts
    spellings = {text.replace("'", '"'): text for text in known if is_literal(text)}
    tokens = tokenize([line])
    return "".join(
        tokens.gap_before(place)
        + (text if text in known else spellings.get(text.replace("'", '"'), text))
        for place, text in enumerate(tokens.texts[1:-1], 1)
    )


def _words(lines: Sequence[str]) -> Iterator[str]:
    """The tokens, with strings taken apart."""
    for text in filter(str.strip, tokenize(lines).texts):
        yield from re.findall(r"\w+|\S", text) if is_literal(text) else [text]
