"""Token healing for remote engines, which chooses from the server's most likely tokens.

The cursor is often inside a token, and a model that has read `.t` and `ot` won't go on to generate
`.total`. So the prompt's last tokens are removed, and the answer must generate them again.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from repofill.model.remote.api import Token, ends_answer
from repofill.model.tokenizing import without_last_blank

# The most tokens removed from the prompt's end. Each may cost a round trip to the server.
_MAX_HEALED_TOKENS = 3
_INSIDE_WORD = re.compile(rb"[A-Za-z][a-z]|[ \t]{2}")


@dataclass(frozen=True, slots=True)
class Choice:
    text: str
    probability: float
    """The token's probability, given that it must match the typed text."""


def heal(tokens: Sequence[Token]) -> tuple[list[int], list[str]]:
    """Splits a prompt into the token IDs to keep and the texts of the tokens to regenerate."""
    cut = len(tokens)
    while cut > max(1, len(tokens) - _MAX_HEALED_TOKENS):
        piece = tokens[cut - 1].piece
        # Servers don't list tokens that are partial characters, so those can't be regenerated.
        if not piece or not piece.isascii():
            break
        if cut < len(tokens) and not _INSIDE_WORD.fullmatch(piece[-1:] + tokens[cut].piece[:1]):
            break
        cut -= 1
    return [token.number for token in tokens[:cut]], [t.piece.decode() for t in tokens[cut:]]


def choose(
    top_tokens: Mapping[str, float], pending: Sequence[str], avoid: str | None
) -> Choice | None:
    """The most likely token that matches the `pending` text, or else the original token."""
    typed = "".join(pending)
    # Allow only the shorter tokens that the tokenizer itself would produce for this text.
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
