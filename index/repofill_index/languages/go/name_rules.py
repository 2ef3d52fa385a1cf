"""Go's predeclared names, and the keys of its composite literals."""

from tree_sitter import Node

from repofill_index.languages.expressions import Attribute, Expression, Item
from repofill_index.languages.name_rules import NameRules
from repofill_index.languages.reader import Reader

_PREDECLARED = """
    _ any append bool byte cap clear close comparable complex complex64 complex128 copy delete error
    false float32 float64 imag int int8 int16 int32 int64 iota len make max min new nil panic print
    println real recover rune string true uint uint8 uint16 uint32 uint64 uintptr
"""


class GoNames(NameRules):
    predeclared = frozenset(_PREDECLARED.split())
    overriding = "structure"
    rejects_unused = True

    def key(self, reader: Reader, name: Node) -> Expression:
        element = name.parent
        pair = element.parent if element and element.type == "literal_element" else None
        if pair is None or pair.child_by_field_name("key") != element:
            return None
        return Attribute(_type_of(reader, pair.parent), reader.text(name))


def _type_of(reader: Reader, body: Node | None) -> Expression:
    """The type of a composite literal. A nested literal may take it from the outer one."""
    holder = body.parent if body else None
    if holder is None:
        return None
    if holder.type == "composite_literal":
        return reader.written_type(holder)
    outer = holder.parent
    is_keyed = outer is not None and outer.type == "keyed_element"
    return Item(_type_of(reader, outer.parent if outer and is_keyed else outer))
