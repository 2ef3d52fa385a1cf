"""TypeScript's and JavaScript's expressions and types."""

from tree_sitter import Node

from repofill_index.languages.expressions import (
    LITERAL,
    NOTHING,
    Attribute,
    Call,
    Either,
    Expression,
    Imported,
    Instance,
    Item,
    Name,
    OneOf,
    last_name,
)
from repofill_index.languages.nodes import child_of_type, first, last, parts
from repofill_index.languages.reader import MAX_ARGUMENTS, Reader

# Functions whose result has the members of their first argument.
_IDENTITY_CALLS = frozenset(
    {"freeze", "assign", "seal", "reactive", "memo", "forwardRef", "$state", "$derived"}
)
_VUE_REFS = frozenset({"ref", "shallowRef"})
_READ_IN_PLACE = ("object", "function", "function_expression")


class TypeScriptExpressions(Reader):
    express_identifier = express_type_identifier = Reader.name
    express_shorthand_property_identifier = Reader.name
    express_parenthesized_expression = express_non_null_expression = Reader.first_expression
    express_satisfies_expression = Reader.first_expression
    express_this = Reader.this
    express_super = Reader.base
    express_null = express_undefined = Reader.nothing
    express_string = express_number = express_template_string = express_true = Reader.literal
    express_false = Reader.literal
    express_ternary_expression = Reader.either_branch
    express_assignment_expression = Reader.last_expression
    express_await_expression = Reader.unwrapped_first
    express_array = Reader.list_expression

    def express_member_expression(self, node: Node) -> Expression:
        base, name = self.expression(first(node)), self.text(last(node))
        return Instance(base) if name == "prototype" else Attribute(base, name)

    express_nested_identifier = express_nested_type_identifier = express_member_expression

    def express_call_expression(self, node: Node) -> Expression:
        function = node.child_by_field_name("function")
        arguments = parts(node.child_by_field_name("arguments"))[:MAX_ARGUMENTS]
        if self.text(function) in ("require", "import") and arguments:
            return Imported(self.text(arguments[0]).strip("\"'`"))
        callee = self.expression(function)
        written = self.instances(node.child_by_field_name("type_arguments"))
        if last_name(callee) == "forwardRef" and len(written) > 1:
            return Instance(Name("FC"), written[1:])
        if last_name(callee) in _IDENTITY_CALLS and arguments:
            return written[0] if written else self.expression(arguments[0])
        if last_name(callee) in _VUE_REFS and (written or arguments):
            return Instance(Name("<ref>"), written or (self.expression(arguments[0]),))
        # Skip literals and callbacks among the arguments: they are read when they are visited.
        given = tuple(
            None if part.type.endswith(_READ_IN_PLACE) else self.expression(part)
            for part in arguments
        )
        return Call(callee, given, (), written)

    def express_new_expression(self, node: Node) -> Expression:
        constructor = self.expression(node.child_by_field_name("constructor"))
        return Instance(constructor, self.instances(node.child_by_field_name("type_arguments")))

    def express_jsx_opening_element(self, node: Node) -> Expression:
        return Call(self.expression(node.child_by_field_name("name")))

    express_jsx_self_closing_element = express_jsx_opening_element

    def express_as_expression(self, node: Node) -> Expression:
        asserted = self.instance(last(node)) if len(parts(node)) > 1 else None
        return asserted or self.expression(first(node))

    def express_subscript_expression(self, node: Node) -> Expression:
        index = self.field_text(node, "index")
        position = int(index) if len(index) == 1 and index.isdecimal() else None
        return Item(self.expression(first(node)), position)

    def express_binary_expression(self, node: Node) -> Expression:
        operator = self.field_text(node, "operator")
        if operator == "&&":
            return self.expression(last(node))
        return Either(self.expressions(node)) if operator in ("||", "??") else None

    type_type_annotation = type_parenthesized_type = type_readonly_type = Reader.first_instance
    type_constraint = Reader.first_instance
    type_type_identifier = type_nested_type_identifier = type_identifier = Reader.named_instance
    type_member_expression = Reader.named_instance
    type_type_query = Reader.first_expression
    type_this_type = Reader.this
    type_array_type = Reader.list_instance
    type_tuple_type = Reader.tuple_instance
    type_intersection_type = Reader.union_instance

    def type_literal_type(self, node: Node) -> Expression:
        return OneOf((self.text(node)[1:-1],)) if child_of_type(node, "string") else NOTHING

    def type_union_type(self, node: Node) -> Expression:
        """Flattens a union, which the grammar nests to the left, and merges its string literals."""
        options: list[Node] = []
        while node.type == "union_type" and parts(node):
            node, *right = parts(node)
            options += right
        types = [self.instance(each) for each in (node, *reversed(options))]
        strings = tuple(text for each in types if isinstance(each, OneOf) for text in each.strings)
        others = [each for each in types if not isinstance(each, OneOf)][:MAX_ARGUMENTS]
        return Either((OneOf(strings), *others) if strings else tuple(others))

    def type_predefined_type(self, node: Node) -> Expression:
        return None if self.text(node) in ("any", "unknown") else LITERAL

    def type_generic_type(self, node: Node) -> Expression:
        generic, arguments = self.expression(first(node)), self.instances(last(node))
        if generic == Name("ReturnType") and arguments:
            return Call(arguments[0])
        is_same = generic == Name("VariantProps") and arguments
        return arguments[0] if is_same else Instance(generic, arguments)

    def type_conditional_type(self, node: Node) -> Expression:
        return Either(self.instances(node)[2:])

    def type_lookup_type(self, node: Node) -> Expression:
        base, key = self.instance(first(node)), self.text(last(node))
        return Attribute(base, key[1:-1]) if key.startswith(("'", '"')) else Item(base)
