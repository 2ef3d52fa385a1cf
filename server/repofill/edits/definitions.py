"""What has to follow when a definition is renamed, or its parameters change."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import ClassVar

from repofill.edits.arguments import may_be_in_parameters, rewrite_call
from repofill.edits.lessons import Lesson
from repofill.edits.offer import Kind, NextEdit, Search
from repofill_index.api.files import LineEdit
from repofill_index.api.history import is_name, tokenize
from repofill_index.api.languages import detect_language
from repofill_index.api.repository import Declared, DefinitionId, Graph, word_pattern

# Each is parsed whole. A name that more files have is mended in the nearest ones first.
MAX_FILES = 40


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
    if not may_be_in_parameters(edit.new, edit.start):
        return None
    now = graph.signature_at(edit.path, edit.new, edit.start)
    then = now and graph.signature_at(edit.path, edit.old, edit.start)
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
    text = edit.new if has_overloads else _with_word(edit.new, old, new)
    for found in graph.declared_at(edit.path, text, change.line) if new != "_" else ():
        first, last = found.scope_lines
        scope = "\n".join(edit.old.split("\n")[first - 1 : last]) if found.is_local else ""
        is_other = old in found.siblings or re.search(word_pattern(new), scope)
        if found.id.names[-1] == new and not (is_other or found.is_constructor):
            return Rename(old, found)
    return None


def _with_word(text: str, old: str, new: str) -> str:
    return re.sub(word_pattern(old), lambda _: new, text)


def mends(search: Search, lesson: Lesson, change: Rename | NewSignature) -> Iterator[NextEdit]:
    """The nearest first. A call that has been edited lately is taken to be mended."""
    definition, cursor = change.definition, search.cursor
    target = definition.id
    if definition.is_constructor:
        target = DefinitionId(target.path, target.names[:-1])
    word = change.old if isinstance(change, Rename) else target.names[-1]
    settled = search.lessons
    if isinstance(change, Rename):
        # These have the old name on purpose, or have dealt with it in another way.
        later = settled[settled.index(lesson) + 1 :]
        settled = [each for each in later if _is_otherwise(each, change)]
        if settled and definition.is_local:
            return
    here = [(cursor.path, cursor.text)] if cursor.path == target.path else []
    files = here if definition.is_local else search.files_with([word], target.path)
    for path, text in islice(files, MAX_FILES):
        if path != cursor.path:
            # The definition may be in the file that is being typed in.
            search.repository.sync()
        if isinstance(change, Rename):
            edits = list(_renamed(search.repository.graph, path, text, change))
        else:
            edits = list(_recalled(search.repository.graph, path, text, target, change))
        written = {line for each in settled if each.edit.path == path for line in each.change.after}
        lines = text.split("\n") if edits else []
        origin = cursor.line - 1 if path == cursor.path else 0
        for edit in sorted(edits, key=lambda edit: abs(edit.start - origin)):
            if written.isdisjoint(lines[edit.start : edit.start + edit.removed]):
                yield NextEdit(path, text, edit, lesson.gist, change.kind)


def _is_otherwise(lesson: Lesson, rename: Rename) -> bool:
    lines = "\n".join(lesson.change.before + lesson.change.after)
    return bool(re.search(word_pattern(rename.old), lines)) and not re.search(
        word_pattern(rename.new), "\n".join(lesson.change.after)
    )


def is_stale(search: Search, offer: NextEdit, renames: Sequence[Rename]) -> bool:
    """For a place that the graph is not sure of: the old name can mean nothing else there."""
    graph, old, line = search.repository.graph, renames[-1].old, offer.edit.start + 1
    # Whoever renames several namesakes means the word, and not one definition.
    if len({rename.definition.id for rename in renames if rename.definition.is_local}) > 1:
        return True
    if renames[-1].definition.is_local or graph.declares(offer.path, offer.text, old):
        return False
    return not graph.resolves(offer.path, offer.text, line, old)


def _renamed(graph: Graph, path: str, text: str, rename: Rename) -> Iterator[LineEdit]:
    """With the new name put everywhere, the graph says where that would mean the definition."""
    old, new = rename.old, rename.new
    renamed = _with_word(text, old, new)
    by_line: dict[int, set[int]] = defaultdict(set)
    for usage in graph.usages(path, renamed, rename.definition.id) if renamed != text else ():
        by_line[usage.line].add(usage.ordinal)
    lines, either = text.split("\n"), re.compile(f"{word_pattern(old)}|{word_pattern(new)}")
    for number, ordinals in by_line.items():
        line = mended = lines[number - 1]
        for ordinal, found in reversed(list(enumerate(either.finditer(line)))):
            if ordinal in ordinals:
                mended = mended[: found.start()] + new + mended[found.end() :]
        if mended != line:
            yield LineEdit(number - 1, 1, (mended,))


def _recalled(
    graph: Graph, path: str, text: str, target: DefinitionId, change: NewSignature
) -> Iterator[LineEdit]:
    word, lines = re.compile(word_pattern(target.names[-1])), text.split("\n")
    for number, ordinal, is_declaration in graph.usages(path, text, target):
        names = list(word.finditer(lines[number - 1]))
        if not is_declaration and ordinal < len(names):
            old, new = change.old, change.definition.parameters
            if edit := rewrite_call(path, lines, number - 1, names[ordinal].end(), old, new):
                yield edit
