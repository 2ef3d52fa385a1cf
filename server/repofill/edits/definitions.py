"""What has to follow when a definition is renamed, or its parameters change."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import ClassVar

from repofill.edits.arguments import rewrite_call
from repofill.edits.lessons import Lesson
from repofill.edits.offer import Kind, NextEdit, Search
from repofill_index.api.files import LineEdit
from repofill_index.api.history import is_name
from repofill_index.api.languages import detect_language
from repofill_index.api.repository import Declared, DefinitionId, Graph, NameUse, word_pattern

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
    if all(any(map(is_name, side)) for side in change.gist) and (
        rename := _rename_in(lesson, graph)
    ):
        return rename
    if "(" not in edit.new[max(0, edit.start - 600) : edit.start + 1]:
        return None
    now = graph.signature_at(edit.path, edit.new, edit.start)
    then = now and graph.signature_at(edit.path, edit.old, edit.start)
    if now and then and now.id == then.id and now.parameters != then.parameters:
        return NewSignature(then.parameters, now)
    return None


def _rename_in(lesson: Lesson, graph: Graph) -> Rename | None:
    """The line declares one other name than it did, whatever else has changed in it."""
    edit, line, (removed, added) = lesson.edit, lesson.change.line, lesson.gist
    now = [e for e in graph.declared_at(edit.path, edit.new, line) if e.id.names[-1] in added]
    if len(now) != 1 or now[0].is_constructor:
        return None
    scope = now[0].id.names[:-1]
    then = [each.id.names for each in graph.declared_at(edit.path, edit.old, line)]
    names = [each[-1] for each in then if each[-1] in removed and each[:-1] == scope]
    if len(names) != 1 or (
        names[0] in now[0].siblings and detect_language(edit.path).has_overloads
    ):
        return None
    return Rename(names[0], now[0])


def mends(search: Search, lesson: Lesson, change: Rename | NewSignature) -> Iterator[NextEdit]:
    """The nearest first."""
    definition, cursor = change.definition, search.cursor
    target = definition.id
    if definition.is_constructor:
        target = DefinitionId(target.path, target.names[:-1])
    word = change.old if isinstance(change, Rename) else target.names[-1]
    for path, text in islice(search.files_with([word], target.path), MAX_FILES):
        if definition.is_local and path != target.path:
            continue
        if path != cursor.path:
            # The definition may be in the file that is being typed in.
            search.repository.sync()
        if isinstance(change, Rename):
            edits = list(_renamed(search.repository.graph, path, text, change))
        else:
            edits = list(_recalled(search, path, text, target, change))
        origin = cursor.line - 1 if path == cursor.path else 0
        for edit in sorted(edits, key=lambda edit: abs(edit.start - origin)):
            yield NextEdit(path, text, edit, lesson.gist, change.kind)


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
    renamed = (
        re.sub(word_pattern(old), lambda _: new, text) if re.search(word_pattern(old), text) else ""
    )
    by_line: dict[int, set[int]] = defaultdict(set)
    for usage in graph.usages(path, renamed, rename.definition.id) if renamed else ():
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
    search: Search, path: str, text: str, target: DefinitionId, change: NewSignature
) -> Iterator[LineEdit]:
    """A call that was edited lately is taken to be mended."""
    word, lines = re.compile(word_pattern(target.names[-1])), text.split("\n")
    mended = {
        line.strip()
        for each in search.lessons
        if each.edit.path == path
        for line in each.change.after
    }
    usages: list[NameUse] = search.repository.graph.usages(path, text, target)
    for number, ordinal, is_declaration in usages:
        names = list(word.finditer(lines[number - 1]))
        if not is_declaration and ordinal < len(names):
            old, new = change.old, change.definition.parameters
            edit = rewrite_call(path, lines, number - 1, names[ordinal].end(), old, new)
            touched = lines[edit.start : edit.start + edit.removed] if edit else ()
            if edit and not any(line.strip().startswith(tuple(mended)) for line in touched):
                yield edit
