"""The git state that decides what is ignored: a work tree's config and its tracked files."""

import os
import re
import threading
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from repofill_index.files.folders import real_path
from repofill_index.files.git import GitError, ask_git, find_git
from repofill_index.files.text import UnreadableFile, read_bytes

_Stamp = tuple[int, ...] | None
_FALSE = (b"false", b"no", b"off", b"0", b"")
_WORK_TREE_SETTING = re.compile(rb'^[ \t]*worktree[ \t]*=[ \t]*"?([^"\r\n\0]+)', re.MULTILINE)


@dataclass(frozen=True, slots=True)
class GitConfig:
    exclude_files: tuple[Path, ...]
    """The repository's `info/exclude` file, then the user's global ignore file."""
    ignore_case: bool = False
    precompose_unicode: bool = False
    error: GitError | None = None


class Checkout:
    """One git work tree. Thread-safe. Caches git's answers until the files behind them change."""

    def __init__(self, top: Path, untrusted: Sequence[Path]) -> None:
        self._top = top
        self._untrusted = (top, *untrusted)
        self._lock = threading.Lock()
        self._config: GitConfig | None = None
        self._config_stamps: dict[Path, _Stamp] = {}
        self._tracked: list[bytes] = []
        self._index_stamp: _Stamp = None

    def is_repository(self) -> bool:
        """False for a stray folder named `.git`, which git does not treat as a repository."""
        return _stamp(self._git_folder() / "HEAD") is not None

    def config(self) -> GitConfig:
        with self._lock:
            if self._config is None or self._config_stamps != _stamps(self._config_stamps):
                self._config = self._read_config()
            return self._config

    def tracked(self) -> list[bytes]:
        """The sorted tracked paths. Empty if git fails, so ignore patterns alone decide."""
        with self._lock:
            if (stamp := _stamp(self._git_folder() / "index")) != self._index_stamp:
                self._index_stamp, self._tracked = stamp, []
                with suppress(GitError):
                    self._tracked = sorted(self._ask("--work-tree=.", "ls-files", "-z"))
            return self._tracked

    def _read_config(self) -> GitConfig:
        own = self._git_folder()
        common = _folder_named_in(own / "commondir") or own
        home = Path(os.path.expanduser("~"))  # noqa: PTH111
        users = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config", "git")
        users_file = Path(os.environ.get("GIT_CONFIG_GLOBAL") or home / ".gitconfig")
        # HEAD counts as a config source, because `includeIf "onbranch:"` depends on it.
        sources = [common / "config", own / "config.worktree", own / "HEAD"]
        self._config_stamps = _stamps([*sources, users_file, users / "config"])
        try:
            fields = self._ask("config", "-z", "--show-origin", "--list")
        except GitError as error:
            return GitConfig((common / "info/exclude", users / "ignore"), error=error)
        files = {os.fsdecode(origin[5:]) for origin in fields[::2] if origin.startswith(b"file:")}
        entries = (field.partition(b"\n") for field in fields[1::2])
        values = {key: value if has_value else b"true" for key, has_value, value in entries}
        self._config_stamps = _stamps(self._top / file for file in files) | self._config_stamps
        named = values.get(b"core.excludesfile", os.fsencode(users / "ignore"))
        global_file = self._top / os.path.expanduser(os.fsdecode(named))  # noqa: PTH111
        return GitConfig(
            (common / "info/exclude", global_file),
            ignore_case=values.get(b"core.ignorecase", b"").lower() not in _FALSE,
            precompose_unicode=values.get(b"core.precomposeunicode", b"").lower() not in _FALSE,
        )

    def _git_folder(self) -> Path:
        return _git_folder_of(self._top)

    def _ask(self, *arguments: str) -> list[bytes]:
        command = [f"--git-dir={self._git_folder()}", *arguments]
        return (ask_git(find_git(*self._untrusted), self._top, command) or b"").split(b"\0")[:-1]


def is_tracked(tracked: list[bytes], path: bytes) -> bool:
    """Whether the sorted `tracked` paths include `path` or a file below it."""
    at, below = bisect_left(tracked, path), bisect_left(tracked, path + b"/")
    return path in tracked[at : at + 1] or any(
        other.startswith(path + b"/") for other in tracked[below : below + 1]
    )


def work_tree_of(git_folder: Path, known: Iterable[Path] = ()) -> Path | None:
    """The work tree that a git directory belongs to, with links resolved, or None.

    Linked worktrees and submodules record their work tree. Others are looked for in `known`.
    """
    if _stamp(git_folder / "HEAD") is None:
        return None
    candidates = [git_folder.parent, *known]
    if link := _folder_named_in(git_folder / "gitdir"):
        candidates.append(link.parent)
    with suppress(UnreadableFile):
        named = _WORK_TREE_SETTING.findall(read_bytes(git_folder / "config"))
        candidates += [git_folder / os.fsdecode(name) for name in named]
    tops = map(real_path, candidates)
    return next((top for top in tops if real_path(_git_folder_of(top)) == git_folder), None)


def _git_folder_of(top: Path) -> Path:
    """A work tree's git directory. In a linked worktree or submodule, `.git` holds its path."""
    return _folder_named_in(top / ".git") or top / ".git"


def _folder_named_in(file: Path) -> Path | None:
    try:
        name = read_bytes(file).removeprefix(b"gitdir: ").partition(b"\0")[0].strip()
    except UnreadableFile:
        return None
    return file.parent / os.fsdecode(name)


def _stamps(files: Iterable[Path]) -> dict[Path, _Stamp]:
    return {file: _stamp(file) for file in files}


def _stamp(file: Path) -> _Stamp:
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
