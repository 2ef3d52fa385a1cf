"""Rust's expressions and types."""

from tree_sitter import Node

from repofill_index.languages.expressions import (
    Attribute,
    Call,
    Either,
    Expression,
    Imported,
    Instance,
    Item,
    Name,
    This,
    Unwrapped,
    last_name,
    with_arguments,
)
from repofill_index.languages.facts import Form, Inline
from repofill_index.languages.reader import Reader, first, last, parts

_BOXES = frozenset({"Box", "Rc", "Arc", "RefCell", "Cell", "Mutex", "RwLock"})
_VARIANTS = {"Some": "Option", "Ok": "Result"}


class RustExpressions(Reader):
    express_parenthesized_expression = express_generic_function = Reader.first_expression
    express_generic_type = express_generic_type_with_turbofish = Reader.first_expression
    express_await_expression = express_expression_statement = Reader.first_expression
    express_reference_expression = express_unary_expression = express_block = Reader.last_expression
    express_unsafe_block = express_else_clause = express_match_arm = Reader.last_expression
    express_if_expression = Reader.either_branch
    express_type_cast_expression = Reader.last_instance
    express_field_expression = Reader.member_of_first
    express_try_expression = Reader.unwrapped_first
    express_array_expression = Reader.list_expression
    express_tuple_expression = Reader.tuple_expression

    def express_identifier(self, node: Node) -> Expression:
        return This(instance=False) if self.text(node) == "Self" else self.name(node)

    express_type_identifier = express_identifier

    def express_self(self, node: Node) -> Expression:
        following = self.source[node.end_byte : node.end_byte + 2]
        module = self.scope.enclosing((Form.MODULE,))
        return Inline(module) if following == b"::" and module else This()

    def express_crate(self, node: Node) -> Expression:
        return Imported("crate")

    def express_super(self, node: Node) -> Expression:
        module = self.scope.enclosing((Form.MODULE,))
        outer = module.parent.enclosing((Form.MODULE,)) if module and module.parent else None
        return Inline(outer) if outer else Imported("super")

    def express_scoped_identifier(self, node: Node) -> Expression:
        path, name = node.child_by_field_name("path"), self.field_text(node, "name")
        return Attribute(self.expression(path), name) if path else Imported(name)

    express_scoped_type_identifier = express_scoped_identifier

    def express_call_expression(self, node: Node) -> Expression:
        function = node.child_by_field_name("function")
        callee, arguments = self.expression(function), self.expressions(last(node))
        if isinstance(callee, Name) and callee.name in _VARIANTS:
            return Instance(Name(_VARIANTS[callee.name]), arguments)
        if isinstance(callee, Attribute) and last_name(callee.base) in _BOXES and arguments:
            return Instance(callee.base, arguments) if callee.name == "new" else arguments[0]
        written = function.child_by_field_name("type_arguments") if function else None
        return Call(callee, arguments, (), self.instances(written))

    def express_struct_expression(self, node: Node) -> Expression:
        return Instance(self.expression(node.child_by_field_name("name")))

    def express_match_expression(self, node: Node) -> Expression:
        subject = self.expression(first(node))
        for arm in parts(last(node))[:2]:
            # An arm such as `Ok(x) => x` unwraps the subject; the other arm usually returns early.
            if self.field_text(arm, "pattern") in (
                f"{v}({self.text(last(arm))})" for v in _VARIANTS
            ):
                return Unwrapped(subject)
        return Either(self.expressions(last(node)))

    def express_index_expression(self, node: Node) -> Expression:
        base, index = self.expression(first(node)), last(node)
        return base if index is not None and index.type == "range_expression" else Item(base)

    type_type_identifier = type_scoped_type_identifier = Reader.named_instance
    type_primitive_type = Reader.literal
    type_reference_type = type_pointer_type = type_dynamic_type = Reader.last_instance
    type_abstract_type = type_type_binding = Reader.last_instance
    type_array_type = Reader.list_instance
    type_tuple_type = Reader.tuple_instance

    def type_generic_type(self, node: Node) -> Expression:
        written = [part for part in parts(last(node)) if part.type != "lifetime"]
        return with_arguments(self.instance(first(node)), tuple(map(self.instance, written)))

    def type_trait_bounds(self, node: Node) -> Expression:
        return Either(tuple(filter(None, self.instances(node))))

    type_bounded_type = type_trait_bounds

    def type_function_type(self, node: Node) -> Expression:
        returned = self.instance(node.child_by_field_name("return_type"))
        return Instance(
            Name("Func"), (*self.instances(node.child_by_field_name("parameters")), returned)
        )
