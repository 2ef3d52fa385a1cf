"""Java's names that belong to a type which is written elsewhere."""

from tree_sitter import Node

from repofill_index.languages.expressions import Attribute, Either, Expression, Instance, Name
from repofill_index.languages.name_rules import NameRules
from repofill_index.languages.reader import Reader, first


class JavaNames(NameRules):
    has_separate_methods = True

    def key(self, reader: Reader, name: Node) -> Expression:
        node, text = name.parent, reader.text(name)
        if node and node.type == "element_value_pair" and name == first(node):
            annotation = node.parent.parent if node.parent else None
            return Attribute(Instance(reader.expression(first(annotation))), text)
        if node is None or node.type != "switch_label":
            return None
        while node and node.type != "switch_expression":
            node = node.parent
        # An enum's constant needs no qualifier there.
        return Either((Attribute(reader.expression(first(node)), text), Name(text)))
