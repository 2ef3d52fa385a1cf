"""Finds what each of the given words in one file refers to."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial

from tree_sitter import Node

from repofill_index.graph.callees import Callees, CallSite
from repofill_index.graph.declarations import declarations_in, documented_at, name_span
from repofill_index.graph.meanings import (
    OUTSIDE,
    Lookup,
    Meaning,
    expression_for,
    look_up,
    meaning_of,
    through_import,
)
from repofill_index.graph.name_use import Declared, NameUse, UseKind
from repofill_index.graph.reading import expression_reader
from repofill_index.graph.resolver import Resolver
from repofill_index.graph.summary import SummaryTable
from repofill_index.graph.symbols import (
    declarations_of,
    has_distinct_overloads,
    id_of,
    whole_family,
)
from repofill_index.graph.values import UNKNOWN, Environment, Found, Value, Values
from repofill_index.languages import code_patterns, node_types
from repofill_index.languages import expressions as e
from repofill_index.languages.facts import CALLABLE_FORMS, CLASS_FORMS, Definition, Form
from repofill_index.languages.nodes import parts
from repofill_index.syntax.lists import argument_list_after, is_parameter_list, read_arguments
from repofill_index.syntax.trees import ParsedText, is_label, is_name

_KINDS: dict[type, UseKind] = {e.Name: UseKind.VARIABLE, e.Argument: UseKind.KEY}


class UseFinder:
    """Serves one query. The bodies around the words must be read in the resolver's live file."""

    def __init__(
        self,
        plain: ParsedText,
        expanded: ParsedText,
        resolver: Resolver,
        callees: Callees,
        *,
        checks_fit: bool = False,
    ) -> None:
        """`expanded` is the same text as `plain`, with its macros rewritten as calls."""
        self._plain, self._parsed = plain, expanded
        self._resolver, self._callees, self._checks_fit = resolver, callees, checks_fit
        self._file, self._language = resolver.view.live, resolver.view.language
        self._rules = self._language.name_rules
        self._name_span = cache(partial(name_span, root=expanded.root))
        self._by_name: defaultdict[str, list[Definition]] = defaultdict(list)
        self._imports: list[Definition] = []
        for each in declarations_in(self._file):
            if each.form is Form.IMPORT and not _is_member(each):
                self._imports.append(each)
            elif each.form is not Form.EXTENSION and not (each.is_local and each.written_in):
                self._by_name[each.name].append(each)

    def uses(self, words: Sequence[tuple[str, int]]) -> list[NameUse]:
        """The uses at the (word, offset) pairs. A word has none, one, or two for a shorthand."""
        found: list[NameUse] = []
        documented: dict[int, Meaning] = {}
        for name, start in words:
            self._resolver.reset_steps()
            for use in self._uses_at(name, start):
                found.append(use)
                for definition in self._declared_at(name, start) if use.declared else ():
                    positions = documented_at(definition, self._parsed.root, self._language)
                    documented |= dict.fromkeys(map(self._parsed.offset, positions), use.meaning)
        in_code = {use.start for use in found}
        for name, start in words:
            is_documentation = start in documented and start not in in_code
            if is_documentation and not is_name(self._parsed.node_at(start, start + len(name))):
                found.append(NameUse(name, start, UseKind.DOCUMENTATION, documented[start]))
        return sorted(found, key=lambda use: use.start)

    def declaration(self, name: str, start: int) -> NameUse | None:
        """The declaration at an offset. Its `meaning` holds the symbols to rename with it."""
        declaring = [use for use in self._uses_at(name, start) if use.declared]
        if not declaring or (use := declaring[-1]).declared is None:
            return None
        symbols, definitions = use.meaning.symbols, self._declared_at(name, start)
        # Changing a test's parameter asks for another fixture, and doesn't rename the old one.
        is_fixture = any(each.form is Form.PARAMETER and each.bases for each in definitions)
        if is_fixture or use.kind in (UseKind.IMPORT, UseKind.KEY):
            symbols = frozenset({use.declared.id})
        if definitions and use.kind is UseKind.MEMBER:
            symbols |= whole_family(definitions[0], self._resolver)
        return replace(use, meaning=Meaning((symbols,), is_exact=True))

    def _uses_at(self, name: str, start: int) -> Iterator[NameUse]:
        end = start + len(name)
        node, position = self._parsed.node_at(start, end), self._parsed.position(start)
        place = Environment(self._scope_at(node, position), position)
        reader, is_whole = expression_reader(place.scope), self._parsed.span(node) == (start, end)
        delegate = node_types.CONSTRUCTOR_DELEGATES.get(node.type) if is_whole else None
        parent = node.parent or node
        if delegate and (listed := argument_list_after(node)):
            made = self._resolver.evaluate(delegate, place)[:1]
            classes = [each._replace(is_instance=False, is_exact=True) for each in made]
            call, _ = self._call(classes, listed, place)
            yield NameUse(name, start, UseKind.VARIABLE, OUTSIDE, call=call)
        elif not (is_whole and is_name(node)):
            string = self._plain.node_at(start, end)
            if quoted := self._rules.quoted(reader, string, position, self._parsed.position(end)):
                use = self._use(name, start, quoted, place, None)
                # At module level, a string that is exactly the name is an export, as in `__all__`.
                is_export = place.scope.form is Form.MODULE and is_whole
                yield replace(use, kind=UseKind.IMPORT) if is_export else use
        elif is_label(node) or (key := self._rules.key(reader, node)) == e.NOTHING:
            return
        elif imported := self._import_at(name, node):
            yield self._import(name, start, imported)
        elif isinstance(key, e.Name) or parent.type.startswith(node_types.EXPORT_PREFIX):
            yield replace(self._use(name, start, e.Name(name), place, None), kind=UseKind.IMPORT)
        elif self._rules.shorthands.isdisjoint({node.type, parent.type}):
            expression = key or expression_for(reader, node, self._language.accessors)
            read = self._key if key else self._plain_use
            if found := read(name, start, expression, place, node):
                yield found
        else:
            as_key = self._key(name, start, key, place, node)
            as_variable = self._plain_use(name, start, e.Name(name), place, node, in_members=False)
            yield from (replace(use, is_shorthand=True) for use in (as_key, as_variable) if use)

    def _scope_at(self, node: Node, position: int) -> Definition:
        """The scope of a node. In Python, annotations and defaults are outside their function."""
        scope, part = self._file.scope_at(position), node
        while self._language.types_are_values and part.parent and part.start_byte > scope.start:
            return_type = part.parent.child_by_field_name(node_types.RETURN_TYPE_FIELD)
            if is_parameter_list(part) or part == return_type:
                return scope.parent or scope
            part = part.parent
        return scope

    def _declared_at(self, name: str, start: int) -> list[Definition]:
        position = self._parsed.position(start)
        return [each for each in self._by_name[name] if position in range(*self._name_span(each))]

    def _import_at(self, name: str, node: Node) -> Definition | None:
        """The import around a node that binds this name, or that gives it an alias."""
        source, (start, end) = self._file.source, node.byte_range
        if source.startswith((b".", b"::"), end):
            return None
        around = [each for each in self._imports if each.start <= start < each.end]
        aliases = [each for each in around if each.name != name == e.last_name(each.value)]
        own = [each for each in around if each.name == name]
        has_alias = code_patterns.AFTER_ALIASED_NAME.match(source, end)
        return next(iter(aliases + own if has_alias else own + aliases), None)

    def _import(self, name: str, start: int, imported: Definition) -> NameUse:
        resolver, value = self._resolver, imported.value
        place = Environment(imported.parent or imported, imported.start)
        if imported.name != name:
            meaning = meaning_of(look_up(value, place, False, resolver), name, resolver)
            return NameUse(name, start, UseKind.IMPORT, meaning, other_names=(imported.name,))
        is_missing = False
        if isinstance(value, e.Attribute):
            is_found = any(each.is_exact for each in through_import(Found(imported), resolver))
            modules = [each.definition for each in resolver.evaluate(value.base, place)]
            is_missing = not is_found and all(m and not (m.is_open or m.bases) for m in modules)
        meaning = meaning_of(Lookup(([Found(imported)],), True), name, resolver)
        if has_distinct_overloads(self._language) and resolver.follow(Found(imported))[1:]:
            meaning = Meaning((*meaning.options, frozenset()))
        use = NameUse(name, start, UseKind.IMPORT, meaning, id_of(imported), is_missing=is_missing)
        return replace(use, declared=self._describe(imported, None))

    def _key(
        self, name: str, start: int, key: e.Expression, place: Environment, node: Node
    ) -> NameUse:
        resolver = self._resolver
        if isinstance(key, e.Attribute) and not self._language.objects_are_maps:
            owners = resolver.evaluate(key.base, place)
            holders = (holder for owner in owners for holder, _ in resolver.names.lineage(owner))
            if any(holder.label in (e.MAP, e.LIST) for holder in holders):
                return self._use(name, start, e.Name(name), place, node)
        use = replace(self._use(name, start, key, place, None), kind=UseKind.KEY)
        # A literal's key may also declare a member of that very literal.
        if not (members := list(filter(_is_member, self._declared_at(name, start)))):
            return use
        own = self._declaration(name, start, node, members)
        options = tuple(each | own.meaning.symbols for each in use.meaning.options)
        meaning = use.meaning._replace(options=options)
        return replace(use, meaning=meaning, binding=own.binding, declared=own.declared)

    def _plain_use(
        self,
        name: str,
        start: int,
        expression: e.Expression,
        place: Environment,
        node: Node,
        *,
        in_members: bool = True,
    ) -> NameUse | None:
        declared = [
            each
            for each in self._declared_at(name, start)
            if (in_members if _is_member(each) else not isinstance(expression, e.Attribute))
        ]
        if declared:
            return self._declaration(name, start, node, declared)
        return None if expression == e.NOTHING else self._use(name, start, expression, place, node)

    def _declaration(
        self, name: str, start: int, node: Node, found: Sequence[Definition]
    ) -> NameUse:
        definition, owner = found[0], found[0].parent
        # A constructor that is named after its class has to keep that name.
        if owner and definition.form is Form.CONSTRUCTOR and owner.name == name:
            found = [owner]
        members = definition.first_members() if definition.form is Form.CLASS else []
        use = NameUse(
            name,
            start,
            UseKind.MEMBER if _is_member(found[0]) else UseKind.VARIABLE,
            meaning_of(Lookup(([Found(each) for each in found],), True), name, self._resolver),
            id_of(found[0]),
            is_local=definition.is_local,
            declared=self._describe(definition, node),
            other_names=tuple(each.name for each in members if each.head == each.name),
        )
        # An enum constant with arguments calls the enum's constructor.
        if definition.form is Form.VARIABLE and (listed := argument_list_after(node)):
            place = Environment(owner or definition, node.start_byte)
            return replace(use, call=self._call([Value(owner)], listed, place)[0])
        return use

    def _describe(self, definition: Definition, node: Node | None) -> Declared:
        owner = definition.parent or definition
        others = [each for each in declarations_of(definition) if each is not definition]
        is_function = owner.form in CALLABLE_FORMS
        siblings = [each.name for each in owner.parameters] if is_function else owner.members or ()
        stubs = self._resolver.view.stubs(SummaryTable.BY_NAME, definition.name)
        scopes = {(stub.file.path, stub.parent and stub.parent.name) for stub in stubs}
        return Declared(
            id_of(definition),
            definition.form,
            frozenset(siblings) - {definition.name},
            sum(each.start < definition.start for each in others),
            _declaration_header(definition) in map(_declaration_header, others),
            tuple(each.lines for each in others),
            len(scopes) <= 1,
            owner.lines,
            self._callees.parameters(definition, node),
        )

    def _use(
        self, name: str, start: int, expression: e.Expression, place: Environment, node: Node | None
    ) -> NameUse:
        listed, scope = argument_list_after(node) if node else None, place.scope
        starts_path = node is not None and self._file.source.startswith(b"::", node.end_byte)
        as_type = (node is not None and node.type == node_types.TYPE_NAME) or (
            starts_path
            and "::" in self._language.accessors
            and not self._language.has_implicit_this
        )
        if self._rules.has_separate_methods and isinstance(expression, e.Name):
            lookup = self._method_or_variable(expression, place, as_type, is_called=bool(listed))
        else:
            lookup = look_up(expression, place, as_type, self._resolver)
        lookup, call = self._narrow_by_call(lookup, listed, place)
        style = self._language.import_style
        is_built_in = name in self._rules.predeclared or (style and name in style.builtins)
        if isinstance(expression, e.Name) and lookup.is_missing and is_built_in:
            lookup = Lookup(((),), is_exact=True)
        found = [each.definition for option in lookup.options for each in option]
        bound = declarations_of(found[0])[0] if found and lookup.is_exact else None
        is_base = scope.form is Form.CLASS and name in map(e.last_name, scope.bases)
        return NameUse(
            name,
            start,
            _KINDS.get(type(expression), UseKind.MEMBER),
            meaning_of(lookup, name, self._resolver),
            id_of(bound) if bound else None,
            self._type_of(bound) if bound and isinstance(expression, e.Name) else "",
            is_local=bound is not None and bound.is_local,
            is_early=bound is not None and bound.file is self._file and place.position < bound.end,
            is_missing=lookup.is_missing,
            owner=e.last_name(getattr(expression, "base", getattr(expression, "callee", None))),
            call=call,
            other_names=(scope.name,) if is_base else (),
        )

    def _method_or_variable(
        self, name: e.Name, place: Environment, as_type: bool, *, is_called: bool
    ) -> Lookup:
        """Looks up a name where methods have their own namespace, as in Java."""
        owner = place.scope.enclosing(CLASS_FORMS)
        if owner and is_called:
            return look_up(name, place._replace(scope=owner), as_type, self._resolver)
        lookup = look_up(name, place, as_type, self._resolver)
        forms = {each.definition.form for option in lookup.options for each in option}
        if owner and forms == {Form.FUNCTION}:
            outside = place._replace(scope=owner.parent or owner)
            return look_up(name, outside, as_type, self._resolver)
        return lookup

    def _type_of(self, variable: Definition) -> str:
        if not (self._checks_fit and variable.is_local and variable.parent):
            return ""
        listed = variable.form is Form.PARAMETER and self._callees.parameters(variable.parent)
        for parameter in listed.items if listed else ():
            if parameter.name == variable.name and parameter.type:
                return parameter.type
        value, *others = self._resolver.value_of(Found(variable)) or UNKNOWN
        name = value.definition.name if value.definition else value.label
        if value.is_exact and not others and name.isidentifier():
            return name
        return "" if self._language.is_dynamic else "<unknown>"

    def _narrow_by_call(
        self, lookup: Lookup, listed: Node | None, place: Environment
    ) -> tuple[Lookup, CallSite | None]:
        """Narrows a look-up to the field or the method, and to the overloads that fit the call."""
        resolver = self._resolver
        if not self._language.is_dynamic:
            options = (
                [f for f in option if (f.definition.form in CALLABLE_FORMS) == bool(listed)]
                or option
                for option in lookup.options
            )
            lookup = lookup._replace(options=tuple(options))
        found = [t for option in lookup.options for each in option for t in resolver.follow(each)]
        functions = {id_of(f.definition) for f in found if f.definition.form is Form.FUNCTION}
        has_overloads = bool(functions) and has_distinct_overloads(self._language)
        if listed is None:
            is_exact = lookup.is_exact and not (has_overloads and len(functions) > 1)
            return lookup._replace(is_exact=is_exact), None
        callees = resolver.values_of(found) if found else ()
        call, chosen = self._call(callees, listed, place, is_exact=lookup.is_exact)
        if has_overloads:
            imports = [f for option in lookup.options for f in option if f not in found]
            # An import that other overloads also need can't be renamed with just one of them.
            is_shared = imports and len(functions) > 1
            overloads = ([Found(each), *([] if is_shared else imports)] for each in chosen)
            lookup = lookup._replace(options=(*overloads, *([()] if is_shared else [])))
        return lookup, call

    def _call(
        self, callees: Sequence[Value], listed: Node, place: Environment, *, is_exact: bool = True
    ) -> tuple[CallSite, list[Definition]]:
        """Describes a call, and also returns the functions that it may run."""

        def types() -> list[Values]:
            reader = expression_reader(place.scope)
            values = (self._rules.argument(reader, each) for each in parts(listed))
            return [self._resolver.evaluate(each, place) for each in values]

        arguments = read_arguments(self._parsed, listed)
        chosen = self._callees.chosen(callees, arguments, types)
        call = self._callees.call_site(
            callees, chosen, arguments, is_exact=is_exact, checks_fit=self._checks_fit
        )
        return call, chosen


def _is_member(definition: Definition) -> bool:
    return definition.parent is not None and definition.parent.form in CLASS_FORMS


def _declaration_header(definition: Definition) -> bytes:
    """A definition's first line and any further lines of parameters, without their names."""
    source, parameters = definition.file.source, definition.parameters
    last = max((each.end for each in parameters), default=definition.start)
    header = source[definition.start : last] + source[last : definition.end].partition(b"\n")[0]
    names = {each.name.encode() for each in parameters}
    return b"".join(word for word in re.split(rb"(\W)", header) if word not in names)
