"""What typing, the editor's menu and reading cost a quick person, and the tally of that."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from benchmarks.typist import key_at

_NAME = re.compile(r"[^\W\d]\w*")
# The editor's menu finishes a name of this length, once so many of its letters are there.
_MENU_NAME_CHARS, _MENU_TYPED_CHARS = 7, 3
# A shorter suggestion is neither read nor accepted.
MIN_READ_CHARS = 3


@dataclass(frozen=True, slots=True)
class Costs:
    """In seconds. They are kept apart from the product's, which must not move its own measure."""

    key: float = 0.18
    menu: float = 0.4
    """Finding a name in the editor's menu. The Tab that takes it is a key."""
    reading: float = 0.7
    reading_char: float = 0.01

    def of_reading(self, chars: int) -> float:
        return self.reading + self.reading_char * chars


class Move(NamedTuple):
    text: str
    seconds: float
    is_menu: bool = False


@dataclass(frozen=True, slots=True)
class ByHand:
    """How a text is typed with no suggestions."""

    text: str
    names: Container[str]
    """Those that the editor's menu has from the start."""
    costs: Costs

    def move_at(self, offset: int) -> Move:
        text, costs = self.text, self.costs
        for name in _NAME.finditer(text, text.rfind("\n", 0, offset) + 1):
            if name.start() + _MENU_TYPED_CHARS <= offset < name.end():
                is_known = name[0] in self.names or name[0] in names_in(text[: name.start()])
                is_quicker = costs.menu + costs.key < costs.key * (name.end() - offset)
                if len(name[0]) >= _MENU_NAME_CHARS and is_known and is_quicker:
                    return Move(text[offset : name.end()], costs.menu + costs.key, is_menu=True)
        return Move(key_at(text, offset), costs.key)

    def moves(self, end: int) -> Iterator[Move]:
        offset = 0
        while offset < end:
            yield (move := self.move_at(offset))
            offset += len(move.text)


def names_in(text: str) -> set[str]:
    return set(_NAME.findall(text))


class Shown(NamedTuple):
    head: str
    text: str
    tail: str
    is_right: bool


@dataclass(slots=True)
class Tally:
    """For one commit, or one part of a recording."""

    name: str
    keys: int = 0
    """The keys that the text takes with neither suggestions nor the menu."""
    lines: int = 0
    seconds_by_hand: float = 0
    seconds: float = 0
    cpu_seconds: float = 0
    requests: int = 0
    shown: list[Shown] = field(default_factory=list)
    """Each suggestion that had to be read. The rest of one that is typed along is not new."""
    milliseconds: list[float] = field(default_factory=list)
    """The wait for each reply that came before the next key."""
