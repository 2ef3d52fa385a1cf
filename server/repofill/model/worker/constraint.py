"""Choosing the next token under one byte-level constraint: token healing, then steering."""

import math
from collections.abc import Callable, Iterable

import numpy as np

from repofill.model.engine import Hint, Steering
from repofill.model.mixing import Probabilities, mix, with_at_least
from repofill.model.tokenizing import BLANKS, without_last_blank
from repofill.model.worker.stopping import (
    END_INDEX,
    Logits,
    pool_end_tokens,
    softmax,
    stop_probs,
)
from repofill.model.worker.vocabulary import WORD_BYTE, Vocabulary

# The most tokens that healing removes. A half-typed name rarely splits into more.
_MAX_HEALED_TOKENS = 6
# Without strict steering, another name still wins if the model finds it 30 times as likely.
_STEERING_BONUS = math.log(30)
# Measuring the probability of stopping costs a decode step. Below this, its upper bound is used.
_MIN_MEASURED_STOP = 0.05
# Steering is skipped if the probability that the text ends is above this.
_SURE_STOP = 0.5


def heal(vocabulary: Vocabulary, tokens: list[int]) -> tuple[list[int], list[int]]:
    """Splits off the prompt's last tokens if the cursor may be inside a longer token.

    `cart.tot` ends in the tokens `.t` and `ot`, and a model that has read those won't go on to
    generate `.total`.
    """
    cut = len(tokens)
    tail = b""
    for start in reversed(range(max(1, len(tokens) - _MAX_HEALED_TOKENS), len(tokens))):
        piece = vocabulary.pieces[tokens[start]]
        if not piece:
            break
        tail = piece + tail
        grows = any(longer != tail for longer, _ in vocabulary.starting_with(tail))
        if grows or (tail == piece and piece.endswith(BLANKS)):
            cut = start
    return tokens[:cut], tokens[cut:]


class Constraint:
    """Makes the answer regenerate the healed tokens' text, and then follow the steering."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        healed: list[int],
        steering: Steering | None,
        avoid: str | None,
    ) -> None:
        self._vocabulary = vocabulary
        self._healed = healed
        self._strict = steering is not None and steering.strict
        pending = vocabulary.detokenize(healed)
        self._avoided = None if avoid is None else pending + avoid.encode(errors="replace")
        endings = steering.endings if steering else ()
        self._targets = {pending + ending.encode(errors="replace") for ending in endings}
        resorts = steering.last_resorts if steering else ()
        self._last_resorts = {pending + ending.encode(errors="replace") for ending in resorts}

    @property
    def pending(self) -> bytes:
        """The typed text that healing removed from the prompt, and that is not yet regenerated."""
        return self._vocabulary.detokenize(self._healed)

    def choose(
        self, logits: Logits, hint: Hint | None, read_healed: Callable[[], Logits]
    ) -> tuple[int, Probabilities]:
        """The best allowed token, and all tokens' probabilities given the typed text.

        `read_healed` gives the logits after the prompt with its healed tokens put back.
        """
        vocabulary = self._vocabulary
        ordered = self._healing(pool_end_tokens(vocabulary, logits))
        probs = softmax(ordered)
        if hint and hint.next_words:
            probs = self._mixed(probs, hint, read_healed)
        if self._avoided is None and (not self._targets or probs[END_INDEX] > _SURE_STOP):
            return int(vocabulary.order[probs.argmax()]), probs
        if hint and hint.next_words:
            ordered = np.where(ordered > -np.inf, np.log(probs + 1e-30), ordered)
        scores = ordered.take(vocabulary.places)
        if self._avoided is not None:
            scores = self._without_avoided(scores, self._avoided)
        token = int(scores.argmax())
        steered = self._steered_tokens(scores, self._targets - self._last_resorts or self._targets)
        if steered and token not in self._steered_tokens(scores, self._last_resorts):
            best = steered[int(scores[steered].argmax())]
            if np.isfinite(scores[best]) and (
                self._strict or scores[best] + _STEERING_BONUS >= scores[token]
            ):
                token = best
        return token, probs

    def accept(self, token: int) -> bytes:
        """Moves past a chosen token, and returns the bytes that it adds beyond the cursor."""
        piece = self._vocabulary.pieces[token]
        pending = self.pending
        if len(piece) >= len(pending):
            self._healed = []
        elif token == self._healed[0]:
            self._healed = self._healed[1:]
        else:
            self._healed = self._vocabulary.tokenize((pending[len(piece) :].decode(),))
        if any(_ends(target, piece) for target in self._targets):
            self._targets = self._last_resorts = set()
        self._targets, self._last_resorts = (
            {target[len(piece) :] for target in targets if target.startswith(piece)}
            for targets in (self._targets, self._last_resorts)
        )
        if self._avoided is not None:
            self._avoided = self._avoided[len(piece) :] if len(piece) <= len(pending) else None
        return piece[len(pending) :]

    def _mixed(
        self, own: Probabilities, hint: Hint, read_healed: Callable[[], Logits]
    ) -> Probabilities:
        vocabulary = self._vocabulary
        mixed = mix(vocabulary, own, self.pending, hint)
        least = stop_probs(vocabulary, own, self.pending)
        if self._healed and vocabulary.format.reads_suffix:
            # To stop at the cursor, the model must first regenerate exactly the healed tokens.
            place = int(vocabulary.places[self._healed[0]])
            if mixed.argmax() != place and mixed[place] < own[place]:
                least[place] = float(own[place])
                if own[place] > _MIN_MEASURED_STOP:
                    after = softmax(pool_end_tokens(vocabulary, read_healed()))
                    least[place] *= sum(stop_probs(vocabulary, after, b"").values())
        return with_at_least(mixed, least)

    def _without_avoided(self, scores: Logits, avoided: bytes) -> Logits:
        scores = scores.copy()
        # An alternative may neither be empty nor start with the avoided text.
        scores[self._vocabulary.end_tokens] = -np.inf
        if len(avoided) > len(self.pending):
            scores[[token for _, token in self._vocabulary.starting_with(avoided)]] = -np.inf
        return scores

    def _healing(self, ordered: Logits) -> Logits:
        """Masks the tokens that don't match the healed text. The logits are in byte order."""
        if not self._healed:
            return ordered
        vocabulary, pending = self._vocabulary, self.pending
        # Of tokens shorter than the text, allow only the tokenizer's own choice. The model was
        # trained on no other split of this text, and would continue badly from one.
        shorter = self._healed[0], vocabulary.token_for(without_last_blank(pending))
        places = vocabulary.places[[token for token in shorter if token is not None]]
        allowed = np.full_like(ordered, -np.inf)
        for part in (places, vocabulary.span(pending)):
            allowed[part] = ordered[part]
        return allowed

    def _steered_tokens(self, logits: Logits, targets: set[bytes]) -> list[int]:
        tokens: set[int] = set()
        for target in targets:
            tokens.update(self._toward(target) if target else self._best_word_end(logits))
        return sorted(tokens)

    def _toward(self, target: bytes) -> Iterable[int]:
        for size in range(1, len(target) + 1):
            if (token := self._vocabulary.token_for(target[:size])) is not None:
                yield token
        for piece, token in self._vocabulary.starting_with(target):
            if _ends(target, piece):
                yield token

    def _best_word_end(self, logits: Logits) -> Iterable[int]:
        """The most likely token that ends a word. No other such token could win."""
        return [int(np.where(self._vocabulary.ends_word, logits, -np.inf).argmax())]


def _ends(target: bytes, piece: bytes) -> bool:
    """Whether the piece completes the target, and continues with a non-word character."""
    return (
        len(piece) > len(target)
        and piece.startswith(target)
        and not WORD_BYTE.match(piece, len(target))
    )
