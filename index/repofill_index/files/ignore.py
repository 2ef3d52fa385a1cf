"""Decides which paths are ignored, by git's rules and by `.ignore` files."""

import os
import unicodedata
from dataclasses import dataclass, replace
from pathlib import Path

from repofill_index.files.checkout import Checkout, GitConfig, is_tracked
from repofill_index.files.folders import FolderEntries, PerFolderState, folder_of, folder_prefix
from repofill_index.files.git import GitMissingError, enclosing_checkout
from repofill_index.files.patterns import PatternList, last_match, parse_patterns
from repofill_index.files.text import UnreadableFile, read_bytes

IGNORE_FILE_NAMES = (".gitignore", ".ignore")
GIT_EXCLUDE_FILE = ".git/info/exclude"


@dataclass(frozen=True, slots=True)
class FolderIgnores:
    git_lists: tuple[PatternList, ...] = ()
    own_lists: tuple[PatternList, ...] = ()
    """Patterns from `.ignore` files, which take precedence over git's, as in ripgrep."""
    top: str = ""
    """The root of the git work tree. Empty outside one."""
    config: GitConfig | None = None
    is_matched: bool = False
    """A git pattern matches this folder or a parent, so all but tracked files are ignored."""
    is_ignored: bool = False
    """Everything in this folder is ignored."""
    problem: str = ""
    """Why the ignore rules for this folder can't be read. Empty if they can."""


class Ignores:
    """The ignore rules of every folder, cached until `forget`. Thread-safe.

    With `strict`, whatever git ignores is ignored. Without it, `!` in `.ignore` re-includes a file,
    git need not be installed, and an ignored root follows only the ignore files inside it.
    """

    def __init__(self, root: Path | None, checkouts: dict[str, Checkout], *, strict: bool) -> None:
        self._root = root
        self._prefix = folder_prefix(root) if root else ""
        self._checkouts = checkouts
        self._strict = strict
        self._folders = PerFolderState(FolderIgnores(), self._enter)
        self._tracked: dict[str, list[bytes]] = {}

    def at(self, folder: str) -> FolderIgnores:
        return self._folders.at(folder)

    def covers(self, file: str) -> bool:
        return self._match(self.at(folder_of(file)), file, is_folder=False)[1]

    def tracked(self, top: str) -> list[bytes]:
        known = self._tracked
        if top not in known:
            known[top] = self._checkouts[top].tracked() if top else []
        return known[top]

    def forget(self) -> None:
        self._folders.forget()
        self._tracked = {}

    def _match(self, above: FolderIgnores, path: str, *, is_folder: bool) -> tuple[bool, bool]:
        """Whether git's patterns match the path, and whether it is ignored."""
        if above.is_ignored:
            return True, True
        path = _as_git_path(above, path)
        own = last_match(above.own_lists, path, is_folder=is_folder)
        if own or (own is False and not self._strict):
            return own, own
        if not (above.is_matched or last_match(above.git_lists, path, is_folder=is_folder)):
            return False, False
        relative = os.fsencode(path[len(_as_git_path(above, above.top)) :])
        return True, not is_tracked(self.tracked(above.top), relative)

    def _enter(self, above: FolderIgnores, folder: str) -> FolderIgnores:
        is_matched, is_ignored = self._match(above, folder[:-1], is_folder=True)
        here = replace(above, is_matched=is_matched, is_ignored=is_ignored)
        is_inside = bool(self._prefix) and folder.startswith(self._prefix)
        is_below_root = is_inside and folder != self._prefix
        if is_ignored and is_below_root:
            return here
        if is_ignored and is_inside and not self._strict:
            # The user opened a folder that an outer repository ignores, as dotfiles repos do.
            here = FolderIgnores()
        try:
            if ".git" in FolderEntries(folder):
                here = self._enter_checkout(here, folder, is_below_root)
            if here.top or is_inside or not self._prefix:
                here = self._with_ignore_files(here, folder)
        except UnreadableFile as error:
            return replace(here, problem=str(error))
        return here

    def _with_ignore_files(self, here: FolderIgnores, folder: str) -> FolderIgnores:
        # Like git, don't follow an ignore file that is a symbolic link.
        git, own = (
            self._read(here, folder, Path(folder, name))
            if name in FolderEntries(folder) and not Path(folder, name).is_symlink()
            else ()
            for name in IGNORE_FILE_NAMES
        )
        return replace(here, git_lists=git + here.git_lists, own_lists=own + here.own_lists)

    def _enter_checkout(self, outer: FolderIgnores, top: str, is_nested: bool) -> FolderIgnores:
        if top not in self._checkouts:
            holders = [self._root, enclosing_checkout(self._root)] if self._root else []
            self._checkouts[top] = Checkout(Path(top), list(filter(None, holders)))
        checkout = self._checkouts[top]
        if checkout.is_repository():
            outer = FolderIgnores(own_lists=outer.own_lists if is_nested else ())
        elif outer.top:
            return outer
        config = checkout.config()
        # Without git the ignore files are enough for indexing. Any other git error is a problem.
        can_skip_git = isinstance(config.error, GitMissingError) and not self._strict
        problem = str(config.error) if config.error and not can_skip_git else ""
        here = replace(outer, top=top, config=config, problem=problem)
        lists = [each for file in config.exclude_files for each in self._read(here, top, file)]
        return replace(here, git_lists=(*here.git_lists, *lists))

    def _read(self, here: FolderIgnores, folder: str, file: Path) -> tuple[PatternList, ...]:
        if not os.path.isfile(file):  # noqa: PTH113
            return ()
        patterns = parse_patterns(read_bytes(file), bool(here.config and here.config.ignore_case))
        return (PatternList(_as_git_path(here, folder), patterns),) if patterns else ()


def _as_git_path(here: FolderIgnores, path: str) -> str:
    """NFC-normalizes a path if git does (`core.precomposeUnicode`, set on macOS)."""
    is_composed = here.config and here.config.precompose_unicode
    return unicodedata.normalize("NFC", path) if is_composed else path
