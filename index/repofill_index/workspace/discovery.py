"""Walks a workspace folder and judges its paths. Keeps no state, so it is never out of date."""

import os
from collections import deque
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from repofill_index.workspace import rules
from repofill_index.workspace.ignore import (
    IGNORE_FILE_NAMES,
    IgnoreRules,
    folder_prefix,
    rules_above,
)
from repofill_index.workspace.rules import SkipReason

# More than all but the largest monorepos, and an end to the work when a home folder is opened.
MAX_FILES = 50_000
# Bounds the walk where nearly everything is skipped, as in a tree of photographs.
MAX_ENTRIES = 250_000
# Enough of a skipped folder's names to tell a tree from a heap of files.
SAMPLED_ENTRIES = 200

_REASONS_OF_MARKERS = (SkipReason.DEPENDENCY, SkipReason.GENERATED)


@dataclass(slots=True)
class Listing:
    files: list[str] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)
    skipped: dict[str, SkipReason] = field(default_factory=dict)
    trees: dict[str, bool] = field(default_factory=dict)
    """The skipped folders that are costly to watch, and whether a file in them is the reason."""
    cut_short: bool = False


class Discovery:
    """Paths are relative to the root, whose own path is the empty string."""

    def __init__(self, root: Path | None, exclude: Sequence[str]) -> None:
        self._root = root
        self._prefix = folder_prefix(root) if root else ""
        self._excluded = IgnoreRules().with_patterns(self._prefix, exclude)

    def skip_reason(self, path: str) -> SkipReason | None:
        """Why a file would be skipped before its text is read. It need not exist."""
        if rules.is_secret(self._prefix + path):
            return SkipReason.SECRET
        parent, _, name = path.rpartition("/")
        if self._root and not {"", ".", ".."}.isdisjoint(path.split("/")):
            return SkipReason.UNREADABLE
        folder = self._descend(parent)
        if isinstance(folder, SkipReason):
            return folder
        return self._judge_file(folder, name)

    def walk(
        self, scopes: Collection[str], near: Collection[str], should_stop: Callable[[], bool]
    ) -> Listing:
        """Lists the files and folders at and below `scopes`, which must not overlap.

        Shallow folders come first, but before them the folders that hold the paths in `near`.
        """
        listing = Listing()
        pending: deque[tuple[_Folder, str]] = deque()
        parents: dict[str, _Folder | SkipReason] = {}
        for scope in scopes:
            parent, _, name = scope.rpartition("/")
            if parent not in parents:
                parents[parent] = self._descend(parent)
            folder = parents[parent]
            if isinstance(folder, SkipReason):
                continue
            if not scope:
                listing.folders.append("")
            pending += [(folder, name)] if scope else [(folder, name) for name in folder.entries]
        urgent = {folder for path in near for folder in folders_above(path)}
        while pending:
            entries = len(listing.files) + len(listing.folders) + len(listing.skipped)
            if len(listing.files) >= MAX_FILES or entries >= MAX_ENTRIES or should_stop():
                listing.cut_short = True
                break
            folder, name = pending.popleft()
            if child := self._list(folder, name, listing):
                children = [(child, name) for name in child.entries]
                if folder.prefix + name in urgent:
                    pending.extendleft(reversed(children))
                elif len(pending) < MAX_ENTRIES:
                    pending.extend(children)
                else:
                    listing.cut_short = True
        return listing

    def _list(self, folder: "_Folder", name: str, listing: Listing) -> "_Folder | None":
        """Enters one name in the listing; returns it if it is a folder to walk."""
        path = folder.prefix + name
        entry = folder.entries.get(name)
        if entry is None:
            return None
        is_folder = entry.is_dir(follow_symlinks=False)
        verdict = self._enter(folder, name) if is_folder else self._judge_file(folder, name)
        if isinstance(verdict, SkipReason):
            listing.skipped[path] = verdict
            if is_folder:
                by_name = rules.reason_from_folder_name(name, folder.entries)
                is_marked = verdict in _REASONS_OF_MARKERS and not by_name
                if is_marked or _has_subfolders(entry.path):
                    listing.trees[path] = is_marked
            return None
        (listing.folders if is_folder else listing.files).append(path)
        return verdict

    def _descend(self, path: str) -> "_Folder | SkipReason":
        """The folder at `path`, or why it or a folder above it is skipped."""
        try:
            above = rules_above(self._root) if self._root else IgnoreRules()
        except OSError:
            return SkipReason.UNREADABLE
        folder = self._open("", above)
        for name in path.split("/") if path else ():
            if isinstance(folder, SkipReason):
                break
            folder = self._enter(folder, name)
        return folder

    def _enter(self, parent: "_Folder", name: str) -> "_Folder | SkipReason":
        reason = rules.reason_from_folder_name(name, parent.entries)
        if reason := reason or self._judge_entry(parent, name, is_folder=True):
            return reason
        folder = self._open(f"{parent.prefix}{name}/", parent.ignored)
        if isinstance(folder, SkipReason):
            return folder
        return rules.reason_from_folder_entries(folder.entries) or folder

    def _open(self, prefix: str, inherited: IgnoreRules) -> "_Folder | SkipReason":
        if self._root is None:
            return _Folder(prefix, {}, inherited)
        try:
            with os.scandir(self._prefix + prefix) as found:
                entries = dict(sorted((entry.name, entry) for entry in found))
        except (FileNotFoundError, NotADirectoryError):  # A new buffer's folder need not exist.
            entries = {}
        except OSError:
            return SkipReason.UNREADABLE
        present = [name for name in IGNORE_FILE_NAMES if name in entries]
        return _Folder(prefix, entries, inherited.with_files(self._prefix + prefix, present))

    def _judge_file(self, folder: "_Folder", name: str) -> SkipReason | None:
        if rules.is_secret(self._prefix + folder.prefix + name):
            return SkipReason.SECRET
        return self._judge_entry(folder, name, is_folder=False) or rules.reason_from_file_name(name)

    def _judge_entry(self, folder: "_Folder", name: str, *, is_folder: bool) -> SkipReason | None:
        path = self._prefix + folder.prefix + name
        if self._excluded.ignores(path, is_folder=is_folder):
            return SkipReason.EXCLUDED
        if folder.ignored.ignores(path, is_folder=is_folder):
            return SkipReason.IGNORED
        # A link's target is either indexed under its own name, or no business of this folder.
        if (entry := folder.entries.get(name)) and entry.is_symlink():
            return SkipReason.LINK
        # A name that isn't valid Unicode can't be put in a prompt or a JSON message.
        if not name.isascii() and any("\ud800" <= char <= "\udfff" for char in name):
            return SkipReason.UNREADABLE
        return None


def folders_above(path: str) -> list[str]:
    """`a` and `a/b` for `a/b/c`."""
    return [path[:end] for end, char in enumerate(path) if char == "/"]


def _has_subfolders(folder: str) -> bool:
    try:
        with os.scandir(folder) as entries:
            return any(
                entry.is_dir(follow_symlinks=False) for entry in islice(entries, SAMPLED_ENTRIES)
            )
    except OSError:
        return False


@dataclass(frozen=True, slots=True)
class _Folder:
    prefix: str
    entries: dict[str, os.DirEntry[str]]
    ignored: IgnoreRules
