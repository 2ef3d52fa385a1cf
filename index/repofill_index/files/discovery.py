"""Walks a workspace folder, and lists what the policy allows and what it skips."""

import os
from collections import deque
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from repofill_index.files import rules
from repofill_index.files.folders import FolderEntries, folder_prefix, is_link, leading_folders
from repofill_index.files.policy import Policy, Refusal, Use
from repofill_index.files.rules import SkipReason

# The most files indexed. Only the largest monorepos have more.
MAX_FILES = 50_000
# The most directory entries visited, skipped ones included, as in a tree of photographs.
MAX_ENTRIES = 250_000
# How many entries of a skipped folder are checked for subfolders.
SAMPLED_ENTRIES = 200

_REASONS_OF_MARKERS = (SkipReason.DEPENDENCY, SkipReason.GENERATED)


@dataclass(slots=True)
class Listing:
    files: list[str] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)
    skipped: dict[str, Refusal] = field(default_factory=dict)
    trees: dict[str, bool] = field(default_factory=dict)
    """Skipped folders that the watcher should keep out of. True for one that is skipped for a
    marker file in it, such as `pyvenv.cfg`, whose removal must still be noticed."""
    is_truncated: bool = False


def walk(
    policy: Policy,
    scopes: Collection[str] = ("",),
    near: Collection[str] = (),
    should_stop: Callable[[], bool] = lambda: False,
) -> Listing:
    """Lists the files and folders at and below `scopes`, which must not overlap.

    Paths are relative to the root, which is `""`. The walk is breadth-first, except that folders
    containing the paths in `near` come first.
    """
    assert policy.root is not None
    listing, root = Listing(), policy.root
    pending = deque(
        (scope, not scope or os.path.isdir(root / scope))  # noqa: PTH112
        for scope in scopes
        if not scope or os.path.lexists(root / scope)
    )
    urgent = {folder for path in near for folder in leading_folders(path)}
    while pending:
        entries = len(listing.files) + len(listing.folders) + len(listing.skipped)
        if len(listing.files) >= MAX_FILES or entries >= MAX_ENTRIES or should_stop():
            listing.is_truncated = True
            break
        path, is_folder = pending.popleft()
        if path and (refusal := policy.reason_against(Use.INDEX, path, is_folder=is_folder)):
            _skip(policy, root, path, refusal, listing, is_folder=is_folder)
        elif not is_folder:
            listing.files.append(path)
        elif children := _enter(root, path, listing):
            if path in urgent:
                pending.extendleft(reversed(children))
            elif len(pending) < MAX_ENTRIES:
                pending.extend(children)
            else:
                listing.is_truncated = True
    return listing


def _enter(root: Path, folder: str, listing: Listing) -> list[tuple[str, bool]]:
    """Lists a folder's children as (path, is_folder), and records the folder in `listing`."""
    prefix = f"{folder}/" if folder else ""
    try:
        with os.scandir(root / folder) as entries:
            children = sorted(
                (prefix + entry.name, entry.is_dir(follow_symlinks=False)) for entry in entries
            )
    except (FileNotFoundError, NotADirectoryError):
        children = []
    except OSError as error:
        listing.skipped[folder] = Refusal(SkipReason.UNREADABLE, str(error.strerror))
        return []
    listing.folders.append(folder)
    return children


def _skip(
    policy: Policy, root: Path, path: str, refusal: Refusal, listing: Listing, *, is_folder: bool
) -> None:
    listing.skipped[path] = refusal
    file = root / path
    if is_link(str(file)):
        policy.note_link(path)
    elif is_folder:
        by_name = rules.reason_from_folder_name(
            file.name, FolderEntries(folder_prefix(file.parent))
        )
        is_marked = refusal.reason in _REASONS_OF_MARKERS and not by_name
        if is_marked or _has_subfolders(file):
            listing.trees[path] = is_marked


def _has_subfolders(folder: Path) -> bool:
    try:
        with os.scandir(folder) as entries:
            return any(
                entry.is_dir(follow_symlinks=False) for entry in islice(entries, SAMPLED_ENTRIES)
            )
    except OSError:
        return False
