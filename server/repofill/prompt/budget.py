"""How many tokens each part of the prompt may take, and how they are counted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol


@dataclass(frozen=True, slots=True)
class Budget:
    snippets: int = 512
    """Tokens for snippets from other files, their headers included."""
    prefix: int = 512
    middle: int = 128
    suffix: int = 128

    @property
    def total(self) -> int:
        return self.snippets + self.prefix + self.middle + self.suffix

    def scaled(self, factor: float) -> "Budget":
        """Scales each part. The middle never grows, since the model evaluates it most often."""
        snippets, prefix, suffix = (
            int(n * factor) for n in (self.snippets, self.prefix, self.suffix)
        )
        return Budget(snippets, prefix, int(self.middle * min(1.0, factor)), suffix)

    def within(self, tokens: int) -> "Budget":
        """Shrinks the budget to `tokens`. Snippets shrink first, down to half of that."""
        tokens = max(0, tokens)
        spare = tokens - (self.total - self.snippets)
        budget = replace(self, snippets=min(self.snippets, max(spare, tokens // 2)))
        return budget.scaled(min(1.0, tokens / budget.total))


class TokenCounter(Protocol):
    """Counts with the model's own tokenizer."""

    def text(self, text: str) -> int: ...

    def snippets(self, snippets: Sequence[tuple[str, str]]) -> list[int]:
        """The token count of each (path, text) pair, with its header."""
        ...
