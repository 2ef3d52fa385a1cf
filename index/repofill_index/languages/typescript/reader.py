"""What a TypeScript or JavaScript file imports and exports."""

from posixpath import basename, dirname

from tree_sitter import Node

from repofill_index.languages.expressions import Attribute, Expression, Imported, Name
from repofill_index.languages.facts import DEFAULT_EXPORT
from repofill_index.languages.nodes import child_of_type, first, last, parts
from repofill_index.languages.typescript.assignments import TypeScriptAssignments
from repofill_index.languages.typescript.loading import is_marked_as_type


class TypeScriptReader(TypeScriptAssignments):
    infers_types = True
    blocks = frozenset({"statement_block", "for_statement", "for_in_statement", "catch_clause"})
    calls = frozenset(
        {"call_expression", "new_expression", "jsx_opening_element", "jsx_self_closing_element"}
    )
    references = frozenset({"identifier", "type_identifier", "member_expression"})

    def read(self, root: Node) -> None:
        module = self.file.module
        if module.name == "index":
            module.name = basename(dirname(self.file.path)) or module.name
        self.search(root)
        exported = [node for node in root.named_children if node.type == "export_statement"]
        # A module's list of members is complete only if it uses `export` and not CommonJS.
        module.is_open = root.has_error or not exported or b"module.exports" in self.source
        if exported and not self.file.path.endswith(".d.ts"):
            self._hide_unexported(exported)

    def visit_import_statement(self, node: Node) -> None:
        clause = first(node)
        source = node.child_by_field_name("source") or last(clause)
        module = Imported(self.text(source).strip("\"'"))
        is_type_only = is_marked_as_type(node)

        def add(item: Node, target: Expression) -> None:
            imported = self.add_import(self.text(last(item) or item), node, target)
            imported.is_type_only = is_type_only or is_marked_as_type(item)

        if clause is not None and clause.type == "import_require_clause":
            add(first(clause) or clause, module)
        for part in parts(child_of_type(node, "import_clause")):
            if part.type == "identifier":
                add(part, Attribute(module, DEFAULT_EXPORT))
            elif part.type == "namespace_import":
                add(part, module)
            for item in parts(part) if part.type == "named_imports" else ():
                add(item, Attribute(module, self.field_text(item, "name")))

    def visit_export_statement(self, node: Node) -> None:
        source = node.child_by_field_name("source")
        module = Imported(self.text(source).strip("\"'")) if source else None
        declaration = node.child_by_field_name("declaration")
        if declaration is not None:
            self.visit(declaration)
            if child_of_type(node, "default"):
                self.export(DEFAULT_EXPORT, node, Name(self.field_text(declaration, "name")))
        elif clause := child_of_type(node, "export_clause"):
            for item in parts(clause):
                name = self.field_text(item, "name")
                alias = self.field_text(item, "alias") or name
                if module or alias != name:
                    target = Attribute(module, name) if module else Name(name)
                    is_type_only = is_marked_as_type(node) or is_marked_as_type(item)
                    self.export(alias, node, target).is_type_only = is_type_only
        elif namespace := child_of_type(node, "namespace_export"):
            self.export(self.text(last(namespace)), node, module).head = self.text(node)
        elif module:
            self.scope.bases += (module,)
        elif not child_of_type(node, "namespace"):
            self.export_whole(node, last(node), has_members=bool(child_of_type(node, "=")))

    def _hide_unexported(self, exports: list[Node]) -> None:
        listed = {
            self.field_text(item, "name")
            for node in exports
            for item in parts(child_of_type(node, "export_clause"))
        }
        spans = iter(exports)
        span = next(spans, None)
        for member in sorted(self.file.module.all_members(), key=lambda each: each.start):
            while span and span.end_byte <= member.start:
                span = next(spans, None)
            is_inside = span is not None and span.start_byte <= member.start
            member.is_private = not is_inside and member.name not in listed
