"""How one request is to be answered."""

import math
from dataclasses import dataclass

from repofill.prompt.selector import ContextChoice

# How long the model may take to generate a block, automatically and when the user asked for it.
_BLOCK_SECONDS = 2.5
_MANUAL_BLOCK_SECONDS = 15.0
_MANUAL_ALTERNATIVES = 2


@dataclass(frozen=True, slots=True)
class CompletionOptions:
    is_manual: bool
    """The user asked with a key, so nothing is withheld for being unlikely."""
    wait_for_model: bool
    """Give the best answer however long it takes, as a command should."""
    min_confidence: float | None
    """None leaves it to the gate to save the most time."""
    max_tokens: int

    @property
    def is_gated(self) -> bool:
        return self.min_confidence != 0 and not self.is_manual

    @property
    def follows_typing(self) -> bool:
        """Whether this is gated ghost text for someone who types, and can't wait long."""
        return self.is_gated and not self.wait_for_model

    @property
    def block_seconds(self) -> float:
        if self.wait_for_model:
            return math.inf
        return _MANUAL_BLOCK_SECONDS if self.is_manual else _BLOCK_SECONDS

    @property
    def context_choice(self) -> ContextChoice:
        if self.is_manual:
            return ContextChoice.FRESH
        return ContextChoice.FULL if self.wait_for_model else ContextChoice.QUICK

    @property
    def alternatives(self) -> int:
        """How many further answers the model is asked for."""
        return _MANUAL_ALTERNATIVES if self.is_manual and not self.wait_for_model else 0
