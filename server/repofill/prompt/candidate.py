"""Code that could be shown to the model, and the snippets that are made of it."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["definition", "similar", "recent"]


@dataclass(frozen=True, slots=True)
class Part:
    """A line of an excerpt, or a member of a definition."""

    place: int
    """Parts are shown in this order. A part replaces an earlier one with the same place."""
    text: str
    share: float
    """This part's share of the candidate's score."""
    is_name: bool = False
    """Whether the text is only a member's name. Such parts are shown together, in one comment."""


@dataclass(frozen=True, slots=True)
class Candidate:
    path: str
    kind: Kind
    start_line: int
    end_line: int
    reason: str
    score: float
    """About how likely it is to hold what the user writes next. All kinds share this scale."""
    parts: tuple[Part, ...]
    """The most useful first. Any leading run of them, from `min_parts` on, reads as code."""
    min_parts: int
    source: str = ""
    """The file that it was read from, if `path` is only a name to show."""
    names_lead: str = ""
    """The start of the comment line that lists the members' names."""

    def text(self, count: int | None = None) -> str:
        placed = {part.place: part for part in self.parts[:count]}
        parts = [placed[place] for place in sorted(placed)]
        lines = [part.text for part in parts if not part.is_name]
        if names := [part.text for part in parts if part.is_name]:
            # The names go above a definition's closing line, which alone has no share.
            has_tail = not parts[-1].share
            lines.insert(len(lines) - has_tail, self.names_lead + ", ".join(names))
        return "\n".join(lines)


@dataclass(frozen=True, slots=True)
class Snippet:
    path: str
    kind: Kind
    start_line: int
    end_line: int
    text: str
    tokens: int
    """The token count, with the snippet's header."""
    score: float
    reason: str
