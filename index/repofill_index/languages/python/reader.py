"""What a Python file defines and imports."""

import re
import sys
from functools import cached_property
from posixpath import basename, dirname

from tree_sitter import Node

from repofill_index.languages.expressions import (
    LIST,
    NOTHING,
    Attribute,
    Call,
    Each,
    Either,
    Expression,
    Imported,
    Instance,
    Item,
    Name,
    This,
    Unwrapped,
    last_name,
    list_of,
    map_of,
)
from repofill_index.languages.facts import (
    CALLABLE_FORMS,
    RETURNED,
    YIELDED,
    Definition,
    Form,
    Inline,
)
from repofill_index.languages.nodes import child_of_type, first, last, parts
from repofill_index.languages.python.expressions import PythonExpressions
from repofill_index.languages.python.fixtures import CONFTEST_PREFIX, fixture_names, is_test_file
from repofill_index.languages.python.idioms import is_django_model
from repofill_index.languages.python.loading import is_for_type_checking
from repofill_index.languages.reader import MAX_DEPTH, Reader, add_member

# An assignment to a field. Bodies with one are never skipped, since they declare class members.
# It starts at the dot, because `re` searches faster for a leading literal.
_ASSIGNS_FIELD = re.compile(
    rb"""\.(?: (?<=as\ self\.) | (?<=for\ self\.) | (?:(?<=self\.)|(?<=cls\.)) \w++
    (?:,[\w., ]{0,200}+)? \)? \ * (?: =(?!=) | :\ *[\w'"] | \.append\( ) )""",
    re.VERBOSE,
)
_PATCH = re.compile(rb"\.(?<!\bself\.)([A-Za-z_]\w*+) *(?:,[\w., ]{0,200}+)?=(?!=)")
# Code that makes attributes at run time. Separate patterns are searched faster than one with `|`.
_COMPUTED_PATCH = (rb"setattr\((?!self\b)", rb"\.__dict__(?:\.update|\[)")
_DYNAMIC_CLASS = (rb"__(?:getattr|dict__|slots__|new__|class__ *=)", rb"setattr", rb"vars\(")
_DYNAMIC_MODULE = (
    rb"def __getattr__",
    rb"globals\(\)",
    rb"sys\.modules",
    rb"\n[^\S\n]*+global ",
    rb"exec\(",
)
_DEFINES = re.compile(rb"\n(?:class|def|async) ")
_PLAIN_BASES = frozenset({"object", "ABC", "Generic"})
_PLAIN_DECORATORS = frozenset(
    {"dataclass", "staticmethod", "classmethod", "abstractmethod", "property", "cached_property"}
    | {"override", "final", "lru_cache", "cache", "total_ordering"}
)
_FIXTURE_HEAD = "@fixture "
_PATTERNS = ("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list")


class PythonReader(PythonExpressions):
    infers_types = True
    calls = frozenset({"call"})
    references = frozenset({"identifier", "attribute"})
    _outer_names: frozenset[tuple[Definition, str]] = frozenset()
    """The names that a function declares `global` or `nonlocal`, each with that function."""

    def read(self, root: Node) -> None:
        module = self.file.module
        if module.name == "__init__":
            module.name = basename(dirname(self.file.path))
        self.search(root)
        if is_test_file(self.file.path):
            self.file.includes.append(Imported(CONFTEST_PREFIX))
        module.is_open = root.has_error or self._holds(_DYNAMIC_MODULE)
        computed = ["*"] if self._holds(_COMPUTED_PATCH) else []
        patched_attributes = [name.decode() for name in _PATCH.findall(self.source)]
        self.file.patched_attributes = frozenset(patched_attributes + computed)

    def read_skipped_body(self, function: Definition, root: Node) -> None:
        self.scope, self.is_deferred_read = function, True
        node = first(root)
        self.search(node.child_by_field_name("body") if node else None)

    def add_import(self, name: str, node: Node, target: Expression) -> Definition:
        imported = super().add_import(name, node, target)
        imported.is_type_only = node.start_point[1] > 0 and is_for_type_checking(node)
        return imported

    def visit_import_statement(self, node: Node) -> None:
        for item in node.children_by_field_name("name"):
            if item.type == "aliased_import":
                target = Imported(self.field_text(item, "name"))
                self.add_import(self.field_text(item, "alias"), node, target)
                continue
            top, dot, _ = self.text(item).partition(".")
            self.add_import(top, node, Imported(top))
            if dot:
                self.file.includes.append(Imported(self.text(item)))

    def visit_import_from_statement(self, node: Node) -> None:
        module = Imported(self.field_text(node, "module_name"))
        if child_of_type(node, "wildcard_import"):
            self.file.module.bases += (module,)
        top = module.specifier.partition(".")[0]
        is_own = not top or top in self.file.path.split("/")
        for item in node.children_by_field_name("name"):
            name = self.field_text(item, "name") or self.text(item)
            alias = self.field_text(item, "alias") or name
            imported = self.add_import(alias, node, Attribute(module, name))
            # A package re-exports what it imports from itself, as does `import name as name`.
            if (is_own and self._imports_are_exports) or self.field_text(item, "alias") == name:
                imported.is_private = False
                imported.head = f"from {module.specifier} import {self.text(item)}"

    def visit_decorated_definition(self, node: Node) -> None:
        *decorators, definition = parts(node) or [node]
        names = [last_name(self.expression(first(decorator))) for decorator in decorators]
        if definition.type == "class_definition":
            self.visit_class_definition(definition, names)
        elif definition.type == "function_definition":
            self.visit_function_definition(definition, names)

    def visit_class_definition(self, node: Node, decorators: list[str] | None = None) -> None:
        body = node.child_by_field_name("body")
        made = self.define(Form.CLASS, self.field_text(node, "name"), node, self._head(node))
        made.is_open = (
            node.has_error
            or not _PLAIN_DECORATORS.issuperset(decorators or ())
            or self._holds(_DYNAMIC_CLASS, node.start_byte, node.end_byte)
        )
        for argument in parts(node.child_by_field_name("superclasses")):
            if argument.type == "keyword_argument":
                made.is_open |= not self.text(argument).endswith("ABCMeta")
                continue
            base = self.instance(argument)
            if last_name(base) in ("Generic", "Protocol") and isinstance(base, Instance):
                made.type_parameters = tuple(last_name(each) for each in base.arguments)
            if last_name(base) not in _PLAIN_BASES:
                made.bases += (base,)
        with self.inside(made):
            for parameter in parts(node.child_by_field_name("type_parameters")):
                self.add_type_parameter(self.text(parameter).partition(":")[0], parameter, None)
            self.search(body)
        if any(re.search("Enum|Choices$", last_name(base)) for base in made.bases):
            # An enum's members are instances of it, whatever values they are given.
            for member in made.first_members():
                if member.form is Form.VARIABLE:
                    member.value = This()
        elif is_django_model(made.bases, self.source):
            for manager in made.named("objects") or [self._define_manager(made)]:
                manager.value = Either((manager.value or NOTHING, list_of(This())))

    def visit_function_definition(self, node: Node, decorators: list[str] | None = None) -> None:
        name, decorators = self.field_text(node, "name"), decorators or []
        is_method = self.scope.form is Form.CLASS
        form = Form.CONSTRUCTOR if is_method and name == "__init__" else Form.FUNCTION
        if any(each.endswith("property") or each in ("setter", "deleter") for each in decorators):
            form = Form.PROPERTY
        binding = next((each for each in decorators if each in ("classmethod", "staticmethod")), "")
        head = f"@{binding} {self._head(node)}" if binding else self._head(node)
        returned = self.instance(node.child_by_field_name("return_type"))
        if is_fixture := any(each.endswith("fixture") for each in decorators):
            # A test receives what its fixture yields, and not the generator.
            is_generator = last_name(returned) in (LIST, "Iterator", "AsyncIterator")
            yields = self.source.find(b"yield", *node.byte_range) >= 0
            returned = Each(returned) if is_generator and yields else returned
            head = _FIXTURE_HEAD + head
        function = self.define(form, name, node, head, returned)
        function.is_open = not _PLAIN_DECORATORS.issuperset(decorators)
        with self.inside(function):
            for parameter in parts(node.child_by_field_name("parameters")):
                self._read_parameter(parameter)
            if is_fixture or (name.startswith("test") and is_test_file(self.file.path)):
                self._bind_fixtures(function)
            if is_method and function.parameters and binding != "staticmethod":
                function.parameters[0].value = This(instance=not binding and name != "__new__")
                function.parameters[0].is_open = False
            span = node.byte_range
            assigns_field = function.this_class() and _ASSIGNS_FIELD.search(self.source, *span)
            if assigns_field or self.is_wanted(node):
                self.search(node.child_by_field_name("body"))
            else:
                function.unread_body = span

    def visit_lambda(self, node: Node) -> None:
        if not self.is_wanted(node):
            return
        with self.inside(self.define(Form.FUNCTION, "", node)):
            for parameter in parts(node.child_by_field_name("parameters")):
                self._read_parameter(parameter)
            self.visit(node.child_by_field_name("body"))

    def visit_assignment(self, node: Node) -> None:
        annotation, right = node.child_by_field_name("type"), node.child_by_field_name("right")
        if annotation is None or self.text(annotation).endswith(("Any", "Final")):
            value = self.expression(right)
        elif self.text(annotation).endswith("TypeAlias"):
            value = self.instance(right)
        else:
            value = self.instance(annotation)
        self._assign(node.child_by_field_name("left"), node, value, annotation, right)
        if right is not None and (right.type == "assignment" or self.is_wanted(right)):
            self.visit(right)

    def visit_global_statement(self, node: Node) -> None:
        self._outer_names |= {(self.scope, self.text(name)) for name in parts(node)}

    visit_nonlocal_statement = visit_global_statement

    def visit_type_alias_statement(self, node: Node) -> None:
        name = self.text(first(node)).partition("[")[0]
        self.define(Form.ALIAS, name, node, self.text(node), self.instance(last(node)))

    def visit_named_expression(self, node: Node) -> None:
        self._assign(first(node), node, self.expression(last(node)))
        self.search_if_wanted(node)

    def visit_for_statement(self, node: Node) -> None:
        right = node.child_by_field_name("right")
        self._assign(node.child_by_field_name("left"), right or node, Each(self.expression(right)))
        self.search(node)

    def visit_list_comprehension(self, node: Node) -> None:
        if not self.is_wanted(node):
            return
        with self.inside(self.define(Form.FUNCTION, "", node)):
            for loop in parts(node):
                if loop.type == "for_in_clause":
                    value = Each(self.expression(loop.child_by_field_name("right")))
                    self._assign(loop.child_by_field_name("left"), loop, value)
            self.search(node)

    visit_set_comprehension = visit_dictionary_comprehension = visit_list_comprehension
    visit_generator_expression = visit_list_comprehension

    def visit_as_pattern(self, node: Node) -> None:
        holder, source = node.parent, first(node)
        if holder is not None and holder.type.startswith("except"):
            value = self.instance(source)
        else:
            value = Unwrapped(self.expression(source), ("__enter__", "__aenter__"))
        self._assign(first(last(node)) or last(node), node, value)
        self.search_if_wanted(node)

    def visit_case_pattern(self, node: Node) -> None:
        """Binds a bare name in a pattern, unless it is a keyword pattern's key."""
        captured = last(node)
        if captured and captured.type == "dotted_name":
            captured = first(captured) if captured.named_child_count == 1 else None
        elif node.type != "splat_pattern":
            captured = None
        self._assign(captured, captured or node, None)
        self.search(node)

    visit_keyword_pattern = visit_splat_pattern = visit_case_pattern

    def visit_return_statement(self, node: Node) -> None:
        if self.scope.form in CALLABLE_FORMS and node.named_child_count:
            self.bind(RETURNED, node, self.expression(first(node)))
        self.search_if_wanted(node)

    def visit_yield(self, node: Node) -> None:
        if self.scope.form in CALLABLE_FORMS:
            value = self.expression(first(node))
            name = RETURNED if self.scope.head.startswith(_FIXTURE_HEAD) else YIELDED
            self.bind(name, node, Each(value) if child_of_type(node, "from") else value)
        self.search_if_wanted(node)

    def visit_call(self, node: Node) -> None:
        function = node.child_by_field_name("function")
        called = self.text(function)
        if called == "isinstance":
            self._narrow(node)
        elif called.endswith((".append", ".add")) and function is not None:
            element = first(node.child_by_field_name("arguments"))
            self._fill(first(function), node, list_of(self.expression(element)))
        self.search_if_wanted(node)

    visit_attribute = visit_string = visit_subscript = Reader.search_if_wanted
    visit_binary_operator = visit_dictionary = visit_list = Reader.search_if_wanted
    visit_augmented_assignment = visit_raise_statement = Reader.search_if_wanted

    @cached_property
    def _imports_are_exports(self) -> bool:
        return basename(self.file.path).startswith("__init__.") or not _DEFINES.search(self.source)

    @cached_property
    def _own_fixtures(self) -> frozenset[str]:
        return fixture_names(self.source.decode(errors="ignore"))

    def _bind_fixtures(self, function: Definition) -> None:
        around = Inline(function.parent or function), Inline(self.file.module)
        for parameter in function.parameters:
            name = parameter.name
            is_own = name in self._own_fixtures and name != function.name
            holder = Either(around) if is_own else Imported(CONFTEST_PREFIX + name)
            parameter.bases = (Attribute(holder, name),)
            parameter.value = parameter.value or Call(Attribute(holder, name))

    def _define_manager(self, model: Definition) -> Definition:
        manager = Definition(self.file, model, Form.VARIABLE, "objects", model.start, model.start)
        manager.head = "objects = Manager()"
        add_member(model, manager)
        return manager

    def _holds(self, patterns: tuple[bytes, ...], start: int = 0, end: int = sys.maxsize) -> bool:
        return any(re.compile(pattern).search(self.source, start, end) for pattern in patterns)

    def _head(self, node: Node) -> str:
        return self.before(node, child_of_type(node, ":"))

    def _read_parameter(self, node: Node) -> None:
        target = node if node.type == "identifier" else first(node)
        if target is None:
            return
        name = self.text(target)
        written = self.written_type(node)
        if node.type == "dictionary_splat_pattern" or name.startswith("**"):
            written = map_of(None, written)
        elif node.type == "list_splat_pattern" or name.startswith("*"):
            written = list_of(written)
        default = self.expression(node.child_by_field_name("value"))
        value = written or (None if default == NOTHING else default)
        self.add_parameter(name.lstrip("*"), node, value).is_open = written is None

    def _assign(
        self,
        target: Node | None,
        site: Node,
        value: Expression,
        annotation: Node | None = None,
        right: Node | None = None,
    ) -> None:
        pending = [(target, value, 0)]
        while pending:
            node, value, depth = pending.pop()
            if node is None or depth > MAX_DEPTH:
                continue
            if node.type in _PATTERNS:
                right = None
                items = [(part, Item(value, i), depth + 1) for i, part in enumerate(parts(node))]
                pending += reversed(items)
            elif node.type == "identifier":
                name = self.text(node)
                is_local = self.scope.form in CALLABLE_FORMS
                head = "" if is_local else self._variable_head(name, annotation, right)
                if not (is_local and (self.scope, name) in self._outer_names):
                    self.bind(name, site, value, head)
            elif node.type == "subscript":
                self._fill(node.child_by_field_name("value"), site, map_of(None, value))
            elif owner := self._field_owner(node):
                name = self.field_text(node, "attribute")
                head = self._variable_head(name, annotation, right)
                self.define(Form.VARIABLE, name, site, head, value, owner).written_in = self.scope

    def _field_owner(self, node: Node) -> Definition | None:
        """The class that `self.name` is a field of."""
        if node.type != "attribute" or self.field_text(node, "object") not in ("self", "cls"):
            return None
        return None if self.is_deferred_read else self.scope.enclosing((Form.CLASS,))

    def _variable_head(self, name: str, annotation: Node | None, right: Node | None) -> str:
        value = self.text(right)
        if annotation is not None:
            return f"{name}: {self.text(annotation)}" + (f" = {value}" if value else "")
        for parameter in self.scope.parameters:
            if parameter.name == value:
                written = self.between(parameter.start, parameter.end).partition("=")[0]
                return name + written.removeprefix(value) if ":" in written else f"{name} = ..."
        return f"{name} = {value or '...'}"

    def _fill(self, container: Node | None, site: Node, contents: Expression) -> None:
        """Infers the element type of a container created empty, from what is put into it."""
        if container is None:
            return
        owner = self._field_owner(container)
        name = self.field_text(container, "attribute") if owner else self.text(container)
        known = (owner or self.scope).named(name)
        if known and known[-1].value in (list_of(None), map_of(None, None)):
            filled = self.define(Form.VARIABLE, name, site, known[-1].head, contents, owner)
            filled.written_in = self.scope

    def _narrow(self, call: Node) -> None:
        arguments = call.child_by_field_name("arguments")
        subject, kinds = self.expression(first(arguments)), last(arguments)
        if isinstance(subject, Name) and kinds is not None and self.scope.named(subject.name):
            options = self.instances(kinds) if kinds.type == "tuple" else (self.instance(kinds),)
            if self.scope.form in CALLABLE_FORMS:
                self.bind(subject.name, call, Either(options)).written_in = self.scope
