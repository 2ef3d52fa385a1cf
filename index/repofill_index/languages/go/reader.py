"""What a Go file defines and imports."""

import re
from posixpath import dirname

from tree_sitter import Node

from repofill_index.languages.expressions import (
    Call,
    Each,
    Expression,
    Imported,
    Item,
    Name,
    last_name,
    list_of,
    map_of,
    tuple_of,
)
from repofill_index.languages.facts import Definition, Form, Inline
from repofill_index.languages.go.imports import package_name
from repofill_index.languages.nodes import child_of_type, first, last, parts
from repofill_index.languages.reader import Reader


class GoReader(Reader):
    blocks = frozenset(
        {"block", "if_statement", "for_statement", "expression_switch_statement"}
        | {"type_switch_statement", "expression_case", "type_case", "communication_case"}
        | {"default_case"}
    )
    calls = frozenset({"call_expression", "composite_literal"})
    references = frozenset(
        {"identifier", "type_identifier", "selector_expression", "qualified_type"}
    )

    def read(self, root: Node) -> None:
        module = self.file.module
        module.namespace, module.is_open = dirname(self.file.path), root.has_error
        module.name = self.text(first(child_of_type(root, "package_clause"))) or module.name
        if module.name.endswith("_test"):
            module.namespace += "_test"
        self.search(root)
        is_test = self.file.path.endswith("_test.go")
        for definition in self.file.definitions:
            definition.is_private |= is_test or not definition.name[:1].isupper()

    def visit_import_spec(self, node: Node) -> None:
        path, alias = self.field_text(node, "path").strip('"`'), self.field_text(node, "name")
        if alias == ".":
            self.file.module.bases += (Imported(path),)
            return
        self.add_import(alias or package_name(path), node, Imported(path))

    def visit_type_spec(self, node: Node) -> None:
        name, written = self.field_text(node, "name"), node.child_by_field_name("type")
        if written is not None and written.type in ("struct_type", "interface_type"):
            head = f"type {self.before(node, written)}{self.text(written.child(0))}"
            self._read_members(written, self.define(Form.CLASS, name, node, head))
            return
        made = self.define(Form.CLASS, name, node, f"type {self.text(node)};")
        made.bases, made.is_open = (self.instance(written),), True

    def visit_type_alias(self, node: Node) -> None:
        head, value = f"type {self.text(node)}", self.instance(last(node))
        self.define(Form.ALIAS, self.field_text(node, "name"), node, head, value)

    def visit_field_declaration(self, node: Node) -> None:
        written, names = node.child_by_field_name("type"), node.children_by_field_name("name")
        value = self.instance(written)
        for name in names:
            self.bind(self.text(name), node, value, f"{self.text(name)} {self._brief(written)}")
        if not names:
            self.scope.bases += (value,)
            head = self.before(node, node.child_by_field_name("tag"))
            self.bind(last_name(value), node, value, head)

    def visit_type_elem(self, node: Node) -> None:
        if self.scope.form is Form.CLASS:
            self.scope.bases += self.instances(node)

    def visit_function_declaration(self, node: Node) -> None:
        name, body = self.field_text(node, "name"), node.child_by_field_name("body")
        function = self.define(Form.FUNCTION, name, node, self.before(node, body))
        result = node.child_by_field_name("result")
        with self.inside(function):
            self._read_parameters(node.child_by_field_name("parameters"))
            function.value = self.instance(result)
            if body is not None and self.is_wanted(node):
                self._read_parameters(node.child_by_field_name("receiver"))
                if result and result.type == "parameter_list":
                    self._read_parameters(result)
                self.visit(body)

    visit_method_elem = visit_func_literal = visit_function_declaration

    def visit_method_declaration(self, node: Node) -> None:
        receiver = first(node.child_by_field_name("receiver"))
        extended = self.written_type(receiver) if receiver else None
        name = last_name(extended)
        key = self.file.module, name
        if key not in self.extensions:
            self.extensions[key] = self.define(Form.EXTENSION, "", node, value=extended)
        outer, self.scope = self.scope, self.extensions[key]
        self.scope.name, self.scope.end = name, node.end_byte
        self.visit_function_declaration(node)
        self.scope = outer

    def visit_const_declaration(self, node: Node) -> None:
        written = None
        for spec in parts(node):
            # A constant without a value repeats the type of the one above.
            if spec.child_by_field_name("value"):
                written = spec.child_by_field_name("type")
            self._read_spec(spec, "const", written)

    def visit_var_spec(self, node: Node) -> None:
        self._read_spec(node, "var", node.child_by_field_name("type"))

    def visit_short_var_declaration(self, node: Node) -> None:
        names = parts(node.child_by_field_name("left")) if child_of_type(node, ":=") else []
        values = self._assigned(len(names), node.child_by_field_name("right"))
        for name, value in zip(names, values, strict=False):
            self.bind(self.text(name), node, value)
        self.search_if_wanted(node)

    visit_receive_statement = visit_short_var_declaration

    def visit_range_clause(self, node: Node) -> None:
        source = self.expression(node.child_by_field_name("right"))
        names = parts(node.child_by_field_name("left")) if child_of_type(node, ":=") else []
        values = (Item(Each(source), 0) if names[1:] else Each(source), Item(source))
        for name, value in zip(names, values, strict=False):
            self.bind(self.text(name), node, value)
        self.search_if_wanted(node)

    def visit_type_switch_statement(self, node: Node) -> None:
        alias, value = self.field_text(node, "alias"), node.child_by_field_name("value")
        if alias and value is not None:
            self.bind(alias, value, self.expression(value))
        self.search(node)

    def visit_type_case(self, node: Node) -> None:
        alias = self.field_text(node.parent, "alias") if node.parent else ""
        written = node.child_by_field_name("type")
        if alias and written is not None:
            self.bind(alias, written, self.instance(written)).written_in = self.scope
        self.search(node)

    express_identifier = express_type_identifier = express_package_identifier = Reader.name
    express_parenthesized_expression = express_slice_expression = Reader.first_expression
    express_composite_literal = express_type_assertion_expression = Reader.written_type
    express_type_conversion_expression = Reader.written_type
    express_selector_expression = express_qualified_type = Reader.member_of_first
    express_index_expression = Reader.item_of_first

    def express_call_expression(self, node: Node) -> Expression:
        callee, argument = self.expression(first(node)), first(last(node))
        if callee in (Name("new"), Name("make")):
            return self.instance(argument)
        return self.expression(argument) if callee == Name("append") else Call(callee)

    def express_unary_expression(self, node: Node) -> Expression:
        operand = self.expression(last(node))
        return Item(operand) if self.field_text(node, "operator") == "<-" else operand

    type_type_identifier = type_qualified_type = type_identifier = Reader.named_instance
    type_selector_expression = Reader.named_instance
    type_pointer_type = type_parenthesized_type = type_type_elem = Reader.first_instance
    type_generic_type = Reader.generic_instance

    def type_slice_type(self, node: Node) -> Expression:
        return list_of(self.instance(last(node)))

    type_array_type = type_channel_type = type_implicit_length_array_type = type_slice_type

    def type_map_type(self, node: Node) -> Expression:
        return map_of(self.instance(first(node)), self.instance(last(node)))

    def type_parameter_list(self, node: Node) -> Expression:
        results = tuple(
            self.written_type(declaration)
            for declaration in parts(node)
            for _ in range(len(declaration.children_by_field_name("name")) or 1)
        )
        return results[0] if len(results) == 1 else tuple_of(results)

    def type_struct_type(self, node: Node) -> Expression:
        made = self.define(Form.CLASS, "", node, "type _ struct")
        self._read_members(node, made)
        return Inline(made)

    def type_function_type(self, node: Node) -> Expression:
        result = self.instance(node.child_by_field_name("result"))
        return Inline(self.define(Form.FUNCTION, "", node, value=result))

    def _read_members(self, written: Node, owner: Definition) -> None:
        owner.is_open = written.has_error or written.type == "interface_type"
        with self.inside(owner):
            declaration = written.parent
            listed = declaration.child_by_field_name("type_parameters") if declaration else None
            for parameter in parts(listed):
                for name in parameter.children_by_field_name("name"):
                    self.add_type_parameter(self.text(name), parameter, None)
            self.search(written)

    def _read_parameters(self, listed: Node | None) -> None:
        for declaration in parts(listed):
            value = self.written_type(declaration)
            value = list_of(value) if declaration.type.startswith("variadic") else value
            for name in declaration.children_by_field_name("name"):
                self.add_parameter(self.text(name), declaration, value)

    def _read_spec(self, spec: Node, keyword: str, written: Node | None) -> None:
        names = [name for name in spec.children_by_field_name("name") if name.is_named]
        right = spec.child_by_field_name("value")
        shown = f" = {self.text(right)}" if right is not None and len(names) == 1 else ""
        for name, value in zip(names, self._assigned(len(names), right), strict=False):
            head = f"{keyword} {self.text(name)} {self._brief(written)}{shown}"
            self.bind(self.text(name), spec, self.instance(written) or value, head)
        self.search_if_wanted(spec)

    def _assigned(self, count: int, right: Node | None) -> list[Expression]:
        nodes = parts(right) if right is None or right.type == "expression_list" else [right]
        values = [self.expression(node) for node in nodes]
        if count > 1 and len(values) == 1 and isinstance(values[0], Call):
            return [Item(values[0], position) for position in range(count)]
        return values + [None] * count

    def _brief(self, written: Node | None) -> str:
        return re.sub(r"(?s)\{\s*\S.*\}", "{...}", self.text(written))
