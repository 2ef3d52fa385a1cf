"""What a C# file defines and imports."""

from tree_sitter import Node

from repofill_index.languages.expressions import (
    Attribute,
    Call,
    Each,
    Expression,
    Instance,
    Item,
    Name,
    last_name,
)
from repofill_index.languages.facts import Definition, Form
from repofill_index.languages.nodes import child_of_type, first, last, parts
from repofill_index.languages.reader import MAX_DEPTH, Reader

_ACCESS_MODIFIERS = frozenset({"public", "internal", "protected"})


class CSharpReader(Reader):
    blocks = frozenset(
        {"block", "for_statement", "foreach_statement", "using_statement", "catch_clause"}
    )
    calls = frozenset({"invocation_expression", "object_creation_expression"})
    references = frozenset({"identifier", "member_access_expression"})
    namespace_node = ""

    def visit_using_directive(self, node: Node) -> None:
        target = self.expression(last(node))
        if alias := self.field_text(node, "name"):
            self.add_import(alias, node, target)
        else:
            self.scope.bases += (target,)

    def visit_namespace_declaration(self, node: Node) -> None:
        namespace = self.open_namespace(self.field_text(node, "name").split("."), node)
        with self.inside(namespace):
            self.search(node)

    def visit_file_scoped_namespace_declaration(self, node: Node) -> None:
        self.scope = self.open_namespace(self.field_text(node, "name").split("."), node)
        self.scope.end = len(self.source)
        self.file.scopes.append(self.scope)
        self.search(node)

    def visit_class_declaration(self, node: Node) -> None:
        name, body = self.field_text(node, "name"), node.child_by_field_name("body")
        made = self.define_member(Form.CLASS, name, node, self._head(node, body))
        made.is_partial = "partial" in self._modifiers(node)
        made.is_open = made.is_partial or node.has_error or node.type == "enum_declaration"
        made.bases = tuple(filter(None, self.instances(child_of_type(node, "base_list"))))
        with self.inside(made):
            self._read_type_parameters(node)
            for parameter in parts(child_of_type(node, "parameter_list")):
                name, value = self.field_text(parameter, "name"), self.written_type(parameter)
                field = self.bind(name, parameter, value, self.text(parameter))
                field.is_private = node.type != "record_declaration"
            self.search(body)

    visit_struct_declaration = visit_interface_declaration = visit_class_declaration
    visit_record_declaration = visit_enum_declaration = visit_class_declaration

    def visit_extension_declaration(self, node: Node) -> None:
        receiver, owner = child_of_type(node, "receiver_parameter") or node, self.scope
        extended, name = self.written_type(receiver), self.field_text(receiver, "name")
        with self.inside(self.define(Form.EXTENSION, "", node, owner.head, extended)):
            self.scope.name = owner.name
            self.bind(name, receiver, extended).is_private = True
            self.search(child_of_type(node, "extension_body"))

    def visit_enum_member_declaration(self, node: Node) -> None:
        name = self.field_text(node, "name")
        self.bind(name, node, Instance(Name(self.scope.name)), self._head(node, None))

    def visit_method_declaration(self, node: Node) -> None:
        body = node.child_by_field_name("body")
        initializer = child_of_type(node, "constructor_initializer")
        form = Form.CONSTRUCTOR if node.type == "constructor_declaration" else Form.FUNCTION
        head = self._head(node, initializer or body)
        method = self.define_member(form, self.field_text(node, "name"), node, head)
        returned = node.child_by_field_name("returns") or node.child_by_field_name("type")
        method.value = self.instance(returned)
        with self.inside(method):
            self._read_type_parameters(node)
            self._read_parameters(node)
            self.read_body(initializer)
            self.read_body(body)
        if "this" in self._modifiers(first(node.child_by_field_name("parameters"))):
            self._extend(method, node)

    visit_constructor_declaration = visit_local_function_statement = visit_method_declaration
    visit_operator_declaration = visit_conversion_operator_declaration = visit_method_declaration
    visit_destructor_declaration = visit_delegate_declaration = visit_method_declaration

    def visit_property_declaration(self, node: Node) -> None:
        accessors, value = node.child_by_field_name("accessors"), node.child_by_field_name("value")
        is_indexer = node.type == "indexer_declaration"
        name = "this[]" if is_indexer else self.field_text(node, "name")
        form = Form.FUNCTION if is_indexer else Form.PROPERTY
        made = self.define_member(form, name, node, self._head(node, accessors or value))
        made.value = self.written_type(node)
        open_accessors = [a for a in parts(accessors) if "private" not in self._modifiers(a)]
        verbs = [self.field_text(accessor, "name") for accessor in open_accessors] or ["get"]
        made.head = f"{made.head.rstrip()} {{ {'; '.join(verbs)}; }}"
        with self.inside(made):
            self._read_parameters(node)
            if self.is_wanted(node):
                self.add_parameter("value", node, made.value)
                self.visit(accessors, value)

    visit_indexer_declaration = visit_event_declaration = visit_property_declaration

    def visit_lambda_expression(self, node: Node) -> None:
        with self.inside(self.define(Form.FUNCTION, "", node)):
            self._read_parameters(node)
            self.read_body(last(node))

    visit_anonymous_method_expression = visit_lambda_expression

    def visit_field_declaration(self, node: Node) -> None:
        declaration = child_of_type(node, "variable_declaration")
        modifiers, is_private = self._head(node, declaration), self.is_private(node)
        for field in self.visit_variable_declaration(declaration) if declaration else ():
            field.head = modifiers + field.head
            field.start, field.is_private = node.start_byte, is_private

    visit_event_field_declaration = visit_field_declaration

    def visit_variable_declaration(self, node: Node) -> list[Definition]:
        written = node.child_by_field_name("type")
        variables = []
        for declarator in parts(node)[1:]:
            name, initial = self.field_text(declarator, "name"), parts(declarator)[1:]
            value = self.instance(written) or self.expression(initial[0] if initial else None)
            head = f"{self.text(written)} {self.text(declarator)}"
            variables.append(self.bind(name, declarator, value, head))
            self.search_if_wanted(declarator)
        return variables

    def visit_foreach_statement(self, node: Node) -> None:
        source = node.child_by_field_name("right")
        value = self.written_type(node) or Each(self.expression(source))
        self.bind(self.field_text(node, "left"), source or node, value)
        self.search(node)

    def visit_declaration_pattern(self, node: Node) -> None:
        written = self.written_type(node)
        self.bind(self.field_text(node, "name") or self.text(last(node)), node, written)

    visit_declaration_expression = visit_catch_declaration = visit_declaration_pattern

    def visit_recursive_pattern(self, node: Node) -> None:
        if name := self.field_text(node, "name"):
            self.bind(name, node, self.written_type(node))
        self.search(node)

    visit_list_pattern = visit_recursive_pattern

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

    def _head(self, node: Node, body: Node | None) -> str:
        skipped = ("attribute_list", "comment", "preproc")
        start = next((child for child in node.children if not child.type.startswith(skipped)), node)
        return self.between(start.start_byte, node.end_byte if body is None else body.start_byte)

    def _modifiers(self, node: Node | None) -> set[str]:
        return {self.text(child) for child in parts(node) if child.type == "modifier"}

    def is_private(self, declaration: Node) -> bool:
        is_in_class = self.scope.form is Form.CLASS and "interface " not in self.scope.head
        return is_in_class and _ACCESS_MODIFIERS.isdisjoint(self._modifiers(declaration))

    def _extend(self, method: Definition, node: Node) -> None:
        extended: Expression = method.parameters[0].value if method.parameters else None
        for parameter in method.named(last_name(extended)):
            extended = parameter.value
        self.extend(method, extended, node, self.scope.head).name = self.scope.name

    def _read_type_parameters(self, node: Node) -> None:
        clauses = [part for part in parts(node) if part.type == "type_parameter_constraints_clause"]
        bounds = {self.text(first(clause)): parts(clause)[1:] for clause in clauses}
        for parameter in parts(child_of_type(node, "type_parameter_list")):
            name = self.field_text(parameter, "name")
            written = (self.instance(first(bound)) for bound in bounds.get(name, []))
            self.add_type_parameter(name, parameter, next(filter(None, written), None))

    def _read_parameters(self, function: Node) -> None:
        listed = function.child_by_field_name("parameters")
        if listed is not None and listed.type == "implicit_parameter":
            self.add_parameter(self.text(listed), listed, self.callback_parameter(function, 0))
        for index, node in enumerate(part for part in parts(listed) if part.type == "parameter"):
            value = self.written_type(node) or self.callback_parameter(function, index)
            self.add_parameter(self.field_text(node, "name"), node, value)
