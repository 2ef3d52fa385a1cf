"""Expressions reduced to what decides their type, in the same form for every language.

`None` stands for an expression of unknown type. A written type is an `Instance`.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias


class Term:
    """The base class of all expressions, each of which is a frozen dataclass."""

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
    """An element of `base`, as in `base[i]`. `position` selects one part of a tuple."""

    base: Expression
    position: int | None = None


@dataclass(frozen=True, slots=True)
class Each(Term):
    """The element that a loop over `base` yields."""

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
    """The fields of the struct or enum variant that a pattern names."""

    path: Expression


@dataclass(frozen=True, slots=True)
class CallbackParameter(Term):
    """Parameter `index` of a function that is passed to `callee` as argument `position`."""

    callee: Expression
    position: int
    index: int


@dataclass(frozen=True, slots=True)
class Argument(Term):
    """The type that `callee` expects for the argument at `position`, or for `keyword`."""

    callee: Expression
    position: int = 0
    keyword: str = ""


@dataclass(frozen=True, slots=True)
class OneOf(Term):
    """A union of string literal types."""

    strings: tuple[str, ...]


# Null. Unlike an unknown expression, it adds no possible value to a union.
NOTHING = Either(())
# A number, a string or another literal, whose type has no members in the repository.
LITERAL = Instance(Name("<literal>"))
# The root of fully qualified names, in the languages that have namespaces.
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
    """The last name in an expression: `C` for `a.b.C`, `C<T>` and `C()`. Empty if it has none."""
    while isinstance(expression, Instance | Call):
        expression = expression.type if isinstance(expression, Instance) else expression.callee
    return expression.name if isinstance(expression, Name | Attribute) else ""
