"""`async` brings `await` and the result type, and an `await` brings `async`."""

from collections.abc import Iterator, Sequence

from repofill.rewrite.consequences.consequence import Consequence, edit_at, jump_to
from repofill.rewrite.consequences.parsed_edit import ParsedEdit
from repofill.rewrite.consequences.subject import DefinitionConsequence, Subject
from repofill.rewrite.replacement import (
    Alignment,
    Replacement,
    Span,
    line_head,
    line_start,
    word_spans,
)
from repofill.rewrite.sites import UsageSite
from repofill_index.api.languages import code_patterns, vocabulary
from repofill_index.api.syntax import (
    FunctionSyntax,
    NameUse,
    ParsedText,
    UseKind,
    call_span,
    function_around,
    function_named_at,
    is_commented_out,
    is_in_string,
)


def awaits(edit: ParsedEdit, _: Sequence[ParsedEdit]) -> Iterator[Consequence]:
    text = edit.new.text
    if not edit.new.language.results.awaiting:
        return
    for was, use in edit.kept:
        old, new = function_named_at(edit.old, was.start), function_named_at(edit.new, use.start)
        was_awaited = (
            not old or old.is_async or code_patterns.AWAITABLE_TYPE.search(old.result_text)
        )
        if new and new.is_async and not was_awaited:
            yield AwaitedCalls(Subject(edit.index, edit.new, use))
    words = (word for _, span in edit.changes for word in word_spans(text, *span))
    for word in (each for each in words if text[slice(*each)] == vocabulary.AWAIT):
        if not (is_commented_out(edit.new, word[0]) or is_in_string(edit.new, *word)):
            yield MissingAsync(edit.new, word)
            break


class AwaitedCalls(DefinitionConsequence):
    kind = "await"

    def holds(self, own: ParsedText) -> bool:
        function = self._subject.function_in(own)
        return function is not None and function.is_async

    def sites(self, file: ParsedText) -> Iterator[UsageSite]:
        for use, is_sure in self._subject.uses_in(file):
            name = use.start, use.end
            if use.declared and (function := function_named_at(file, use.start)):
                yield from _made_async(file, function, name)
            elif use.call:
                yield from _awaited(file, use, is_sure)
            elif use.kind is not UseKind.IMPORT:
                yield jump_to(file.text, name, f"`{use.name}` is passed on here, and is now async")


class MissingAsync(Consequence):
    kind = "await"

    def __init__(self, file: ParsedText, word: Span) -> None:
        super().__init__(file.path, line_start(file.text, word[0]))
        self._text, self._word = file.text, word

    def sites(self, file: ParsedText) -> Iterator[UsageSite]:
        start = Alignment(self._text, file.text).moved(*self._word)
        function = None if start is None else function_around(file, start)
        if function and not function.is_async and function.async_offset is not None:
            yield from _made_async(file, function, function.name or (function.span[0],) * 2)


def _made_async(file: ParsedText, function: FunctionSyntax, name: Span) -> Iterator[UsageSite]:
    promise, at = file.language.results.promise, function.async_offset
    if not function.is_async and at is not None:
        yield edit_at((at, at), Replacement(at, at, f"{vocabulary.ASYNC.decode()} "), name)
    if (
        promise
        and function.result
        and not code_patterns.AWAITABLE_TYPE.search(function.result_text)
    ):
        yield edit_at(
            function.result, Replacement(*function.result, promise.format(function.result_text))
        )


def _awaited(file: ParsedText, use: NameUse, is_sure: bool) -> Iterator[UsageSite]:
    assert use.call is not None
    text, name = file.text, (use.start, use.end)
    start, end = call_span(file, use.start, use.call.arguments.end + 1)
    head = line_head(text, start)
    if code_patterns.BEFORE_AWAITED.search(head) or code_patterns.AFTER_AWAITED.match(text, end):
        return
    caller = function_around(file, start)
    if not (caller and caller.is_async):
        yield jump_to(text, name, f"`{use.name}` is now async, and this code is not")
    elif not is_sure or use.call.arguments.has_error:
        yield jump_to(text, name, f"this may or may not be the `{use.name}` that is now async")
    else:
        awaiting = file.language.results.awaiting
        is_operand = not awaiting.startswith("{") and (
            head.endswith("!") or code_patterns.POSTFIX.match(text, end)
        )
        new = (f"({awaiting})" if is_operand else awaiting).format(text[start:end])
        yield edit_at(name, Replacement(start, end, new))
