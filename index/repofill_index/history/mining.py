"""Turns commits into past fixes, reading each commit only once."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice, pairwise
from typing import Any, Protocol

from repofill_index.cache import Cache
from repofill_index.files.secret_files import contains_private_key
from repofill_index.files.text import decode
from repofill_index.history.git import Change, Objects
from repofill_index.history.hunks import Hunk, small_hunks
from repofill_index.languages.file_names import file_names
from repofill_index.languages.registry import is_code
from repofill_index.redaction.secrets import redact
from repofill_index.syntax.words import WORD_OR_SIGN, indentation_step

# How many commits are mined: years of most projects. Older fixes are for code that is mostly gone.
MAX_COMMITS = 3_000
# How many of a commit's files are mined. A larger commit does the same in most of its files.
MAX_FILES_A_COMMIT = 30
# The largest file that is mined, some 12,000 lines. Both versions are read whole.
MAX_BLOB_BYTES = 500_000
MAX_SUBJECT_CHARS = 72
# Commits per git process: enough to spread its start-up cost, and few enough to get early results.
BATCH_COMMITS = 200

_REVERTS = re.compile(r"This reverts commit ([0-9a-f]{7,64})")
_ASSIGNED = re.compile(r"(\w+)\s*=(?!=)")
# How far apart two hunks that depend on each other may be: room for a function's docstring.
_MAX_INTERDEPENDENT_LINES = 40


class IsWanted(Protocol):
    def __call__(self, path: str, text: str | None = None) -> bool: ...


@dataclass(frozen=True, slots=True, eq=False)
class PastFix:
    commit: str
    subject: str
    """The commit's subject, as one printable and redacted line."""
    path: str
    hunk: Hunk
    step: str
    """The indentation step of the fix's file."""
    file_names: tuple[str, ...]
    """The names in the hunk that its file imports or defines."""
    needs_other_hunk: bool = False
    """Whether the fix is wrong without another hunk near it."""


@dataclass(frozen=True, slots=True)
class MinedCommit:
    name: str
    fixes: tuple[PastFix, ...] = ()
    moves: tuple[Change, ...] = ()
    reverts: tuple[str, ...] = ()
    """The hashes, perhaps abbreviated, of the commits that the message says are reverted."""


class Moves:
    """Tracks moved files to their current paths. Add commits from the newest to the oldest."""

    def __init__(self) -> None:
        self._paths: dict[str, str] = {}

    def add(self, commit: MinedCommit) -> None:
        self._paths |= {move.old_path: self.current_path(move.path) for move in commit.moves}

    def current_path(self, path: str) -> str:
        return self._paths.get(path, path)


class Miner:
    """Mines on one thread. `folder` is the root's path in the checkout: empty or ending in `/`."""

    def __init__(self, folder: str, is_wanted: IsWanted, cache: Cache) -> None:
        self._folder = folder
        self._is_wanted = is_wanted
        self._cache = cache
        self._mined: dict[str, MinedCommit] = {}

    def mine(self, objects: Objects, head: str) -> Iterator[MinedCommit]:
        """The mined commits that lead to `head`, newest first."""
        names = objects.commits(head, MAX_COMMITS)
        moved = Moves()
        for start in range(0, len(names), BATCH_COMMITS):
            batch = names[start : start + BATCH_COMMITS]
            unread = [name for name in batch if name not in self._mined]
            changes = objects.changes(unread, self._folder) if unread else {}
            # Judging a path looks at the disk, and commits that are close change the same files.
            is_wanted = cache(self._is_wanted)
            for name in batch:
                if name not in self._mined:
                    own = changes.get(name, [])
                    self._mined[name] = self._read(objects, name, own, moved, is_wanted)
                commit = self._mined[name]
                moved.add(commit)
                yield commit

    def _read(
        self,
        objects: Objects,
        name: str,
        changes: Sequence[Change],
        moved: Moves,
        is_path_wanted: Callable[[str], bool],
    ) -> MinedCommit:
        def is_minable(change: Change) -> bool:
            return (
                change.old_blob != change.new_blob
                and is_code(change.path)
                and all(map(is_path_wanted, {change.path, moved.current_path(change.path)}))
                and is_readable_object(objects, change.old_blob)
                and is_readable_object(objects, change.new_blob)
            )

        moves = tuple(change for change in changes if change.old_path != change.path)
        minable = list(islice(filter(is_minable, changes), MAX_FILES_A_COMMIT))
        if not minable:
            return MinedCommit(name, moves=moves)
        subject, reverts, rows = self._cache.value(
            "fixes",
            name,
            repr(minable),
            lambda: _read_commit_data(objects, name, minable, self._is_wanted),
        )
        fixes = []
        for file, line, parts, step, own, needs_other in rows:
            path, hunk = minable[file].path, Hunk(line, *map(tuple, parts))
            fixes.append(PastFix(name, subject, path, hunk, step, tuple(own), needs_other))
        return MinedCommit(name, tuple(fixes), moves, tuple(reverts))


def fixes_between(path: str, old: str, new: str, commit: str, subject: str) -> list[PastFix]:
    """The fixes between two versions of a file. `commit` is empty for uncommitted changes."""
    hunks = small_hunks(path, old, new)
    if not hunks:
        return []
    step, names = indentation_step(new), file_names(new)
    interdependent = _interdependent_hunks(hunks)
    fixes = []
    for hunk in hunks:
        words = WORD_OR_SIGN.findall(" ".join(hunk.above + hunk.before + hunk.after + hunk.below))
        own = tuple(sorted(names.intersection(words)))
        fixes.append(PastFix(commit, subject, path, hunk, step, own, hunk in interdependent))
    return fixes


def _interdependent_hunks(hunks: Sequence[Hunk]) -> set[Hunk]:
    """Pairs of hunks where one changes a variable's first value and the next assigns it later."""
    found: set[Hunk] = set()
    for first, second in pairwise(hunks):
        is_near = second.line - first.line <= _MAX_INTERDEPENDENT_LINES
        changed, added = (_ASSIGNED.findall(" ".join(e)) for e in (first.before, second.after))
        if is_near and not second.before and set(changed) & set(added):
            found |= {first, second}
    return found


def is_readable_object(objects: Objects, name: str) -> bool:
    size = objects.size(name)
    return size is not None and size <= MAX_BLOB_BYTES


def _read_commit_data(
    objects: Objects, name: str, changes: Sequence[Change], is_wanted: IsWanted
) -> Sequence[Any]:
    """A commit's subject, reverted commits and fixes, as plain data for the cache."""
    rows = []
    for file, change in enumerate(changes):
        blobs = change.old_blob, change.new_blob
        old, new = (decode(objects.content(blob)).text for blob in blobs)
        if not (is_wanted(change.path, old) and is_wanted(change.path, new)):
            continue
        for fix in fixes_between(change.path, old, new, name, ""):
            hunk = fix.hunk
            parts = hunk.above, hunk.before, hunk.after, hunk.below, hunk.heads
            rows.append((file, hunk.line, parts, fix.step, fix.file_names, fix.needs_other_hunk))
    commit = objects.content(name) if is_readable_object(objects, name) else b""
    message = decode(commit.partition(b"\n\n")[2]).text
    return _subject(message), _REVERTS.findall(message), rows


def _subject(message: str) -> str:
    if contains_private_key(message):
        return ""
    # Redact it as a settings file, so that a bare word after `password:` counts as a secret.
    line = redact(message, "message.ini").strip().partition("\n")[0]
    words = "".join(char if char.isprintable() else " " for char in line).split()
    subject = " ".join(words)
    return subject if len(subject) <= MAX_SUBJECT_CHARS else subject[: MAX_SUBJECT_CHARS - 1] + "…"
