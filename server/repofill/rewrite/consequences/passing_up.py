"""A new parameter goes on up through the callers that lack its value, to one that has it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from repofill.rewrite.consequences.consequence import Consequence, edit_at
from repofill.rewrite.consequences.field_type import type_text
from repofill.rewrite.consequences.parsed_edit import ParsedEdit
from repofill.rewrite.consequences.subject import DefinitionConsequence, Subject
from repofill.rewrite.layout import with_items
from repofill.rewrite.replacement import (
    Replacement,
    line_start,
    names_in,
    replaced,
    spans_after,
    words_in,
)
from repofill.rewrite.signature import NewSignature
from repofill.rewrite.sites import UsageSite
from repofill.rewrite.validator import Intent
from repofill_index.api.languages import code_patterns, is_test_path
from repofill_index.api.syntax import (
    Form,
    ItemKind,
    ListItem,
    NameUse,
    ParsedText,
    UseKind,
    function_around,
)

# How many callers up the value is looked for, and in how many files at each step.
_MAX_DEPTH, _MAX_FILES = 3, 6
# A function with more calls that lack the value is left alone, as each would become a place too.
_MAX_NEW_PLACES = 4


def new_parameters(edit: ParsedEdit, _: Sequence[ParsedEdit]) -> Iterator[Consequence]:
    for was, use in edit.kept:
        old, new = (each.declared and each.declared.parameters for each in (was, use))
        change = NewSignature.between(use, old, new, edit.new.text) if old and new else None
        if change and len(change.new) == len(change.old) + 1 and change.sources.count(None) == 1:
            added = change.new[change.sources.index(None)]
            if added.name and not added.has_default:
                yield PassedUp(Subject(edit.index, edit.new, use), change, added)


class PassedUp(DefinitionConsequence):
    """The change of parameters offers the calls that had the value. This offers the rest."""

    kind, is_guess = "parameter", True

    def __init__(self, subject: Subject, change: NewSignature, parameter: ListItem) -> None:
        super().__init__(subject, parameter.name)
        self._parameter = parameter
        self._change = replace(change, definition=subject.use)

    def holds(self, own: ParsedText) -> bool:
        found = self._subject.declaration_in(own)
        listed = found and found.declared and found.declared.parameters
        items = listed.items if listed else ()
        return [each.text for each in items] == [each.text for each in self._change.new]

    @property
    def intent(self) -> Intent:
        return replace(self._change.intent, may_lack=frozenset(words_in(self._parameter.type)))

    def sites(self, file: ParsedText) -> Iterator[UsageSite]:
        calls = [use for use, _ in self._subject.uses_in(file) if use.call]
        callers: set[int] = set()
        for site in self._change.sites(file.text, calls, is_near=True):
            caller = self._caller(file, site.name[0]) if site.replacement else None
            if caller and self._has_value(file, site.name[0]):
                yield site
            elif caller and caller.use.start not in callers:
                callers.add(caller.use.start)
                if self._should_get_it(file, caller) and self._is_free(caller):
                    yield from self._with_parameter(file, caller)

    def _should_get_it(self, file: ParsedText, caller: Subject) -> bool:
        calls = [(own, use.start) for own, use in self._uses(caller) if use.call]
        if sum(not self._has_value(*each) for each in calls) > _MAX_NEW_PLACES:
            return False
        is_likely = bool(calls) and self._is_dependency(file, caller)
        return is_likely or self._gets_value(caller, _MAX_DEPTH)

    def _caller(self, file: ParsedText, offset: int) -> Subject | None:
        """The named function around an offset, which may lie in a closure."""
        function = function_around(file, offset)
        while function and not function.name and function.span[0]:
            function = function_around(file, function.span[0] - 1)
        if function is None or function.name is None:
            return None
        name = file.text[slice(*function.name)]
        use = self._index.names.declaration_at(file.path, file.text, function.name[0], name)
        return Subject(self._index, file, use) if use and use.declared else None

    def _has_value(self, file: ParsedText, offset: int) -> bool:
        """Whether the function around an offset declares the name above it, with the same type."""
        caller = self._caller(file, offset)
        span = (caller.use.start if caller else offset, offset)
        uses = self._index.names.uses(file.path, file.text, [self._parameter.name], within=[span])
        types = (type_text(file, use) for use in uses if use.declared and use.is_local)
        wanted = code_patterns.TYPE_QUALIFIERS.sub("", self._parameter.type)
        return wanted in types

    def _is_dependency(self, file: ParsedText, caller: Subject) -> bool:
        """Whether the value is an object that a caller is unlikely to make up, as a test would."""
        written = code_patterns.TYPE_QUALIFIERS.sub("", self._parameter.type)
        is_plain = not written or code_patterns.SCALAR_TYPE.fullmatch(written)
        is_root = is_test_path(file.path) or code_patterns.ENTRY_POINT.match(caller.name)
        line_above = line_start(file.text, max(0, line_start(file.text, caller.use.start) - 1))
        above = file.text[line_above : caller.use.start]
        return not (is_plain or is_root or code_patterns.DECORATED.search(above))

    def _is_free(self, caller: Subject) -> bool:
        """Whether nothing but its calls depends on the function's parameters."""
        is_own = len({each.names for each in caller.symbols}) == 1
        is_plain = caller.declared.form is Form.FUNCTION and is_own
        return is_plain and all(
            use.call or use.declared or use.kind is UseKind.IMPORT for _, use in self._uses(caller)
        )

    def _gets_value(self, function: Subject, depth: int) -> bool:
        """Whether one of its callers has the value, or can get it in the same way."""
        calls = [(file, use.start) for file, use in self._uses(function) if use.call]
        if any(self._has_value(*each) for each in calls):
            return True
        callers = filter(None, (self._caller(*each) for each in calls[:_MAX_FILES] if depth > 1))
        return any(self._is_free(each) and self._gets_value(each, depth - 1) for each in callers)

    def _uses(self, function: Subject) -> Iterator[tuple[ParsedText, NameUse]]:
        for path in islice(function.paths(), _MAX_FILES):
            text = function.file.text if path == function.file.path else self._index.text(path)
            file = self._index.names.parse(path, text or "")
            yield from ((file, use) for use, _ in function.uses_in(file)) if file else ()

    def _with_parameter(self, file: ParsedText, caller: Subject) -> Iterator[UsageSite]:
        """Adds the parameter first if the callee has it first, and else after the required ones."""
        if (listed := caller.declared.parameters) is None:
            return
        own = [each for each in self._change.new if each.kind is not ItemKind.RECEIVER]
        is_first = own[0] is self._parameter and len(own) > 1
        kinds = (ItemKind.RECEIVER,) if is_first else (ItemKind.RECEIVER, ItemKind.PLAIN)
        items = list(listed.items)
        at = next(
            (n for n, e in enumerate(items) if e.kind not in kinds or e.has_default), len(items)
        )
        items.insert(at, replace(self._parameter, comment=""))
        replacement = with_items(file.text, listed, items)
        if replacement and self._knows_type(file, replacement):
            yield edit_at((caller.use.start, caller.use.end), replacement)

    def _knows_type(self, file: ParsedText, parameters: Replacement) -> bool:
        """Whether each name in the parameter's type is bound in that file, or can be imported."""
        text, words = replaced(file.text, [parameters]), names_in(self._parameter.type)
        spans = spans_after([parameters])
        uses = self._index.names.uses(file.path, text, words, within=spans)
        unbound = (use for use in uses if use.is_missing and use.kind is UseKind.VARIABLE)
        is_own = file.path == self.path
        return is_own or all(
            self._index.import_for(file.path, text, u.name, u.end) for u in unbound
        )
