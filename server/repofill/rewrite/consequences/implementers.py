"""A new method of an interface leads to its implementers, and a wrapper gets it written."""

from collections.abc import Iterator, Sequence

from repofill.rewrite.consequences.consequence import Consequence, edit_at
from repofill.rewrite.consequences.family import Family
from repofill.rewrite.layout import with_entry_after
from repofill.rewrite.replacement import Replacement, replaced, words_in
from repofill.rewrite.sites import UsageSite
from repofill.rewrite.validator import Intent
from repofill_index.api.languages import code_patterns, vocabulary
from repofill_index.api.syntax import (
    Entry,
    FunctionSyntax,
    ItemKind,
    NameUse,
    ParsedText,
    entries_around,
    function_named_at,
)


def is_abstract(family: Family) -> bool:
    function = function_named_at(family.file, family.subject.use.start)
    is_marked = bool(code_patterns.ABSTRACT_METHOD.search(family.entry.text))
    is_overload = bool(family.subject.declared.other_lines)
    is_optional = family.file.text.startswith("?", family.subject.use.end)
    is_needed = not (is_overload or is_optional)
    return function is not None and is_needed and (function.body is None or is_marked)


class Implementers(Consequence):
    """An implementer is found by its version of the method beside the new one."""

    kind, reaches_new_code = "implementer", True

    def __init__(self, family: Family) -> None:
        super().__init__(family.file.path, family.subject.declared.id.names)
        self._family, self._name = family, family.subject.name
        function = function_named_at(family.file, family.subject.use.start)
        assert function is not None
        self._method = function

    def paths(self) -> Sequence[str]:
        return self._family.nearest.paths()

    def holds(self, own: ParsedText) -> bool:
        return self._family.subject.declaration_in(own) is not None

    @property
    def intent(self) -> Intent:
        return Intent(may_lack=frozenset(words_in(self._family.entry.text)) - {self._name})

    def sites(self, file: ParsedText) -> Iterator[UsageSite]:
        interface = self._family.subject.declared.id.names[:-1]
        for use, is_sure in self._family.nearest.former_uses_in(file):
            function = function_named_at(file, use.start) if use.declared else None
            owner = use.declared.id.names[:-1] if use.declared else interface
            if (
                is_sure
                and function
                and function.body
                and owner != interface
                and not self._has_method(file, use)
            ):
                if (entry := next(entries_around(file, use.start, use.end), None)) is None:
                    continue
                end = entry.span[1], entry.span[1]
                if written := self._forwarding(file, entry, function, use):
                    yield edit_at(
                        end, with_entry_after(file.text, entry, written), (use.start, use.end)
                    )
                else:
                    reason = f"`{owner[-1] or 'this'}` has to implement `{self._name}`"
                    yield UsageSite(end, (use.start, use.end), None, reason)

    def _has_method(self, file: ParsedText, sibling: NameUse) -> bool:
        assert sibling.declared is not None
        wanted = (*sibling.declared.id.names[:-1], self._name)
        # In Go, a type's methods may be in any file of its folder.
        is_spread = file.language.has_package_privacy
        index, folder = self._family.index, file.path.rpartition("/")[0]
        others = index.files_containing(
            [self._name], file.path, lambda path, _: is_spread and path.rpartition("/")[0] == folder
        )
        return self._name in sibling.declared.siblings or any(
            use.declared and use.declared.id.names == wanted
            for path, text in others
            for use in index.names.uses(path, text, [self._name])
        )

    def _forwarding(
        self, file: ParsedText, entry: Entry, model: FunctionSyntax, use: NameUse
    ) -> str | None:
        """The new method, if the sibling only passes its arguments on to its namesake elsewhere."""
        method, source = self._method, self._family.file.text
        own, theirs = _passed(method), _passed(model)
        [body, *rest] = model.statements or [entry]
        call = f".{use.name}({theirs})"
        if rest or own is None or call not in body.text or model.is_async != method.is_async:
            return None
        head, _, tail = body.text.partition(call)
        rest_of_line = tail.removesuffix(";")
        if "(" in head or (
            rest_of_line and not code_patterns.AFTER_AWAITED.fullmatch(rest_of_line)
        ):
            return None
        assert method.name is not None
        new_head = source[method.name[0] : method.head_end]
        changes = [
            Replacement(use.start, model.head_end, new_head),
            Replacement(*body.span, self._returning(file, f"{head}.{self._name}({own}){tail}")),
        ]
        if model.result and model.result[0] < use.start:
            changes.insert(0, Replacement(*model.result, method.result_text))
        return replaced(entry.text, [each.shifted(-entry.span[0]) for each in changes])

    def _returning(self, file: ParsedText, statement: str) -> str:
        """The statement, returning its value only if the new method has a result."""
        result, rules = self._method.result_text, file.language.results
        if rules.returns_last_expression:
            return statement.removesuffix(";")
        if not result and file.language.is_dynamic:
            return statement
        call = code_patterns.RETURN_START.sub("", statement, count=1)
        return (
            call
            if not result or code_patterns.NO_RESULT.fullmatch(result)
            else rules.returning.format(call)
        )


def _passed(function: FunctionSyntax) -> str | None:
    """A function's parameters as the arguments of a call. None if one has no plain name."""
    items = function.parameters.items if function.parameters else ()
    own = [
        e
        for e in items
        if e.kind is not ItemKind.RECEIVER and e.name not in vocabulary.RECEIVER_PARAMETERS
    ]
    is_plain = all(each.kind is ItemKind.PLAIN and each.name for each in own)
    return ", ".join(each.name for each in own) if is_plain else None
