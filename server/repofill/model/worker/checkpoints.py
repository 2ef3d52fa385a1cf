"""Places that a model can go back to, when it can't simply drop its last tokens.

A recurrent layer folds every token into one state, and a sliding-window layer may have lost the
tokens before its window. A checkpoint is a copy of those layers' state.
"""

import ctypes
from dataclasses import dataclass

from repofill.model.worker.stopping import Logits

# A state takes from under 1 MB (LFM2) to over 100 MB (the larger hybrids).
MAX_CHECKPOINT_BYTES = 256 * 2**20
_MAX_CHECKPOINTS = 8


@dataclass(frozen=True, slots=True)
class Checkpoint:
    position: int
    """The number of tokens that had been read."""
    state: "ctypes.Array[ctypes.c_uint8]"
    logits: Logits | None
    """For the next token. They can't be worked out from the state."""


def prune_checkpoints(checkpoints: list[Checkpoint]) -> list[Checkpoint]:
    """As many as the limits allow: close together near the newest, where most edits happen."""
    kept = list(checkpoints)

    def cost_of_dropping(place: int) -> float:
        gap = kept[place + 1].position - (kept[place - 1].position if place else 0)
        return gap / (kept[-1].position - kept[place].position)

    while len(kept) > _MAX_CHECKPOINTS or sum(len(c.state) for c in kept) > MAX_CHECKPOINT_BYTES:
        del kept[min(range(len(kept) - 1), key=cost_of_dropping, default=0)]
    return kept
