"""The edits that the graph is sure of, once a definition has been renamed or reshaped."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePosixPath

from repofill.edits.arguments import rewrite_call
from repofill.edits.definitions import NewSignature, Rename, with_word
from repofill.edits.lessons import Lesson
from repofill.edits.offer import NextEdit, Search
from repofill_index.api.files import LineEdit
from repofill_index.api.history import IMPORT, without_layout
from repofill_index.api.languages import detect_language
from repofill_index.api.repository import DefinitionId, Graph, word_pattern

# Each is parsed. A name that more files have is mended in the nearest ones.
MAX_FILES = 40
# Of a name in more files than this, most are namesakes. Only those that name its owner are read.
_FEW_FILES = 8


class Mender:
    """Finds the uses of one changed definition. It belongs to one thread."""

    def __init__(self, change: Rename | NewSignature) -> None:
        self.change = change
        self._target = target = change.definition.id
        if change.definition.is_constructor:
            self._target = target = DefinitionId(target.path, target.names[:-1])
        self._word = change.old if isinstance(change, Rename) else target.names[-1]
        self._paths: list[str] | None = None
        self._finished: dict[str, list[str]] = {}
        """By path, the lines that had the word when nothing was to be mended there."""
        self._rewritten: dict[str, set[str]] = defaultdict(set)
        """By path, what its calls become, without layout."""

    def mends(self, search: Search, lesson: Lesson) -> Iterator[NextEdit]:
        """The nearest first. A call that has been edited lately is taken to be mended."""
        change, cursor, settled = self.change, search.cursor, search.lessons
        if isinstance(change, Rename):
            later = settled[settled.index(lesson) + 1 :]
            settled = [each for each in later if _goes_against(each, change)]
            is_revived = any(change.old in each.gist[1] for each in later)
            if is_revived or (settled and change.definition.is_local):
                return
        for path, text in self._files(search):
            written = {line for e in settled if e.edit.path == path for line in e.change.after}
            lines, origin = text.split("\n"), cursor.line - 1 if path == cursor.path else 0
            edits = self._edits_in(search, path, text, lines)
            for edit in sorted(edits, key=lambda edit: abs(edit.start - origin)):
                if written.isdisjoint(lines[edit.start : edit.start + edit.removed]):
                    yield NextEdit(path, text, edit, lesson.gist, change.kind)

    def _files(self, search: Search) -> Iterator[tuple[str, str]]:
        cursor, is_local = search.cursor, self.change.definition.is_local
        if cursor.path == self._target.path or not is_local:
            yield cursor.path, cursor.text
        if is_local:
            return
        if self._paths is None:
            self._paths = self._likely_paths(search)
        edited = [lesson.edit.path for lesson in search.lessons]
        for path in sorted(self._paths, key=lambda path: path not in edited):
            if path != cursor.path and (text := search.repository.text(path)):
                yield path, text

    def _likely_paths(self, search: Search) -> list[str]:
        found = list(search.files_with([self._word], self._target.path))
        if len(found) > _FEW_FILES:
            found = [file for file in found if _may_reach(self._target, self._word, *file)]
        return [path for path, _ in found[:MAX_FILES]]

    def _edits_in(self, search: Search, path: str, text: str, lines: list[str]) -> list[LineEdit]:
        change, graph = self.change, search.repository.graph
        with_it = [line for line in lines if self._word in line]
        if not with_it or self._finished.get(path) == with_it:
            return []
        if path != search.cursor.path:
            # The definition may be in the file that is being typed in.
            search.repository.sync()
        if isinstance(change, Rename):
            edits = list(_renamed(graph, path, text, change))
        else:
            calls = _rewritten_calls(graph, path, text, self._target, change)
            edits = self._not_yet_rewritten(path, lines, calls)
        if not edits:
            self._finished[path] = with_it
        return edits

    def _not_yet_rewritten(
        self, path: str, lines: list[str], edits: Iterable[LineEdit]
    ) -> list[LineEdit]:
        """A mended call looks like any other, and a change of many at once leaves no lesson."""
        known = self._rewritten[path]
        old = {
            edit: without_layout(lines[edit.start : edit.start + edit.removed]) for edit in edits
        }
        due = [edit for edit in old if old[edit] not in known]
        known |= {without_layout(edit.lines) for edit in due} - {old[edit] for edit in due}
        return due


def _may_reach(target: DefinitionId, word: str, path: str, text: str) -> bool:
    """Whether a file names the definition's class, or imports its module and uses the word so."""
    file, language = PurePosixPath(target.path), detect_language(target.path)
    is_member, folder = len(target.names) > 1, file.parent.name
    if path == target.path or (is_member and re.search(word_pattern(target.names[-2]), text)):
        return True
    if language.has_folder_packages:
        return folder in path or bool(re.search(word_pattern(folder), text))
    # A package may pass on the names of its modules.
    is_passed_on = not is_member or file.stem == language.package_file
    modules = [file.stem, folder] if folder and is_passed_on else [file.stem]
    use = rf"{word_pattern(word)}(?<!\.{re.escape(word)})"
    for module in map(word_pattern, modules):
        ends = (found.end() for found in re.finditer(module, text))
        lines = (text[text.rfind("\n", 0, end) + 1 : end] for end in ends)
        if any(IMPORT.match(line) or " from " in line for line in lines) and (
            is_member or re.search(use, text) or re.search(rf"{module}\W+{re.escape(word)}", text)
        ):
            return True
    return False


def is_stale(search: Search, offer: NextEdit, renames: Sequence[Rename]) -> bool:
    """For a place that the graph is not sure of: the old name can mean nothing else there."""
    graph, old, line = search.repository.graph, renames[-1].old, offer.edit.start + 1
    # Whoever renames several namesakes means the word, and not one definition.
    if len({rename.definition.id for rename in renames if rename.definition.is_local}) > 1:
        return True
    if renames[-1].definition.is_local or graph.declares(offer.path, offer.text, old):
        return False
    return not graph.meanings(offer.path, offer.text, line, old)


def _goes_against(lesson: Lesson, rename: Rename) -> bool:
    """It has the old name on purpose, or has dealt with it in another way."""
    before, after = "\n".join(lesson.change.before), "\n".join(lesson.change.after)
    has_old = re.search(word_pattern(rename.old), f"{before}\n{after}")
    return bool(has_old) and not re.search(word_pattern(rename.new), after)


def _renamed(graph: Graph, path: str, text: str, rename: Rename) -> Iterator[LineEdit]:
    """With the new name put everywhere, the graph says where that would mean the definition."""
    old, new = rename.old, rename.new
    renamed = with_word(text, old, new)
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


def _rewritten_calls(
    graph: Graph, path: str, text: str, target: DefinitionId, change: NewSignature
) -> Iterator[LineEdit]:
    word, lines = re.compile(word_pattern(target.names[-1])), text.split("\n")
    old, new = change.old, change.definition.parameters
    rewritten = {
        (row + 1, ordinal): edit
        for row, line in enumerate(lines)
        for ordinal, name in enumerate(word.finditer(line))
        if (edit := rewrite_call(path, lines, row, name.end(), old, new))
    }
    for number, ordinal, is_declaration in graph.usages(path, text, target) if rewritten else ():
        if not is_declaration and (number, ordinal) in rewritten:
            yield rewritten[number, ordinal]
