"""A commit as the edits that a person would make, in the order of its diff but for imports."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import Indel

from benchmarks.commits import hunks, modified_paths, newest_commits, old_and_new
from repofill.rewrite.replacement import line_span, words_in
from repofill_index.files.policy import Policy, Use
from repofill_index.languages.registry import detect_language, parsed_language

# A larger commit was made by a tool, and would outweigh all the others.
_MAX_FILES, _MAX_EDITS = 100, 300
# Commits with more edits than this are few and repetitive, but have a third of all edits.
SMALL_EDITS = 80
_MIN_SIMILARITY = 75
_IMPORT_NODE = re.compile("^import|^use_decl")
# A line that is a whole import or one item of one, and the part of it that lists names.
_ONE_IMPORT = re.compile(r"(?!\s*[)}]).*\w.*(?<![({])")
_LISTED_NAMES = re.compile(r"\{.*\}|(?<= import ).*")
# A word that ends one item of an import, and so is likely the name that it binds.
_BOUND_NAME = re.compile(r'(?m)(\w+)(?=\s*(?:[,;})]|from\b|"?$))')


class CommitEdit(NamedTuple):
    path: str
    start: int
    """How many of the parent's lines come before it."""
    before: tuple[str, ...]
    after: tuple[str, ...]
    rank: int = 0
    """The order among the insertions at one place."""

    @property
    def place(self) -> tuple[int, int, int]:
        return self.start, len(self.before), self.rank

    @property
    def kind(self) -> str:
        """Judged by the text: one name replaced, a call's arguments changed, or anything else."""
        old, new = (words_in("\n".join(lines)) for lines in (self.before, self.after))
        swaps = {pair for pair in zip(old, new, strict=False) if pair[0] != pair[1]}
        if len(old) == len(new) and len(swaps) == 1 and all(map(str.isidentifier, *swaps)):
            return "rename"
        has_same_callee = "(" in old and old[: old.index("(") + 1] == new[: old.index("(") + 1]
        return "signature" if has_same_callee and old.count(",") != new.count(",") else "other"


@dataclass(frozen=True, slots=True)
class Commit:
    repository: Path
    commit: str
    texts: dict[str, str]
    """The text of each changed file in the parent commit."""
    edits: list[CommitEdit]


class Replay:
    """Which of a commit's edits have been made."""

    def __init__(self, commit: Commit) -> None:
        self.pending = list(commit.edits)
        self.texts = dict(commit.texts)
        self._made: list[CommitEdit] = []

    def change_for(self, edit: CommitEdit) -> tuple[int, int, str]:
        """The offsets in the file's present text, and what goes there."""
        made = (e for e in self._made if e.path == edit.path and e.place < edit.place)
        row = edit.start + sum(len(each.after) - len(each.before) for each in made)
        start = sum(len(line) + 1 for line in self.texts[edit.path].split("\n")[:row])
        old, new = ("".join(f"{line}\n" for line in lines) for lines in (edit.before, edit.after))
        return start, start + len(old), new

    def make(self, edit: CommitEdit) -> tuple[int, int, str]:
        change, text = self.change_for(edit), self.texts[edit.path]
        self.texts[edit.path] = text[: change[0]] + change[2] + text[change[1] :]
        self.pending.remove(edit)
        self._made.append(edit)
        return change

    def pending_edit_giving(self, path: str, wanted: str) -> CommitEdit | None:
        """The pending edit that leaves the file with exactly that text."""
        for edit in self.pending:
            if edit.path == path:
                (start, end, new), text = self.change_for(edit), self.texts[path]
                if text[:start] + new + text[end:] == wanted:
                    return edit
        return None

    def pending_edit_at(self, path: str, offset: int) -> CommitEdit | None:
        """The pending edit that changes the line at an offset, or adds lines just below it."""
        for edit in self.pending:
            if edit.path == path:
                start, end, _ = self.change_for(edit)
                first, last = line_span(self.texts[path], offset, offset)
                if start <= first < end or (start == end == last + 1):
                    return edit
        return None

    def is_step(self, path: str, text: str) -> bool:
        """Whether that text lies on the way to the commit's."""
        if path not in self.texts:
            return False
        final = self.texts[path]
        own = (each for each in self.pending if each.path == path)
        for edit in sorted(own, key=lambda each: each.place, reverse=True):
            start, end, new = self.change_for(edit)
            final = final[:start] + new + final[end:]
        return is_on_the_way(self.texts[path], text, final)


def is_on_the_way(old: str, offered: str, final: str) -> bool:
    """Whether each word that an offer removes or adds is removed or added in the final text too."""
    first, middle, last = map(words_in, (old, offered, final))
    size = Indel.distance(first, middle)
    return size > 0 and size + Indel.distance(middle, last) == Indel.distance(first, last)


def draw_commits(repository: Path, count: int, max_edits: int = _MAX_EDITS) -> list[Commit]:
    """The newest commits that change source files."""
    commits = (read_commit(repository, name) for name in newest_commits(repository))
    return list(islice((each for each in commits if 0 < len(each.edits) <= max_edits), count))


def read_commit(repository: Path, name: str) -> Commit:
    commit, paths = Commit(repository, name, {}, []), modified_paths(repository, name)
    for path in filter(parsed_language, paths if len(paths) <= _MAX_FILES else ()):
        old, new = old_and_new(repository, name, path)
        is_whole = old.endswith("\n") and new.endswith("\n")
        if is_whole and not Policy(None).reason_against(Use.INDEX, path, text=new):
            commit.texts[path] = old
            old_lines, new_lines = tuple(old.split("\n")), tuple(new.split("\n"))
            old_imports, new_imports = import_rows(path, old), import_rows(path, new)
            code, imports = list[CommitEdit](), list[CommitEdit]()
            for hunk in hunks(repository, name, path):
                whole = CommitEdit(path, hunk.old.start, old_lines[hunk.old], new_lines[hunk.new])
                rows = (set(range(side.start, side.stop)) for side in (hunk.old, hunk.new))
                if all(map(set.issubset, rows, (old_imports, new_imports))):
                    imports.extend(_by_line(whole))
                else:
                    code.extend(_split(whole))
            commit.edits.extend(_with_imports(code, imports))
    return commit


def import_rows(path: str, text: str) -> set[int]:
    """The rows of a file's imports, and the blank ones beside them."""
    language, lines = detect_language(path), text.split("\n")
    nodes = language.parse(language.parsable(text)).root_node.children
    imports = (each for each in nodes if _IMPORT_NODE.search(each.type))
    rows = {row for each in imports for row in range(each.start_point[0], each.end_point[0] + 1)}
    near = {row + step for row in rows for step in (-1, 1)}
    return rows | {row for row in near if 0 <= row < len(lines) and not lines[row].strip()}


def _by_line(hunk: CommitEdit) -> Iterator[CommitEdit]:
    """People add and remove imports one at a time. A line for the same module changes in place."""
    path, row, before, after, _ = hunk
    if not all(_ONE_IMPORT.fullmatch(line) for line in before + after):
        yield from _split(hunk)
        return
    old, new = list(before), list(after)
    while old or new:
        was, now = (_LISTED_NAMES.sub("", "".join(side[:1])) for side in (old, new))
        if old and new and was == now:
            yield CommitEdit(path, row, (old.pop(0),), (new.pop(0),))
        elif new and not (old and was < now):
            yield CommitEdit(path, row, (), (new.pop(0),), -len(new))
            continue
        else:
            yield CommitEdit(path, row, (old.pop(0),), ())
        row += 1


def _with_imports(code: list[CommitEdit], imports: list[CommitEdit]) -> list[CommitEdit]:
    """Puts an import after the first edit that needs it, and its removal after the last use's."""

    def names(lines: tuple[str, ...]) -> set[str]:
        return set(filter(str.isidentifier, words_in("\n".join(lines))))

    def place(edit: CommitEdit) -> int:
        added, removed = (
            set(_BOUND_NAME.findall("\n".join(side))) for side in (edit.after, edit.before)
        )
        needing = (n for n, e in enumerate(code) if (added - removed) & names(e.after))
        freeing = (n for n, e in enumerate(code) if (removed - added) & names(e.before))
        return max([next(needing, -1), *freeing])

    places = [(n, 0) for n in range(len(code))] + [(place(each), 1) for each in imports]
    return [
        edit for _, edit in sorted(zip(places, code + imports, strict=True), key=lambda e: e[0])
    ]


def _split(hunk: CommitEdit) -> Iterator[CommitEdit]:
    """A line that is changed in place is one edit, and so is a run that comes or goes beside it."""
    path, start, before, after, _ = hunk
    if len(before) == len(after):
        rows = enumerate(zip(before, after, strict=True), start)
        yield from (CommitEdit(path, row, (old,), (new,)) for row, (old, new) in rows if old != new)
        return
    size, last = min(len(before), len(after)), start + len(before) - 1
    if size and _is_edited(before[0], after[0], before[1:] + after[1:]):
        yield CommitEdit(path, start, before[:1], after[:1])
        yield from _split(CommitEdit(path, start + 1, before[1:], after[1:]))
    elif size and _is_edited(before[-1], after[-1], before[:-1] + after[:-1]):
        yield from _split(CommitEdit(path, start, before[:-1], after[:-1]))
        yield CommitEdit(path, last, before[-1:], after[-1:])
    else:
        yield hunk


def _is_edited(old: str, new: str, others: tuple[str, ...]) -> bool:
    """Whether the new line is the old one edited, rather than rewritten, wrapped or moved."""
    depth = [line.count("(") - line.count(")") for line in (old, new)]
    is_alike = old != new and fuzz.ratio(old.strip(), new.strip()) >= _MIN_SIMILARITY
    return is_alike and depth[0] == depth[1] and not {old, new} & set(others)
