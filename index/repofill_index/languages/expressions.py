"""The part of an expression that decides its type, in the same form for every language.

`None` stands for an expression that says nothing. A written type is an `Instance`.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias


class Term:
    """Each kind of expression is a frozen dataclass that derives from this."""

    __slots__ = ()


Expression: TypeAlias = Term | None


@dataclass(frozen=True, slots=True)
class Name(Term):
    name: str


@dataclass(frozen=True, slots=True)
class Attribute(Term):
    base: Expression
    name: str


@dataclass(frozen=True, slots=True)
class Call(Term):
    callee: Expression
    arguments: tuple[Expression, ...] = ()
    keywords: tuple[tuple[str, Expression], ...] = ()
    type_arguments: tuple[Expression, ...] = ()


@dataclass(frozen=True, slots=True)
class Instance(Term):
    """A value of the named type."""

    type: Expression
    arguments: tuple[Expression, ...] = ()


@dataclass(frozen=True, slots=True)
class Item(Term):
    """`base[...]`, or with a position, that part of a tuple."""

    base: Expression
    position: int | None = None


@dataclass(frozen=True, slots=True)
class Each(Term):
    """What a loop over `base` gives."""

    base: Expression


@dataclass(frozen=True, slots=True)
class Unwrapped(Term):
    """What a promise, an option or a context manager holds, or the first of `methods` returns."""

    base: Expression
    methods: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Either(Term):
    options: tuple[Expression, ...]


@dataclass(frozen=True, slots=True)
class Imported(Term):
    """The module that the language's import rules find for `specifier`."""

    specifier: str


@dataclass(frozen=True, slots=True)
class This(Term):
    """The object that a method runs on, or its class."""

    instance: bool = True


@dataclass(frozen=True, slots=True)
class Super(Term):
    pass


@dataclass(frozen=True, slots=True)
class Fields(Term):
    """The scope that holds the fields of the struct or enum variant that a pattern names."""

    path: Expression


@dataclass(frozen=True, slots=True)
class CallbackParameter(Term):
    """Parameter `index` of a function that is passed to `callee` as argument `position`."""

    callee: Expression
    position: int
    index: int


@dataclass(frozen=True, slots=True)
class Argument(Term):
    """What `callee` takes at that position, or for that keyword."""

    callee: Expression
    position: int = 0
    keyword: str = ""


@dataclass(frozen=True, slots=True)
class OneOf(Term):
    """A type that only these strings have."""

    strings: tuple[str, ...]


# Null, which unlike an unknown expression adds no possibility to a union.
NOTHING = Either(())
# A number, a string or the like: known, and with no members in the repository.
LITERAL = Instance(Name("<literal>"))
# Where a fully qualified name starts, in the languages that have namespaces.
GLOBAL_NAMESPACE = Imported("")
# The names of built-in containers, spelled so that no definition can shadow them.
LIST, MAP, TUPLE = "<list>", "<map>", "<tuple>"


def list_of(element: Expression) -> Instance:
    return Instance(Name(LIST), (element,))


def map_of(key: Expression, value: Expression) -> Instance:
    return Instance(Name(MAP), (key, value))


def tuple_of(parts: tuple[Expression, ...]) -> Instance:
    return Instance(Name(TUPLE), parts)


def with_arguments(instance: Expression, arguments: tuple[Expression, ...]) -> Expression:
    return Instance(instance.type, arguments) if isinstance(instance, Instance) else instance


def dotted(base: Expression, names: list[str]) -> Expression:
    for name in names:
        base = Attribute(base, name)
    return base


def dotted_name(names: list[str]) -> Expression:
    return dotted(Name(names[0]), names[1:])


def last_name(expression: Expression) -> str:
    """`C` for `a.b.C`, `C<T>` and `C()`; empty where there is no such name."""
    while isinstance(expression, Instance | Call):
        expression = expression.type if isinstance(expression, Instance) else expression.callee
    return expression.name if isinstance(expression, Name | Attribute) else ""
