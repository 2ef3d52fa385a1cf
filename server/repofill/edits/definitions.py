"""Whether an edit has renamed a definition, or changed its parameters."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from repofill.edits.arguments import name_before_parameters
from repofill.edits.lessons import Lesson
from repofill.edits.offer import Kind
from repofill_index.api.history import is_free_name, is_name, tokenize
from repofill_index.api.languages import detect_language
from repofill_index.api.repository import Declared, Graph, word_pattern


@dataclass(frozen=True, slots=True)
class Rename:
    kind: ClassVar[Kind] = "rename"
    old: str
    definition: Declared

    @property
    def new(self) -> str:
        return self.definition.id.names[-1]


@dataclass(frozen=True, slots=True)
class NewSignature:
    kind: ClassVar[Kind] = "signature"
    old: tuple[str, ...]
    definition: Declared


def change_in(lesson: Lesson, graph: Graph) -> Rename | NewSignature | None:
    edit, change = lesson.edit, lesson.change
    if not (change.before and change.after):
        return None
    if rename := _rename_in(lesson, graph):
        return rename
    if (name := name_before_parameters(edit.new, edit.start)) is None:
        return None
    now = graph.signature_at(edit.path, edit.new, edit.start, name)
    then = now and graph.signature_at(edit.path, edit.old, edit.start, name)
    if now and then and now.id == then.id and now.parameters != then.parameters:
        return NewSignature(then.parameters, now)
    return None


def _rename_in(lesson: Lesson, graph: Graph) -> Rename | None:
    """With any other change beside it, the new name is as often that of a new thing."""
    edit, change = lesson.edit, lesson.change
    before, after = tokenize(change.before).texts, tokenize(change.after).texts
    swaps = {pair for pair in zip(before, after, strict=False) if pair[0] != pair[1]}
    if len(before) != len(after) or len(swaps) != 1 or not all(map(is_name, *swaps)):
        return None
    [(old, new)] = swaps
    # Uses are sought in the text with the new name everywhere, which then is parsed only once.
    has_overloads = detect_language(edit.path).has_overloads
    text = edit.new if has_overloads else with_word(edit.new, old, new)
    for found in graph.declared_at(edit.path, text, change.line, new) if new != "_" else ():
        first, last = found.scope_lines
        scope = edit.old.split("\n")[first - 1 : last] if found.is_local else []
        # A local may be another that was there already, or a second value for the old one.
        earlier = [*scope[: change.line - first], *change.after] if scope else []
        is_other = (
            old in found.siblings or _uses_variable(scope, new) or _uses_variable(earlier, old)
        )
        if not (is_other or found.is_constructor):
            return Rename(old, found)
    return None


def _uses_variable(lines: Sequence[str], variable: str) -> bool:
    texts = tokenize([line for line in lines if variable in line]).texts
    return any(text == variable and is_free_name(texts, at) for at, text in enumerate(texts))


def with_word(text: str, old: str, new: str) -> str:
    return re.sub(word_pattern(old), lambda _: new, text)
