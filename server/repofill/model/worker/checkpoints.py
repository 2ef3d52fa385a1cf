"""Checkpoints for rewinding models whose KV cache can't simply drop its last tokens.

A recurrent layer folds every token into one state, and a sliding-window layer may have lost the
tokens before its window. A checkpoint is a copy of those layers' state.
"""

import ctypes
from dataclasses import dataclass

from repofill.model.worker.stopping import Logits

# The memory for all checkpoints. One takes from under 1 MB (LFM2) to over 100 MB (large hybrids).
MAX_CHECKPOINT_BYTES = 256 * 2**20
_MAX_CHECKPOINTS = 8


@dataclass(frozen=True, slots=True)
class Checkpoint:
    position: int
    """The number of tokens that had been read."""
    state: "ctypes.Array[ctypes.c_uint8]"
    logits: Logits | None
    """The logits for the next token, saved because they can't be recomputed from the state."""


def prune_checkpoints(checkpoints: list[Checkpoint]) -> list[Checkpoint]:
    """Drops checkpoints to fit the limits, keeping them densest near the newest one."""
    kept = list(checkpoints)

    def cost_of_dropping(place: int) -> float:
        gap = kept[place + 1].position - (kept[place - 1].position if place else 0)
        return gap / (kept[-1].position - kept[place].position)

    while len(kept) > _MAX_CHECKPOINTS or sum(len(c.state) for c in kept) > MAX_CHECKPOINT_BYTES:
        del kept[min(range(len(kept) - 1), key=cost_of_dropping, default=0)]
    return kept
