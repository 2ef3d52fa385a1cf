"""The one test that every offered edit passes, whatever its source.

The edited file parses. Each name that the edit writes stands for something, and for what was
meant. No other name comes to stand for something else. A call still fits its function.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from repofill.rewrite.replacement import (
    Alignment,
    Replacement,
    Span,
    line_span,
    line_start,
    replaced,
    spans_after,
    words_in,
)
from repofill_index.api.languages import code_patterns, vocabulary
from repofill_index.api.syntax import (
    IMPORTED,
    Declared,
    Form,
    NameQueries,
    NameUse,
    ParsedText,
    SymbolId,
    UseKind,
    function_around,
    is_in_string,
    may_await,
    top_level_span,
    word_pattern,
)

# In a longer replacement, only the names that it adds or removes are looked up.
_MAX_WHOLLY_READ_CHARS = 600
# A larger statement isn't compiled, since that blocks all threads: 20 ms at this size.
_MAX_COMPILED_CHARS = 30_000
# The usual name for a variable that nothing reads.
_BLANK = "_"
_NAME = re.compile(r"(?!\d)[\w$]+")


def lasting(symbols: Iterable[SymbolId]) -> frozenset[SymbolId]:
    """The symbols without their positions, so that they hold in other versions of a file."""
    return frozenset(each._replace(position=-1) for each in symbols)


class Sense(NamedTuple):
    """What a name referred to in an example, in a form that holds in other files and versions."""

    kind: UseKind
    symbols: frozenset[SymbolId]
    """The definitions that it refers to. Empty if unknown, or outside the repository."""
    is_known: bool
    declares: bool

    @staticmethod
    def of(use: NameUse) -> "Sense":
        own = lasting(each for each in use.meaning.symbols if each.variant != IMPORTED)
        kind = UseKind.VARIABLE if use.kind is UseKind.IMPORT else use.kind
        is_known = use.meaning.is_exact and not use.is_missing
        return Sense(kind, own, is_known, use.declared is not None)

    def may_be(self, other: "Sense") -> bool:
        if self.symbols & other.symbols:
            return True
        differs = self.is_known and other.is_known and bool(self.symbols or other.symbols)
        return self.kind is other.kind and not differs


@dataclass(frozen=True, slots=True)
class Intent:
    """What an edit is meant to do. By default, every name that it writes has to exist."""

    is_rename: bool = False
    """The edit renames, so the new name must not clash with anything that has it already."""
    variables: Mapping[str, str] = field(default_factory=dict)
    """Names that must be local variables, each with its written type if that is known."""
    senses: Mapping[str, Sequence[Sense]] = field(default_factory=dict)
    """What the names referred to that the examples removed, added, or gave other arguments."""
    may_lack: frozenset[str] = frozenset()
    """Names that may be unbound, since they were in the examples too, as before an import."""
    may_misfit: bool = False
    may_strand: bool = False
    """The edit may remove a declaration that is still used, as the user is taken to those uses."""
    may_orphan_import: bool = False
    """The edit may remove an import's last use, as removing the import is offered next."""
    writes_imports: bool = False
    """The edit may write an import, whose path needn't be a name that the file has."""
    needs: frozenset[str] = frozenset()
    """Names that the file itself must bind, even in a language with headers."""

    @staticmethod
    def of_all(examples: Sequence["Intent"]) -> "Intent":
        """The intent of several examples: what all of them require, and what any one allows."""
        names = {name for each in examples for name in each.senses}
        return Intent(
            variables={
                n: "" for n in examples[0].variables if all(n in e.variables for e in examples)
            },
            senses={
                name: [s for each in examples for s in each.senses.get(name, ())] for name in names
            },
            may_lack=frozenset().union(*(each.may_lack for each in examples)),
            may_misfit=any(each.may_misfit for each in examples),
        )


class Validator:
    """Checks some replacements in one version of one file."""

    def __init__(
        self,
        names: NameQueries,
        path: str,
        text: str,
        replacements: Sequence[Replacement],
        earlier: Mapping[str, str] | None = None,
    ) -> None:
        """The replacements are in order. `earlier` has texts to use in place of other files'."""
        self._names, self._path, self._earlier = names, path, earlier
        self._replacements = replacements
        self._old, self._new = text, replaced(text, replacements)
        self._old_spans = [(each.start, each.end) for each in replacements]
        self._new_spans = spans_after(replacements)

    def objections(self, intent: Intent) -> dict[int, str]:
        """The reason, in words for the user, against each bad replacement, by its index."""
        if not self._replacements:
            return {}
        if (before := self._names.parse(self._path, self._old)) is None:
            return dict(self._unknown_words(intent))
        if intent.is_rename:
            return dict(self._clashes())
        if self._breaks_syntax(before):
            return self._each_alone(intent) or {0: "the result would not parse"}
        found = (
            (number, next(self._objections_to(number, intent, before), ""))
            for number in range(len(self._replacements))
        )
        return {number: reason for number, reason in found if reason}

    def intent(self) -> Intent:
        """Takes the replacements as the user's own example, and returns what repeats may do."""
        senses: dict[str, list[Sense]] = {}
        lacking, variables, may_misfit = set[str](), dict[str, str](), False
        for number in range(len(self._replacements)):
            for use in self._touched(number):
                senses.setdefault(use.name, []).append(Sense.of(use))
            lacking |= {use.name for use in self._after(number) if use.is_missing}
            variables |= {use.name: "" for use in self._written(number) if use.is_local}
            may_misfit |= any(use.call and use.call.fits is False for use in self._after(number))
        return Intent(
            variables=variables, senses=senses, may_lack=frozenset(lacking), may_misfit=may_misfit
        )

    def _unknown_words(self, intent: Intent) -> Iterator[tuple[int, str]]:
        """Objections with no grammar: a name exists if the file has it, or the edit assigns it."""
        for number, each in enumerate(self._replacements):
            for name in intent.needs.intersection(words_in(each.text)):
                word = word_pattern(name)
                if not (re.search(word, self._old) or re.search(rf"{word}\s*:?=(?!=)", each.text)):
                    yield number, f"`{name}` doesn't exist here"

    def _each_alone(self, intent: Intent) -> dict[int, str]:
        found = {}
        for number, each in enumerate(self._replacements if self._replacements[1:] else ()):
            alone = Validator(self._names, self._path, self._old, [each], self._earlier)
            if reasons := alone.objections(intent):
                found[number] = reasons[0]
        return found

    def _breaks_syntax(self, before: ParsedText) -> bool:
        after = self._names.parse(self._path, self._new)
        if after is None or after.error_count > before.error_count:
            return True
        for old, new in zip(self._old_spans, self._new_spans, strict=True):
            old_code, new_code = self._old[slice(*old)], self._new[slice(*new)]
            if words_in(new_code).count(vocabulary.AWAIT) > words_in(old_code).count(
                vocabulary.AWAIT
            ):
                awaits = re.compile(word_pattern(vocabulary.AWAIT)).finditer(self._new, *new)
                if not all(may_await(after, found.start()) for found in awaits):
                    return True
            if _returns_in_vain(after, new) and not _returns_in_vain(before, old):
                return True
        if (compiles := before.language.compiles) is None:
            return False
        first, last = self._new_spans[0][0], self._new_spans[-1][1]
        start, end = top_level_span(after, first, last)
        start, end = line_span(self._new, min(start, first), max(end, last))
        if end - start > _MAX_COMPILED_CHARS or compiles(self._new[start:end]):
            return False
        return compiles(self._old[start : end + len(self._old) - len(self._new)])

    def _objections_to(self, number: int, intent: Intent, before: ParsedText) -> Iterator[str]:
        old, written = self._before(number), self._written(number)
        for use in self._after(number):
            was = [each for each in old if (each.name, each.kind) == (use.name, use.kind)]
            if use in written and use.name in intent.variables:
                if not use.declared:
                    yield from _unlike_variable(use, intent.variables[use.name])
                elif use.declared.form is Form.PARAMETER and self._is_taken(use.name, use.declared):
                    yield f"`{use.name}` means something else here already"
            if use.name == _BLANK and use in written and use.is_local and not use.declared:
                yield f"`{_BLANK}` is not meant to be read"
            if self._is_lost(use, was, old, intent) and use.name not in intent.may_lack:
                yield f"`{use.name}` doesn't exist here"
            had_fit = any(each.call and each.call.fits for each in was)
            if use.call and use.call.fits is False and had_fit and not intent.may_misfit:
                yield f"the arguments would not fit `{use.name}`"
        for use in self._touched(number):
            senses = intent.senses.get(use.name, ())
            # Examples that changed several namesakes are about the word, and not one definition.
            is_one = all(a.may_be(b) for a in senses for b in senses if a.kind is b.kind)
            sense = Sense.of(use)
            is_bound = is_one or sense.kind not in {each.kind for each in senses}
            if senses and is_bound and not any(map(sense.may_be, senses)):
                yield f"this `{use.name}` is another one"
            if senses and sense.declares and not any(each.declares for each in senses):
                yield f"this `{use.name}` is a declaration"
        yield from self._quoted_namesakes(number, intent, before)
        yield from self._strandings(number, intent)

    def _is_taken(self, name: str, parameter: Declared) -> bool:
        """Whether the function of a new parameter has a variable of that name already."""
        first, last = parameter.scope_lines
        lines = self._new.split("\n")
        span = len("\n".join(lines[: first - 1])), len("\n".join(lines[:last]))
        uses = self._names.uses(self._path, self._new, [name], within=[span], earlier=self._earlier)
        # An argument that this same change adds doesn't count as an existing variable.
        counted = (u for u in uses if u.declared or _index_at(self._new_spans, u.start) is None)
        return sum(use.kind is UseKind.VARIABLE for use in counted) > 1

    def _is_lost(
        self, use: NameUse, was: Sequence[NameUse], old: Sequence[NameUse], intent: Intent
    ) -> bool:
        """Whether the edit leaves a name that refers to nothing."""
        if not use.is_missing or any(each.is_missing for each in was):
            return False
        is_in_import = code_patterns.IMPORT_START.match(self._new, line_start(self._new, use.start))
        if intent.writes_imports and is_in_import and use.kind is not UseKind.IMPORT:
            return False
        if use.kind is UseKind.VARIABLE:
            # In a language without imports, a header may bind any name but a plain variable.
            parsed = self._names.parse(self._path, self._new)
            is_variable = use.call is None and use.name.islower() and not use.meaning.options
            is_seen = is_variable or use.name in intent.needs
            return bool(parsed and parsed.language.import_style) or is_seen
        # A member may be hidden from the source, but hardly if the replaced member was found.
        return use.kind is UseKind.IMPORT or any(
            each.owner == use.owner and each.kind is use.kind and each.binding for each in old
        )

    def _quoted_namesakes(self, number: int, intent: Intent, before: ParsedText) -> Iterator[str]:
        """Objects where the examples changed a name in code, and here it is a word in a string."""
        span, new = self._old_spans[number], self._replacements[number].text
        alignment = Alignment(self._old[slice(*span)], new)
        in_code = {use.start for use in self._before(number)}
        for name in intent.senses:
            for word in re.compile(word_pattern(name)).finditer(self._old, *span):
                is_changed = alignment.moved(word.start() - span[0], word.end() - span[0]) is None
                if (
                    is_changed
                    and word.start() not in in_code
                    and is_in_string(before, *word.span())
                ):
                    yield f"this `{name}` is a word in a string"

    def _strandings(self, number: int, intent: Intent) -> Iterator[str]:
        """Objects to removing a declaration that is still used, or the last use of a needed one."""
        parsed = self._names.parse(self._path, self._new)
        assert parsed is not None
        removed, written = self._removed(number), self._written(number)
        # A declaration that gets another name starts a rename, which will reach its uses.
        is_harmless = intent.may_strand or any(u.declared and u.name != _BLANK for u in written)
        gone = {use.name for use in removed if use.declared and not is_harmless}
        unused = {use.name for use in removed if parsed.language.name_rules.rejects_unused}
        if intent.may_orphan_import:
            unused -= {u.name for u in removed if u.binding and u.binding.variant == IMPORTED}
        for name in gone | unused:
            uses = self._names.uses(self._path, self._new, [name], earlier=self._earlier)
            if name in gone and any(
                use.is_missing and use.kind is UseKind.VARIABLE for use in uses
            ):
                yield f"`{name}` is still used"
            counts = Counter(use.binding for use in uses)
            scopes = {use.binding.names for use in removed if use.binding}
            imports = {u.binding for u in removed if u.name == name and u.binding}
            if name in unused and any(s.variant == IMPORTED and not counts[s] for s in imports):
                yield f"nothing would use the import of `{name}` any more"
            for use in uses if name in unused else ():
                needs_use = use.kind is UseKind.IMPORT or (
                    use.is_local and use.declared and use.declared.id.position >= 0
                )
                if (
                    needs_use
                    and use.binding
                    and counts[use.binding] == 1
                    and use.binding.names in scopes
                ):
                    yield f"nothing would use `{name}` any more"

    def _clashes(self) -> Iterator[tuple[int, str]]:
        """Objects where a rename's new name already means something else at that place."""
        new_names = {
            name
            for start, end, text in self._replacements
            for name in set(_NAME.findall(text)) - set(_NAME.findall(self._old, start, end))
        }
        known = self._names.uses(self._path, self._old, new_names, earlier=self._earlier)
        if not known:
            return
        uses = self._names.uses(self._path, self._new, new_names, earlier=self._earlier)
        numbers = {use: _index_at(self._new_spans, use.start) for use in uses}
        kept = [use for use in uses if numbers[use] is None]
        # A use that the user renamed before its definition was unbound, and so is no clash.
        were_missing = [use.is_missing for use in known] if len(known) == len(kept) else []
        others = {
            u.binding
            for u, missing in zip(kept, were_missing or [False] * len(kept), strict=True)
            if not missing
        }
        for use, number in numbers.items():
            if number is not None and use.binding and use.binding in others:
                yield number, f"`{use.name}` means something else here already"

    def _before(self, number: int) -> list[NameUse]:
        return _within(self._uses[0], self._old_spans[number])

    def _after(self, number: int) -> list[NameUse]:
        return _within(self._uses[1], self._new_spans[number])

    def _written(self, number: int) -> list[NameUse]:
        return _more_often(self._after(number), self._before(number))

    def _removed(self, number: int) -> list[NameUse]:
        return _more_often(self._before(number), self._after(number))

    def _touched(self, number: int) -> list[NameUse]:
        """The uses that are added or removed, and the calls that get other arguments."""
        now = {(use.name, _arguments_of(use)) for use in self._after(number) if use.call}
        called = [
            u for u in self._before(number) if u.call and (u.name, _arguments_of(u)) not in now
        ]
        return [*self._removed(number), *self._written(number), *called]

    @cached_property
    def _uses(self) -> tuple[list[NameUse], list[NameUse]]:
        """The uses of names within the replacements, before and after they are made."""
        wanted: set[str] = set()
        for start, end, text in self._replacements:
            old, new = (Counter(_NAME.findall(code)) for code in (self._old[start:end], text))
            is_short = max(end - start, len(text)) <= _MAX_WHOLLY_READ_CHARS
            wanted |= set(old + new if is_short else (old - new) + (new - old))
        before, after = (
            self._names.uses(
                self._path, text, wanted, within=spans, earlier=self._earlier, checks_fit=True
            )
            for text, spans in ((self._old, self._old_spans), (self._new, self._new_spans))
        )
        return before, after


def _returns_in_vain(file: ParsedText, span: Span) -> bool:
    """Whether a span returns a value from a function that is declared to have no result."""
    values = (each.end() for each in code_patterns.RETURN_WITH_VALUE.finditer(file.text, *span))
    return any(
        start == returned.span[0]
        for start in values
        if (function := function_around(file, start - 1)) and function.has_no_result
        for returned in function.returns()
    )


def _unlike_variable(use: NameUse, written_type: str) -> Iterator[str]:
    types = (code_patterns.TYPE_QUALIFIERS.sub("", t) for t in (use.binding_type, written_type))
    own, wanted = types
    if use.kind is UseKind.VARIABLE and (use.is_early or not use.is_local):
        yield f"it needs a value for `{use.name}`"
    elif own and wanted and own != wanted:
        yield f"`{use.name}` may have another type here"


def _arguments_of(use: NameUse) -> tuple[str, ...]:
    return tuple(item.text for item in use.call.arguments.items) if use.call else ()


def _within(uses: Sequence[NameUse], span: Span) -> list[NameUse]:
    return [u for u in uses if span[0] <= u.start < span[1] and u.kind is not UseKind.DOCUMENTATION]


def _index_at(spans: Sequence[Span], offset: int) -> int | None:
    return next((number for number, span in enumerate(spans) if offset in range(*span)), None)


def _more_often(uses: Sequence[NameUse], others: Sequence[NameUse]) -> list[NameUse]:
    surplus = Counter((u.name, u.kind) for u in uses) - Counter((u.name, u.kind) for u in others)
    return [use for use in uses if (use.name, use.kind) in surplus]
