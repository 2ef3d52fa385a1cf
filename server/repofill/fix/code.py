"""A few lines as tokens, and the runs of them that could stand for one another."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from repofill_index.api.history import (
    ACCESSORS,
    CLOSERS,
    LINE_BREAK,
    OPENERS,
    Tokens,
    is_literal,
    is_name,
    is_variable,
    tokenize,
)

# What an expression of any shape may stand between.
SEPARATORS = frozenset({
    LINE_BREAK, ",", ";", ":", "=", ":=", "+=", "=>", "&&", "||", "{", "and", "or", "if", "elif",
    "while", "return", "in",
})  # fmt: skip

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Code:
    tokens: Tokens
    texts: list[str]
    breaks: list[int]
    """Where each line starts, and where the last one ends."""
    variables: frozenset[int]
    closers: dict[int, int]
    """For each bracket that is closed, where."""
    operands: frozenset[Span]
    """Names and literals, each with any number of the members, calls and indexes after it."""
    reaches: dict[tuple[int, int], list[int]]
    """By a boundary between tokens and a direction: where expressions end, nearest first."""

    @staticmethod
    def of(lines: Sequence[str]) -> "Code":
        tokens = tokenize(lines)
        texts = tokens.texts
        closers = _closers(texts)
        operands = frozenset(_operands(texts, closers))
        members = {
            (place, place + 1)
            for place, text in enumerate(texts)
            if texts[place - 1] in ACCESSORS and is_name(text)
        }
        spans = operands | members | set(_expressions(texts, closers))
        reaches = defaultdict(list)
        for start, end in sorted(spans, key=lambda span: span[1] - span[0]):
            reaches[start, 1].append(end)
            reaches[end, -1].append(start)
        return Code(
            tokens,
            texts,
            [place for place, text in enumerate(texts) if text == LINE_BREAK],
            frozenset(place for place in range(len(texts)) if is_variable(texts, place)),
            closers,
            operands,
            dict(reaches),
        )


def places_of(part: Sequence[str], texts: list[str]) -> list[int]:
    wanted, size = list(part), len(part)
    starts = (place for place, text in enumerate(texts) if text == part[0])
    return [place for place in starts if texts[place : place + size] == wanted]


def _closers(texts: Sequence[str]) -> dict[int, int]:
    closers: dict[int, int] = {}
    opened: list[int] = []
    for place, text in enumerate(texts):
        if text in OPENERS:
            opened.append(place)
        elif opened and text == OPENERS[texts[opened[-1]]]:
            closers[opened.pop()] = place
    return closers


def _operands(texts: Sequence[str], closers: dict[int, int]) -> Iterator[Span]:
    for start, text in enumerate(texts):
        if texts[start - 1] in ACCESSORS or not (is_name(text) or is_literal(text)):
            continue
        end = start + 1
        while True:
            yield start, end
            if texts[end] in ACCESSORS and texts[end + 1].isidentifier():
                end += 2
            elif texts[end] in ("(", "[") and end in closers:
                end = closers[end] + 1
            else:
                break


def _expressions(texts: Sequence[str], closers: dict[int, int]) -> Iterator[Span]:
    """All that is between two brackets, or between separators."""
    for opener, closer in closers.items():
        if closer > opener + 1 and texts[opener] != "{":
            yield opener + 1, closer
    for start in range(1, len(texts)):
        if texts[start - 1] not in SEPARATORS - {LINE_BREAK} and texts[start - 1] not in OPENERS:
            continue
        end = start
        while texts[end] not in SEPARATORS and texts[end] not in CLOSERS:
            end = closers.get(end, end) + 1
        if end > start and all(
            texts[at] not in OPENERS or at in closers for at in range(start, end)
        ):
            yield start, end
