"""Collects the paths that changed in a folder, from watchdog's file system events."""

import errno
import logging
import os
import sys
import threading
import unicodedata
import warnings
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from posixpath import dirname

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from repofill_index.files.folders import leading_folders
from repofill_index.files.ignore import GIT_EXCLUDE_FILE

# Each watched folder costs a thread. Past this many, skipped trees are watched with the rest.
MAX_WATCHES = 128

# The events that count as changes. Opening and closing a file do not.
_CHANGES: tuple[type[events.FileSystemEvent], ...] = (
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileAttribEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirAttribEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
    events.EventsLostEvent,
)
_FOLDER_IS_GONE = (errno.ENOENT, errno.ENOTDIR, errno.EACCES)

logger = logging.getLogger(__name__)


class Watcher(events.FileSystemEventHandler):
    """Collects changed paths, relative to the root.

    watchdog's thread calls `on_any_event`. The owner must call all other methods from one thread.
    """

    def __init__(
        self,
        root: Path,
        on_touch: Callable[[], None],
        is_affected_by_writing: Callable[[str], bool],
    ) -> None:
        self._root = root
        self._is_affected_by_writing = is_affected_by_writing
        self._on_touch = on_touch
        self._lock = threading.Lock()
        self._touched: set[str] = set()
        self._displaced: set[str] = set()
        """Folders that have been moved or deleted."""
        self._created: set[str] = set()
        self._watches: dict[tuple[str, bool], ObservedWatch] = {}
        """The active watches, keyed by (folder, is_recursive)."""
        # watchdog warns when its map of a tree is out of date. `_drop_displaced` repairs that.
        warnings.filterwarnings("ignore", "Callback with id", RuntimeWarning, "watchdog")
        self.failure = ""
        """Why watching has stopped. From then on the root must be polled."""
        self._observer = Observer()
        with self._recording_failure():
            self._observer.start()

    @property
    def needs_polling(self) -> bool:
        """True after a failure, and while the root is missing, since no event marks its return."""
        return bool(self.failure) or not any(folder == "" for folder, _ in self._watches)

    def check_threads(self) -> None:
        """Records a failure if one of watchdog's threads has died, which they do silently."""
        threads = [self._observer, *self._observer.emitters.copy()]
        if not self.failure and any(t.should_keep_running() and not t.is_alive() for t in threads):
            self.failure = "the watcher has stopped"

    def take_touched(self) -> set[str]:
        with self._lock:
            touched, self._touched = self._touched, set()
        return touched

    def watch_tree(
        self, folders: Collection[str], new_folders: Collection[str], trees: Mapping[str, bool]
    ) -> None:
        """Watches the indexed `folders`, avoiding the skipped `trees` as `MAX_WATCHES` allows."""
        with self._recording_failure():
            # Only inotify needs a watch for every folder below a watched one.
            if sys.platform != "linux":
                self._drop_displaced(())
                self._set_watches({"": True})
                return
            self._drop_displaced(folders)
            covered = [folder for folder in new_folders if self._watch_above(folder)]
            self._set_watches(_plan_watches(folders, trees))
            # If inotify runs out of watches inside a recursive one, watchdog only logs it. Watching
            # the new folder directly raises instead, and is free if it has its watch.
            for folder in covered:
                if (folder, False) not in self._watches and (watch := self._schedule(folder)):
                    self._observer.unschedule(watch)

    def watch_only(self, folders: Collection[str]) -> None:
        """Watches only the root and these folders, non-recursively. For trees over the limits."""
        with self._recording_failure():
            self._drop_displaced(())
            self._set_watches(dict.fromkeys(["", *sorted(folders)[:MAX_WATCHES]], False))

    def close(self) -> None:
        self._observer.stop()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        with self._recording_failure():
            self._record(event)

    @contextmanager
    def _recording_failure(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            logger.exception("Watching failed")
            self.failure = getattr(error, "strerror", None) or type(error).__name__
            self._on_touch()

    def _relative(self, path: str | bytes) -> str:
        """An event's path relative to the root. macOS may report the root in another case."""
        names, depth = Path(os.fsdecode(path)).parts, len(self._root.parts)
        if _folded(names[:depth]) != _folded(self._root.parts):
            raise ValueError("an event came from outside the folder")
        return "/".join(names[depth:])

    def _record(self, event: events.FileSystemEvent) -> None:
        paths = {self._relative(path) for path in (event.src_path, event.dest_path) if path}
        is_write = isinstance(event, events.FileModifiedEvent)
        if is_write and not any(map(self._is_affected_by_writing, paths)):
            return
        lost = isinstance(event, events.EventsLostEvent)
        with self._lock:
            self._touched |= {""} if lost else paths
            if lost or isinstance(event, events.DirMovedEvent | events.DirDeletedEvent):
                self._displaced |= {""} if lost else paths
            elif isinstance(event, events.DirCreatedEvent):
                self._created |= paths
        self._on_touch()

    def _drop_displaced(self, indexed_folders: Collection[str]) -> None:
        """Removes the watches affected by moved or deleted folders, so they are set up again.

        A watch follows its folder when another takes the name. And when folders move faster than
        watchdog reads the events, its map of the tree below a watch can end up wrong.
        """
        with self._lock:
            displaced, self._displaced = self._displaced, set()
            renewed, self._created = self._created | displaced, set()
        unreliable = {
            self._watch_above(path) for path in displaced if dirname(path) in indexed_folders
        }
        for key in list(self._watches):
            if "" in displaced or key in unreliable or not renewed.isdisjoint(_prefixes(key[0])):
                self._observer.unschedule(self._watches.pop(key))

    def _watch_above(self, path: str) -> tuple[str, bool] | None:
        """The key of the recursive watch that has `path` somewhere below it."""
        keys = [(folder, True) for folder in ("", *_prefixes(path)) if folder != path]
        return next((key for key in keys if key in self._watches), None)

    def _set_watches(self, wanted: Mapping[str, bool]) -> None:
        """Adds and removes watches to match `wanted`, which maps a folder to is_recursive."""
        for key in self._watches.keys() - wanted.items():
            self._observer.unschedule(self._watches.pop(key))
        for folder, recursive in wanted.items():
            if (folder, recursive) in self._watches:
                continue
            if watch := self._schedule(folder, recursive=recursive):
                self._watches[folder, recursive] = watch
                # Rescan the folder, which may have changed between the scan and this watch.
                with self._lock:
                    self._touched.add(folder)
                self._on_touch()

    def _schedule(self, folder: str, *, recursive: bool = False) -> ObservedWatch | None:
        path = self._root / folder
        if self.failure:
            return None
        try:
            if not path.is_dir():
                return None
            return self._observer.schedule(
                self, path, recursive=recursive, event_filter=list(_CHANGES)
            )
        except OSError as error:
            if error.errno not in _FOLDER_IS_GONE:
                self.failure = error.strerror or str(error)
                # Release all watches: polling takes over, and other programs need them too.
                self._observer.unschedule_all()
                self._watches.clear()
            return None


def _plan_watches(folders: Collection[str], trees: Mapping[str, bool]) -> dict[str, bool]:
    """Chooses the folders to watch, each with whether its watch is recursive.

    The parents of a skipped tree get non-recursive watches, and their other children get their own.
    """
    children = Counter(dirname(folder) for folder in folders if folder)
    if children[""] > MAX_WATCHES:
        return {"": True}
    alone, room = {""}, MAX_WATCHES - children[""]
    for tree in sorted(trees, key=lambda tree: (tree.count("/"), tree)):
        # A tree skipped for a marker file is itself watched, to notice that file's removal.
        added = set(_prefixes(tree if trees[tree] else dirname(tree))) - alone
        cost = sum(children[folder] for folder in added) + trees[tree]
        if cost <= room:
            alone |= added
            room -= cost
    whole = {folder: True for folder in folders if dirname(folder) in alone}
    return whole | dict.fromkeys([*sorted(alone), dirname(GIT_EXCLUDE_FILE)], False)


def _folded(names: Collection[str]) -> list[str]:
    return [unicodedata.normalize("NFC", name).casefold() for name in names]


def _prefixes(path: str) -> list[str]:
    """A path and its parent folders: `a`, `a/b` and `a/b/c` for `a/b/c`."""
    return [*leading_folders(path), path]
