"""A field's new type reaches its getters, its copies, and the parameters that it is set from."""

import re
from collections.abc import Iterator, Sequence

from repofill.rewrite.consequences.consequence import Consequence, edit_at
from repofill.rewrite.consequences.parsed_edit import ParsedEdit
from repofill.rewrite.consequences.subject import DefinitionConsequence, Subject
from repofill.rewrite.replacement import Replacement, Span, line_span, words_in
from repofill.rewrite.sites import UsageSite
from repofill.rewrite.validator import Intent
from repofill_index.api.languages import code_patterns
from repofill_index.api.syntax import (
    Form,
    FunctionSyntax,
    NameUse,
    ParsedText,
    UseKind,
    assignment_to,
    declared_type,
    function_around,
    word_pattern,
)


def new_field_types(edit: ParsedEdit, _: Sequence[ParsedEdit]) -> Iterator[Consequence]:
    for was, use in edit.kept:
        if use.kind is UseKind.MEMBER and use.declared and use.declared.form is Form.VARIABLE:
            old, new = type_text(edit.old, was), type_text(edit.new, use)
            if old and new and old != new:
                yield NewFieldType(Subject(edit.index, edit.new, use), old, new)


def type_text(file: ParsedText, use: NameUse) -> str:
    span = declared_type(file, use.start, use.end)
    return file.text[slice(*span)] if span else ""


class NewFieldType(DefinitionConsequence):
    kind = "field-type"

    def __init__(self, subject: Subject, old: str, new: str) -> None:
        super().__init__(subject)
        self._old, self._new = old, new

    def holds(self, own: ParsedText) -> bool:
        found = self._subject.declaration_in(own)
        return found is not None and type_text(own, found) == self._new

    @property
    def intent(self) -> Intent:
        return Intent(may_lack=frozenset(words_in(self._new)))

    def sites(self, file: ParsedText) -> Iterator[UsageSite]:
        types: set[Span | None] = set()
        for use, is_sure in self._subject.uses_in(file):
            function = function_around(file, use.start) if is_sure else None
            if function and _is_getter(file, function, use):
                types.add(function.result)
            elif function:
                outer = (
                    function_around(file, max(0, function.span[0] - 1))
                    if not function.name
                    else None
                )
                types |= {_source_type(file, each, use) for each in (function, outer) if each}
                types.add(_copy_type(file, use))
        for start, end in sorted(filter(None, types)):
            # A getter may return a reference to the field.
            if re.fullmatch(code_patterns.REFERENCE + re.escape(self._old), file.text[start:end]):
                span = end - len(self._old), end
                yield edit_at(span, Replacement(*span, self._new), (start - 1, end + 1))


def _is_getter(file: ParsedText, function: FunctionSyntax, use: NameUse) -> bool:
    """Whether all that the function returns is that use of the field."""
    spans = [each.span for each in function.returns()]
    if len(spans) != 1 or not spans[0][0] <= use.start < spans[0][1]:
        return False
    head, tail = file.text[spans[0][0] : use.start], file.text[use.end : spans[0][1]]
    return bool(code_patterns.AROUND_RETURNED_FIELD.fullmatch(f"{head}\0{tail}"))


def _copy_type(file: ParsedText, use: NameUse) -> Span | None:
    """The span of the type of a local variable that is declared as a copy of the field."""
    first, last = line_span(file.text, use.start, use.end)
    copy = re.search(r"(\w+)(?:: [^=]+)? = (?:\w+\.)?\Z", file.text[first : use.start])
    if copy is None or file.text[use.end : last] not in ("", ";"):
        return None
    return declared_type(file, first + copy.start(1), first + copy.end(1))


def _source_type(file: ParsedText, function: FunctionSyntax, use: NameUse) -> Span | None:
    """The span of the type of the parameter that is assigned to the field at that use."""
    assigned = assignment_to(file, use.start, use.end)
    value = assigned.value if assigned and not assigned.is_update else None
    name = use.name if use.is_shorthand else file.text[slice(*value)] if value else ""
    parameters = function.parameters.items if function.parameters and name else ()
    # In Go's `a, b int`, the type belongs to both.
    shared = {each.type for each in parameters if each.text != file.text[each.start : each.end]}
    for each in parameters:
        if each.name == name and each.type not in shared:
            found = re.compile(word_pattern(name)).search(file.text, each.start)
            return declared_type(file, *found.span()) if found else None
    return None
