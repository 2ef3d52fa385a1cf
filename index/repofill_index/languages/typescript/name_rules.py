"""TypeScript's and JavaScript's rules for keys in literals, patterns and JSX elements."""

from tree_sitter import Node

from repofill_index.languages.expressions import (
    NOTHING,
    Argument,
    Attribute,
    Expression,
    Item,
    Name,
)
from repofill_index.languages.name_rules import NameRules
from repofill_index.languages.nodes import first, last, parts
from repofill_index.languages.reader import Reader
from repofill_index.languages.typescript.assignments import COMMONJS_EXPORTS

_TRANSPARENT_NODES = ("parenthesized_expression", "ternary_expression", "binary_expression")


class TypeScriptNames(NameRules):
    shorthands = frozenset(
        {"shorthand_property_identifier", "shorthand_property_identifier_pattern"}
    )
    allows_fewer_arguments = has_explicit_exports = True

    def key(self, reader: Reader, name: Node) -> Expression:
        entry, text = name.parent, reader.text(name)
        if entry and entry.type == "jsx_attribute" and entry.parent:
            is_built_in = reader.field_text(entry.parent, "name").islower()
            props = Argument(reader.callee(entry.parent))
            return NOTHING if is_built_in else Attribute(props, text)
        if entry is None or name.type not in (*self.shorthands, "property_identifier"):
            return None
        holder = entry if entry.type in ("object", "object_pattern") else entry.parent
        if holder is None or holder.type not in ("object", "object_pattern"):
            return None
        if holder.type == "object_pattern":
            return Attribute(_destructured_value(reader, holder), text)
        # In `module.exports = { a }`, the key is the variable of the same name.
        is_exported = holder.parent and reader.field_text(holder.parent, "left") in COMMONJS_EXPORTS
        if is_exported and (entry == holder or reader.text(last(entry)) == text):
            return Name(text)
        return Attribute(_expected_of(reader, holder), text)

    def quoted(self, reader: Reader, string: Node, start: int, end: int) -> Expression:
        """The member that an indexed type such as `Options["tags"]` names."""
        literal = string.parent and string.parent.parent
        lookup = literal and literal.parent
        if lookup is None or lookup.type != "lookup_type" or string.byte_range != (start, end):
            return None
        return Attribute(reader.instance(first(lookup)), reader.text(string))


def _destructured_value(reader: Reader, pattern: Node) -> Expression:
    holder = pattern.parent
    if holder is None:
        return None
    if holder.type == "pair_pattern" and holder.parent:
        return Attribute(_destructured_value(reader, holder.parent), reader.text(first(holder)))
    if holder.type == "for_in_statement":
        return Item(reader.expression(holder.child_by_field_name("right")))
    if written := reader.written_type(holder):
        return written
    if holder.type in ("variable_declarator", "assignment_expression"):
        return reader.expression(last(holder))
    given = (each for each in reader.scope.parameters if each.start == pattern.start_byte)
    return next((parameter.value for parameter in given), None)


def _expected_of(reader: Reader, value: Node) -> Expression:
    """An expression of the type that is expected where the value is written."""
    holder = value.parent
    if holder is None or holder.parent is None:
        return None
    match holder.type:
        case "as_expression" | "satisfies_expression":
            return reader.instance(last(holder))
        case "arguments":
            return Argument(reader.callee(holder.parent), parts(holder).index(value))
        case "pair":
            return Attribute(_expected_of(reader, holder.parent), reader.text(first(holder)))
        case "array":
            return Item(_expected_of(reader, holder))
        case "assignment_expression":
            return reader.expression(first(holder))
        case "return_statement" | "arrow_function":
            while holder.parent and holder.child_by_field_name("parameters") is None:
                holder = holder.parent
            return reader.instance(holder.child_by_field_name("return_type"))
    if holder.type in _TRANSPARENT_NODES:
        return _expected_of(reader, holder)
    return reader.written_type(holder)
