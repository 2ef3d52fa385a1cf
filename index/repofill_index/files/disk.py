"""Remembers what was last seen on disk, to tell which files must be read again."""

import posixpath
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

from repofill_index.files.config import REPOSITORY_FILE
from repofill_index.files.discovery import MAX_FILES, Listing, walk
from repofill_index.files.folders import leading_folders
from repofill_index.files.ignore import GIT_EXCLUDE_FILE, IGNORE_FILE_NAMES
from repofill_index.files.policy import Policy, Refusal
from repofill_index.files.rules import MARKER_NAMES, MAX_FILE_BYTES

# All indexed text is kept in memory. This is some 13 million lines of code.
MAX_TOTAL_BYTES = 500_000_000
# Past this many changed paths, as in a branch switch, one walk of everything is simpler.
MAX_SCOPES = 500
# Some file systems round times to two seconds, so a quick second write may not change the mtime.
CLOCK_STEP_NANOSECONDS = 2_000_000_000
# Creating, deleting or changing one of these files affects everything else in its folder.
_RULE_NAMES = frozenset({REPOSITORY_FILE, *IGNORE_FILE_NAMES, *MARKER_NAMES})


@dataclass(frozen=True, slots=True)
class Changes:
    to_read: list[str]
    gone: list[str]
    new_folders: list[str]


class Disk:
    """A folder's last known state. One thread at a time may call `survey`; any may read it."""

    def __init__(self, root: Path, policy: Policy) -> None:
        self.root = root
        self._policy = policy
        self._rules: object = None
        self._total_bytes = 0
        self.files: dict[str, _Stamp] = {}
        self.folders: set[str] = set()
        self.skipped: dict[str, Refusal] = {}
        self.trees: dict[str, bool] = {}
        """Skipped folders that the watcher should keep out of. See `Listing.trees`."""
        self.over_limit = False

    def survey(
        self, touched: Collection[str], near: Collection[str], should_stop: Callable[[], bool]
    ) -> Changes:
        """Rescans the touched paths and everything below them. `""` is the root.

        The kind of event is not used, because file system events may be late, merged or reordered.
        """
        scopes = self._scopes(touched)
        listing = (
            Listing() if self.has_new_rules() else walk(self._policy, scopes, near, should_stop)
        )
        # A walk may discover a new rule, such as a link named `.env`, and must then be repeated.
        while self.has_new_rules():
            self._rules, scopes = self._policy.root_rules(), {""}
            listing = walk(self._policy, scopes, near, should_stop)
        below = tuple(f"{scope}/" if scope else "" for scope in scopes if scope in self.folders)

        def within(known: Collection[str]) -> set[str]:
            found = {scope for scope in scopes if scope in known}
            return found.union(path for path in known if path.startswith(below)) if below else found

        for path in within(self.skipped) - listing.skipped.keys():
            del self.skipped[path]
        self.skipped.update(listing.skipped)
        for path in within(self.trees):
            del self.trees[path]
        self.trees.update(listing.trees)
        new_folders = [folder for folder in listing.folders if folder not in self.folders]
        self.folders = (self.folders - within(self.folders)).union(listing.folders)
        self.over_limit = listing.is_truncated or (self.over_limit and "" not in scopes)
        to_read, gone = self._restamp(within(self.files), listing)
        return Changes(to_read, gone, new_folders)

    def has_new_rules(self) -> bool:
        """Whether ignore rules or settings changed. Many live outside the watched folder."""
        return self._policy.root_rules() != self._rules

    def is_affected_by_writing(self, path: str) -> bool:
        """Whether writing to `path` can change the index. False for skipped files, like logs."""
        return path not in self.skipped or path.rpartition("/")[2] in _RULE_NAMES

    def _scopes(self, touched: Collection[str]) -> set[str]:
        scopes = set(map(self._scope, touched))
        if "" in scopes or len(scopes) > MAX_SCOPES:
            return {""}
        return {scope for scope in scopes if scopes.isdisjoint(leading_folders(scope))}

    def _scope(self, path: str) -> str:
        """The file or folder that must be rescanned after a change at `path`."""
        if "" not in self.folders:
            return ""
        parent = ""
        for name in path.split("/"):
            if name in _RULE_NAMES or path == posixpath.join(parent, GIT_EXCLUDE_FILE):
                return parent
            parent = f"{parent}/{name}" if parent else name
            if parent not in self.folders:
                break
        return parent

    def _restamp(self, known: set[str], listing: Listing) -> tuple[list[str], list[str]]:
        """Returns the files to read and the files that are gone."""
        previous = {path: self.files[path] for path in known}
        self._total_bytes -= sum(stamp.size for stamp in previous.values())
        room = MAX_FILES - len(self.files) + len(previous)
        to_read = []
        for path in listing.files:
            stamp = _Stamp.of(self.root / path)
            if room <= 0 or self._total_bytes + stamp.size > MAX_TOTAL_BYTES:
                self.over_limit = True
                break
            room -= 1
            self._total_bytes += stamp.size
            self.files[path] = stamp
            if previous.pop(path, None) != stamp or stamp.identity is None:
                to_read.append(path)
        for path in previous:
            del self.files[path]
        return to_read, list(previous)


@dataclass(frozen=True, slots=True)
class _Stamp:
    size: int
    identity: tuple[int, ...] | None
    """The inode and times. None if the file is unreadable, or too recent to trust its mtime."""

    @staticmethod
    def of(path: Path) -> "_Stamp":
        try:
            status = path.lstat()
        except OSError:
            return _Stamp(0, None)
        size = status.st_size if status.st_size <= MAX_FILE_BYTES else 0
        if abs(time.time_ns() - status.st_mtime_ns) < CLOCK_STEP_NANOSECONDS:
            return _Stamp(size, None)
        return _Stamp(size, (status.st_ino, status.st_mtime_ns, status.st_ctime_ns))
