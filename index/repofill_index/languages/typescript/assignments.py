"""What JavaScript declares by assigning: fields, prototypes, mixins and CommonJS exports."""

from tree_sitter import Node

from repofill_index.languages.expressions import (
    Attribute,
    Call,
    Expression,
    Imported,
    Instance,
    Name,
    OneOf,
    last_name,
)
from repofill_index.languages.facts import DEFAULT_EXPORT, Definition, Form, Inline
from repofill_index.languages.nodes import first, last, parts
from repofill_index.languages.typescript.definitions import FUNCTION_VALUES, TypeScriptDefinitions

COMMONJS_EXPORTS = ("exports", "module.exports")


class TypeScriptAssignments(TypeScriptDefinitions):
    def visit_assignment_expression(self, node: Node) -> None:
        left, right = first(node), last(node)
        if left is None or right is None:
            return
        base, _, name = self.text(left).rpartition(".")
        is_member = left.type == "member_expression" and not self.is_deferred_read
        if self.text(left) in COMMONJS_EXPORTS and not self.is_deferred_read:
            self.export_whole(node, right, has_members=True)
        elif left.type == "identifier" and (variable := self._variable(name)):
            value = self.expression(right)
            assigned = self.define(Form.VARIABLE, name, node, "", value, variable.parent)
            assigned.written_in, assigned.visible_to = self.scope, variable.visible_to
            self.search_if_wanted(node)
        elif is_member and name == "prototype" and right.type == "object":
            self.read_entries(right, self._as_class(base, node) or self.scope)
        elif is_member and (owner := self._owner(base, node)):
            self._assign_member(owner, name, node, right)
        else:
            self.search(node)

    def visit_call_expression(self, node: Node) -> None:
        """Reads mixins and inheritance written as calls, such as `Object.assign(...)`."""
        called, arguments = self.field_text(node, "function"), parts(last(node))
        target, owner = "", None
        if called.endswith(("inherits", "Object.assign")) and arguments:
            target = self.text(arguments[0])
        elif called.endswith(".include"):
            target = called.removesuffix(".include")
        if target and arguments and self.scope is self.file.module:
            owner = self._as_class(target.removesuffix(".prototype"), node)
        if owner and arguments[-1].type == "object":
            self.read_entries(arguments[-1], owner)
            return
        if owner:
            is_base = called.endswith("inherits")
            owner.bases += ((self.instance if is_base else self.expression)(arguments[-1]),)
        self.search(node)

    def express_call_expression(self, node: Node) -> Expression:
        """Also reads `Base.extend({...})` as a subclass, and `cva(...)` as a table of props."""
        call = super().express_call_expression(node)
        callee = call.callee if isinstance(call, Call) else None
        if last_name(callee) in ("cva", "tv"):
            return self._variants(last(node.child_by_field_name("arguments")) or node)
        if not isinstance(callee, Attribute) or callee.name != "extend":
            return call
        literal = last(node.child_by_field_name("arguments"))
        made = self.expression(literal) if literal and literal.type == "object" else None
        if not isinstance(made, Inline):
            return call
        made.definition.bases = (Instance(callee.base),)
        return made

    def _variants(self, options: Node) -> Expression:
        """The props that `VariantProps` derives from a component's table of style variants."""
        made = self.define(Form.CLASS, "", options, "type VariantProps =")
        table = next((e for e in parts(options) if self.text(first(e)) == "variants"), None)
        for entry in parts(last(table)):
            name = self.text(first(entry))
            strings = tuple(self.text(first(each)).strip("\"'") for each in parts(last(entry)))
            head = f"{name}?: " + " | ".join(f'"{each}"' for each in strings)
            self.define(Form.VARIABLE, name, entry, head, OneOf(strings), made)
        return Inline(made)

    def export(self, name: str, node: Node, target: Expression) -> Definition:
        return self.define(Form.IMPORT, name, node, value=target)

    def export_whole(self, node: Node, value: Node | None, has_members: bool) -> None:
        """Records a default export. With `has_members`, its members are the module's too."""
        module = self.file.module
        while value is not None and value.type == "assignment_expression":
            value = last(value)
        if value is None:
            return
        if has_members and value.type == "object":
            self._export_entries(value)
            return
        target = self.expression(value)
        if isinstance(target, Name | Attribute | Imported):
            self.export(DEFAULT_EXPORT, node, target)
        else:
            if isinstance(target, Inline):
                self.adopt(target.definition, self.field_text(value, "name") or module.name, node)
            self.bind(DEFAULT_EXPORT, node, target)
        if has_members:
            module.bases += (target,)
        if self.is_wanted(value):
            self.visit(value)

    def _export_entries(self, literal: Node) -> None:
        for entry in parts(literal):
            value = last(entry) or entry
            if entry.type == "spread_element":
                self.file.module.bases += (self.expression(value),)
            elif entry.type == "method_definition":
                self.visit(entry)
            else:
                name = self.text(first(entry) or entry).strip("\"'")
                self._assign_member(self.file.module, name, entry, value)

    def _assign_member(self, owner: Definition, name: str, node: Node, value: Node) -> None:
        module, head = self.file.module, f"{name} = {self.text(value)}"
        declared = [known for known in owner.named(name) if not known.written_in]
        if declared or (owner is module and self.text(value) == name):
            for known in declared if owner is module else ():
                known.is_private, known.head = False, known.head or f"const {name}"
            self.search_if_wanted(node)
        elif value.type in FUNCTION_VALUES or self.scope is module:
            with self.inside(owner):
                self.declare(name, node, value, f"const {head}" if owner is module else head)
        else:
            field = self.define(Form.VARIABLE, name, node, head, self.expression(value), owner)
            field.written_in = self.scope
            self.search_if_wanted(node)

    def _owner(self, base: str, node: Node) -> Definition | None:
        """The class or module that an assignment to `base.name` adds a member to."""
        if base in COMMONJS_EXPORTS:
            return self.file.module
        if base not in ("this", "self"):
            is_declaration = base.endswith(".prototype") or self.scope is self.file.module
            return self._as_class(base.removesuffix(".prototype"), node) if is_declaration else None
        if owner := self.scope.this_class():
            return owner
        outermost = self.scope
        while outermost.parent and outermost.parent.parent:
            outermost = outermost.parent
        return self._as_class(outermost.name, node) if outermost.name[:1].isupper() else None

    def _as_class(self, name: str, site: Node) -> Definition | None:
        """The class, or extension of an imported one, that gets the members assigned to a name."""
        module = self.file.module
        known = module.named(name)
        for index, each in enumerate(known):
            if each.form is Form.CLASS:
                return each
            if isinstance(each.value, Inline) and each.form is Form.VARIABLE:
                return each.value.definition
            if each.form is Form.FUNCTION and name[:1].isupper():
                known[index] = self._class_around(each)
                return known[index]
        if not known or known[0].form is not Form.IMPORT or not name[:1].isupper():
            return None
        made = self.define(Form.EXTENSION, "", site, f"class {name}", Instance(Name(name)), module)
        made.name = name
        return made

    def _class_around(self, constructor: Definition) -> Definition:
        name, span = constructor.name, (constructor.start, constructor.end)
        made = Definition(self.file, self.file.module, Form.CLASS, name, *span, f"class {name}")
        constructor.head = constructor.head.replace(f"function {name}", "constructor", 1)
        constructor.form, constructor.name = Form.CONSTRUCTOR, "constructor"
        constructor.parent = made
        made.members = {constructor.name: [constructor]}
        self.file.definitions.append(made)
        return made

    def _variable(self, name: str) -> Definition | None:
        scope: Definition | None = self.scope
        while scope and not scope.named(name) and not self.is_deferred_read:
            scope = scope.parent
        known = scope.named(name) if scope and scope.form is not Form.CLASS else []
        return known[-1] if known and known[-1].form in (Form.VARIABLE, Form.PARAMETER) else None
