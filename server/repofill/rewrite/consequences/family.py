"""A member that an edit has added, and the siblings that are declared beside it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from repofill.rewrite.consequences.field_type import type_text
from repofill.rewrite.consequences.parsed_edit import ParsedEdit
from repofill.rewrite.consequences.rosters import Member
from repofill.rewrite.consequences.subject import Subject
from repofill.rewrite.replacement import Alignment, Span, words_in
from repofill.rewrite.spellings import distinct_parts
from repofill.rewrite.validator import lasting
from repofill_index.api.languages import vocabulary
from repofill_index.api.syntax import (
    Entry,
    Form,
    NameUse,
    UseKind,
    assignment_to,
    entries_around,
    function_named_at,
)

# So many siblings are compared, those just above the new member first.
_MAX_SIBLINGS = 6
# So many of the members that one edit adds are followed.
_MAX_MEMBERS = 3
# How far into an entry the name that it declares is looked for.
_HEAD_CHARS = 200
_MEMBER_FORMS = (Form.VARIABLE, Form.PARAMETER, Form.CLASS, Form.FUNCTION, Form.PROPERTY)


class Family:
    def __init__(
        self, edit: ParsedEdit, use: NameUse, entry: Entry, siblings: list[NameUse]
    ) -> None:
        self.index, self.file, self.entry = edit.index, edit.new, entry
        self.subject = Subject(edit.index, edit.new, use)
        self._edit, self.sibling_uses = edit, siblings
        uses = [use, *siblings]
        stems = distinct_parts([each.name for each in uses])
        self.new, *self.siblings = (
            Member(stem, type_text(edit.new, each)) for stem, each in zip(stems, uses, strict=True)
        )
        """In order, and named without what all have in common, as `Info` for `LevelInfo`."""
        self.above = [
            m for m, u in zip(self.siblings, siblings, strict=True) if u.start < use.start
        ]
        self.symbols = lasting(frozenset().union(*(each.meaning.symbols for each in siblings)))
        self.is_parameter = self.subject.declared.form is Form.PARAMETER
        self.is_method = bool(function_named_at(edit.new, use.start))

    @cached_property
    def has_value(self) -> bool:
        """Whether the member is a field that its declaration sets."""
        use = self.subject.use
        assigned = assignment_to(self.file, use.start, use.end)
        return bool(assigned and assigned.value) and not self.is_parameter

    @cached_property
    def home(self) -> tuple[str, ...]:
        """The scoped name of the class or function in which their names mean the siblings."""
        names = self.subject.declared.id.names
        owner = names[:-1]
        is_constructor = (
            self.is_parameter
            and len(owner) > 1
            and owner[-1] in (owner[-2], *vocabulary.CONSTRUCTOR_NAMES)
        )
        return owner[:-1] if is_constructor else owner

    @property
    def is_of_class(self) -> bool:
        """Whether the member is a field, a variant, or a constructor's parameter."""
        depth = len(self.subject.declared.id.names)
        return bool(self.home) and len(self.home) + self.is_parameter < depth

    @cached_property
    def nearest(self) -> Subject:
        """The sibling just above the new member, or else the first, as it was before the edit."""
        use, old = self.sibling_uses[max(0, len(self.above) - 1)], self._edit.old
        start = Alignment(self.file.text, old.text).moved(use.start, use.end)
        if start is None:
            return Subject(self.index, self.file, use)
        return Subject(self.index, old, replace(use, start=start))


def families_in(edit: ParsedEdit) -> Iterator[Family]:
    for use in edit.added[:_MAX_MEMBERS]:
        declared, entry = use.declared, next(entries_around(edit.new, use.start, use.end), None)
        if not (declared and entry) or declared.form not in _MEMBER_FORMS or declared.repeats:
            continue
        is_member = use.kind is UseKind.MEMBER or declared.form is Form.PARAMETER
        is_constant = (
            declared.form is Form.VARIABLE and not use.is_local and use.kind is UseKind.VARIABLE
        )
        if (is_member or is_constant) and (siblings := _siblings(edit, use, entry, is_constant)):
            yield Family(edit, use, entry, siblings)


def _siblings(edit: ParsedEdit, use: NameUse, entry: Entry, are_adjacent: bool) -> list[NameUse]:
    """The nearest old declarations of its kind. A module's constants must share a paragraph."""
    assert use.declared is not None
    file, text, entries = edit.new, edit.new.text, entry.all_entries()
    at = [each.span for each in entries].index(entry.span)
    near = entries[max(0, at - 2 * _MAX_SIBLINGS) : at + _MAX_SIBLINGS]
    if are_adjacent:
        first = text.rfind("\n\n", 0, use.start)
        last = f"{text}\n\n".find("\n\n", use.start)
        near = [each for each in near if first < each.span[0] < last]
    heads: list[Span] = [(e.span[0], min(e.span[1], e.span[0] + _HEAD_CHARS)) for e in near]
    names = {word for span in heads for word in words_in(text[slice(*span)])}
    names &= use.declared.siblings
    names -= {*vocabulary.RECEIVER_PARAMETERS, *(each.name for each in edit.added)}
    found = {
        each.name: each
        for each in reversed(edit.index.names.uses(file.path, text, names, within=heads))
        if each.declared and each.declared.id.names[:-1] == use.declared.id.names[:-1]
        if each.declared.form in _MEMBER_FORMS and each.kind is use.kind
        if bool(function_named_at(file, each.start)) == bool(function_named_at(file, use.start))
    }
    above = sorted((e for e in found.values() if e.start < use.start), key=lambda e: e.start)
    below = sorted((e for e in found.values() if e.start > use.start), key=lambda e: e.start)
    above = above[-_MAX_SIBLINGS:]
    return above + below[: _MAX_SIBLINGS - len(above)]
