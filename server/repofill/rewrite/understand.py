"""Whether an edit has renamed a definition, or changed its parameters."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal

from rapidfuzz import fuzz

from repofill.rewrite.rename import Rename
from repofill.rewrite.replacement import Alignment, Span, line_span, word_spans, words_in
from repofill.rewrite.signature import NewSignature
from repofill_index.api.languages import code_patterns
from repofill_index.api.syntax import (
    Declared,
    Form,
    ItemKind,
    NameQueries,
    NameUse,
    ParsedText,
    UseKind,
    function_around_parameter,
    name_at,
    parameter_type_at,
    parameters_at,
    word_pattern,
)

# An edit with more changes is a formatter's work, or a replace-all that is already complete.
_MAX_CHANGES = 8
# How similar, out of 100, a line or a name must stay for a new name to count as a rename.
_MIN_LINE_LIKENESS = 60
_MIN_VARIABLE_LIKENESS = 85
_MIN_NAME_LIKENESS = 50
# A shorter name that replaces a longer one is taken to be still half typed.
_MIN_SETTLED_CHARS = 3
_NAME = re.compile(r"(?<![\w$])(?!\d)[\w$]+")
_PART_BOUNDARY = re.compile(r"(?<=_)|(?=_)|(?<=[a-z0-9])(?=[A-Z])|(?=s\Z)|\A|\Z")

Change = Rename | NewSignature
Part = Literal["name", "parameters"]


@dataclass(frozen=True, slots=True)
class EditedDeclaration:
    """A declaration as it was before the user began to change it."""

    path: str
    text: str
    use: NameUse
    declared: Declared
    part: Part

    @property
    def span(self) -> Span:
        """The span of the name or of the parameters, whichever is being changed."""
        listed = self.declared.parameters
        if self.part == "parameters" and listed:
            return listed.start, listed.end
        return self.use.start, self.use.end

    def change_in(self, now: ParsedText) -> tuple[Change, Span] | None:
        """The change that a new text makes here, and its span. None if there is no such change."""
        alignment, listed = Alignment(self.text, now.text), self.declared.parameters
        if self.part == "name":
            start = _new_name_at(alignment, self.text, self.span, now)
            new = "" if start is None else name_at(now, start)
            if start is None or new in ("", "_", *self.declared.siblings):
                return None
            span = start, start + len(new)
            rename = Rename(self.use, self.declared, new)
            return None if self._is_another_thing(now, span) else (rename, span)
        assert listed is not None
        bracket = alignment.moved(listed.start - 1, listed.start)
        if (parameters := None if bracket is None else parameters_at(now, bracket)) is None:
            return None
        if [each.name for each in listed.items[:1] if each.kind is ItemKind.RECEIVER] == [
            each.name for each in parameters.items[:1]
        ]:
            parameters = parameters.with_receiver()
        signature = NewSignature.between(self.use, listed, parameters, now.text)
        # A function that has kept neither its name nor a parameter is another function.
        is_renamed = alignment.moved(self.use.start, self.use.end) is None
        if signature is None or (is_renamed and not signature.keeps_a_parameter):
            return None
        return signature, (parameters.start, parameters.end)

    def _is_another_thing(self, now: ParsedText, name: Span) -> bool:
        """Whether the new name is that of a new thing, so that the old name's uses must stay.

        That is so if a wrapper has taken over the old name, an unrelated name is imported, or a
        variable has another value or type too.
        """
        form, old, new = self.declared.form, self.use.name, now.text[slice(*name)]
        first, last = line_span(now.text, *name)
        if form is Form.FUNCTION and self.declared.other_lines:
            lines, call = self.text.split("\n"), re.compile(rf"{word_pattern(new)}\(")
            others = (lines[top - 1 : bottom] for top, bottom in self.declared.other_lines)
            return any(call.search(line) for other in others for line in other)
        likeness = _line_likeness(self.text, self.span, now.text, name)
        if form is Form.IMPORT:
            has_same_source = likeness >= _MIN_VARIABLE_LIKENESS
            is_alias = has_same_source and code_patterns.BEFORE_ALIAS.fullmatch(
                now.text, first, name[0]
            )
            return not is_alias and fuzz.ratio(old, new) < _MIN_NAME_LIKENESS
        if form is Form.PARAMETER:
            was = Counter(_NAME.findall(self.text, *line_span(self.text, *self.span)))
            lost = set(was - Counter(_NAME.findall(now.text, first, last))) - {old}
            written_type = set(_NAME.findall(parameter_type_at(now, name[0])))
            return bool(lost and written_type) and written_type.isdisjoint(was)
        is_variable = form is Form.VARIABLE and self.use.is_local
        return is_variable and likeness < _MIN_VARIABLE_LIKENESS


def edited_declarations(
    names: NameQueries, path: str, old: str, new: str, but: Collection[Part] = ()
) -> Iterator[EditedDeclaration]:
    """The declarations whose name or parameters are different in the new text."""
    alignment = Alignment(old, new)
    changes = [span for span, _ in alignment.changes]
    if len(changes) > _MAX_CHANGES or (before := names.parse(path, old)) is None:
        return
    after = names.parse(path, new)
    assert after is not None
    parts: dict[tuple[Span, Part], None] = {}
    for start, end in changes:
        word = _NAME.search(old, start, end)
        name = word and (_with_sign(before, word.start()), word.end())
        if name and _looks_renamed(alignment, before, name, after):
            parts[name, "name"] = None
        if function := function_around_parameter(before, start, end):
            parts[function, "parameters"] = None
    for (start, end), part in (each for each in parts if each[1] not in but):
        use = names.declaration_at(path, old, start, old[start:end])
        if use is None or (declared := use.declared) is None:
            continue
        is_meant = declared.parameters if part == "parameters" else _is_original(use, declared)
        edited = EditedDeclaration(path, old, use, declared, part)
        if (is_meant or declared.is_copy) and edited.change_in(after):
            yield edited


def renames_between(names: NameQueries, path: str, old: str, new: str) -> list[Rename]:
    found = edited_declarations(names, path, old, new, but=["parameters"])
    edited = [each for each in found if not each.declared.is_copy]
    after = names.parse(path, new) if edited else None
    changes = (each.change_in(after) for each in edited) if after else ()
    return [each[0] for each in changes if each and isinstance(each[0], Rename)]


def is_half_typed(old: str, new: str, cursor: int) -> bool:
    """Whether the user is still typing the new name. `cursor` counts from that name's start."""
    if not 0 <= cursor <= len(new):
        return False
    if (new.endswith("_") and not old.endswith("_")) or len(new) < _MIN_SETTLED_CHARS < len(old):
        return True
    head, tail = new[:cursor], new[cursor:]
    is_cut = len(new) < len(old) and old.startswith(head) and old.endswith(tail)
    ends = (len(head), len(old) - len(tail))
    return is_cut and not all(_PART_BOUNDARY.match(old, end) for end in ends)


def _is_original(use: NameUse, declared: Declared) -> bool:
    """Whether this is the first declaration, since renaming a later one makes a new variable.

    A field may be declared in its class, and then once more where the constructor sets it.
    """
    if declared.form in (Form.VARIABLE, Form.PARAMETER):
        return declared.repeats <= (use.kind is UseKind.MEMBER)
    return declared.form is not Form.CONSTRUCTOR


def _looks_renamed(alignment: Alignment, before: ParsedText, span: Span, after: ParsedText) -> bool:
    start = _new_name_at(alignment, before.text, span, after)
    if start is None or not name_at(before, span[0]) or not (new := name_at(after, start)):
        return False
    likeness = _line_likeness(before.text, span, after.text, (start, start + len(new)))
    return likeness >= _MIN_LINE_LIKENESS


def _line_likeness(old: str, name: Span, new: str, new_name: Span) -> float:
    """The similarity, out of 100, of the lines that hold the two names, ignoring those names."""
    first, last = line_span(old, *name)
    old_line = old[first : name[0]] + new[slice(*new_name)] + old[name[1] : last]
    return fuzz.ratio(words_in(old_line), words_in(new[slice(*line_span(new, *new_name))]))


def _new_name_at(alignment: Alignment, old: str, span: Span, now: ParsedText) -> int | None:
    """The offset of the word that has replaced the one at `span`, unless that has only moved."""
    own = word_spans(old, *span)[-1]
    for (start, end), new_span in alignment.changes:
        if start <= own[0] < end:
            place = len(word_spans(old, start, own[0]))
            for word in word_spans(now.text, *new_span)[place : place + 1]:
                was = words_in(old[slice(*line_span(old, *span))])
                line = words_in(now.text[slice(*line_span(now.text, *word))])
                name = old[slice(*own)]
                return _with_sign(now, word[0]) if line.count(name) < was.count(name) else None
    return None


def _with_sign(parsed: ParsedText, start: int) -> int:
    """The start of the name at a word, which for a `#private` name is the `#` before it."""
    return start - 1 if start and name_at(parsed, start - 1).startswith("#") else start
