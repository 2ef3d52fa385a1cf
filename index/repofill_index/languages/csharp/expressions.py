"""C#'s expressions and types."""

from tree_sitter import Node

from repofill_index.languages.expressions import Attribute, Call, Expression, Instance, Item, Name
from repofill_index.languages.reader import MAX_DEPTH, Reader, child_of_type, first, last, parts


class CSharpExpressions(Reader):
    express_identifier = Reader.name
    express_parenthesized_expression = express_postfix_unary_expression = Reader.first_expression
    express_generic_name = express_with_expression = Reader.first_expression
    express_this = Reader.this
    express_base = Reader.base
    express_null_literal = Reader.nothing
    express_argument = express_conditional_access_expression = Reader.last_expression
    express_alias_qualified_name = Reader.last_expression
    express_object_creation_expression = express_cast_expression = Reader.written_type
    express_array_creation_expression = Reader.written_type
    express_as_expression = Reader.last_instance
    express_conditional_expression = Reader.either_branch
    express_await_expression = Reader.unwrapped_first
    express_binary_expression = Reader.coalescing_expression

    def express_member_access_expression(self, node: Node) -> Expression:
        return Attribute(self.expression(node.child(0)), self._simple_name(last(node)))

    express_qualified_name = express_member_access_expression

    def express_member_binding_expression(self, node: Node) -> Expression:
        """Handles `.b` in `a?.b`, whose receiver is further up the tree."""
        inner: Node | None = node
        for _ in range(MAX_DEPTH):
            outer = inner.parent if inner else None
            if outer and outer.type == "conditional_access_expression" and outer.child(0) != inner:
                return Attribute(self.expression(outer.child(0)), self._simple_name(last(node)))
            inner = outer
        return None

    def express_invocation_expression(self, node: Node) -> Expression:
        function = node.child_by_field_name("function")
        name = (function.child_by_field_name("name") or function) if function else None
        type_arguments = self.instances(child_of_type(name, "type_argument_list"))
        return Call(self.expression(function), self.expressions(last(node)), (), type_arguments)

    def express_element_access_expression(self, node: Node) -> Expression:
        return Item(self.expression(node.child(0)))

    type_identifier = Reader.named_instance
    type_nullable_type = type_ref_type = type_tuple_element = Reader.first_instance
    type_primary_constructor_base_type = Reader.first_instance
    type_array_type = Reader.list_instance
    type_tuple_type = Reader.tuple_instance

    def type_generic_name(self, node: Node) -> Expression:
        name = node.child_by_field_name("name") or node
        arguments = self.instances(child_of_type(name, "type_argument_list"))
        return Instance(self.expression(node), arguments)

    type_qualified_name = type_generic_name

    def type_predefined_type(self, node: Node) -> Expression:
        return Instance(Name(f"<{self.text(node)}>"))

    def _simple_name(self, node: Node | None) -> str:
        return self.text(first(node) if parts(node) else node)
