"""Starting git so that a repository can't make it run or fetch anything."""

import os
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from repofill_index.files.folders import real_path

# Far longer than a query needs. A damaged repository can make git hang.
GIT_TIMEOUT_SECONDS = 10


class GitError(Exception):
    """Git failed. The message is one line for the user."""


class GitMissingError(GitError):
    pass


def enclosing_checkout(root: Path) -> Path | None:
    folders = (root, *root.parents)
    return next((folder for folder in folders if os.path.lexists(folder / ".git")), None)


def find_git(*untrusted: Path) -> str:
    """Finds git on PATH, skipping relative entries and those inside the `untrusted` folders."""
    endings = os.environ.get("PATHEXT", ".EXE").split(";") if sys.platform == "win32" else [""]
    for folder in map(Path, os.get_exec_path()):
        if folder.is_absolute() and not any(map(real_path(folder).is_relative_to, untrusted)):
            for ending in endings:
                if found := shutil.which(folder / f"git{ending.lower()}"):
                    return str(found)
    raise GitMissingError("git is not installed, or not on the PATH")


def ask_git(program: str, checkout: Path, arguments: Sequence[str]) -> bytes | None:
    """Runs a git command that reads no objects. None on exit status 1. Raises `GitError`.

    The user's own config stays in force, for its `safe.directory` and `core.excludesFile`.
    """
    own = {name: value for name, value in os.environ.items() if name.startswith("GIT_CONFIG_")}
    own["GIT_CEILING_DIRECTORIES"] = str(checkout.parent)
    try:
        done = subprocess.run(
            [program, "--no-pager", "-c", "core.fsmonitor=", "-C", checkout, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=git_environment(own),
            timeout=GIT_TIMEOUT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise GitError(f"git can't read {checkout}: {type(error).__name__}") from error
    if done.returncode not in (0, 1):
        cause = done.stderr.decode(errors="replace").strip().split("\n")[0]
        raise GitError(f"git can't read {checkout}: {cause.removeprefix('fatal: ')}")
    return None if done.returncode else done.stdout


def git_environment(settings: Mapping[str, str]) -> dict[str, str]:
    """The environment for git. Drops inherited `GIT_*` variables, which may name another repo."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    return {**kept, "GIT_ALLOW_PROTOCOL": "", **settings}
