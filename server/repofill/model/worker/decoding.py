"""Greedy decoding, in steps short enough that a newer request never waits long."""

import codecs
import time
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from statistics import median

from repofill.model.engine import Generation, Hint, Piece, Step
from repofill.model.worker.constraint import Constraint, heal
from repofill.model.worker.drafts import Drafter
from repofill.model.worker.kv_cache import MAX_BATCH_TOKENS, KVCache
from repofill.model.worker.stopping import Logits
from repofill.model.worker.vocabulary import Vocabulary

_SLICE_SECONDS = 0.1
# The smallest batch of prompt tokens. Below it, llama.cpp's CPU attention is not tiled, and takes
# up to 1.7 times as long. Such a batch may take half a second, so a newer request can abort it.
_MIN_SLICE_TOKENS = 64
# The speed is the median of this many slices, so that a moment's load doesn't move it.
_TIMED_SLICES = 32
_CALIBRATION_SLICES = 2
# Up to this many new prompt tokens are evaluated in one batch with the first draft.
_MAX_TYPED_TOKENS = 16


class Decoder:
    def __init__(self, vocabulary: Vocabulary, cache: KVCache) -> None:
        self._vocabulary = vocabulary
        self._cache = cache
        self._drafter = Drafter(vocabulary)
        self._slice_tokens = _MIN_SLICE_TOKENS
        self._timings: deque[float] = deque(maxlen=_TIMED_SLICES)
        self.hint: Hint | None = None
        """The n-gram model's hint for the next step."""

    @property
    def seconds_per_token(self) -> float:
        """The measured time to process one prompt token."""
        return median(self._timings)

    def calibrate(self, on_progress: Callable[[], None]) -> None:
        """Brings the weights into memory, and measures the speed for the first time."""
        tokens = self._vocabulary.tokenize(("x = 1\n",)) * MAX_BATCH_TOKENS
        tokens = tokens[: self._cache.window]
        self._cache.read(tokens, most=1, outputs=1)
        for _ in range(_CALIBRATION_SLICES):
            on_progress()
            self._read_slice(tokens)
        # Start from the best timing, since a GPU's first batches are slower than its later ones.
        best = min(self._timings)
        self._timings.extend([best] * (_TIMED_SLICES // 2))

    def preempt(self, generation: Generation) -> None:
        """Aborts the running batch if `generation` can't reuse it. Call from another thread."""
        self._cache.abort_unless_part_of(self._tokens_of(generation))

    def run(self, generation: Generation) -> Iterator[Step]:
        vocabulary, cache = self._vocabulary, self._cache
        prompt = self._tokens_of(generation)
        tokens, healed = heal(vocabulary, prompt)
        cache.switch(generation.cache, tokens)
        constraint = Constraint(vocabulary, healed, generation.steering, generation.avoid)
        characters = codecs.getincrementaldecoder("utf-8")(errors="replace")
        left = generation.max_tokens
        while cache.logits_after(tokens) is None:
            if left and len(tokens) - cache.rewind_for(tokens, outputs=1) <= _MAX_TYPED_TOKENS:
                evaluated = self._read_with_draft(tokens, left, constraint.pending)
                cache.checkpoint()
            else:
                evaluated = self._read_slice(tokens)
            yield Step(len(prompt), evaluated=evaluated)

        while left and len(tokens) < cache.window:
            pending = constraint.pending
            while (logits := cache.logits_after(tokens)) is None:
                self._read_with_draft(tokens, left, pending)
            token, probs = constraint.choose(logits, self.hint, partial(self._logits_after, prompt))
            self._drafter.observe_token(tokens, pending, self.hint, token)
            added = constraint.accept(token)
            text, ended = characters.decode(added), not vocabulary.pieces[token]
            sizes = range(1, len(added) + 1) if added.isascii() and len(added) == len(text) else ()
            starts = (float(probs[vocabulary.span(pending + added[:n])].sum()) for n in sizes)
            piece = Piece(text, float(probs[vocabulary.places[token]]), tuple(starts))
            yield Step(len(prompt), piece=piece, ended=ended)
            if ended:
                return
            tokens = [*tokens, token]
            left -= bool(added)

    def _tokens_of(self, generation: Generation) -> list[int]:
        return self._vocabulary.bos_tokens() + self._vocabulary.tokenize(generation.prompt)

    def _logits_after(self, tokens: list[int]) -> Logits:
        while (logits := self._cache.logits_after(tokens)) is None:
            self._cache.read(tokens, most=MAX_BATCH_TOKENS, outputs=1)
        return logits

    def _read_with_draft(self, tokens: list[int], left: int, pending: bytes) -> int:
        """Evaluates new tokens plus a draft, keeping the logits so correct drafts cost nothing."""
        cache = self._cache
        # Going back to a checkpoint after a wrong draft costs more than drafts save.
        room = max(0, min(left - 1, cache.window - len(tokens))) if cache.drops_tokens else 0
        draft = self._drafter.draft(tokens, room, pending, self.hint)
        started = time.perf_counter()
        count = cache.read(tokens + draft, most=MAX_BATCH_TOKENS, outputs=1 + len(draft))
        if count == 1 + len(draft):
            self._drafter.observe_batch(len(draft), time.perf_counter() - started)
        return max(0, count - len(draft))

    def _read_slice(self, tokens: list[int]) -> int:
        left = len(tokens) - self._cache.rewind_for(tokens, outputs=1)
        started = time.perf_counter()
        most = self._slice_tokens if left >= self._slice_tokens + _MIN_SLICE_TOKENS else left + 1
        count = self._cache.read(tokens, most=min(most, MAX_BATCH_TOKENS), outputs=1)
        if count >= _MIN_SLICE_TOKENS:
            self._timings.append((time.perf_counter() - started) / count)
            fitting = int(_SLICE_SECONDS / self._timings[-1])
            fitting -= fitting % _MIN_SLICE_TOKENS
            self._slice_tokens = min(MAX_BATCH_TOKENS, max(_MIN_SLICE_TOKENS, fitting))
        self._cache.checkpoint()
        return count
