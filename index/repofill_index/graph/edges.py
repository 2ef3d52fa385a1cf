"""The graph as plain data: the kinds of node and of edge."""

from dataclasses import dataclass
from enum import Enum


class SymbolKind(Enum):
    MODULE = "module"
    CLASS = "class"
    FUNCTION = "function"
    VARIABLE = "variable"


class EdgeKind(Enum):
    """Each kind reads from source to target: a base class is the source of `BASE_CLASS_OF`."""

    CONTAINS = "contains"
    IMPORTS = "imports"
    BASE_CLASS_OF = "base class of"
    OVERRIDES = "overrides"
    CALLS = "calls"
    INSTANTIATES = "instantiates"
    USES = "uses"


@dataclass(frozen=True, slots=True)
class Symbol:
    name: str
    """The dotted name within its file, as in `Cart.total`. A module's name is its path."""
    kind: SymbolKind
    path: str
    start_line: int
    end_line: int


@dataclass(frozen=True, slots=True)
class Edge:
    source: Symbol
    kind: EdgeKind
    target: Symbol
    path: str
    """`path` and `line` say where the code that makes this edge is written."""
    line: int
