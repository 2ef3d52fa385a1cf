"""Ruby's expressions."""

from tree_sitter import Node

from repofill_index.languages.expressions import (
    GLOBAL_NAMESPACE,
    Attribute,
    Call,
    Either,
    Expression,
    Instance,
    Name,
    This,
    map_of,
)
from repofill_index.languages.facts import CALLABLE_FORMS, Definition
from repofill_index.languages.reader import Reader, first, last

_GIVES_RECEIVER = frozenset({"tap", "dup", "clone", "freeze", "itself"})


class RubyExpressions(Reader):
    express_constant = Reader.name
    express_self = Reader.this
    express_nil = Reader.nothing
    express_string = express_integer = express_simple_symbol = Reader.literal
    express_true = express_false = express_regex = Reader.literal
    express_conditional = express_if = express_unless = Reader.either_branch
    express_parenthesized_statements = express_body_statement = Reader.last_expression
    express_assignment = express_operator_assignment = express_block_body = Reader.last_expression
    express_then = express_else = express_begin = express_argument_list = Reader.last_expression
    express_block = express_do_block = express_return = Reader.last_expression
    express_if_modifier = express_unless_modifier = Reader.first_expression
    express_element_reference = Reader.item_of_first
    express_array = Reader.list_expression

    def express_identifier(self, node: Node) -> Expression:
        """A bare identifier is a local if one has its name, and otherwise a method call."""
        name = self.text(node)
        scope: Definition | None = self.scope
        while scope:
            if any(each.form not in CALLABLE_FORMS for each in scope.named(name)):
                return Name(name)
            scope = scope.parent
        return This() if name == "new" else Call(Name(name))

    def express_instance_variable(self, node: Node) -> Expression:
        is_in_class = self.scope.this_class()
        return Attribute(This(), self.text(node)) if is_in_class else self.name(node)

    express_class_variable = express_instance_variable

    def express_scope_resolution(self, node: Node) -> Expression:
        scope = node.child_by_field_name("scope")
        base = self.expression(scope) if scope else GLOBAL_NAMESPACE
        return Attribute(base, self.field_text(node, "name"))

    def express_call(self, node: Node) -> Expression:
        receiver, name = node.child_by_field_name("receiver"), self.field_text(node, "method")
        base = self.expression(receiver) if receiver else This()
        if name == "new":
            return Instance(base)
        if name == "class" or name in _GIVES_RECEIVER:
            return This(instance=False) if name == "class" and base == This() else base
        callee = Attribute(base, name) if receiver else Name(name)
        return Call(callee, self.expressions(node.child_by_field_name("arguments")))

    def express_binary(self, node: Node) -> Expression:
        is_choice = self.field_text(node, "operator") in ("||", "or")
        return Either(self.expressions(node)) if is_choice else None

    def express_hash(self, node: Node) -> Expression:
        return map_of(None, self.expression(last(first(node))))

    type_constant = type_scope_resolution = Reader.named_instance
    type_superclass = Reader.first_instance
    type_exceptions = Reader.union_instance
