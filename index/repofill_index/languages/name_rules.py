"""A language's rules for the names that a look-up in scope doesn't resolve."""

from collections.abc import Collection, Mapping, Sequence
from typing import ClassVar, Literal

from tree_sitter import Node

from repofill_index.languages.expressions import Expression
from repofill_index.languages.reader import Reader


class NameRules:
    shorthands: ClassVar[frozenset[str]] = frozenset()
    """The node types, of a name or its parent, in which the name is both a key and a variable."""
    predeclared: ClassVar[frozenset[str]] = frozenset()
    """Names that are always in scope, besides those that the `ImportStyle` knows."""
    overriding: ClassVar[Literal["classes", "traits", "structure"]] = "classes"
    """How methods override: by base classes, by implemented traits, or by method sets."""
    has_docstrings: ClassVar[bool] = False
    rejects_unused: ClassVar[bool] = False
    """An unused local or import is a compile error."""
    allows_fewer_arguments: ClassVar[bool] = False
    """A call may leave out parameters that have no default, and an override may too."""
    has_separate_methods: ClassVar[bool] = False
    """Methods and variables have separate namespaces, so a called name is never a variable."""
    conversions: ClassVar[Mapping[str, Collection[str]]] = {}
    """For each type without subtypes, the other types that convert to it implicitly.

    It is empty for languages in which a program can define its own conversions.
    """
    has_explicit_exports: ClassVar[bool] = False
    """A wildcard import doesn't include the names that the module merely imports."""
    names_file_after_class: ClassVar[bool] = False

    def key(self, reader: Reader, name: Node) -> Expression:
        """Resolves a key to an `Attribute` of its literal's type. None if the name is not a key.

        `NOTHING` means that the name refers to no declaration, as in a module's path.
        """
        return None

    def quoted(self, reader: Reader, string: Node, start: int, end: int) -> Expression:
        """Resolves the word between two positions in a string that holds code."""
        return None

    def argument(self, reader: Reader, node: Node) -> Expression:
        """An argument's expression, in enough detail to choose among overloads."""
        return reader.expression(node)

    def is_moved(self, written_type: str) -> bool:
        """Whether a variable of that type may be unusable once it has been passed on."""
        return False

    def may_reuse(self, expression: str) -> bool:
        """Whether a variable that holds the expression's value can be used more than once."""
        return True

    def expand_macros(self, source: bytes, root: Node, positions: Sequence[int]) -> bytes:
        """Rewrites macros so that the code at the positions parses. The length stays the same."""
        return source
