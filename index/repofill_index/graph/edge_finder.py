"""Finds the graph's edges in one file. They are computed on demand, and so are never stale."""

from collections.abc import Iterator

from tree_sitter import Node

from repofill_index.graph.edges import Edge, EdgeKind, Symbol, SymbolKind
from repofill_index.graph.installed import display_path
from repofill_index.graph.reading import expression_reader
from repofill_index.graph.resolver import Resolver
from repofill_index.graph.summary import SummaryTable
from repofill_index.graph.symbols import names_of
from repofill_index.graph.values import Environment, Found, Value
from repofill_index.languages import node_types
from repofill_index.languages.expressions import Instance
from repofill_index.languages.facts import (
    CALLABLE_FORMS,
    CLASS_FORMS,
    MODULE_FORMS,
    Definition,
    FileFacts,
    Form,
)

_NOT_NODES = (Form.IMPORT, Form.TYPE_PARAMETER, Form.PARAMETER, Form.EXTENSION)

Link = tuple[Definition, EdgeKind, Definition, int]


def is_node(definition: Definition) -> bool:
    if definition.form in _NOT_NODES or definition.is_local or not definition.name:
        return False
    if definition.form is Form.NAMESPACE and definition.parent is None:
        return False
    # A variable that is assigned several times is one node, at its first assignment.
    same_name = definition.parent.named(definition.name) if definition.parent else []
    return definition.form is not Form.VARIABLE or same_name[:1] == [definition]


def symbol_of(definition: Definition) -> Symbol:
    form = definition.form
    if form in MODULE_FORMS:
        kind = SymbolKind.MODULE
    elif form in CLASS_FORMS or form is Form.ALIAS:
        kind = SymbolKind.CLASS
    else:
        kind = SymbolKind.FUNCTION if form in CALLABLE_FORMS else SymbolKind.VARIABLE
    path = display_path(definition.file.path)
    name = ".".join(filter(None, names_of(definition)))
    return Symbol(name or path, kind, path, *definition.lines)


def edges_in(file: FileFacts, root: Node, resolver: Resolver) -> list[Edge]:
    """All edges in a file, which must be fully read from `root` and be the resolver's live file."""
    links = (*_structure(file, resolver), *_references(file, root, resolver))
    edges = (
        Edge(symbol_of(source), kind, symbol_of(target), file.path, file.line_at(position))
        for source, kind, target, position in links
        if is_node(source) and is_node(target)
    )
    return list(dict.fromkeys(edges))


def _structure(file: FileFacts, resolver: Resolver) -> Iterator[Link]:
    module, names = file.module, resolver.names
    for included in (*file.includes, *module.bases):
        specifier = getattr(included, "specifier", "") or getattr(included, "name", "")
        position = max(0, file.source.find(specifier.encode()))
        for found in resolver.find(included, Environment(module, 0)):
            for target in _files_of(found.definition, resolver):
                yield module, EdgeKind.IMPORTS, target, position
    members = (each for scope in file.scopes for each in scope.first_members())
    imports = [each for each in members if each.is_local and each.form is Form.IMPORT]
    for definition in file.definitions + imports:
        resolver.reset_steps()
        parent, start = definition.parent or module, definition.start
        if definition.form is Form.IMPORT:
            for found in resolver.follow(Found(definition)):
                for target in _files_of(found.definition, resolver):
                    yield _node_around(parent), EdgeKind.IMPORTS, target, start
            continue
        yield _owner(parent, resolver), EdgeKind.CONTAINS, definition, start
        if definition.form in CLASS_FORMS:
            for base in names.bases(Value(definition, True)):
                if base.definition:
                    subclass = _owner(definition, resolver)
                    yield base.definition, EdgeKind.BASE_CLASS_OF, subclass, start
        elif definition.form in CALLABLE_FORMS and parent.form in CLASS_FORMS:
            for holder in dict.fromkeys((parent, _owner(parent, resolver))):
                for base in names.bases(Value(holder, True)):
                    for found in names.member(base, definition.name)[:1]:
                        yield definition, EdgeKind.OVERRIDES, found.definition, start


def _references(file: FileFacts, root: Node, resolver: Resolver) -> Iterator[Link]:
    reader = expression_reader(file.module)
    scopes = {(scope.start, scope.end): scope for scope in file.scopes}
    imports = {(each.start, each.end) for each in file.definitions if each.form is Form.IMPORT}
    called: set[tuple[Definition, Definition, int]] = set()
    pending = [(child, file.module) for child in reversed(root.named_children)]
    while pending:
        node, scope = pending.pop()
        if node.byte_range in imports:
            continue
        reader.scope = scope = scopes.get(node.byte_range, scope)
        resolver.reset_steps()
        place, source = Environment(scope, node.start_byte), _node_around(scope)
        line = file.line_at(node.start_byte)
        if node.type in reader.calls:
            for found in resolver.find(reader.callee(node), place)[:1]:
                target = found.definition
                kind = EdgeKind.INSTANTIATES if target.form is Form.CLASS else EdgeKind.CALLS
                called.add((source, target, line))
                if found.is_exact:
                    yield source, kind, target, node.start_byte
        elif node.type in reader.references:
            named = reader.expression(node) or reader.instance(node)
            named = named.type if isinstance(named, Instance) else named
            for found in resolver.find(named, place)[:1]:
                target = _first_assignment(found.definition)
                is_declaration = target.file is file and file.line_at(target.start) == line
                if found.is_exact and not is_declaration and (source, target, line) not in called:
                    yield source, EdgeKind.USES, target, node.start_byte
        # Skip member names, declared names and argument labels: they can't be looked up in scope.
        labels = [node.child_by_field_name(field) for field in node_types.LABEL_FIELDS]
        children = [c for c in node.named_children if c.named_child_count or c not in labels]
        pending += [(child, scope) for child in reversed(children)]


def _first_assignment(definition: Definition) -> Definition:
    if definition.form is Form.VARIABLE and definition.parent:
        return next(iter(definition.parent.named(definition.name)), definition)
    return definition


def _files_of(definition: Definition, resolver: Resolver) -> list[Definition]:
    """The targets of an import edge: the definition itself, or each part of a namespace."""
    if definition.form is not Form.NAMESPACE or definition.namespace is None:
        return [definition]
    parts = resolver.view.stubs(SummaryTable.NAMESPACE_PARTS, definition.namespace)
    return resolver.view.nearest(parts, "")


def _owner(scope: Definition, resolver: Resolver) -> Definition:
    """The class that an extension adds to; any other scope is its own owner."""
    if scope.form is not Form.EXTENSION:
        return scope
    extended = resolver.names.instance_of(scope)[0].definition
    return extended if extended and extended is not scope else scope.file.module


def _node_around(scope: Definition) -> Definition:
    while scope.parent and not is_node(scope):
        scope = scope.parent
    return scope
