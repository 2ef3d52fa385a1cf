"""A new result or error type reaches the function's returns, its overrides and its calls."""

from collections.abc import Iterator, Sequence

from repofill.rewrite.consequences.consequence import Consequence, edit_at, jump_to
from repofill.rewrite.consequences.parsed_edit import ParsedEdit
from repofill.rewrite.consequences.subject import DefinitionConsequence, Subject
from repofill.rewrite.layout import with_entry_after
from repofill.rewrite.replacement import Replacement, Span, line_head, line_span, words_in
from repofill.rewrite.sites import UsageSite, uses_within
from repofill.rewrite.validator import Intent
from repofill_index.api.languages import code_patterns
from repofill_index.api.syntax import (
    Entry,
    FunctionSyntax,
    NameUse,
    ParsedText,
    SymbolId,
    call_span,
    calls_in,
    function_around,
    function_named_at,
    is_caught,
    statement_around,
)


def new_results(edit: ParsedEdit, _: Sequence[ParsedEdit]) -> Iterator[Consequence]:
    for was, use in edit.kept:
        old, new = function_named_at(edit.old, was.start), function_named_at(edit.new, use.start)
        if old is None or new is None or (old.body and not _is_kept(edit, old)):
            continue
        if edit.new.language.results.breaks(old.result_text, new.result_text):
            subject = Subject(edit.index, edit.new, use)
            yield NewResult(subject, old.result_text, new.result_text)
        for error in sorted(new.thrown - old.thrown):
            yield NewError(Subject(edit.index, edit.new, use), error)


def _is_kept(edit: ParsedEdit, function: FunctionSyntax) -> bool:
    """Whether the edit has left the body alone, and so can't have updated its returns."""
    return function.body is not None and edit.alignment.moved(*function.body) is not None


def _gives_result(text: str, function: FunctionSyntax, last: Entry, ending: str) -> bool:
    """Whether a function's last statement returns, or has the `ending` as a branch's value."""
    return bool(code_patterns.RETURN_START.match(last.text)) or any(
        last.span[0] <= start and text[start:end] == ending
        for (start, end), _ in function.returns()
        if not code_patterns.RETURN_WITH_VALUE.search(line_head(text, start + 1))
    )


class NewResult(DefinitionConsequence):
    kind = "result"

    def __init__(self, subject: Subject, old: str, new: str) -> None:
        super().__init__(subject)
        self._old, self._new = old, new

    def holds(self, own: ParsedText) -> bool:
        function = self._subject.function_in(own)
        return function is not None and function.result_text == self._new

    @property
    def intent(self) -> Intent:
        """The new type's names may still lack their imports, which are offered in turn."""
        return Intent(may_lack=frozenset(words_in(self._new)))

    def sites(self, file: ParsedText) -> Iterator[UsageSite]:
        for use, is_sure in self._subject.uses_in(file):
            function = function_named_at(file, use.start) if use.declared else None
            if function and use.declared and use.declared.id == self._subject.declared.id:
                yield from self._returns(file, function)
            elif function and function.result_text == self._old:
                yield self._override(file, function, use)
            elif use.call:
                yield from self._call(file, use, is_sure)

    def _override(self, file: ParsedText, function: FunctionSyntax, use: NameUse) -> UsageSite:
        name, end = (use.start, use.end), function.head_end
        if function.result:
            return edit_at(name, Replacement(*function.result, self._new))
        return edit_at(name, Replacement(end, end, file.language.results.before_result + self._new))

    def _returns(self, file: ParsedText, function: FunctionSyntax) -> Iterator[UsageSite]:
        text, rules, statements = file.text, file.language.results, function.statements
        ending = rules.last_statement(self._old, self._new)
        for span, values in function.returns():
            # In a function that had no result, only a bare `return` is one.
            if (ending and values) or self._gives_new_type(file, span):
                continue
            guard = span if values else line_span(text, *span)
            new = rules.returned(self._old, self._new, values)
            if new is None:
                yield jump_to(text, guard if values else span, f"this has to return `{self._new}`")
            elif new != ", ".join(values):
                yield edit_at(span, Replacement(*span, " " * (not values) + new), guard)
        last = statements[-1] if statements and function.body else None
        if ending and last and not _gives_result(text, function, last, ending):
            end = last.span[1]
            if rules.returns_last_expression and not last.text.endswith((";", "}")):
                yield jump_to(text, (end, end), f"this has to return `{self._new}`")
            else:
                yield edit_at((end, end), with_entry_after(text, last, ending), (end - 1, end))

    def _gives_new_type(self, file: ParsedText, span: Span) -> bool:
        """Whether a value is a call of one of the repository's functions with the new result."""
        if span not in calls_in(file, *span):
            return False
        return any(
            self._new in self._results_of(symbol, use.name, file)
            for use in uses_within(self._index.names, file.path, file.text, [span])
            if use.call and use.call.arguments.end + 1 == span[1]
            for symbol in use.meaning.symbols
        )

    def _results_of(self, symbol: SymbolId, name: str, file: ParsedText) -> Iterator[str]:
        """The result type of each declaration of a function, which may be in `file`."""
        names, path = self._index.names, symbol.path
        text = file.text if path == file.path else self._index.text(path) or ""
        parsed = names.parse(path, text)
        for use in names.uses(path, text, [name]):
            is_own = use.declared and use.binding == symbol
            if parsed and is_own and (function := function_named_at(parsed, use.start)):
                yield function.result_text

    def _call(self, file: ParsedText, use: NameUse, is_sure: bool) -> Iterator[UsageSite]:
        assert use.call is not None
        name, span = (use.start, use.end), call_span(file, use.start, use.call.arguments.end + 1)
        caller = function_around(file, use.start)
        result = caller.result_text if caller else ""
        is_returned = caller and result == self._new and span in (r.span for r in caller.returns())
        if is_returned or code_patterns.AFTER_HANDLED.match(file.text, span[1]):
            return
        is_direct = is_sure and not code_patterns.AFTER_AWAITED.match(file.text, span[1])
        new = file.language.results.called(file.text[slice(*span)], self._new, result)
        if new and is_direct and not use.call.arguments.has_error:
            yield edit_at(name, Replacement(*span, new))
        elif is_direct and (checked := self._checked(file, span, result)):
            yield edit_at(name, checked, line_span(file.text, *span))
        else:
            yield jump_to(file.text, name, f"`{use.name}` now returns `{self._new}`")

    def _checked(self, file: ParsedText, call: Span, callers_result: str) -> Replacement | None:
        if (statement := statement_around(file, *call)) is None:
            return None
        texts = statement.text, file.text[slice(*call)], self._old, self._new, callers_result
        margin = line_head(file.text, statement.span[0])
        lines = file.language.results.checked(*texts) if margin.isspace() else []
        return Replacement(*statement.span, f"\n{margin}".join(lines)) if lines else None


class NewError(DefinitionConsequence):
    """Whether a caller should catch the error or declare it is for the user to say."""

    kind = "result"

    def __init__(self, subject: Subject, error: str) -> None:
        super().__init__(subject, error)
        self._error = error

    def holds(self, own: ParsedText) -> bool:
        function = self._subject.function_in(own)
        return function is not None and self._error in function.thrown

    def sites(self, file: ParsedText) -> Iterator[UsageSite]:
        for use, _ in self._subject.uses_in(file):
            if use.call and not is_caught(file, use.start, self._error):
                reason = f"`{use.name}` may now throw `{self._error}`"
                yield jump_to(file.text, (use.start, use.end), reason)
