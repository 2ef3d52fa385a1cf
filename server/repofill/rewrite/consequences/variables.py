"""A new local variable is offered where its expression stands in its scope."""

import re
from collections.abc import Iterator, Sequence

from repofill.rewrite.consequences.consequence import Consequence, edit_at
from repofill.rewrite.consequences.parsed_edit import ParsedEdit
from repofill.rewrite.consequences.subject import Subject
from repofill.rewrite.replacement import Replacement, Span, names_in, words_in
from repofill.rewrite.sites import UsageSite
from repofill_index.api.languages import code_patterns, vocabulary
from repofill_index.api.syntax import (
    Entry,
    Form,
    NameUse,
    ParsedText,
    UseKind,
    assignment_to,
    function_around,
    is_expression,
    statement_around,
)

_GROUP_START = re.compile(r"[-+*/%=&|,(] ?\(\Z")


def new_variables(edit: ParsedEdit, _: Sequence[ParsedEdit]) -> Iterator[Consequence]:
    for use in edit.added:
        is_new = (
            use.declared and use.declared.form is Form.VARIABLE and not use.declared.other_lines
        )
        value = _value_of(edit.new, use) if is_new and use.is_local else None
        if value and use.kind is UseKind.VARIABLE and edit.new.text[slice(*value)] in edit.old.text:
            yield NewVariable(Subject(edit.index, edit.new, use))


def _value_of(file: ParsedText, use: NameUse) -> Span | None:
    """The assigned expression, unless it is a bare name, a constant or a literal."""
    assigned = assignment_to(file, use.start, use.end)
    value = assigned.value if assigned and not assigned.is_update else None
    is_literal = value and code_patterns.LITERAL_START.match(file.text, value[0])
    return value if value and is_expression(file, *value) and not is_literal else None


class NewVariable(Consequence):
    kind, is_guess = "variable", True

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject.file.path, subject.declared.id.names)
        self._index, self._subject = subject.index, subject

    def sites(self, file: ParsedText) -> Iterator[UsageSite]:
        declared = self._subject.declaration_in(file)
        value = _value_of(file, declared) if declared else None
        statement = statement_around(file, *value) if value else None
        if value is None or statement is None:
            return
        code, scope = file.text[slice(*value)], (statement.span[1], statement.holder[1])
        later = [each for each in statement.all_entries() if each.span[0] >= scope[0]]
        uses = self._index.names.uses(file.path, file.text, names_in(code), within=[value, scope])
        own = [use for use in uses if use.start < value[1] and use.kind is UseKind.VARIABLE]
        is_reused = file.language.name_rules.may_reuse(code) and self._is_pure(code, own)
        if not is_reused and self._is_used(file):
            return
        for entry in later if is_reused else later[:1]:
            spans = list(self._occurrences(file, code, entry))
            if any(
                self._may_change(file, use, own, spans) for use in uses if _is_in(use, entry.span)
            ):
                return
            for span in spans if is_reused else spans[:1]:
                yield edit_at(span, Replacement(*span, self._subject.name))

    def _is_pure(self, code: str, variables: Sequence[NameUse]) -> bool:
        """Whether the expression is likely to have the same value each time."""
        is_own = code.startswith(vocabulary.SELF_KEYWORDS)
        has_input = is_own or any(use.is_local for use in variables)
        is_call = "(" in code
        return not is_call or (has_input and not code_patterns.IMPURE_CALL.search(code))

    def _is_used(self, file: ParsedText) -> bool:
        return any(not use.declared for use, _ in self._subject.uses_in(file))

    def _occurrences(self, file: ParsedText, code: str, entry: Entry) -> Iterator[Span]:
        """Where the statement evaluates the expression, outside closures, which may run later."""
        pattern = re.compile(r"\s*".join(map(re.escape, words_in(code))))
        outer = function_around(file, entry.span[0] - 1)
        for found in pattern.finditer(file.text, *entry.span):
            start, end = found.span()
            inner = function_around(file, start)
            is_direct = (inner and inner.span) == (outer and outer.span)
            is_callee = file.text[end : end + 1] == "("
            if is_direct and not is_callee and is_expression(file, start, end):
                # Brackets that only group an operation aren't needed around a variable.
                opens = _GROUP_START.search(file.text, max(0, start - 3), start)
                is_bracketed = bool(opens) and file.text.startswith(")", end) and " " in code
                yield start - is_bracketed, end + is_bracketed

    def _may_change(
        self, file: ParsedText, use: NameUse, variables: Sequence[NameUse], spans: Sequence[Span]
    ) -> bool:
        """Whether a use sets or shadows a name of the expression, or calls a method that may."""
        is_set = use.kind is not UseKind.KEY and assignment_to(file, use.start, use.end)
        if is_set or (use.declared and use.name in {each.name for each in variables}):
            return True
        if any(_is_in(use, span) for span in spans) or use.kind is not UseKind.VARIABLE:
            return False
        return use.is_local and bool(code_patterns.AFTER_CHANGED.match(file.text, use.end))


def _is_in(use: NameUse, span: Span) -> bool:
    return span[0] <= use.start < span[1]
