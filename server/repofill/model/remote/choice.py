"""Choosing a token from those that a server lists: it must fit what is typed, and is mixed."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from repofill.model.engine import Hint, Piece
from repofill.model.mixing import mix, with_at_least
from repofill.model.remote.api import Chunk, ends_answer
from repofill.model.tokenizing import without_last_blank

# A token's assumed probability where the server gives none. It rises if the n-gram model agrees,
# and the gate calibrates it by what the user types.
_ASSUMED_PROBABILITY = 0.8
# A word that the server didn't list is given this share of the most that it could have.
_UNLISTED_SHARE = 0.2
_MIN_FIRST_TOKEN_CHARS = 3
# An infill model that gives the typed text alone this probability may be about to end its answer,
# so the n-gram model's hint is ignored.
_SURE_OF_TYPED = 0.5
# Stand-ins for all end tokens, and for all that aren't listed. They sort first and last.
_END, _OTHERS = "", "\U0010ffff"


@dataclass(frozen=True, slots=True)
class Choice:
    token: str
    piece: Piece
    """What the token adds to the typed text."""


def choose(
    chunk: Chunk, pending: Sequence[str], avoid: str | None, hint: Hint | None, *, infills: bool
) -> Choice | None:
    """The best token that fits the `pending` text. None if there is only one to `avoid`."""
    typed = "".join(pending)
    own, unlisted = _given_typed(chunk, pending)
    if hint and infills and own.get(typed, 0) > _SURE_OF_TYPED:
        hint = None
    chances = _mixed(own, unlisted, typed, hint) if hint and hint.next_words else own
    # If the server gives no probabilities, the hint may rescore its token, but not replace it.
    allowed = [
        token
        for token in (own if chunk.probability is None else chances)
        if token not in (_END, _OTHERS) and not (avoid and token.startswith(typed + avoid))
    ]
    if not allowed:
        return Choice(pending[0], Piece("", 1.0)) if pending else None
    best = max(allowed, key=chances.__getitem__)
    starts = tuple(
        min(1.0, sum(chance for token, chance in chances.items() if token.startswith(best[:end])))
        for end in range(len(typed) + 1, len(best) + 1)
    )
    # A token that only repeats typed text can't be wrong, unless a longer one was meant.
    probability = chances[best] if starts else chances[best] / (1 - chances[_OTHERS])
    return Choice(best, Piece(best[len(typed) :], min(1.0, probability), starts))


def still_pending(pending: Sequence[str], chosen: str) -> list[str]:
    if pending and chosen == pending[0]:
        return list(pending[1:])
    rest = "".join(pending)[len(chosen) :]
    return [rest] if rest else []


def _given_typed(chunk: Chunk, pending: Sequence[str]) -> tuple[dict[str, float], float]:
    """The fitting tokens' probabilities, which add up to 1, and that of one that isn't listed."""
    own = _ASSUMED_PROBABILITY if chunk.probability is None else chunk.probability
    listed = {token: max(1e-9, p) for token, p in {**chunk.top_tokens, chunk.text: own}.items()}
    rest = max(1e-9, 1 - sum(listed.values()))
    unlisted = min(rest, *listed.values())
    if pending:
        fitting = _fitting(listed, pending) or {pending[0]: unlisted}
        fitting[_OTHERS] = unlisted
    else:
        fitting = {token: p for token, p in listed.items() if token and not ends_answer(token)}
        fitting |= {_END: sum(listed[token] for token in listed.keys() - fitting), _OTHERS: rest}
    total = sum(fitting.values())
    return {token: p / total for token, p in fitting.items()}, _UNLISTED_SHARE * unlisted / total


def _fitting(listed: Mapping[str, float], pending: Sequence[str]) -> dict[str, float]:
    typed, texts = "".join(pending), [t for t in listed if t and not ends_answer(t)]
    # Of tokens shorter than the text, allow only those that the tokenizer would make of it.
    shorter = pending[0], without_last_blank(typed.encode(errors="replace")).decode()
    found = [token for token in texts if token.startswith(typed) or token in shorter]
    # Without a tokenizer, one pending text may really be several tokens.
    found = found or sorted(filter(pending[0].startswith, texts), key=len)[-1:]
    return {token: listed[token] for token in found}


def _mixed(own: Mapping[str, float], unlisted: float, typed: str, hint: Hint) -> dict[str, float]:
    """A hinted word that no listed token begins becomes a token of its own."""
    chances = {_END: 0.0, **own}
    for word in (typed + each.text for each in hint.next_words):
        if not any(_is_first_token(token, word, typed) for token in own):
            chances.setdefault(word, unlisted)
    tokens = _ListedTokens(chances)
    probs = np.array([chances[text] for text in tokens.texts], np.float32)
    mixed = mix(tokens, probs, typed.encode(errors="replace"), hint)
    return dict(zip(tokens.texts, with_at_least(mixed, {0: chances[_END]}).tolist(), strict=True))


def _is_first_token(token: str, word: str, typed: str) -> bool:
    """A very short start of a word is a token of other words, unless it is typed already."""
    is_long = len(token.strip()) >= min(_MIN_FIRST_TOKEN_CHARS, len(word.strip()))
    return bool(token) and word.startswith(token) and (is_long or typed.startswith(token))


class _ListedTokens:
    """Implements `SortedTokens`."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.texts = sorted(texts, key=lambda text: text.encode(errors="replace"))
        self._pieces = [text.encode(errors="replace") for text in self.texts]

    def span(self, start: bytes) -> slice:
        return slice(bisect_left(self._pieces, start), bisect_left(self._pieces, start + b"\xff"))

    def token_for(self, piece: bytes) -> int | None:
        return self._pieces.index(piece) if piece in self._pieces else None

    def place_of_first(self, text: str) -> int:
        # Tokenizers prefer long tokens, and a longer start of the text sorts later.
        return max(place for place, token in enumerate(self.texts) if text.startswith(token))
