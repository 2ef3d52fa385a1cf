"""Java's rules for overloads, and for names in annotations and `case` labels."""

from typing import ClassVar

from tree_sitter import Node

from repofill_index.languages.expressions import LIST, Attribute, Either, Expression, Instance, Name
from repofill_index.languages.name_rules import NameRules
from repofill_index.languages.nodes import child_of_type, first
from repofill_index.languages.reader import Reader

# Java's numeric types. Each accepts the types before it, and their boxed forms.
_NUMBERS = ("byte", "short", "char", "int", "long", "float", "double")
_BOXES = ("Byte", "Short", "Character", "Integer", "Long", "Float", "Double")
_LITERALS = {
    "string_literal": "String",
    "character_literal": "char",
    "true": "boolean",
    "false": "boolean",
}


class JavaNames(NameRules):
    has_separate_methods = names_file_after_class = True
    conversions: ClassVar = {
        **{"String": (), LIST: (), "boolean": ("Boolean",), "Boolean": ("boolean",)},
        **{name: _NUMBERS[:at] + _BOXES[: at + 1] for at, name in enumerate(_NUMBERS)},
        **{box: (name,) for box, name in zip(_BOXES, _NUMBERS, strict=True)},
    }

    def argument(self, reader: Reader, node: Node) -> Expression:
        suffix, name = reader.text(node)[-1:].lower(), _LITERALS.get(node.type)
        if node.type.endswith("integer_literal"):
            name = "long" if suffix == "l" else "int"
        elif node.type.endswith("floating_point_literal"):
            name = "float" if suffix == "f" else "double"
        elif node.type == "binary_expression" and reader.field_text(node, "operator") == "+":
            name = "String" if child_of_type(node, "string_literal") else None
        return Instance(Name(name)) if name else reader.expression(node)

    def key(self, reader: Reader, name: Node) -> Expression:
        node, text = name.parent, reader.text(name)
        if node and node.type == "element_value_pair" and name == first(node):
            annotation = node.parent.parent if node.parent else None
            return Attribute(Instance(reader.expression(first(annotation))), text)
        if node is None or node.type != "switch_label":
            return None
        while node and node.type != "switch_expression":
            node = node.parent
        # In a `case` label, an enum's constant needs no qualifier.
        return Either((Attribute(reader.expression(first(node)), text), Name(text)))
