"""Infers what may be written at the cursor from what the surrounding code expects."""

from collections.abc import Iterator
from functools import cached_property

from repofill_index.graph.arguments import constructors_or_field_owners, fields_of, signatures_of
from repofill_index.graph.cursor import CursorContext
from repofill_index.graph.resolver import Resolver
from repofill_index.graph.values import Value, Values
from repofill_index.languages import code_patterns, library_names
from repofill_index.languages.expressions import LITERAL, Attribute, Instance, last_name
from repofill_index.languages.facts import CALLABLE_FORMS, MODULE_FORMS, Definition, Form


class Expected:
    def __init__(self, cursor: CursorContext, resolver: Resolver) -> None:
        self._cursor = cursor
        self._resolver = resolver
        self._expectation = cursor.expectation

    @cached_property
    def values(self) -> Values:
        """An instance of each type that is expected at the cursor."""
        values = self._resolver.evaluate(self._expectation.value, self._cursor.place)
        return tuple(v for v in self._resolver.unwrap(values) if v.is_instance)

    @cached_property
    def key_holders(self) -> list[Value]:
        """The classes and modules, with their bases, whose member names are expected as keys."""
        return [
            v for v in self._key_lineage if v.definition and v.definition.form not in CALLABLE_FORMS
        ]

    @cached_property
    def _key_lineage(self) -> list[Value]:
        resolver = self._resolver
        owners = resolver.unwrap(resolver.evaluate(self._expectation.keys_of, self._cursor.place))
        return [holder for owner in owners for holder, _ in resolver.names.lineage(owner)]

    def _keys(self) -> set[str]:
        """The expected keys. Empty if an unreadable type, such as a library's, may add more."""
        is_open = self._resolver.view.language.objects_are_maps and any(
            v.definition is None and v.label != last_name(LITERAL) for v in self._key_lineage
        )
        return set() if is_open else {k for each in self.key_holders for k in self.keys_in(each)}

    @cached_property
    def field_holders(self) -> list[Value]:
        """The classes whose fields are the keywords of the call around the cursor."""
        resolver, callee, place = self._resolver, self._cursor.callee, self._cursor.place
        made = [v for v in resolver.evaluate(callee, place) if not v.is_instance]
        if isinstance(callee, Attribute) and callee.name in library_names.MANAGER_METHODS:
            managers = (v for v in resolver.evaluate(callee.base, place) if v.arguments)
            made = [v for each in managers for v in each.arguments[0] if _has_manager(v)]
        return [
            holder for value in made for holder in constructors_or_field_owners(value, resolver)[1]
        ]

    def keys_in(self, holder: Value) -> set[str]:
        """The keys that a class or module offers, except those that are already written."""
        owner = holder.definition
        if owner is None:
            return set()
        members = {name: named[0] for name, named in (owner.members or {}).items()}
        if owner.form in MODULE_FORMS:
            names = {name for name, member in members.items() if not member.is_private}
        elif self._resolver.view.language.objects_are_maps:
            names = {name for name, member in members.items() if member.head}
        else:
            properties = (name for name, member in members.items() if member.form is Form.PROPERTY)
            names = {*properties, *(field.name for field in fields_of(holder))}
        return names - self._expectation.written

    def names(self, is_in_string: bool) -> set[str]:
        """The keys, keywords or strings expected at the cursor. Empty if others could come too."""
        if is_in_string:
            return self._keys() | {string for value in self.values for string in value.strings}
        if self._expectation.is_case_label:
            return {
                field.name for value in self.values if is_enum(value) for field in fields_of(value)
            }
        if self._expectation.keys_of is not None:
            return self._keys()
        return set(self._keywords()) - self._expectation.written

    def _keywords(self) -> Iterator[str]:
        """The callee's keyword names, where only a keyword argument can come next."""
        cursor, expectation = self._cursor, self._expectation
        if not (expectation.is_argument and self._resolver.view.language.has_keywords):
            return
        for holder in self.field_holders:
            if expectation.written or (holder.definition and holder.definition.bases):
                yield from (f.name for each in self.field_holders for f in fields_of(each))
                return
        callees = self._resolver.evaluate(cursor.callee, cursor.place)
        for slots in (s for callee in callees for s in signatures_of(callee, self._resolver)):
            function = slots[0].definition.parent if slots else None
            head = function.head if function else ""
            is_keyword_only = code_patterns.KEYWORD_ONLY_HEAD.search(head)
            if (expectation.written or is_keyword_only) and "**" not in head:
                yield from (slot.definition.name for slot in slots)


def is_enum(value: Value) -> bool:
    return value.definition is not None and bool(
        code_patterns.ENUM_HEAD.search(value.definition.head)
    )


def constants_of(kind: Definition) -> list[Definition]:
    """The module-level constants of this type, which is how Go writes an enum."""
    typed = (each for each in kind.file.module.first_members() if isinstance(each.value, Instance))
    return [e for e in typed if e.form is Form.VARIABLE and last_name(e.value) == kind.name]


def _has_manager(value: Value) -> bool:
    return value.definition is not None and bool(
        value.definition.named(library_names.MODEL_MANAGER)
    )
