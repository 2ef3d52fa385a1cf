"""Collects the definitions that are relevant at a cursor, each under its most direct role."""

import math
import re
from collections.abc import Iterator
from itertools import islice

from repofill_index.graph.arguments import accepts_arguments, constructors_or_field_owners
from repofill_index.graph.choices import Choices
from repofill_index.graph.cursor import CursorContext
from repofill_index.graph.expected import Expected, constants_of, is_enum
from repofill_index.graph.guesses import guess_classes, needs_guess, receiver_values
from repofill_index.graph.outline import Outline, Role
from repofill_index.graph.outline_builder import outline_of
from repofill_index.graph.repair import PLACEHOLDER
from repofill_index.graph.resolver import Resolver
from repofill_index.graph.values import Environment, Found, Value, Values
from repofill_index.languages import code_patterns
from repofill_index.languages.expressions import (
    Attribute,
    Expression,
    Name,
    This,
    dotted,
    last_name,
)
from repofill_index.languages.facts import (
    CALLABLE_FORMS,
    CLASS_FORMS,
    MODULE_FORMS,
    Definition,
    Form,
)
from repofill_index.languages.locating import is_installed
from repofill_index.languages.vocabulary import RESERVED

# How many variables, mentioned names and dotted chains are resolved, nearest the cursor first.
MAX_VARIABLES = 40
MAX_MENTIONS = 60
MAX_CHAINS = 16
# How many extensions are offered for a library's type. Its bases are unknown, so any may apply.
MAX_EXTENSIONS = 30
# How many untyped variables have their class guessed. Each guess searches the buffer and index.
MAX_GUESSED_VARIABLES = 6
# A name counts as mentioned if it is within this distance of the cursor: a screen or two.
MENTION_BYTES = 2_500
# Names used within this distance of the cursor are listed, since they may well be used again.
USED_BYTES = 15_000

_WORD = re.compile(rb"(?<![\w.$])[A-Za-z_$][\w$]+")
_UNQUALIFIED_WORD = re.compile(rb"(?<![\w.$>])[A-Za-z_$][\w$]{2,}")
_COMMENT_OR_STRING = re.compile(rb'//.*|# .*|\n[ \t]*/?\*.*|"[^"\n]*"')
_CHAIN = re.compile(rb"(?<![\w.$])[A-Za-z_$]\w*+(?:(?:\.|->)[A-Za-z_]\w*+){1,3}(?=\.|->)")


def outlines_for(cursor: CursorContext, resolver: Resolver, typed: str) -> list[Outline]:
    candidates = _Candidates(cursor, resolver, typed)
    for step in (
        candidates.add_receiver,
        candidates.add_expected,
        candidates.add_callee,
        candidates.add_overridden,
        candidates.add_in_scope,
        candidates.add_imported,
        candidates.add_nearby,
        candidates.add_related,
    ):
        resolver.reset_steps()
        step()
    resolver.reset_steps()
    outlines = []
    for choice in candidates.choices.chosen.values():
        is_listed = choice.role in (Role.RECEIVER, Role.EXPECTED)
        resolver.view.sees_installed = resolver.view.sees_standard = is_listed
        if outline := outline_of(choice, resolver):
            outlines.append(outline)
    return outlines


class _Candidates:
    def __init__(self, cursor: CursorContext, resolver: Resolver, typed: str) -> None:
        self._cursor = cursor
        self._typed = typed
        self._place = cursor.place
        self._resolver = resolver
        self._view = resolver.view
        self._guesses_left = MAX_GUESSED_VARIABLES
        self._this = resolver.names.enclosing_class(cursor.place.scope)
        self.choices = Choices(resolver, self._this)
        self._mentions = {name: n for n, name in enumerate([typed, *self._near_cursor(_WORD)])}
        """The rank of each name around the cursor, 0 for the nearest."""

    def add_receiver(self) -> None:
        if not self._cursor.is_access:
            return
        written = self._cursor.receiver_text
        values = receiver_values(self._cursor, self._resolver)
        if any(value.definition is None and not value.label for value in values):
            self.choices.guesses.update(values)
        for value in values:
            self.choices.add_value(value, Role.RECEIVER, written)
        if self._view.language.has_implicit_this and all(value.is_opaque for value in values):
            for extension in self._view.extensions_of_libraries(MAX_EXTENSIONS):
                self.choices.add(extension, Role.COMPATIBLE, f"it may extend `{written}`", written)

    def add_expected(self) -> None:
        expected, choices = Expected(self._cursor, self._resolver), self.choices
        for holder in (*expected.key_holders, *expected.field_holders):
            if (owner := holder.definition) and owner.form is Form.MODULE:
                choices.add(owner, Role.EXPECTED, "the module that is imported from", "")
            elif owner:
                choices.add_some(
                    owner, expected.keys_in(holder), Role.EXPECTED, "its fields go here"
                )
        for value in expected.values:
            declaring_type = value.holder.definition if value.strings and value.holder else None
            if declaring_type and (
                choice := choices.add(declaring_type, Role.EXPECTED, "its values go here", "")
            ):
                choice.lists_strings = True
            if (kind := value.definition) is None or self._view.is_standard(kind.file.path):
                continue
            for constant in constants_of(kind):
                choices.add(constant, Role.EXPECTED, f"a value of `{kind.name}`", constant.name)
            if is_enum(value):
                choices.add(kind, Role.EXPECTED, "the type that is expected here", kind.name)
            elif kind.name and kind.form is Form.CLASS:
                choices.add(kind, Role.COMPATIBLE, "the type that is expected here", kind.name)

    def add_callee(self) -> None:
        found = [each.definition for each in self._resolver.find(self._cursor.callee, self._place)]
        for made in (each for each in found if each.form in CLASS_FORMS):
            constructors, holders = constructors_or_field_owners(Value(made), self._resolver)
            self._add_overloads(constructors, f"the constructor of `{made.name}`", made.name)
            if not constructors and not holders:
                self.choices.add(made, Role.CALLEE, "the type being constructed", made.name)
        functions = [each for each in found if each.form in CALLABLE_FORMS]
        self._add_overloads(functions, "the function being called", last_name(self._cursor.callee))

    def add_overridden(self) -> None:
        method = self._place.scope
        if (owner := method.enclosing(CLASS_FORMS)) is None:
            return
        while method.parent and owner not in (method, method.parent):
            method = method.parent
        if owner is method or PLACEHOLDER in method.name:
            self._add_overridable(owner)
        if owner is method:
            return
        for base in self._resolver.names.bases(Value(owner, True)):
            for found in self._resolver.names.member(base, method.name)[:1]:
                self.choices.add(
                    found.definition, Role.OVERRIDDEN, "the overridden method", method.name
                )

    def add_in_scope(self) -> None:
        # The model knows the standard library, so its types are shown only for the direct roles.
        self._view.sees_standard = False
        self._resolver.traces_left += 1
        this = self._view.language.this
        for value in self._this:
            self.choices.add_value(value, Role.IN_SCOPE, this)
        for name in islice(dict.fromkeys(self._variables()), MAX_VARIABLES):
            self._add_variable(Name(name), name)
        for chain in self._near_cursor(_CHAIN)[:MAX_CHAINS]:
            top, *rest = re.split(r"\.|->", chain)
            self._add_variable(dotted(This() if top == this else Name(top), rest), chain)
        accessor = "->" if "->" in self._view.language.accessors else "."
        lead = "" if self._view.language.has_implicit_this else this + accessor
        for name in islice(self._fields(), MAX_VARIABLES):
            self._add_variable(Attribute(This(), name), lead + name)

    def add_imported(self) -> None:
        # The model knows the popular packages, and parsing every imported one would be slow.
        self._view.sees_installed = False
        self._resolver.traces_left = 0
        imports = [each.name for each in self._cursor.file.definitions if each.form is Form.IMPORT]
        # Without a wildcard or a shared namespace, only an import can name another file's code.
        module = self._cursor.file.module
        is_open = module.bases or module.namespace is not None
        known = set(imports)
        mentions = (
            name
            for name in self._mentions
            if name in known or (is_open and self._view.is_defined_elsewhere(name))
        )
        for name in dict.fromkeys([*islice(mentions, MAX_MENTIONS), *imports]):
            if self.choices.is_full(Role.IMPORTED):
                break
            for found in self._resolver.find(Name(name), self._place)[:1]:
                self._add_import(found, name)
        for included in (*self._cursor.file.includes, *module.bases):
            for value in self._resolver.evaluate(included, Environment(module, 0)):
                if value.definition and value.definition.form is not Form.NAMESPACE:
                    self.choices.add_value(value, Role.IMPORTED, "")
                    self._add_classes_of(value.definition)

    def add_nearby(self) -> None:
        if self._cursor.is_access:
            return
        file, scope = self._cursor.file, self._place.scope.enclosing(MODULE_FORMS)
        if scope and (own := self.choices.add(scope, Role.OWN, "elsewhere in this file", "")):
            own.names = self._used_names()
        if scope is not file.module:
            self.choices.add(file.module, Role.OWN, "elsewhere in this file", "")
        if self._view.language.has_bare_modules:
            return
        for choice in list(self.choices.chosen.values()):
            module = choice.definition.file.module
            is_imported = choice.role is Role.IMPORTED and module is not file.module
            if is_imported and not is_installed(module.file.path):
                self.choices.add(module, Role.NEARBY, "this file uses other names of it", "")

    def add_related(self) -> None:
        if any(choice.role is Role.RECEIVER for choice in self.choices.chosen.values()):
            return
        steps: list[tuple[int, Found, str]] = []
        for order, (value, via) in enumerate(self.choices.values):
            owner = value.definition
            if owner is None or is_installed(owner.file.path):
                continue
            if owner.form in CALLABLE_FORMS:
                steps.append((order, Found(owner, value.holder, value.receiver), via))
                continue
            for name, members in islice((owner.members or {}).items(), MAX_VARIABLES):
                if members[0].value is not None and members[0].form is not Form.IMPORT:
                    cost = order if name in self._mentions else len(self.choices.values) + order
                    steps.append((cost, Found(members[0], value, value), f"{via}.{name}"))
        for _, found, via in sorted(steps, key=lambda step: step[0])[:MAX_VARIABLES]:
            if self.choices.is_full(Role.RELATED):
                break
            values = self._resolver.value_of(found)
            if found.definition.form is Form.FUNCTION:
                values, via = self._resolver.result_of(values[0]), f"{via}()"
            for value in _with_elements(values):
                if (
                    value.is_instance
                    and value.definition
                    and value.definition not in self.choices.chosen
                ):
                    self.choices.add_value(value, Role.RELATED, via)

    def _add_overloads(self, overloads: list[Definition], reason: str, via: str) -> None:
        """Adds the overloads that accept the arguments so far; for a library, only the first."""
        expectation = self._cursor.expectation
        fitting = [
            each
            for each in overloads
            if accepts_arguments(each, expectation.position, expectation.written)
        ]
        for function in fitting or overloads:
            self.choices.add(function, Role.CALLEE, reason, via)
            if is_installed(function.file.path):
                return

    def _add_overridable(self, owner: Definition) -> None:
        """Adds inherited methods that the class has not overridden, abstract ones first."""
        written = set(owner.members or ())
        for base, depth in self._resolver.names.lineage(Value(owner, True)):
            if not depth or (holder := base.definition) is None:
                continue
            methods = [each for each in holder.first_members() if each.form is Form.FUNCTION]
            unimplemented = {each.name for each in methods if _is_abstract(each)} - written
            names = unimplemented or {each.name for each in methods} - written
            role = Role.EXPECTED if unimplemented else Role.OVERRIDDEN
            self.choices.add_some(holder, names, role, "it has methods to override")
            written.update(each.name for each in methods)

    def _add_variable(self, expression: Expression, written: str) -> None:
        values = self._resolver.unwrap(self._resolver.evaluate(expression, self._place))
        can_guess = self._guesses_left > 0 and self._view.language.is_dynamic
        if can_guess and needs_guess(expression, values, self._place, self._resolver):
            self._guesses_left -= 1
            values = guess_classes(written, self._cursor, self._resolver)[:1]
        for value in _with_elements(values):
            if not value.definition or value.definition.form not in CALLABLE_FORMS:
                self.choices.add_value(value, Role.IN_SCOPE, written)

    def _add_import(self, found: Found, name: str) -> None:
        definition = found.definition
        is_own = definition.file is self._cursor.file and definition.form is not Form.NAMESPACE
        if definition.is_local or is_installed(definition.namespace or definition.file.path):
            return
        if found.holder and found.holder.is_instance:
            return
        if definition.form in (Form.VARIABLE, Form.ALIAS) and not is_own:
            self.choices.add(definition, Role.IMPORTED, f"imported as `{name}`", name)
        for value in self._resolver.value_of(found):
            if not is_own or value.is_instance:
                self.choices.add_value(value, Role.IMPORTED, name)

    def _add_classes_of(self, module: Definition) -> None:
        """Adds the module's classes that this file uses. A module's outline omits their members."""
        for each in module.file.definitions:
            if each.form is Form.CLASS and each.name in self._cursor.file.uses:
                self.choices.add_value(Value(each), Role.IMPORTED, each.name)

    def _variables(self) -> Iterator[str]:
        """The names of locals and of mentioned module variables, innermost and nearest first."""
        scope: Definition | None = self._place.scope
        while scope:
            names = [
                name
                for name, named in reversed((scope.members or {}).items())
                if named[0].form in (Form.VARIABLE, Form.PARAMETER)
                and not name.startswith("<")
                and any(e.visible_from <= self._place.position <= e.visible_to for e in named)
            ]
            if scope.form in MODULE_FORMS:
                names = [name for name in names if name in self._mentions]
            if scope.form not in CLASS_FORMS:
                yield from sorted(names, key=lambda name: self._mentions.get(name, math.inf))
            scope = scope.parent

    def _fields(self) -> Iterator[str]:
        for this in self._this:
            for holder, _ in self._resolver.names.lineage(this):
                members = holder.definition.members if holder.definition else None
                for name, named in (members or {}).items():
                    if named[0].form in (Form.VARIABLE, Form.PROPERTY):
                        yield name

    def _used_names(self) -> list[str]:
        """The unqualified names near the cursor that this file or another one defines."""
        position, file = self._place.position, self._cursor.file
        source = file.source[max(0, position - USED_BYTES) : position + USED_BYTES]
        found = map(
            bytes.decode,
            dict.fromkeys(_UNQUALIFIED_WORD.findall(_COMMENT_OR_STRING.sub(b"", source))),
        )
        words = (word for word in found if PLACEHOLDER not in word and word not in RESERVED)
        has_this = self._view.language.has_implicit_this
        own = {each.name for each in file.definitions if has_this or each.parent is file.module}
        is_open = file.module.namespace is not None or file.module.bases
        return [w for w in words if w in own or (is_open and self._view.is_shared_elsewhere(w))]

    def _near_cursor(self, pattern: re.Pattern[bytes]) -> list[str]:
        position, source = self._place.position, self._cursor.file.source
        found = pattern.finditer(source, max(0, position - MENTION_BYTES), position + MENTION_BYTES)
        ordered = sorted(found, key=lambda match: abs(match.start() - position))
        return [word.decode() for word in dict.fromkeys(match[0] for match in ordered)]


def _is_abstract(method: Definition) -> bool:
    source = method.file.source
    above = source[source.rfind(b"\n", 0, source.rfind(b"\n", 0, method.start)) + 1 : method.start]
    has_no_body = method.end - method.start <= len(method.head.encode())
    return has_no_body or code_patterns.ABSTRACT_DECORATOR in above


def _with_elements(values: Values) -> Iterator[Value]:
    pending = list(values)
    for value in islice(pending, MAX_VARIABLES):
        yield value
        pending += [element for argument in value.arguments for element in argument]
