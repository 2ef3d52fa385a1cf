"""The start of an answer, chosen here from the server's likeliest tokens.

The cursor is often inside a token, and a model that has read `.t` and `ot` won't go on to write
`.total`. So the last tokens are taken back, and the answer must spell them again.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from repofill.model.remote.api import Token, ends_answer
from repofill.model.tokenizing import without_last_blank

# Each may cost a round trip.
_MAX_HEALED_TOKENS = 3
_INSIDE_WORD = re.compile(rb"[A-Za-z][a-z]|[ \t]{2}")


@dataclass(frozen=True, slots=True)
class Choice:
    text: str
    probability: float
    """Given what is typed."""


def heal(tokens: Sequence[Token]) -> tuple[list[int], list[str]]:
    """The tokens that stay, and the text of each that is taken back."""
    cut = len(tokens)
    while cut > max(1, len(tokens) - _MAX_HEALED_TOKENS):
        piece = tokens[cut - 1].piece
        # Servers name no token that is part of a character, so none could be chosen again.
        if not piece or not piece.isascii():
            break
        if cut < len(tokens) and not _INSIDE_WORD.fullmatch(piece[-1:] + tokens[cut].piece[:1]):
            break
        cut -= 1
    return [token.number for token in tokens[:cut]], [t.piece.decode() for t in tokens[cut:]]


def choose(
    top_tokens: Mapping[str, float], pending: Sequence[str], avoid: str | None
) -> Choice | None:
    """The likeliest token that agrees with what is typed, or else the tokenizer's own."""
    typed = "".join(pending)
    # The model has seen no other shorter ways to spell this.
    shorter = {*pending[:1], without_last_blank(typed.encode()).decode()} - {""}
    fitting = {
        text: probability
        for text, probability in top_tokens.items()
        if text.startswith(typed) or text in shorter
    }
    allowed = [
        text
        for text in fitting
        if text and not ends_answer(text) and not (avoid and text.startswith(typed + avoid))
    ]
    if not allowed:
        return Choice(pending[0], 1.0) if pending else None
    best = max(allowed, key=fitting.__getitem__)
    return Choice(best, fitting[best] / ((sum(fitting.values()) or 1.0) if pending else 1.0))


def still_pending(pending: Sequence[str], chosen: str) -> list[str]:
    if pending and chosen == pending[0]:
        return list(pending[1:])
    rest = "".join(pending)[len(chosen) :]
    return [rest] if rest else []
