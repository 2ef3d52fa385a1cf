"""The lines that a repository's recent commits added, and the trees that they were added to."""

import random
import re
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, groupby, islice, zip_longest
from pathlib import Path
from typing import Protocol

from repofill.suggest.suggestion import keys_for
from repofill_index.languages.registry import parsed_language
from repofill_index.ngram.index import NgramIndex, NgramView
from repofill_index.workspace.policy import Policy, Use
from repofill_index.workspace.secrets import redact
from repofill_index.workspace.text import decode

# A passage ends with the line that takes it past the second figure.
_MIN_KEYS, _MAX_KEYS = 40, 120
_MAX_LINE_CHARS = 160
# A commit that touches more files was made by a tool.
_MAX_FILES = 20
_HUNK = re.compile(r"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)


class Committed(Protocol):
    @property
    def repository(self) -> Path: ...

    @property
    def commit(self) -> str: ...


@dataclass(frozen=True, slots=True)
class Passage:
    repository: Path
    commit: str
    path: str
    before: str
    """The parent's text, down to the indentation of the first added line."""
    text: str
    after: str
    """The parent's text below, without the lines that the commit replaced."""

    @property
    def name(self) -> str:
        line = self.before.count("\n") + 1
        return f"{self.repository.name} {self.commit[:8]} {self.path}:{line}"


def draw_passages(
    repository: Path, count: int, per_commit: int = 1, seed: int = 0
) -> list[Passage]:
    """From the newest commits that add source, the newest first."""

    def drawn() -> Iterator[Passage]:
        for commit in git(repository, "rev-list", "--no-merges", "--min-parents=1", "HEAD").split():
            chance = random.Random(f"{seed} {commit.decode()}")
            passages = list(passages_of(repository, commit.decode()))
            yield from chance.sample(passages, min(per_commit, len(passages)))

    return list(islice(drawn(), count))


def draw_in_turn(repositories: Sequence[Path], count: int) -> list[Passage]:
    """So many from each, one from each after another."""
    drawn = [draw_passages(repository, count) for repository in repositories]
    return list(filter(None, chain.from_iterable(zip_longest(*drawn))))


def indexed_passages(
    repository: Path, count: int, *, per_commit: int
) -> Iterator[tuple[NgramView, Passage]]:
    """Each with the n-gram model of its parent tree."""
    index, policy = NgramIndex(), Policy(None)
    files: dict[str, str] = {}
    for _, group in groupby(draw_passages(repository, count, per_commit), lambda p: p.commit):
        passages = list(group)
        for path, content in changes_between(files, passages[0]):
            text = None if content is None or b"\0" in content else decode(content).text
            index.put(path, None if policy.reason_against(Use.INDEX, path, text=text) else text)
        files = parent_files(passages[0])
        index.commit()
        index.rebuild()
        yield from ((index.view, passage) for passage in passages)


def changes_between(
    old: Mapping[str, str], change: Committed
) -> Iterator[tuple[str, bytes | None]]:
    """From the old files to those of this commit's parent. None for one that is gone."""
    new = parent_files(change)
    yield from ((path, None) for path in old.keys() - new.keys())
    paths = [path for path, blob in new.items() if old.get(path) != blob]
    yield from zip(paths, read_blobs(change.repository, [new[path] for path in paths]), strict=True)


def parent_files(change: Committed) -> dict[str, str]:
    """The blob of each regular file."""
    listing = git(change.repository, "ls-tree", "-rz", f"{change.commit}^").decode(errors="replace")
    entries = (entry.split("\t", 1) for entry in listing.split("\0") if entry.startswith("100"))
    return {path: about.split()[2] for about, path in entries}


def read_blobs(repository: Path, names: list[str]) -> Iterator[bytes]:
    """Empty for one that a partial clone lacks."""
    output, offset = git(repository, "cat-file", "--batch", given="\n".join(names).encode()), 0
    for _ in names:
        end = output.index(b"\n", offset)
        size = output[offset:end].rpartition(b" ")[2]
        yield output[end + 1 : end + 1 + int(size)] if size.isdigit() else b""
        offset = end + 1 + (int(size) + 1 if size.isdigit() else 0)


def git(repository: Path, *arguments: str, given: bytes = b"") -> bytes:
    command = ["git", "--literal-pathspecs", "-C", str(repository), *arguments]
    return subprocess.run(command, input=given, capture_output=True, check=True).stdout


def passages_of(repository: Path, commit: str) -> Iterator[Passage]:
    listing = git(
        repository, "diff-tree", "-r", "-z", "--name-only", "--diff-filter=M", f"{commit}^", commit
    )
    paths = listing.decode(errors="replace").split("\0")[:-1]
    for path in paths if len(paths) <= _MAX_FILES else ():
        if not parsed_language(path):
            continue
        versions = read_blobs(repository, [f"{commit}^:{path}", f"{commit}:{path}"])
        old, new = (decode(blob).text for blob in versions)
        if not (old and new) or Policy(None).reason_against(Use.INDEX, path, text=new):
            continue
        diff = git(repository, "diff-tree", "-p", "-U0", "-w", f"{commit}^", commit, "--", path)
        old_lines, new_lines = old.split("\n"), new.split("\n")
        for hunk in _HUNK.finditer(diff.decode(errors="replace")):
            old_start, removed, new_start, added = (int(n or 1) for n in hunk.groups())
            old_start -= bool(removed)
            lines = _first_lines(new_lines[new_start - 1 : new_start - 1 + added])
            whole = "\n".join(lines)
            text = whole.lstrip()
            if keys_for(text) >= _MIN_KEYS and redact(text, path) == text:
                before = "\n".join([*old_lines[:old_start], whole.removesuffix(text)])
                after = "\n".join(["", *old_lines[old_start + removed :]])
                yield Passage(repository, commit, path, before, text, after)


def _first_lines(added: list[str]) -> list[str]:
    lines: list[str] = []
    for line in added:
        if len(line) > _MAX_LINE_CHARS or keys_for("\n".join(lines).lstrip()) > _MAX_KEYS:
            break
        lines.append(line.rstrip())
    return "\n".join(lines).rstrip().split("\n")
