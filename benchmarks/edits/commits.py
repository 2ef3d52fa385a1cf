"""A commit as the edits that a person would make, in the order of its diff."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from rapidfuzz import fuzz

from benchmarks.keys.passages import git, read_blobs
from repofill_index.history.tokens import is_name, tokenize
from repofill_index.languages.registry import parsed_language
from repofill_index.workspace.policy import Policy, Use
from repofill_index.workspace.text import decode

# A larger commit was made by a tool, and would outweigh all the others.
_MAX_FILES, _MAX_EDITS = 100, 300
# Larger ones are few, but have a third of the edits and are the most repetitive.
SMALL_EDITS = 80
_MIN_LIKENESS = 75
_HUNK = re.compile(r"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)


class TrueEdit(NamedTuple):
    path: str
    start: int
    """How many of the parent's lines come before it."""
    before: tuple[str, ...]
    after: tuple[str, ...]

    @property
    def kind(self) -> str:
        """By its looks: one name for another, arguments of a call, or anything else."""
        old, new = tokenize(self.before).texts, tokenize(self.after).texts
        swaps = {pair for pair in zip(old, new, strict=False) if pair[0] != pair[1]}
        if len(old) == len(new) and len(swaps) == 1 and all(map(is_name, *swaps)):
            return "rename"
        has_same_callee = "(" in old and old[: old.index("(") + 1] == new[: old.index("(") + 1]
        return "signature" if has_same_callee and old.count(",") != new.count(",") else "other"


@dataclass(frozen=True, slots=True)
class Commit:
    repository: Path
    commit: str
    texts: dict[str, str]
    """The parent's, of the files that change."""
    edits: list[TrueEdit]


class Replay:
    """Which of a commit's edits have been made."""

    def __init__(self, commit: Commit) -> None:
        self.pending = list(commit.edits)
        self.texts = dict(commit.texts)
        self._made: list[TrueEdit] = []

    def change_for(self, edit: TrueEdit) -> tuple[int, int, str]:
        """The offsets in the file's present text, and what goes there."""
        order = edit.start, len(edit.before)
        made = (e for e in self._made if e.path == edit.path and (e.start, len(e.before)) < order)
        row = edit.start + sum(len(each.after) - len(each.before) for each in made)
        start = sum(len(line) + 1 for line in self.texts[edit.path].split("\n")[:row])
        old, new = ("".join(f"{line}\n" for line in lines) for lines in (edit.before, edit.after))
        return start, start + len(old), new

    def make(self, edit: TrueEdit) -> tuple[int, int, str]:
        change, text = self.change_for(edit), self.texts[edit.path]
        self.texts[edit.path] = text[: change[0]] + change[2] + text[change[1] :]
        self.pending.remove(edit)
        self._made.append(edit)
        return change

    def giving(self, path: str, wanted: str) -> TrueEdit | None:
        """The pending edit that leaves the file with exactly that text."""
        for edit in self.pending:
            if edit.path == path:
                (start, end, new), text = self.change_for(edit), self.texts[path]
                if text[:start] + new + text[end:] == wanted:
                    return edit
        return None


def draw_commits(repository: Path, count: int, max_edits: int = _MAX_EDITS) -> list[Commit]:
    """The newest that change source."""
    names = git(repository, "rev-list", "--no-merges", "--min-parents=1", "HEAD").decode().split()
    commits = (read_commit(repository, name) for name in names)
    return list(islice((each for each in commits if 0 < len(each.edits) <= max_edits), count))


def read_commit(repository: Path, name: str) -> Commit:
    commit, both = Commit(repository, name, {}, []), (f"{name}^", name)
    listing = git(repository, "diff-tree", "-r", "-z", "--name-only", "--diff-filter=M", *both)
    paths = listing.decode(errors="replace").split("\0")[:-1]
    for path in filter(parsed_language, paths if len(paths) <= _MAX_FILES else ()):
        old, new = (decode(b).text for b in read_blobs(repository, [f"{v}:{path}" for v in both]))
        is_whole = old.endswith("\n") and new.endswith("\n")
        if is_whole and not Policy(None).reason_against(Use.INDEX, path, text=new):
            diff = git(repository, "diff-tree", "-p", "-U0", *both, "--", path)
            commit.texts[path] = old
            commit.edits.extend(_edits(path, diff.decode(errors="replace"), old, new))
    return commit


def _edits(path: str, diff: str, old: str, new: str) -> Iterator[TrueEdit]:
    old_lines, new_lines = old.split("\n"), new.split("\n")
    for hunk in _HUNK.finditer(diff):
        start, removed, new_start, added = (int(number or 1) for number in hunk.groups())
        start -= bool(removed)
        before, after = old_lines[start : start + removed], new_lines[new_start - 1 :][:added]
        yield from _split(TrueEdit(path, start, tuple(before), tuple(after)))


def _split(hunk: TrueEdit) -> Iterator[TrueEdit]:
    """A line that is changed in place is one edit, and so is a run that comes or goes beside it."""
    path, start, before, after = hunk
    if len(before) == len(after):
        rows = enumerate(zip(before, after, strict=True), start)
        yield from (TrueEdit(path, row, (old,), (new,)) for row, (old, new) in rows if old != new)
        return
    size, last = min(len(before), len(after)), start + len(before) - 1
    if size and _is_edited(before[0], after[0], before[1:] + after[1:]):
        yield TrueEdit(path, start, before[:1], after[:1])
        yield from _split(TrueEdit(path, start + 1, before[1:], after[1:]))
    elif size and _is_edited(before[-1], after[-1], before[:-1] + after[:-1]):
        yield from _split(TrueEdit(path, start, before[:-1], after[:-1]))
        yield TrueEdit(path, last, before[-1:], after[-1:])
    else:
        yield hunk


def _is_edited(old: str, new: str, others: tuple[str, ...]) -> bool:
    """Rather than rewritten, wrapped or moved."""
    depth = [line.count("(") - line.count(")") for line in (old, new)]
    is_alike = old != new and fuzz.ratio(old.strip(), new.strip()) >= _MIN_LIKENESS
    return is_alike and depth[0] == depth[1] and not {old, new} & set(others)
