"""C's and C++'s expressions and types. A pointer is treated as what it points to."""

from tree_sitter import Node

from repofill_index.languages.expressions import (
    Attribute,
    Call,
    Each,
    Expression,
    Instance,
    Name,
    Unwrapped,
    last_name,
)
from repofill_index.languages.reader import MAX_DEPTH, Reader, first, last


class CExpressions(Reader):
    express_identifier = express_type_identifier = express_namespace_identifier = Reader.name
    express_parenthesized_expression = express_update_expression = Reader.first_expression
    express_template_function = express_template_type = Reader.first_expression
    express_this = Reader.this
    express_new_expression = express_cast_expression = Reader.written_type
    express_compound_literal_expression = Reader.written_type
    express_conditional_expression = Reader.either_branch
    express_subscript_expression = Reader.item_of_first

    def express_field_expression(self, node: Node) -> Expression:
        return Attribute(
            self.expression(first(node)), self.field_text(node, "field").partition("<")[0]
        )

    def express_qualified_identifier(self, node: Node) -> Expression:
        path: Expression = None
        for part in self.qualified_parts(node):
            name = self.text(part).partition("<")[0]
            path = Attribute(path, name) if path else Name(name)
        return path

    def express_call_expression(self, node: Node) -> Expression:
        function = node.child_by_field_name("function")
        callee, arguments = self.expression(function), self.expressions(last(node))
        if last_name(callee) == "move" and arguments:
            return arguments[0]
        return Call(callee, arguments, (), self._template_arguments(function))

    def express_pointer_expression(self, node: Node) -> Expression:
        return Unwrapped(self.expression(last(node)))

    type_type_descriptor = Reader.written_type
    type_type_identifier = Reader.named_instance
    type_primitive_type = type_sized_type_specifier = Reader.literal

    def type_template_type(self, node: Node) -> Expression:
        path = self.expression(node)
        if last_name(path).endswith("iterator") and node.type == "qualified_identifier":
            container = self.qualified_parts(node)[-2:][0]
            if container.type == "template_type":
                return Each(self.instance(container))
        return Instance(path, self._template_arguments(node))

    type_qualified_identifier = type_template_type

    def qualified_parts(self, node: Node) -> list[Node]:
        """Splits a qualified name: `a`, `b<T>` and `c` for `a::b<T>::c`."""
        found: list[Node | None] = []
        rest: Node | None = node
        while rest is not None and rest.type == "qualified_identifier" and len(found) < MAX_DEPTH:
            found.append(rest.child_by_field_name("scope"))
            rest = rest.child_by_field_name("name")
        return [part for part in (*found, rest) if part is not None] or [node]

    def _template_arguments(self, name: Node | None) -> tuple[Expression, ...]:
        inner = self.qualified_parts(name)[-1] if name else None
        is_template = inner is not None and inner.type.startswith("template_")
        return self.instances(last(inner)) if is_template else ()
