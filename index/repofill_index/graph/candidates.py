"""The definitions that bear on a cursor, each under its most direct role."""

import re
from collections.abc import Iterator
from itertools import islice

from repofill_index.graph.choices import Choices
from repofill_index.graph.cursor import CursorContext
from repofill_index.graph.guesses import guess_classes, needs_guess, receiver_values
from repofill_index.graph.outline import Outline, Role
from repofill_index.graph.outlining import outline_of
from repofill_index.graph.resolver import MAX_STEPS, Resolver
from repofill_index.graph.values import Environment, Found, Value, Values
from repofill_index.languages.expressions import Attribute, Expression, Name, This, dotted
from repofill_index.languages.facts import (
    CALLABLE_FORMS,
    CLASS_FORMS,
    MODULE_FORMS,
    Definition,
    Form,
)
from repofill_index.languages.language import is_installed

# The locals, fields and mentioned names that are looked at, nearest the cursor first.
MAX_VARIABLES = 40
MAX_MENTIONS = 60
MAX_CHAINS = 16
# Guessing searches the buffer and the index, so only the nearest untyped variables get it.
MAX_GUESSED_VARIABLES = 6
# The text around the cursor whose names count as mentioned: a screen or two each way.
MENTION_BYTES = 2_500

_WORD = re.compile(rb"(?<![\w.$])[A-Za-z_$][\w$]+")
_CHAIN = re.compile(rb"(?<![\w.$])[A-Za-z_]\w*+(?:(?:\.|->)[A-Za-z_]\w*+){1,3}(?=\.|->)")


def outlines_for(cursor: CursorContext, resolver: Resolver) -> list[Outline]:
    candidates = _Candidates(cursor, resolver)
    for step in (
        candidates.add_receiver,
        candidates.add_callee,
        candidates.add_overridden,
        candidates.add_in_scope,
        candidates.add_imported,
        candidates.add_related,
    ):
        resolver.steps_left = MAX_STEPS
        step()
    resolver.steps_left = MAX_STEPS
    outlines = []
    for choice in candidates.choices.chosen.values():
        resolver.view.sees_installed = choice.role is Role.RECEIVER
        if outline := outline_of(choice, resolver):
            outlines.append(outline)
    return outlines


class _Candidates:
    def __init__(self, cursor: CursorContext, resolver: Resolver) -> None:
        self._cursor = cursor
        self._place = cursor.place
        self._resolver = resolver
        self._view = resolver.view
        self._guesses_left = MAX_GUESSED_VARIABLES
        self._this = resolver.names.enclosing_class(cursor.place.scope)
        self.choices = Choices(resolver, self._this)
        self._mentions = {name: rank for rank, name in enumerate(self._near_cursor(_WORD))}
        """The names around the cursor, ranked from the nearest."""

    def add_receiver(self) -> None:
        if not self._cursor.is_access:
            return
        written = self._cursor.receiver_text
        for value in receiver_values(self._cursor, self._resolver):
            self.choices.add_value(value, Role.RECEIVER, written)

    def add_callee(self) -> None:
        for found in self._resolver.find(self._cursor.callee, self._place):
            callee = found.definition
            if callee.form in CLASS_FORMS:
                self._add_constructor(Value(callee))
            elif callee.form in CALLABLE_FORMS:
                self.choices.add(callee, Role.CALLEE, "the function being called", callee.name)

    def add_overridden(self) -> None:
        method = self._place.scope
        while method.parent and method.parent.form not in CLASS_FORMS:
            method = method.parent
        if method.form not in CALLABLE_FORMS or method.parent is None:
            return
        for base in self._resolver.names.bases(Value(method.parent, True)):
            for found in self._resolver.names.member(base, method.name)[:1]:
                self.choices.add(
                    found.definition, Role.OVERRIDDEN, "the overridden method", method.name
                )

    def add_in_scope(self) -> None:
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

    def add_related(self) -> None:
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

    def _add_constructor(self, value: Value) -> None:
        """Without a constructor, the fields are what is being filled in."""
        name = value.definition.name if value.definition else ""
        for holder, _ in self._resolver.names.lineage(value):
            groups = (holder.definition.members or {}).values() if holder.definition else ()
            constructors = [
                each for group in groups for each in group if each.form is Form.CONSTRUCTOR
            ]
            for constructor in constructors:
                self.choices.add(constructor, Role.CALLEE, f"the constructor of `{name}`", name)
            if constructors:
                return
        if value.definition:
            self.choices.add(value.definition, Role.CALLEE, "the type being constructed", name)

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
        if definition.is_local or is_installed(definition.file.path):
            return
        if found.holder and found.holder.is_instance:
            return
        if definition.form in (Form.VARIABLE, Form.ALIAS) and not is_own:
            self.choices.add(definition, Role.IMPORTED, f"imported as `{name}`", name)
        for value in self._resolver.value_of(found):
            if not is_own or value.is_instance:
                self.choices.add_value(value, Role.IMPORTED, name)

    def _add_classes_of(self, module: Definition) -> None:
        """A module's outline only names its classes, so those that are used get their own."""
        for each in module.file.definitions:
            if each.form is Form.CLASS and each.name in self._cursor.file.uses:
                self.choices.add_value(Value(each), Role.IMPORTED, each.name)

    def _variables(self) -> Iterator[str]:
        """Locals and the module's variables, those mentioned nearest the cursor first."""
        scope: Definition | None = self._place.scope
        while scope:
            names = [
                name
                for name, named in (scope.members or {}).items()
                if named[0].form in (Form.VARIABLE, Form.PARAMETER)
                and not name.startswith("<")
                and any(e.visible_from <= self._place.position <= e.visible_to for e in named)
            ]
            if scope.form in MODULE_FORMS:
                names = [name for name in names if name in self._mentions]
            if scope.form not in CLASS_FORMS:
                yield from sorted(names, key=lambda name: self._mentions.get(name, 0))
            scope = scope.parent

    def _fields(self) -> Iterator[str]:
        for this in self._this:
            for holder, _ in self._resolver.names.lineage(this):
                members = holder.definition.members if holder.definition else None
                for name, named in (members or {}).items():
                    if named[0].form in (Form.VARIABLE, Form.PROPERTY):
                        yield name

    def _near_cursor(self, pattern: re.Pattern[bytes]) -> list[str]:
        position, source = self._place.position, self._cursor.file.source
        found = pattern.finditer(source, max(0, position - MENTION_BYTES), position + MENTION_BYTES)
        ordered = sorted(found, key=lambda match: abs(match.start() - position))
        return [word.decode() for word in dict.fromkeys(match[0] for match in ordered)]


def _with_elements(values: Values) -> Iterator[Value]:
    pending = list(values)
    for value in islice(pending, MAX_VARIABLES):
        yield value
        pending += [element for argument in value.arguments for element in argument]
