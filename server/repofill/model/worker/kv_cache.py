"""The model's KV cache, which is reused across requests so that no token is evaluated twice."""

import ctypes
from dataclasses import dataclass

import llama_cpp
import numpy as np
from rapidfuzz.distance import Prefix

from repofill.model.engine import KEPT_SLOTS, EngineError
from repofill.model.worker.checkpoints import MAX_CHECKPOINT_BYTES, Checkpoint, prune_checkpoints
from repofill.model.worker.native import NativeModel
from repofill.model.worker.stopping import Logits

MAX_BATCH_TOKENS = 512
# The largest context window. It fits the largest budgets, in about 100 MB for the default model.
_MAX_WINDOW_TOKENS = 8_192
# A batch is aborted only if this many of its tokens are useless. Fewer are quicker to finish.
_MIN_ABORTED_TOKENS = 24
_ABORTED = 2
# Logit rows to keep, so that generating an answer again is free. Each takes up to 1 MB.
_KEPT_LOGITS = 48
_MAX_SAVED_BYTES = 256 * 2**20
# Checkpoints saved with a slot: enough to resume at the cursor, or a little before it.
_SAVED_CHECKPOINTS = 2
# A flag to save only the layers that can't drop tokens: recurrent and sliding-window ones.
_PARTIAL = llama_cpp.LLAMA_STATE_SEQ_FLAGS_PARTIAL_ONLY
_overlap = Prefix.similarity


@dataclass(frozen=True, slots=True)
class _SavedSlot:
    tokens: list[int]
    state: "ctypes.Array[ctypes.c_uint8]"
    checkpoints: list[Checkpoint]

    @property
    def size(self) -> int:
        return len(self.state) + sum(len(each.state) for each in self.checkpoints)


class KVCache:
    """A llama.cpp context. Its logits equal a fresh evaluation's, whatever was cached before."""

    def __init__(self, model: NativeModel, threads: int) -> None:
        self.window = min(_MAX_WINDOW_TOKENS, llama_cpp.llama_model_n_ctx_train(model.pointer))
        parameters = llama_cpp.llama_context_default_params()
        parameters.n_ctx = self.window
        parameters.n_batch = parameters.n_ubatch = MAX_BATCH_TOKENS
        parameters.n_threads = parameters.n_threads_batch = threads
        context = llama_cpp.llama_init_from_model(model.pointer, parameters)
        memory = llama_cpp.llama_get_memory(context) if context else None
        if not context or not memory:
            raise EngineError(
                f"{model.name} cannot generate text here. "
                "Free some memory, or set `model` to another code model."
            )
        self._context = context
        self._memory = memory
        self._sliding_window = llama_cpp.llama_model_n_swa(model.pointer)
        vocabulary = llama_cpp.llama_model_get_vocab(model.pointer)
        assert vocabulary is not None
        self._vocabulary_size = llama_cpp.llama_vocab_n_tokens(vocabulary)
        self._batch = llama_cpp.llama_batch_init(MAX_BATCH_TOKENS, 0, 1)
        self._tokens: list[int] = []
        self._logits: dict[int, Logits] = {}
        """Logits for the next token, keyed by the number of cached tokens before it."""
        self._checkpoints: list[Checkpoint] = []
        """Checkpoints at positions within the cached tokens, the oldest first."""
        self._reading: list[int] = []
        self._aborting = False
        self._abort_check = llama_cpp.ggml_abort_callback(lambda _: self._aborting)
        self._slot = ""
        self._saved: dict[str, _SavedSlot] = {}

    @property
    def drops_tokens(self) -> bool:
        """Whether any number of tokens can be removed from the cache without a checkpoint."""
        return self._has_context_for(0)

    @property
    def is_reusable(self) -> bool:
        """Whether a change near the prompt's end keeps the cache. Call `checkpoint` first."""
        return self.drops_tokens or bool(self._checkpoints)

    def switch(self, slot: str, prompt: list[int]) -> None:
        """Saves the cache under its old slot, and restores whichever best fits the prompt."""
        if slot == self._slot:
            return
        best = max(self._saved.values(), key=lambda s: _overlap(s.tokens, prompt), default=None)
        self._save_slot()
        self._slot = slot
        if best is None or _overlap(best.tokens, prompt) <= _overlap(self._tokens, prompt):
            return
        self._clear()
        if llama_cpp.llama_state_set_data(self._context, best.state, len(best.state)):
            self._tokens = list(best.tokens)
            self._checkpoints = list(best.checkpoints)
        else:
            self._clear()

    def logits_after(self, tokens: list[int]) -> Logits | None:
        count = len(tokens)
        if _overlap(self._tokens, tokens) < count:
            return None
        saved = next((each.logits for each in self._checkpoints if each.position == count), None)
        return self._logits.get(count, saved)

    def rewind_for(self, tokens: list[int], *, outputs: int) -> int:
        """Drops the cached tokens that `read` can't reuse, and returns how many are left."""
        self._rewind(min(_overlap(self._tokens, tokens), len(tokens) - outputs))
        return len(self._tokens)

    def read(self, tokens: list[int], *, most: int, outputs: int) -> int:
        """Evaluates up to `most` of the uncached `tokens`, and returns how many it evaluated.

        Logits are kept after each of the last `outputs` tokens.
        """
        start = self.rewind_for(tokens, outputs=outputs)
        end = min(len(tokens), start + most)
        batch = self._batch
        batch.n_tokens = end - start
        for slot, position in enumerate(range(start, end)):
            batch.token[slot] = tokens[position]
            batch.pos[slot] = position
            batch.n_seq_id[slot] = 1
            batch.seq_id[slot][0] = 0
            batch.logits[slot] = position >= len(tokens) - outputs
        self._aborting = False
        self._reading = tokens[:end] if end - start >= _MIN_ABORTED_TOKENS else []
        check = self._abort_check if self._reading else llama_cpp.ggml_abort_callback()
        llama_cpp.llama_set_abort_callback(self._context, check, ctypes.c_void_p())
        failure = llama_cpp.llama_decode(self._context, batch)
        self._reading = []
        self._tokens = tokens[:end]
        if failure == _ABORTED:
            # Some layers have already processed the batch, and a recurrent one can't undo that.
            self._rewind(start)
            return 0
        if failure:
            self._clear()
            raise EngineError(f"llama.cpp could not read the prompt (code {failure}).")
        llama_cpp.llama_synchronize(self._context)
        for position in range(max(start, len(tokens) - outputs), end):
            row = llama_cpp.llama_get_logits_ith(self._context, position - start)
            self._logits[position + 1] = np.ctypeslib.as_array(row, (self._vocabulary_size,)).copy()
        while len(self._logits) > _KEPT_LOGITS:
            del self._logits[next(iter(self._logits))]
        return end - start

    def abort_unless_part_of(self, prompt: list[int]) -> None:
        """Aborts another thread's `read` if `prompt` can't reuse it. Has no effect on a GPU."""
        reading = self._reading
        if len(reading) - _overlap(reading, prompt) >= _MIN_ABORTED_TOKENS:
            self._aborting = True

    def checkpoint(self) -> None:
        """Saves a checkpoint at the current position, if this model needs one to rewind."""
        position = len(self._tokens)
        if self.drops_tokens or any(each.position == position for each in self._checkpoints):
            return
        size = llama_cpp.llama_state_seq_get_size_ext(self._context, 0, _PARTIAL)
        if size > MAX_CHECKPOINT_BYTES:
            return
        state = (ctypes.c_uint8 * size)()
        if llama_cpp.llama_state_seq_get_data_ext(self._context, state, size, 0, _PARTIAL):
            newest = Checkpoint(position, state, self._logits.get(position))
            self._checkpoints = prune_checkpoints([*self._checkpoints, newest])

    def _rewind(self, position: int) -> None:
        """Rewinds to `position` if possible, else to the checkpoint before it, else to 0."""
        if position >= len(self._tokens):
            return
        self._checkpoints = [each for each in self._checkpoints if each.position <= position]
        if self._has_context_for(position) and self._remove_from(position):
            return
        if not (self._checkpoints and self._restore(self._checkpoints[-1])):
            self._clear()

    def _restore(self, checkpoint: Checkpoint) -> bool:
        state = checkpoint.state
        if not llama_cpp.llama_state_seq_set_data_ext(
            self._context, state, len(state), 0, _PARTIAL
        ):
            return False
        # The layers that a checkpoint leaves out still hold the later tokens.
        return self._remove_from(checkpoint.position)

    def _has_context_for(self, position: int) -> bool:
        """Whether every layer still has what a token at the position would look back at.

        llama.cpp doesn't check this when it removes tokens, and then gives wrong logits.
        """
        oldest: int = llama_cpp.llama_memory_seq_pos_min(self._memory, 0)
        return oldest <= max(0, position - self._sliding_window)

    def _remove_from(self, position: int) -> bool:
        if not llama_cpp.llama_memory_seq_rm(self._memory, 0, position, -1):
            return False
        self._tokens = self._tokens[:position]
        self._logits = {after: row for after, row in self._logits.items() if after <= position}
        return True

    def _clear(self) -> None:
        llama_cpp.llama_memory_clear(self._memory, False)
        self._tokens, self._logits, self._checkpoints = [], {}, []

    def _save_slot(self) -> None:
        """Saves the whole context: a sequence's state omits tokens before a sliding window."""
        self._saved.pop(self._slot, None)
        size = llama_cpp.llama_state_get_size(self._context)
        if not self._tokens or size > _MAX_SAVED_BYTES:
            return
        state = (ctypes.c_uint8 * size)()
        if not llama_cpp.llama_state_get_data(self._context, state, size):
            return
        checkpoints = self._checkpoints[-_SAVED_CHECKPOINTS:]
        self._saved[self._slot] = _SavedSlot(list(self._tokens), state, checkpoints)
        while len(self._saved) > KEPT_SLOTS or (
            sum(each.size for each in self._saved.values()) > _MAX_SAVED_BYTES
        ):
            del self._saved[next(iter(self._saved))]
