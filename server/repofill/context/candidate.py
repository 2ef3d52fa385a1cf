"""Code that could be shown to the model, and the snippets that are made of it."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["definition", "similar", "recent"]


@dataclass(frozen=True, slots=True)
class Part:
    """A line of a window, or a member of a definition."""

    place: int
    """Parts are shown in this order. A part replaces an earlier one with the same place."""
    text: str
    share: float
    """Of the candidate's score."""


@dataclass(frozen=True, slots=True)
class Candidate:
    path: str
    kind: Kind
    start_line: int
    end_line: int
    reason: str
    score: float
    """The one scale: about how likely it is to hold what the user writes next."""
    parts: tuple[Part, ...]
    """The most useful first. Any leading run of them, from `fewest` on, reads as code."""
    fewest: int
    source: str = ""
    """Where it was read, if `path` is only a name to show."""

    def text(self, count: int | None = None) -> str:
        placed = {part.place: part.text for part in self.parts[:count]}
        return "\n".join(placed[place] for place in sorted(placed))


@dataclass(frozen=True, slots=True)
class Snippet:
    path: str
    kind: Kind
    start_line: int
    end_line: int
    text: str
    tokens: int
    """With its header."""
    score: float
    reason: str
