"""What a name stands for in one language, where looking it up in its scope doesn't tell."""

from collections.abc import Collection, Mapping, Sequence
from typing import ClassVar, Literal

from tree_sitter import Node

from repofill_index.languages.expressions import Expression
from repofill_index.languages.reader import Reader


class NameRules:
    shorthands: ClassVar[frozenset[str]] = frozenset()
    """The node types, of a name or of its parent, in which it is both a key and a variable."""
    predeclared: ClassVar[frozenset[str]] = frozenset()
    """Names that are always in scope, besides those that the `ImportStyle` knows."""
    overriding: ClassVar[Literal["classes", "traits", "structure"]] = "classes"
    """What makes two methods one: a base class, a trait that is implemented, or a method set."""
    named_argument: ClassVar[str] = ""
    """The format of an argument that names its parameter, if there is one."""
    has_docstrings: ClassVar[bool] = False
    rejects_unused: ClassVar[bool] = False
    """A local or an import that nothing uses is an error."""
    allows_fewer_arguments: ClassVar[bool] = False
    """A call may leave out parameters that have no default, and an override may too."""
    has_separate_methods: ClassVar[bool] = False
    """A name that is called is never a variable's."""
    conversions: ClassVar[Mapping[str, Collection[str]]] = {}
    """For each type that nothing derives from, the others whose values it takes.

    It is empty where a program can define conversions of its own.
    """
    has_explicit_exports: ClassVar[bool] = False
    """A wildcard doesn't pass on what a module merely imports."""
    names_file_after_class: ClassVar[bool] = False

    def key(self, reader: Reader, name: Node) -> Expression:
        """What a key stands for: an `Attribute` of its literal's type. None if it is no key.

        `NOTHING` says that the name refers to no declaration, as in a module's path.
        """
        return None

    def quoted(self, reader: Reader, string: Node, start: int, end: int) -> Expression:
        """What the word between two positions stands for, where a string holds code."""
        return None

    def argument(self, reader: Reader, node: Node) -> Expression:
        """Its value, as far as that tells overloads apart."""
        return reader.expression(node)

    def is_moved(self, written_type: str) -> bool:
        """Whether a variable of that type may be unusable once it has been passed on."""
        return False

    def expand_macros(self, source: bytes, root: Node, positions: Sequence[int]) -> bytes:
        """A text of the same length in which the code at those positions can be parsed."""
        return source


class NamedWithColon(NameRules):
    named_argument = "{}: "


class NamedWithEquals(NameRules):
    named_argument = "{} = "
