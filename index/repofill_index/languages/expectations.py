"""Finds the type or the keys that the code around a node expects there, in any grammar."""

import re
from dataclasses import dataclass

from tree_sitter import Node

from repofill_index.languages.expressions import (
    Argument,
    Attribute,
    Call,
    Expression,
    Imported,
    Instance,
    Item,
    Unwrapped,
    dotted,
)
from repofill_index.languages.facts import CALLABLE_FORMS, Inline
from repofill_index.languages.nodes import child_by_fields, child_of_type, first, last, parts
from repofill_index.languages.reader import Reader

# How many tree levels above a value the declaration or call that gives it a type may be.
MAX_NESTING = 14

# Nodes that pass the type expected of them on to their children.
_TRANSPARENT_NODES = frozenset(
    """parenthesized_expression await await_expression jsx_expression expression_list
    literal_element unary_expression reference_expression case_pattern dotted_name union_pattern
    match_pattern or_pattern switch_label constant_pattern pattern match_condition_list
    spread_element pointer_expression condition_clause
    """.split()  # noqa: SIM905
)
_BRANCHING = ("ternary_expression", "conditional_expression", "conditional")
_LISTS = (
    "array",
    "list",
    "tuple",
    "array_expression",
    "array_initializer",
    "collection_expression",
)
_RETURNS = ("return_statement", "return_expression", "return", "arrow_expression_clause")
_ARGUMENT_LISTS = ("arguments", "argument_list", "value_arguments")
# Nodes in which a name says which field or parameter a value is for.
_PAIRS = frozenset(
    """pair keyword_argument keyed_element field_initializer jsx_attribute initializer_pair
    argument value_argument
    """.split()  # noqa: SIM905
)
_RECORDS = frozenset(
    """object dictionary set literal_value field_initializer_list initializer_expression
    initializer_list jsx_opening_element jsx_self_closing_element object_pattern
    """.split()  # noqa: SIM905
)
_ASSIGNMENTS = frozenset(
    """assignment assignment_expression assignment_statement comparison_operator variable_declarator
    init_declarator let_declaration var_spec const_spec const_item public_field_definition
    typed_default_parameter required_parameter property_declaration is_pattern_expression
    """.split()  # noqa: SIM905
)
_COMPARISONS = ("==", "!=", "===", "!==", "||", "??")
_ARMS = frozenset(
    """case_clause switch_case switch_rule switch_block_statement_group switch_section match_arm
    switch_expression_arm expression_case case_statement when when_entry
    match_conditional_expression
    """.split()  # noqa: SIM905
)
_SWITCHES = re.compile(r"(?:match|switch|when)_(?:statement|expression)$|^case$")
_IMPORT_LISTS = ("import_statement", "export_statement", "import_from_statement")


@dataclass(frozen=True, slots=True)
class Expectation:
    value: Expression = None
    """An expression of the type that is expected."""
    keys_of: Expression = None
    """An expression whose member names are expected, as fields, props or imported names."""
    written: frozenset[str] = frozenset()
    """The keys or keywords that are already in the same list."""
    is_argument: bool = False
    position: int = 0
    """The index among a call's arguments."""
    is_case_label: bool = False


def expectation_at(reader: Reader, node: Node | None) -> Expectation:
    """What the surrounding code expects at a node. `reader` must be in the node's scope."""
    if node is None or node.parent is None:
        return Expectation()
    item, holder = node, node.parent
    while holder.parent and len(parts(holder)) == 1 and holder.type not in _RECORDS:
        if holder.type in (*_ARGUMENT_LISTS, *_LISTS, "named_imports", "export_clause", "use_list"):
            break
        item, holder = holder, holder.parent
    if holder.type in _PAIRS and item == first(holder) and holder.parent:
        item, holder = holder, holder.parent
    written = frozenset(_key_of(reader, each) for each in parts(holder) if each != item)
    if (module := _imported_from(reader, holder, item)) is not None:
        return Expectation(keys_of=module, written=written)
    if holder.type in _RECORDS:
        owner = _owner(reader, holder, 0)
        # In Go, a list literal has the same syntax as a struct literal, so expect an element too.
        return Expectation(Item(owner) if "value" in holder.type else None, owner, written)
    value = _expected_value(reader, node, 0)
    if holder.type in _ARGUMENT_LISTS:
        keywords = (each for each in parts(holder) if len(parts(each)) > 1 and each.type in _PAIRS)
        written = frozenset(_key_of(reader, each) for each in keywords)
        position = _position(holder, item)
        return Expectation(value, written=written, is_argument=True, position=position)
    return Expectation(value, is_case_label=node.parent.type == "switch_label")


def _expected_value(reader: Reader, node: Node, depth: int) -> Expression:
    """An expression of the type that is expected at the node."""
    parent = node.parent
    if parent is None or depth > MAX_NESTING:
        return None
    kind, is_first, is_alone = parent.type, node == first(parent), len(parts(parent)) == 1
    if (
        kind in _TRANSPARENT_NODES
        or (kind in _PAIRS and is_alone)
        or (kind in _BRANCHING and not is_first)
    ):
        return _expected_value(reader, parent, depth + 1)
    if kind in _LISTS:
        whole = _expected_value(reader, parent, depth + 1)
        is_test = parent.parent is not None and parent.parent.type == "comparison_operator"
        return whole if is_test else whole and Item(whole)
    if kind in _RETURNS or (kind == "arrow_function" and node == last(parent)):
        return Unwrapped(Call(Inline(reader.scope.enclosing(CALLABLE_FORMS) or reader.scope)))
    if kind in _ARGUMENT_LISTS and parent.parent is not None:
        if parent.parent.type in _RETURNS:
            return _expected_value(reader, parent, depth + 1)
        return Argument(reader.callee(parent.parent), _position(parent, node))
    if kind in _RECORDS:
        return Item(_owner(reader, parent, depth))
    holder = parent.parent
    if holder is not None and not is_first and (kind in _PAIRS or holder.type in _RECORDS):
        if holder.type in _ARGUMENT_LISTS and holder.parent is not None:
            return Argument(reader.callee(holder.parent), keyword=_key_of(reader, parent))
        return Attribute(_owner(reader, holder, depth), _key_of(reader, parent))
    if kind in _ARMS:
        is_label = is_first or reader.source.endswith(b",", 0, node.start_byte - 1)
        return _subject(reader, parent) if is_label else None
    is_comparison = reader.field_text(parent, "operator") in _COMPARISONS
    if (kind in _ASSIGNMENTS or is_comparison) and not is_first:
        return _declared_type(reader, parent) or reader.expression(_sole(first(parent)))
    is_function_body = kind == "block" and holder and holder.type == "function_item"
    return Call(Inline(reader.scope)) if is_function_body and node == last(parent) else None


def _owner(reader: Reader, record: Node, depth: int) -> Expression:
    """An expression of the type whose fields a record literal sets."""
    parent = record.parent
    if record.type.startswith("jsx_"):
        return Argument(reader.callee(record))
    if parent is None:
        return None
    if record.type == "object_pattern":
        return reader.written_type(parent) or reader.expression(parent.child_by_field_name("value"))
    if parent.type in reader.calls and isinstance(made := reader.expression(parent), Instance):
        return made
    return _expected_value(reader, record, depth + 1)


def _declared_type(reader: Reader, declarator: Node) -> Expression:
    """A variable's written type, from beside its name or from the start of its declaration."""
    variable = child_of_type(declarator, "variable_declaration")
    if variable is not None and declarator.type == "property_declaration":
        return reader.instance(last(variable))
    declaration = declarator.parent if declarator.type.endswith("declarator") else None
    return reader.written_type(declarator) or (declaration and reader.written_type(declaration))


def _subject(reader: Reader, arm: Node) -> Expression:
    for switch in (arm.parent, arm.parent and arm.parent.parent):
        if switch is not None and _SWITCHES.search(switch.type):
            subject = child_by_fields(switch, ("subject", "value", "condition")) or first(switch)
            return reader.expression(subject) or reader.expression(last(subject))
    return None


def _imported_from(reader: Reader, holder: Node, item: Node) -> Expression:
    """The module that an import's list of names is taken from."""
    statement = holder.parent
    if holder.type == "import_from_statement" and item != first(holder):
        return Imported(reader.field_text(holder, "module_name"))
    if holder.type == "use_list" and statement is not None:
        names: list[str] = []
        while statement.parent and statement.parent.type == "use_list" and statement.parent.parent:
            names[:0] = reader.field_text(statement, "path").split("::")
            statement = statement.parent.parent
        return dotted(reader.expression(statement.child_by_field_name("path")), names)
    if holder.type not in ("named_imports", "export_clause") or statement is None:
        return None
    statement = statement if statement.type in _IMPORT_LISTS else statement.parent
    source = reader.field_text(statement, "source") if statement else ""
    return Imported(source[1:-1]) if source else None


def _position(holder: Node, item: Node) -> int:
    return sum(each.start_byte < item.start_byte for each in parts(holder))


def _key_of(reader: Reader, entry: Node) -> str:
    return reader.text(first(entry) or entry).strip("\"'.:")


def _sole(node: Node | None) -> Node | None:
    return first(node) if node is not None and node.type == "expression_list" else node
