"""Reads a repository's commits without letting git see its config, hooks or attributes.

One command, which reads no object, asks the repository where its objects are and what HEAD is. All
others run in an empty repository that borrows those objects. It has no remote and no settings, so
there is no program to run, nothing to fetch, and nothing that changes the output. It is part of
this package and is only read, so a kill leaves nothing behind.
"""

import os
import subprocess
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import psutil

from repofill_index.files.git import GitError, ask_git, find_git, git_environment

# The most output read from one git command: enough for some 200,000 changed files.
MAX_OUTPUT_BYTES = 32_000_000
# The time limit for one git command. A damaged repository can make git wait for ever.
MAX_COMMAND_SECONDS = 120

_EMPTY_REPOSITORIES = Path(__file__).absolute().with_name("empty")
_SHA256_CHARS = 64
_REGULAR_FILE_MODE = b"100"
_LOW_PRIORITY = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10)


@dataclass(frozen=True, slots=True)
class Tip:
    """The state of a repository's HEAD. The mined history changes only when this does."""

    program: str
    objects: Path
    commit: str
    shallow: bytes
    """The commits at which a shallow clone is cut off."""


@dataclass(frozen=True, slots=True)
class Change:
    """A change to a regular file. The paths differ only if it was moved without edits."""

    old_path: str
    path: str
    old_blob: str
    new_blob: str


def read_tip(checkout: Path) -> Tip | None:
    """The checkout's HEAD, or None before its first commit. Raises `GitError`."""
    program = find_git(checkout)
    command = ["rev-parse", "--git-common-dir", "--verify", "--quiet", "HEAD"]
    if (answer := ask_git(program, checkout, command)) is None:
        return None
    common, _, commit = os.fsdecode(answer).removesuffix("\n").rpartition("\n")
    shallow = checkout / common / "shallow"
    try:
        cut = shallow.read_bytes() if shallow.is_file() else b""
    except OSError as error:
        raise GitError(f"git can't read {checkout}: {error.strerror}") from error
    return Tip(program, checkout / common / "objects", commit, cut)


class Objects:
    """Reads git objects on one thread; any thread may `close`. Raises `OSError` if git dies."""

    def __init__(self, tip: Tip, *, low_priority: bool) -> None:
        self._tip = tip
        self._low_priority = low_priority
        self._running: list[subprocess.Popen[bytes]] = []
        self._lookups: dict[str, subprocess.Popen[bytes]] = {}
        self._exits = ExitStack()

    def __enter__(self) -> "Objects":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
        with suppress(BrokenPipeError):
            self._exits.close()

    def close(self) -> None:
        for process in self._running.copy():
            process.kill()

    def commits(self, head: str, count: int) -> list[str]:
        """The newest commits that are not merges, each before its parents."""
        output = self._output(["rev-list", "--no-merges", f"--max-count={count}", head, "--"])
        return output.decode().split()

    def changes(self, commits: Sequence[str], folder: str) -> dict[str, list[Change]]:
        """The files that each commit changed or moved below a folder, relative to the folder."""
        command = ["diff-tree", "--stdin", "-r", "-z", "--raw", "-M100%", "--diff-filter=MR"]
        within = ["--", folder] if folder else []
        output = self._output([*command, *within], "".join(f"{commit}\n" for commit in commits))
        found: dict[str, list[Change]] = {}
        changes: list[Change] = []
        fields = iter(output.split(b"\0")[:-1])
        for field in fields:
            if not field.startswith(b":"):
                changes = found[field.decode()] = []
                continue
            old_mode, mode, old_blob, new_blob, status = field[1:].split()
            old_path = next(fields, b"")
            path = next(fields, b"") if status.startswith(b"R") else old_path
            if path and old_mode[:3] == mode[:3] == _REGULAR_FILE_MODE:
                old, new = (os.fsdecode(name).removeprefix(folder) for name in (old_path, path))
                changes.append(Change(old, new, old_blob.decode(), new_blob.decode()))
        return found

    def blobs(self, commit: str, folder: str) -> dict[str, str]:
        """The blob of each regular file below a folder, by its path relative to the folder."""
        output = self._output(["ls-tree", "-r", "-z", commit, *(["--", folder] if folder else [])])
        entries = (entry.partition(b"\t") for entry in output.split(b"\0")[:-1])
        return {
            os.fsdecode(path).removeprefix(folder): about.split()[2].decode()
            for about, _, path in entries
            if about.startswith(_REGULAR_FILE_MODE)
        }

    def size(self, name: str) -> int | None:
        """An object's size in bytes, or None if a partial clone lacks it."""
        return self._look_up("--batch-check", name)[0]

    def content(self, name: str) -> bytes:
        size, output = self._look_up("--batch", name)
        data = b"" if size is None else output.read(size + 1)
        if not data or len(data) - 1 != size:
            raise OSError(f"git could not read the object {name}")
        return data[:-1]

    def _look_up(self, option: str, name: str) -> tuple[int | None, IO[bytes]]:
        if option not in self._lookups:
            starting = self._start(["cat-file", option], subprocess.PIPE)
            self._lookups[option] = self._exits.enter_context(starting)
        process = self._lookups[option]
        assert process.stdin is not None and process.stdout is not None
        process.stdin.write(f"{name}\n".encode())
        process.stdin.flush()
        header = process.stdout.readline().split()
        if not header:
            raise OSError(f"git could not read the object {name}")
        return (int(header[-1]) if header[-1].isdigit() else None), process.stdout

    def _output(self, arguments: Sequence[str], given: str = "") -> bytes:
        """A git command's output, which in a partial clone may be cut short."""
        with TemporaryFile() as source:
            source.write(given.encode())
            source.seek(0)
            with self._start(arguments, source) as process:
                assert process.stdout is not None
                timer = threading.Timer(MAX_COMMAND_SECONDS, process.kill)
                timer.start()
                output = process.stdout.read(MAX_OUTPUT_BYTES)
                timer.cancel()
                return output

    @contextmanager
    def _start(
        self, arguments: Sequence[str], source: int | IO[bytes]
    ) -> Iterator[subprocess.Popen[bytes]]:
        tip = self._tip
        algorithm = "sha256" if len(tip.commit) == _SHA256_CHARS else "sha1"
        empty = str(_EMPTY_REPOSITORIES / algorithm)
        settings = {
            "GIT_DIR": empty,
            "GIT_OBJECT_DIRECTORY": str(tip.objects),
            "GIT_SHALLOW_FILE": str(tip.objects.with_name("shallow")) if tip.shallow else "",
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_LITERAL_PATHSPECS": "1",
            "HOME": empty,
            "XDG_CONFIG_HOME": empty,
        }
        with subprocess.Popen(
            [tip.program, "--no-pager", "--bare", *arguments],
            stdin=source,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=empty,
            env=git_environment(settings),
        ) as process:
            self._running.append(process)
            if self._low_priority:
                with suppress(psutil.Error):
                    psutil.Process(process.pid).nice(_LOW_PRIORITY)
            try:
                yield process
            finally:
                process.kill()
                self._running.remove(process)
