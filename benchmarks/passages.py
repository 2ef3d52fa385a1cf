"""The lines that a repository's recent commits added, and the trees that they were added to."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, islice
from pathlib import Path

from benchmarks.commits import (
    Committed,
    ParentTree,
    hunks,
    modified_paths,
    newest_commits,
    old_and_new,
)
from repofill.completion.suggestion import keys_for
from repofill_index.files.policy import Policy, Use
from repofill_index.files.text import decode
from repofill_index.languages.registry import parsed_language
from repofill_index.ngram.index import NgramIndex, NgramView
from repofill_index.redaction.secrets import redact

# A passage has at least the minimum, and ends with the line that takes it past the maximum.
_MIN_KEYS, _MAX_KEYS = 40, 120
_MAX_LINE_CHARS = 160
# A commit that touches more files was made by a tool.
_MAX_FILES = 20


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
        for commit in newest_commits(repository):
            rng = random.Random(f"{seed} {commit}")
            passages = list(passages_of(repository, commit))
            yield from rng.sample(passages, min(per_commit, len(passages)))

    return list(islice(drawn(), count))


def indexed_passages(
    repository: Path, count: int, *, per_commit: int
) -> Iterator[tuple[NgramView, Passage]]:
    """Passages, each with the n-gram model of its commit's parent tree."""
    index, tree = NgramIndex(), ParentTree(repository)
    for _, group in groupby(draw_passages(repository, count, per_commit), lambda p: p.commit):
        passages = list(group)
        index_parent(index, tree, passages[0])
        yield from ((index.view, passage) for passage in passages)


def index_parent(index: NgramIndex, tree: ParentTree, change: Committed) -> None:
    """Moves the index on to the files of the commit's parent."""
    policy = Policy(None)
    for path, content in tree.changes_to(change):
        text = None if content is None or b"\0" in content else decode(content).text
        index.put(path, None if policy.reason_against(Use.INDEX, path, text=text) else text)
    index.commit()
    index.catch_up(lambda: False)


def passages_of(repository: Path, commit: str) -> Iterator[Passage]:
    paths = modified_paths(repository, commit)
    for path in paths if len(paths) <= _MAX_FILES else ():
        if not parsed_language(path):
            continue
        old, new = old_and_new(repository, commit, path)
        if not (old and new) or Policy(None).reason_against(Use.INDEX, path, text=new):
            continue
        old_lines, new_lines = old.split("\n"), new.split("\n")
        for hunk in hunks(repository, commit, path, "-w"):
            lines = _first_lines(new_lines[hunk.new])
            whole = "\n".join(lines)
            text = whole.lstrip()
            if keys_for(text) >= _MIN_KEYS and redact(text, path) == text:
                before = "\n".join([*old_lines[: hunk.old.start], whole.removesuffix(text)])
                after = "\n".join(["", *old_lines[hunk.old.stop :]])
                yield Passage(repository, commit, path, before, text, after)


def _first_lines(added: list[str]) -> list[str]:
    lines: list[str] = []
    for line in added:
        if len(line) > _MAX_LINE_CHARS or keys_for("\n".join(lines).lstrip()) > _MAX_KEYS:
            break
        lines.append(line.rstrip())
    return "\n".join(lines).rstrip().split("\n")
