"""What one file defines, in the same form for every language. Positions count UTF-8 bytes."""

from __future__ import annotations

import re
import sys
from array import array
from bisect import bisect_right
from dataclasses import dataclass, field
from enum import Enum, auto

from repofill_index.languages.expressions import Expression, Imported, Term

# A function stores what it returns and yields as locals with these names, which no variable can
# have.
RETURNED, YIELDED = "<return>", "<yield>"
# C++'s `friend class B` is recorded as a member whose name is this prefix and `B`.
FRIEND = "<friend>"
# The member that stands for a module's default export.
DEFAULT_EXPORT = "default"
# The member that runs when an object is called.
CALL_METHOD = "__call__"


class Form(Enum):
    MODULE = auto()
    NAMESPACE = auto()
    """A scope that many files add to."""
    CLASS = auto()
    EXTENSION = auto()
    """Members added to a class from outside it: an `impl` block, or a file's Go methods."""
    FUNCTION = auto()
    CONSTRUCTOR = auto()
    PROPERTY = auto()
    VARIABLE = auto()
    PARAMETER = auto()
    TYPE_PARAMETER = auto()
    ALIAS = auto()
    IMPORT = auto()


CALLABLE_FORMS = (Form.FUNCTION, Form.CONSTRUCTOR, Form.PROPERTY)
CLASS_FORMS = (Form.CLASS, Form.EXTENSION)
MODULE_FORMS = (Form.MODULE, Form.NAMESPACE)


@dataclass(slots=True, eq=False, repr=False)
class Definition:
    """A named thing in a file, and the scope that it opens. Only readers modify it."""

    file: FileFacts
    parent: Definition | None
    form: Form
    name: str
    start: int
    end: int
    head: str = ""
    """The declaration as written, without its body."""
    value: Expression = None
    """What a variable holds, a function returns, an import names or an extension extends."""
    members: dict[str, list[Definition]] | None = None
    """The definitions in this scope, by name. For a function, its parameters and locals."""
    bases: tuple[Expression, ...] = ()
    """A class's bases, a module's wildcard imports, or a test parameter's fixture."""
    parameters: tuple[Definition, ...] = ()
    type_parameters: tuple[str, ...] = ()
    namespace: str | None = None
    """The dotted name under which other files see the members of this scope."""
    written_in: Definition | None = None
    """The scope in which `value` is evaluated, if that is not the parent."""
    visible_from: int = 0
    visible_to: int = sys.maxsize
    unread_body: tuple[int, int] | None = None
    is_local: bool = False
    is_private: bool = False
    is_open: bool = False
    """The definition may have members, or a value, that the source does not show."""
    is_partial: bool = False
    """Other definitions of this name in the same scope add to its members."""
    is_type_only: bool = False
    """The definition is an import that binds nothing when the program runs."""
    borrows_this: bool = False
    """`this` inside it means what it does outside, as in an arrow function or object literal."""
    rendering: tuple[str, str] | None = None
    """A cache of the full and the brief declaration."""

    @property
    def lines(self) -> tuple[int, int]:
        """The definition's first and last line, counted from 1."""
        return self.file.line_at(self.start), self.file.line_at(max(self.start, self.end - 1))

    def named(self, name: str) -> list[Definition]:
        return self.members.get(name, []) if self.members else []

    def all_members(self) -> list[Definition]:
        """Every definition in this scope, with those of one name together."""
        return [each for named in (self.members or {}).values() for each in named]

    def first_members(self) -> list[Definition]:
        """The first definition of each name in this scope."""
        return [named[0] for named in (self.members or {}).values()]

    def enclosing(self, forms: tuple[Form, ...]) -> Definition | None:
        """The innermost scope of one of these forms, which may be this definition itself."""
        scope: Definition | None = self
        while scope and scope.form not in forms:
            scope = scope.parent
        return scope

    def this_class(self) -> Definition | None:
        """The class or extension that `this` belongs to in this scope."""
        scope: Definition | None = self
        is_in_method = False
        while scope:
            if scope.form in CLASS_FORMS and (is_in_method or not scope.borrows_this):
                return scope
            is_in_method = scope.form in CALLABLE_FORMS and not scope.borrows_this
            scope = scope.parent
        return None


@dataclass(frozen=True, slots=True)
class Inline(Term):
    """A definition written in place: an object literal, an unnamed struct, a function type."""

    definition: Definition


@dataclass(slots=True, eq=False, repr=False)
class FileFacts:
    path: str
    """The path relative to the root, or an absolute one for a file of an installed package."""
    source: bytes
    module: Definition = field(init=False)
    definitions: list[Definition] = field(default_factory=list)
    """All of the file's definitions except locals."""
    scopes: list[Definition] = field(default_factory=list)
    includes: list[Imported] = field(default_factory=list)
    """Imports that bind no name."""
    uses: dict[str, int] = field(default_factory=dict)
    """How often each name is called, or follows a member access."""
    patched_attributes: frozenset[str] = frozenset()
    """Attributes that the file sets on objects from outside their classes; `*` if computed."""
    _line_ends: array[int] | None = None

    def __post_init__(self) -> None:
        stem = self.path.rpartition("/")[2].partition(".")[0]
        self.module = Definition(self, None, Form.MODULE, stem, 0, len(self.source))

    def line_at(self, position: int) -> int:
        if self._line_ends is None:
            self._line_ends = array("I", (end.end() for end in re.finditer(b"\n", self.source)))
        return bisect_right(self._line_ends, position) + 1

    def scope_at(self, position: int) -> Definition:
        """The innermost scope at a position, among the scopes that have been read."""
        around = [scope for scope in self.scopes if scope.start <= position <= scope.end]
        return min(reversed(around), key=lambda scope: scope.end - scope.start, default=self.module)
