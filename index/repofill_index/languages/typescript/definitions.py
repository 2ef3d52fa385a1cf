"""TypeScript's and JavaScript's classes, functions and variables."""

import re
import sys

from tree_sitter import Node

from repofill_index.languages.expressions import (
    NOTHING,
    Attribute,
    Each,
    Expression,
    Imported,
    Instance,
    Item,
    Name,
    dotted_name,
    last_name,
    list_of,
    with_arguments,
)
from repofill_index.languages.facts import (
    CALL_METHOD,
    CALLABLE_FORMS,
    RETURNED,
    Definition,
    FileFacts,
    Form,
    Inline,
)
from repofill_index.languages.nodes import child_of_type, first, last, parts
from repofill_index.languages.reader import MAX_DEPTH
from repofill_index.languages.typescript.expressions import TypeScriptExpressions

# How many entries of an object literal are read. More are data.
MAX_OBJECT_ENTRIES = 300

FUNCTION_VALUES = ("arrow_function", "function_expression", "generator_function", "function_type")
_ASSIGNS_FIELD = re.compile(rb"this\.#?[\w$]+ *=[^=]")
_SETUP_CODE = re.compile(rb"(?:before\w*|setup)\(\Z")
_JSDOC_TYPE = re.compile(
    r"@(param|returns?) +\{[?!]?(?!Object\b)([A-Z][\w.]*)(\[\])?[^}]*\} *\[?([\w$]*)"
)


class TypeScriptDefinitions(TypeScriptExpressions):
    def __init__(self, file: FileFacts, focus: int = -1, *, all_bodies: bool = False) -> None:
        super().__init__(file, focus, all_bodies=all_bodies)
        # Each literal's definition by node id, since a literal can be visited twice.
        self._literals: dict[int, Definition] = {}

    def visit_class_declaration(self, node: Node) -> None:
        self.read_class(node, self.field_text(node, "name"))

    visit_abstract_class_declaration = visit_interface_declaration = visit_class_declaration

    def visit_enum_declaration(self, node: Node) -> None:
        body = node.child_by_field_name("body")
        made = self.define(Form.CLASS, self.field_text(node, "name"), node, self.before(node, body))
        with self.inside(made):
            for member in parts(body):
                name = self.field_text(member, "name") or self.text(member)
                self.bind(name, member, Instance(Name(made.name)), self.text(member))

    def visit_type_alias_declaration(self, node: Node) -> None:
        name, value = self.field_text(node, "name"), node.child_by_field_name("value")
        if value is None:
            return
        pieces = parts(value) if value.type == "intersection_type" else [value]
        literal = next((piece for piece in pieces if piece.type == "object_type"), None)
        form = Form.CLASS if literal else Form.ALIAS
        made = self.define(form, name, node, self.before(node, literal))
        with self.inside(made):
            self._read_type_parameters(node)
            made.bases = tuple(self.instance(p) for p in pieces if literal and p != literal)
            made.value = None if literal else self.instance(value)
            self.search(literal)

    def visit_internal_module(self, node: Node) -> None:
        name, body = self.field_text(node, "name"), node.child_by_field_name("body")
        if name.startswith(("'", '"')):
            self.search(body)
            return
        made = self.define(Form.MODULE, name.partition(".")[0], node, f"namespace {name}")
        made.is_open = True
        with self.inside(made):
            self.search(body)

    visit_module = visit_internal_module

    def visit_function_declaration(self, node: Node) -> None:
        self.read_function(node, self.field_text(node, "name"))

    visit_function_signature = visit_generator_function_declaration = visit_function_declaration
    visit_method_definition = visit_method_signature = visit_function_declaration
    visit_abstract_method_signature = visit_function_declaration

    def express_arrow_function(self, node: Node) -> Expression:
        return Inline(self._literals.get(node.id) or self.read_function(node, ""))

    express_function_expression = type_function_type = express_arrow_function
    visit_arrow_function = visit_function_expression = express_arrow_function
    visit_generator_function = express_arrow_function

    def visit_object(self, node: Node) -> None:
        if self.is_wanted(node):
            self.express_object(node)

    def express_object(self, node: Node) -> Expression:
        if node.id not in self._literals:
            made = self._literals[node.id] = self.define(Form.CLASS, "", node, "const _ =")
            made.head = "type _ =" if node.type == "object_type" else made.head
            made.borrows_this = node.type == "object"
            self.read_entries(node, made)
        return Inline(self._literals[node.id])

    type_object_type = express_object

    def express_class(self, node: Node) -> Expression:
        made = self._literals.get(node.id) or self.read_class(node, self.field_text(node, "name"))
        self._literals[node.id] = made
        return Name(made.name) if made.name else Inline(made)

    visit_class = express_class

    def visit_public_field_definition(self, node: Node) -> None:
        name = self.field_text(node, "name") or self.field_text(node, "property")
        member = self.declare(name, node, node.child_by_field_name("value"), self.text(node))
        modifier = self.text(child_of_type(node, "accessibility_modifier"))
        member.is_private = name.startswith("#") or modifier == "private"

    visit_field_definition = visit_property_signature = visit_public_field_definition

    def visit_lexical_declaration(self, node: Node) -> None:
        keyword = self.text(node.child(0))
        if keyword == "var":
            self.block_end = sys.maxsize
        for declarator in parts(node):
            target, value = first(declarator), declarator.child_by_field_name("value")
            if target is not None and target.type == "identifier":
                head = f"{keyword} {self.text(declarator)}"
                self.declare(self.text(target), declarator, value, head)
                continue
            written = self.written_type(declarator)
            self.bind_pattern(target, declarator, written or self.expression(value))
            if value is not None and self.is_wanted(value):
                self.visit(value)

    visit_variable_declaration = visit_lexical_declaration

    def visit_call_signature(self, node: Node) -> None:
        self.read_function(node, CALL_METHOD).head = ""

    def visit_for_in_statement(self, node: Node) -> None:
        right = node.child_by_field_name("right")
        value = Each(self.expression(right)) if self.field_text(node, "operator") == "of" else None
        self.bind_pattern(node.child_by_field_name("left"), right or node, value)
        self.visit(right, node.child_by_field_name("body"))

    def visit_return_statement(self, node: Node) -> None:
        if self.scope.form in CALLABLE_FORMS and self.scope.value is None and parts(node):
            self.bind(RETURNED, node, self.expression(first(node)))
        self.search_if_wanted(node)

    def visit_binary_expression(self, node: Node) -> None:
        subject = self.text(first(node))
        if self.field_text(node, "operator") == "instanceof" and self.scope.named(subject):
            self.bind(subject, node, self.instance(last(node))).written_in = self.scope
        self.search(node)

    def visit_catch_clause(self, node: Node) -> None:
        caught = node.child_by_field_name("parameter")
        self.bind_pattern(caught, caught or node, None)
        self.visit(node.child_by_field_name("body"))

    def declare(self, name: str, node: Node, value: Node | None, head: str) -> Definition:
        """Defines a name as whatever its value makes it: a function, a class or a variable."""
        annotation = node.child_by_field_name("type")
        if value is not None and value.type in FUNCTION_VALUES:
            return self.read_function(value, name, node)
        if value is not None and value.type == "class":
            return self.read_class(value, name)
        held = self.instance(annotation) or (NOTHING if value is None and not annotation else None)
        held = held or self.expression(value)
        if isinstance(held, Inline) and not held.definition.name:
            self.adopt(held.definition, name, node)
        is_import = isinstance(held.base if isinstance(held, Attribute) else held, Imported)
        made = self.add_import(name, node, held) if is_import else self.bind(name, node, held, head)
        if is_import and node.type != "variable_declarator":
            made.is_private, made.head = False, head
        if value is not None and self.is_wanted(value):
            self.visit(value)
        return made

    def read_class(self, node: Node, name: str) -> Definition:
        body = node.child_by_field_name("body")
        made = self.define(Form.CLASS, name, node, self.before(node, body))
        made.is_partial = node.type == "interface_declaration"
        for clause in parts(child_of_type(node, "class_heritage", "extends_type_clause")):
            if clause.type == "implements_clause":
                made.bases += self.instances(clause)
            elif clause.type == "extends_clause":
                arguments = self.instances(clause.child_by_field_name("type_arguments"))
                made.bases += (with_arguments(self.instance(first(clause)), arguments),)
            else:
                made.bases += (self.instance(clause),)
        with self.inside(made):
            self._read_type_parameters(node)
            self.search(body)
        return made

    def read_entries(self, literal: Node, owner: Definition) -> None:
        with self.inside(owner):
            for index, entry in enumerate(parts(literal)):
                if index >= MAX_OBJECT_ENTRIES and not self.is_wanted(entry):
                    continue
                if entry.type == "pair":
                    name = self.field_text(entry, "key").strip("\"'")
                    self.declare(name, entry, last(entry), f"{name} = {self.text(last(entry))}")
                elif entry.type == "shorthand_property_identifier":
                    self.define(Form.IMPORT, self.text(entry), entry, value=self.name(entry))
                elif entry.type == "spread_element":
                    owner.bases += (self.expression(first(entry)),)
                else:
                    self.visit(entry)

    def read_function(self, node: Node, name: str, declaration: Node | None = None) -> Definition:
        body, is_member = node.child_by_field_name("body"), self.scope.form is Form.CLASS
        head = self.before(node, body)
        if declaration is not None:
            signature = re.sub(r"^(async\s*)?(?:function\b[^(<]*)?", "", head).rstrip("=> \n")
            signature = signature if "(" in signature else f"({signature})"
            keywords = "async " if head.startswith("async") else ""
            keywords += "" if is_member else "function "
            head = f"{keywords}{name}{signature}"
        form = Form.CONSTRUCTOR if name == "constructor" else Form.FUNCTION
        form = Form.PROPERTY if child_of_type(node, "get", "set") else form
        function = self._literals[node.id] = self.define(form, name, declaration or node, head)
        function.borrows_this = node.type == "arrow_function"
        function.is_private = name.startswith("#") or head.startswith("private ")
        documented = self._documented_types(function.start) if name else {}
        with self.inside(function):
            self._read_type_parameters(node)
            # A component's type gives its props, as in `const Button: FC<Props> = (props) => ...`.
            declared = self.written_type(declaration) if declaration else None
            props = declared if last_name(declared) in ("FC", "FunctionComponent") else None
            self._read_parameters(node, documented, props)
            returned = self.instance(node.child_by_field_name("return_type"))
            function.value = returned or documented.get("")
            if body is None:
                return function
            if body.type != "statement_block":
                function.value = function.value or self.expression(body)
                self.visit(body if self.is_wanted(body) else None)
            elif self._assigns_outside(function, body):
                self.visit(body)
            else:
                self.read_body(body)
        return function

    def bind_pattern(self, pattern: Node | None, site: Node, value: Expression) -> None:
        pending = [(pattern, value, 0)]
        while pending:
            node, value, depth = pending.pop()
            if node is None or depth > MAX_DEPTH:
                continue
            if node.type == "shorthand_property_identifier_pattern":
                value = Attribute(value, self.text(node))
            is_import = isinstance(value, Attribute) and isinstance(value.base, Imported)
            if is_import and not parts(node):
                self.add_import(self.text(node), site, value)
            elif node.type.endswith(("identifier", "identifier_pattern")):
                self.bind(self.text(node), site, value, f"const {self.text(node)}")
            elif node.type == "pair_pattern":
                pending.append((last(node), Attribute(value, self.text(first(node))), depth + 1))
            elif node.type == "array_pattern":
                pending += [(part, Item(value, i), depth + 1) for i, part in enumerate(parts(node))]
            elif node.type == "object_pattern":
                pending += [(part, value, depth + 1) for part in parts(node)]
            elif node.type.endswith("_pattern"):
                pending.append((first(node), value, depth + 1))

    def _assigns_outside(self, function: Definition, body: Node) -> bool:
        """Whether the body assigns a field or, as a test's `beforeEach` does, an outer variable."""
        if function.name:
            return bool(_ASSIGNS_FIELD.search(self.source, *body.byte_range))
        outer = function.parent
        is_beside_cursor = outer is not None and outer.start <= self.focus <= outer.end
        start = max(0, function.start - len("beforeEach("))
        return is_beside_cursor and bool(_SETUP_CODE.search(self.source, start, function.start))

    def adopt(self, literal: Definition, name: str, declaration: Node) -> None:
        """Names a literal after the variable that holds it."""
        literal.name, literal.start = name, declaration.start_byte
        if literal.head.startswith(("const _ ", "type _ ")):
            literal.head = literal.head.replace("_", name, 1)

    def _read_type_parameters(self, node: Node) -> None:
        for parameter in parts(node.child_by_field_name("type_parameters")):
            bound = self.instance(parameter.child_by_field_name("constraint"))
            self.add_type_parameter(self.field_text(parameter, "name"), parameter, bound)

    def _read_parameters(
        self, function: Node, documented: dict[str, Expression], props: Expression
    ) -> None:
        lone = function.child_by_field_name("parameter")
        listed = [lone] if lone else parts(function.child_by_field_name("parameters"))
        for index, node in enumerate(listed):
            target = node.child_by_field_name("pattern") or node.child_by_field_name("left") or node
            is_named = target.type in ("identifier", "rest_pattern")
            name = self.text(target).lstrip(".") if is_named else ""
            written = self.written_type(node) or documented.get(name or "?") or props
            value = written or self.callback_parameter(function, index)
            self.add_parameter(name, node, value).is_open = written is None
            if not name:
                self.bind_pattern(target, node, value)
            owner = self.scope.parent
            if owner and child_of_type(node, "accessibility_modifier", "readonly"):
                field = self.define(Form.VARIABLE, name, node, self.text(node), value, owner)
                field.is_private = "private " in field.head

    def _documented_types(self, start: int) -> dict[str, Expression]:
        """The JSDoc types by parameter name. The result's type is under the empty name."""
        types: dict[str, Expression] = {}
        for tag, written, is_array, name in _JSDOC_TYPE.findall(self.comment_before(start)):
            instance = Instance(dotted_name(written.split(".")))
            types[name if tag == "param" else ""] = list_of(instance) if is_array else instance
        return types
