"""Reading a repository's commits, and laying out the tree that each was made on."""

import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, Protocol

from repofill_index.files.text import decode

_HUNK = re.compile(r"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)


class Committed(Protocol):
    @property
    def repository(self) -> Path: ...

    @property
    def commit(self) -> str: ...


class Hunk(NamedTuple):
    """The lines that a hunk covers in the old and the new file, counted from 0."""

    old: slice
    new: slice


def newest_commits(repository: Path) -> list[str]:
    """The commits with exactly one parent, newest first."""
    return _git(repository, "rev-list", "--no-merges", "--min-parents=1", "HEAD").decode().split()


def modified_paths(repository: Path, commit: str) -> list[str]:
    options = ("-r", "-z", "--name-only", "--diff-filter=M")
    listing = _git(repository, "diff-tree", *options, f"{commit}^", commit)
    return listing.decode(errors="replace").split("\0")[:-1]


def old_and_new(repository: Path, commit: str, path: str) -> tuple[str, str]:
    old, new = read_blobs(repository, [f"{commit}^:{path}", f"{commit}:{path}"])
    return decode(old).text, decode(new).text


def hunks(repository: Path, commit: str, path: str, *options: str) -> Iterator[Hunk]:
    diff = _git(repository, "diff-tree", "-p", "-U0", *options, f"{commit}^", commit, "--", path)
    for header in _HUNK.finditer(diff.decode(errors="replace")):
        old, removed, new, added = (int(number or 1) for number in header.groups())
        # For a side with no lines, the header gives the number of the line before the hunk.
        old, new = old - bool(removed), new - bool(added)
        yield Hunk(slice(old, old + removed), slice(new, new + added))


class ParentTree:
    """The files of one commit's parent after another. Only those that differ are read."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._blobs: dict[str, str] = {}

    def check_out(self, change: Committed) -> None:
        for path, content in self.changes_to(change):
            file = self.root / path
            if content is None:
                file.unlink()
                continue
            shutil.rmtree(file, ignore_errors=True)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)

    def changes_to(self, change: Committed) -> Iterator[tuple[str, bytes | None]]:
        """Moves on without writing to the disk. The content of a deleted file is None."""
        old, new = self._blobs, parent_files(change)
        self._blobs = new
        yield from ((path, None) for path in old.keys() - new.keys())
        paths = [path for path, blob in new.items() if old.get(path) != blob]
        yield from zip(paths, read_blobs(change.repository, [new[p] for p in paths]), strict=True)


def parent_files(change: Committed) -> dict[str, str]:
    """The blob id of each regular file in the commit's parent."""
    tree = _git(change.repository, "ls-tree", "-rz", f"{change.commit}^")
    listing = tree.decode(errors="replace")
    entries = (entry.split("\t", 1) for entry in listing.split("\0") if entry.startswith("100"))
    return {path: about.split()[2] for about, path in entries}


def read_blobs(repository: Path, names: list[str]) -> Iterator[bytes]:
    """The content of each blob. It is empty if a partial clone lacks the blob."""
    output, offset = _git(repository, "cat-file", "--batch", given="\n".join(names).encode()), 0
    for _ in names:
        end = output.index(b"\n", offset)
        size = output[offset:end].rpartition(b" ")[2]
        yield output[end + 1 : end + 1 + int(size)] if size.isdigit() else b""
        offset = end + 1 + (int(size) + 1 if size.isdigit() else 0)


def _git(repository: Path, *arguments: str, given: bytes = b"") -> bytes:
    command = ["git", "--literal-pathspecs", "-C", str(repository), *arguments]
    return subprocess.run(command, input=given, capture_output=True, check=True).stdout
