"""What a Java file defines and imports."""

from tree_sitter import Node

from repofill_index.languages.expressions import (
    Attribute,
    Call,
    Each,
    Either,
    Expression,
    Instance,
    Name,
    list_of,
)
from repofill_index.languages.facts import Form
from repofill_index.languages.nodes import child_of_type, first, last, parts
from repofill_index.languages.reader import Reader

_BASE_CLAUSES = ("superclass", "super_interfaces", "extends_interfaces")


class JavaReader(Reader):
    blocks = frozenset(
        {"block", "constructor_body", "for_statement", "enhanced_for_statement", "catch_clause"}
        | {"try_with_resources_statement", "switch_block"}
    )
    calls = frozenset({"method_invocation", "object_creation_expression"})
    references = frozenset({"identifier", "type_identifier", "field_access"})
    namespace_node = "package_declaration"

    def visit_import_declaration(self, node: Node) -> None:
        path = self.text(first(node)).split(".")
        self.add_qualified_import("*" if child_of_type(node, "asterisk") else path[-1], node, path)

    def visit_class_declaration(self, node: Node) -> None:
        name, body = self.field_text(node, "name"), node.child_by_field_name("body")
        made = self.define_member(Form.CLASS, name, node, self.before(node, body))
        # Enums and annotations inherit members from the library, and Lombok generates members.
        is_plain = node.type in ("class_declaration", "interface_declaration", "record_declaration")
        made.is_open = node.has_error or not is_plain or b"lombok" in self.source
        for clause in node.named_children:
            if clause.type in _BASE_CLAUSES:
                made.bases += self.instances(child_of_type(clause, "type_list") or clause)
        with self.inside(made):
            self._read_type_parameters(node)
            for component in parts(node.child_by_field_name("parameters")):
                value = self.written_type(component)
                name = self.field_text(component, "name")
                self.define(Form.FUNCTION, name, component, f"{self.text(component)}()", value)
            self.search(body)

    visit_interface_declaration = visit_enum_declaration = visit_class_declaration
    visit_record_declaration = visit_annotation_type_declaration = visit_class_declaration

    def visit_enum_constant(self, node: Node) -> None:
        name = self.field_text(node, "name")
        self.bind(name, node, Instance(Name(self.scope.name)), name)
        self._read_anonymous_class(node, Instance(Name(self.scope.name)))

    def visit_object_creation_expression(self, node: Node) -> None:
        self._read_anonymous_class(node, self.expression(node))

    def visit_method_declaration(self, node: Node) -> None:
        name, body = self.field_text(node, "name"), node.child_by_field_name("body")
        form = Form.CONSTRUCTOR if "constructor" in node.type else Form.FUNCTION
        method = self.define_member(form, name, node, self.before(node, body))
        method.value = self.written_type(node)
        with self.inside(method):
            self._read_type_parameters(node)
            self._read_parameters(node)
            self.read_body(body)

    visit_constructor_declaration = visit_compact_constructor_declaration = visit_method_declaration
    visit_annotation_type_element_declaration = visit_method_declaration

    def visit_lambda_expression(self, node: Node) -> None:
        with self.inside(self.define(Form.FUNCTION, "", node)):
            self._read_parameters(node)
            self.read_body(last(node))

    visit_static_initializer = visit_lambda_expression

    def visit_field_declaration(self, node: Node) -> None:
        declarators = node.children_by_field_name("declarator")
        written = self.written_type(node)
        is_private = self.is_private(node)
        for declarator in declarators:
            value = written or self.expression(declarator.child_by_field_name("value"))
            head = self.before(node, declarators[0]) + self.text(declarator)
            variable = self.bind(self.field_text(declarator, "name"), declarator, value, head)
            variable.start = node.start_byte
            variable.is_private = is_private
            self.search_if_wanted(declarator)

    visit_constant_declaration = visit_local_variable_declaration = visit_field_declaration

    def visit_enhanced_for_statement(self, node: Node) -> None:
        source = node.child_by_field_name("value")
        value = self.written_type(node) or Each(self.expression(source))
        self.bind(self.field_text(node, "name"), source or node, value)
        self.search(node)

    def visit_resource(self, node: Node) -> None:
        written = self.written_type(node)
        self.bind(self.field_text(node, "name"), node, written or self.expression(last(node)))
        self.search(node)

    def visit_catch_formal_parameter(self, node: Node) -> None:
        caught = Either(self.instances(child_of_type(node, "catch_type")))
        self.bind(self.field_text(node, "name"), node, caught)

    def visit_instanceof_expression(self, node: Node) -> None:
        if name := self.field_text(node, "name"):
            self.bind(name, node, self.instance(node.child_by_field_name("right")))
        self.search(node)

    def visit_type_pattern(self, node: Node) -> None:
        self.bind(self.text(last(node)), node, self.instance(first(node)))

    express_identifier = express_type_identifier = Reader.name
    express_parenthesized_expression = Reader.first_expression
    express_this = Reader.this
    express_super = Reader.base
    express_null_literal = Reader.nothing
    express_object_creation_expression = express_cast_expression = Reader.written_type
    express_ternary_expression = Reader.either_branch
    express_array_access = Reader.item_of_first

    def express_field_access(self, node: Node) -> Expression:
        base, name = self.expression(first(node)), self.text(last(node))
        return Instance(base) if name == "this" else Attribute(base, name)

    express_scoped_identifier = express_scoped_type_identifier = express_field_access
    express_method_reference = express_field_access

    def express_method_invocation(self, node: Node) -> Expression:
        base, name = node.child_by_field_name("object"), self.field_text(node, "name")
        callee = Attribute(self.expression(base), name) if base else Name(name)
        return Call(callee, self.expressions(node.child_by_field_name("arguments")))

    def express_class_literal(self, node: Node) -> Expression:
        return Instance(Name("<class>"), (self.instance(first(node)),))

    type_scoped_type_identifier = Reader.named_instance
    type_array_type = Reader.list_instance
    type_wildcard = type_annotated_type = Reader.last_instance
    type_generic_type = Reader.generic_instance

    def type_integral_type(self, node: Node) -> Expression:
        return Instance(self.name(node))

    type_floating_point_type = type_boolean_type = type_integral_type

    def type_type_identifier(self, node: Node) -> Expression:
        return None if self.text(node) == "var" else self.named_instance(node)

    def is_private(self, declaration: Node) -> bool:
        return child_of_type(child_of_type(declaration, "modifiers"), "private") is not None

    def _read_anonymous_class(self, node: Node, base: Expression) -> None:
        if not self.is_wanted(node):
            return
        self.search(node.child_by_field_name("arguments"))
        if body := child_of_type(node, "class_body"):
            made = self.define(Form.CLASS, "", body)
            made.bases, made.is_local = (base,), True
            with self.inside(made):
                self.search(body)

    def _read_type_parameters(self, node: Node) -> None:
        for parameter in parts(node.child_by_field_name("type_parameters")):
            bound = self.instance(first(child_of_type(parameter, "type_bound")))
            name = self.text(child_of_type(parameter, "type_identifier"))
            self.add_type_parameter(name, parameter, bound)

    def _read_parameters(self, function: Node) -> None:
        listed = function.child_by_field_name("parameters")
        is_lone = listed is not None and listed.type == "identifier"
        for index, node in enumerate([listed] if listed and is_lone else parts(listed)):
            if node.type == "identifier":
                self.add_parameter(self.text(node), node, self.callback_parameter(function, index))
            elif node.type == "spread_parameter":
                element = next(filter(None, self.instances(node)), None)
                self.add_parameter(self.text(last(node)), node, list_of(element))
            else:
                self.add_parameter(self.field_text(node, "name"), node, self.written_type(node))
