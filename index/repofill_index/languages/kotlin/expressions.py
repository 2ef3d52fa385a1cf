"""Kotlin's expressions and types."""

from tree_sitter import Node

from repofill_index.languages.expressions import (
    Attribute,
    Call,
    Either,
    Expression,
    Instance,
    Name,
    This,
    dotted_name,
    last_name,
    list_of,
)
from repofill_index.languages.reader import Reader, child_of_type, first, last, parts

TYPES = ("user_type", "nullable_type", "function_type", "parenthesized_type", "non_nullable_type")

_GIVES_RECEIVER = frozenset({"apply", "also", "takeIf", "takeUnless"})
_GIVES_ARGUMENT = frozenset({"lazy", "requireNotNull", "checkNotNull", "remember"})


class KotlinExpressions(Reader):
    express_parenthesized_expression = express_unary_expression = Reader.first_expression
    express_property_delegate = Reader.first_expression
    express_value_argument = express_function_body = express_block = Reader.last_expression
    express_annotated_lambda = express_when_entry = express_getter = Reader.last_expression
    express_return_expression = express_when_subject = Reader.last_expression
    express_super_expression = Reader.base
    express_string_literal = express_number_literal = Reader.literal
    express_if_expression = express_when_expression = Reader.either_branch
    express_as_expression = Reader.last_instance
    express_index_expression = Reader.item_of_first

    def express_identifier(self, node: Node) -> Expression:
        return self.nothing(node) if self.text(node) == "null" else self.name(node)

    def express_this_expression(self, node: Node) -> Expression:
        return self.named_instance(parts(node)[0]) if parts(node) else This()

    def express_navigation_expression(self, node: Node) -> Expression:
        base, name = self.expression(first(node)), self.text(last(node))
        is_class = isinstance(base, Instance) and last_name(base) == "<class>"
        if name == "class":
            return Instance(Name("<class>"), (Instance(base),))
        return base if name == "Companion" or is_class else Attribute(base, name)

    def express_call_expression(self, node: Node) -> Expression:
        callee, trailing = self.expression(first(node)), child_of_type(node, "annotated_lambda")
        if trailing and isinstance(callee, Call):
            return callee
        arguments = self.expressions(child_of_type(node, "value_arguments"))
        name = last_name(callee)
        if name in _GIVES_RECEIVER and isinstance(callee, Attribute):
            return callee.base
        if name in _GIVES_ARGUMENT:
            return arguments[0] if arguments else self.expression(last(last(trailing)))
        written = self.instances(child_of_type(node, "type_arguments"))
        if isinstance(callee, Name) and name.lower().endswith(("listof", "setof", "arrayof")):
            return list_of(next(iter(written + arguments), None))
        if written and name[:1].isupper():
            return Instance(callee, written)
        return Call(callee, arguments, (), written)

    def express_binary_expression(self, node: Node) -> Expression:
        return Either(self.expressions(node)) if child_of_type(node, "?:") else None

    def express_constructor_invocation(self, node: Node) -> Expression:
        return self.instance(first(node))

    type_nullable_type = type_parenthesized_type = type_non_nullable_type = Reader.first_instance
    type_delegation_specifier = type_constructor_invocation = Reader.first_instance
    type_explicit_delegation = Reader.first_instance
    type_type_projection = type_parameter = Reader.last_instance

    def type_user_type(self, node: Node) -> Expression:
        names = [self.text(part) for part in parts(node) if part.type == "identifier"]
        arguments = self.instances(child_of_type(node, "type_arguments"))
        return Instance(dotted_name(names), arguments) if names else None

    def type_function_type(self, node: Node) -> Expression:
        given = self.instances(child_of_type(node, "function_type_parameters"))
        return Instance(Name("Func"), (*given, self.instance(last(node))))

    def declared_type(self, node: Node | None) -> Expression:
        return self.instance(child_of_type(node, *TYPES))
