"""What a PHP file defines and imports. A local's name has its `$`, and a property's has none."""

import re

from tree_sitter import Node

from repofill_index.languages.expressions import (
    GLOBAL_NAMESPACE,
    Each,
    Expression,
    Instance,
    Item,
    Name,
    list_of,
)
from repofill_index.languages.facts import CALLABLE_FORMS, RETURNED, Form
from repofill_index.languages.php.expressions import PhpExpressions
from repofill_index.languages.reader import child_of_type, first, last, parts

_ASSIGNS_FIELD = re.compile(rb"\$this->(\w+) *=[^=]")


class PhpReader(PhpExpressions):
    infers_types = True
    calls = frozenset(
        {"function_call_expression", "member_call_expression", "nullsafe_member_call_expression"}
        | {"scoped_call_expression", "object_creation_expression"}
    )
    references = frozenset({"name", "member_access_expression", "class_constant_access_expression"})

    def read(self, root: Node) -> None:
        declaration = child_of_type(root, "namespace_definition")
        module = self.file.module
        module.namespace = self._namespace(declaration) if declaration else ""
        # A function or constant that the namespace lacks is looked up in the global namespace.
        module.bases = (GLOBAL_NAMESPACE,) if module.namespace else ()
        self.search(root)

    def visit_namespace_definition(self, node: Node) -> None:
        body = node.child_by_field_name("body")
        if body is not None and self._namespace(node) != self.file.module.namespace:
            made = self.define(Form.NAMESPACE, "", node)
            made.namespace = self._namespace(node)
            with self.inside(made):
                self.search(body)
        else:
            self.search(body)

    def visit_namespace_use_declaration(self, node: Node) -> None:
        group = node.child_by_field_name("body")
        prefix = self.text(child_of_type(node, "namespace_name"))
        for clause in parts(group or node):
            names = list(filter(None, f"{prefix}\\{self.text(first(clause))}".split("\\")))
            if clause.type == "namespace_use_clause" and names:
                name = self.field_text(clause, "alias") or names[-1]
                self.add_qualified_import(name, node, names)

    def visit_class_declaration(self, node: Node) -> None:
        name, body = self.field_text(node, "name"), node.child_by_field_name("body")
        made = self.define_member(Form.CLASS, name, node, self.before(node, body))
        for clause in ("base_clause", "class_interface_clause"):
            made.bases += self.instances(child_of_type(node, clause))
        with self.inside(made):
            self.search(body)

    visit_interface_declaration = visit_trait_declaration = visit_class_declaration
    visit_enum_declaration = visit_anonymous_class = visit_class_declaration

    def visit_use_declaration(self, node: Node) -> None:
        self.scope.bases += tuple(filter(None, self.instances(node)))

    def visit_enum_case(self, node: Node) -> None:
        value = Instance(Name(self.scope.name))
        self.bind(self.field_text(node, "name"), node, value, self.text(node))

    def visit_const_declaration(self, node: Node) -> None:
        elements = [part for part in parts(node) if part.type.endswith("_element")]
        documented = next(iter(self.documented_types(node).values()), None)
        written = self.declared_type(node.child_by_field_name("type"), documented)
        for element in elements:
            head = self.before(node, elements[0]) + self.text(element)
            made = self.bind(self.text(first(element)).lstrip("$"), element, written, head)
            made.start, made.is_private = node.start_byte, self.is_private(node)

    visit_property_declaration = visit_const_declaration

    def visit_function_definition(self, node: Node) -> None:
        name, body = self.field_text(node, "name"), node.child_by_field_name("body")
        if not (name or self.is_wanted(node)):
            return
        form = Form.CONSTRUCTOR if name == "__construct" else Form.FUNCTION
        function = self.define_member(form, name, node, self.before(node, body))
        documented = self.documented_types(node)
        function.borrows_this = not name
        returned = node.child_by_field_name("return_type")
        function.value = self.declared_type(returned, documented.get(""))
        with self.inside(function):
            for index, parameter in enumerate(parts(node.child_by_field_name("parameters"))):
                self._read_parameter(parameter, documented, self.callback_parameter(node, index))
            if body is not None and self._assigns_untyped_field(body):
                self.visit(body)
            else:
                self.read_body(body)

    visit_method_declaration = visit_function_definition
    visit_anonymous_function = visit_arrow_function = visit_function_definition

    def visit_assignment_expression(self, node: Node) -> None:
        left, value = first(node), self.expression(last(node))
        name, owner = self.text(left), self.scope.this_class()
        if left is not None and left.type == "variable_name":
            documented = self.documented_types(node)
            self.bind(name, node, documented.get(name) or documented.get("") or value)
        elif left is not None and left.type == "list_literal":
            for position, part in enumerate(parts(left)):
                self.bind(self.text(part), node, Item(value, position))
        elif (
            owner and not self.is_deferred_read and (field := re.fullmatch(r"\$this->(\w+)", name))
        ):
            declared = owner.named(field[1])
            if not any(each.value for each in declared):
                head = "" if declared else f"public ${field[1]}"
                made = self.define(Form.VARIABLE, field[1], node, head, value, owner)
                made.written_in = self.scope
        self.search_if_wanted(node)

    def visit_foreach_statement(self, node: Node) -> None:
        source, target, *_ = [*parts(node), node, node]
        name = self.text(last(target) if target.type == "pair" else target).lstrip("&")
        value = self.documented_types(node).get(name) or Each(self.expression(source))
        self.bind(name, target, value)
        self.search(node)

    def visit_catch_clause(self, node: Node) -> None:
        if variable := node.child_by_field_name("name"):
            self.bind(self.text(variable), variable, self.written_type(node))
        self.search(node)

    def visit_binary_expression(self, node: Node) -> None:
        subject = first(node)
        is_test = self.field_text(node, "operator") == "instanceof"
        if is_test and subject is not None and subject.type == "variable_name":
            self.bind(self.text(subject), node, self.instance(last(node)))
        self.search_if_wanted(node)

    def visit_return_statement(self, node: Node) -> None:
        if self.scope.form in CALLABLE_FORMS and self.scope.value is None:
            self.bind(RETURNED, node, self.expression(first(node)))
        self.search_if_wanted(node)

    def _namespace(self, declaration: Node) -> str:
        return self.field_text(declaration, "name").replace("\\", ".")

    def is_private(self, declaration: Node) -> bool:
        return self.text(child_of_type(declaration, "visibility_modifier")) == "private"

    def _assigns_untyped_field(self, body: Node) -> bool:
        owner = self.scope.this_class()
        names = _ASSIGNS_FIELD.findall(self.source, *body.byte_range)
        return owner is not None and not all(
            any(each.value for each in owner.named(name.decode())) for name in names
        )

    def _read_parameter(
        self, node: Node, documented: dict[str, Expression], passed: Expression
    ) -> None:
        name = self.field_text(node, "name").lstrip("&")
        written = self.declared_type(node.child_by_field_name("type"), documented.get(name))
        written = list_of(written) if node.type == "variadic_parameter" else written
        self.add_parameter(name, node, written or passed).is_open = written is None
        if node.type == "property_promotion_parameter":
            owner = self.scope.parent
            field = self.define(Form.VARIABLE, name[1:], node, self.text(node), written, owner)
            field.is_private = self.is_private(node)
