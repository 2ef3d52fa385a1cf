"""What the graph says about a cursor, as plain data."""

from dataclasses import dataclass
from enum import Enum
from typing import Literal

Origin = Literal["project", "package", "standard library"]


class Role(Enum):
    """How a definition bears on the cursor, the most direct first."""

    RECEIVER = "receiver"
    EXPECTED = "expected"
    """It lists what can be written here: fields, an enum's members, strings or exported names."""
    CALLEE = "callee"
    COMPATIBLE = "compatible"
    """A value of this type belongs here, or it may extend the receiver."""
    OVERRIDDEN = "overridden"
    IN_SCOPE = "in scope"
    OWN = "own"
    """The file's own top level, with the names that it imports."""
    IMPORTED = "imported"
    NEARBY = "nearby"
    """A module that the file imports from, or that shares its package."""
    RELATED = "related"


@dataclass(frozen=True, slots=True)
class Entry:
    """One member of an outline, as indented source without a final line end."""

    name: str
    text: str
    """The whole signature, and the first line of its documentation."""
    brief: str
    """The shortest form that is still a declaration. An imported name has neither of the two."""
    uses: int
    """How often the repository refers to a member of this name."""


@dataclass(frozen=True, slots=True)
class Outline:
    """A definition without its bodies: `head`, any choice of `entries`, and `tail` read as code.

    A module has an empty head. A lone function or variable is a head with no entries.
    """

    name: str
    path: str
    source: str
    """The same, but for an installed package: its absolute path, which is not for showing."""
    start_line: int
    end_line: int
    head: str
    entries: tuple[Entry, ...]
    tail: str
    role: Role
    reason: str
    """Why it is here, for people: "the type of `cart`"."""
    via: tuple[str, ...]
    """The expressions by which the code at the cursor can reach it: `cart`, `self.cart`, `Cart`."""
    origin: Origin = "project"
    is_certain: bool = True
    """False where the type was guessed from a name."""
    depth: int = 0
    """Steps from the type that the role names: 1 for its base class, and so on."""


@dataclass(frozen=True, slots=True)
class Members:
    """The names that may follow the member access at the cursor, or that are expected there."""

    names: frozenset[str]
    complete: bool
    """True only where no other name can exist."""
    typed: str
    """The part of the name that stands before the cursor."""
