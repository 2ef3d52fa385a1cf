"""A commit as what its author had to type, hunk by hunk, in new lines and within old ones."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import accumulate, chain, islice, zip_longest
from pathlib import Path

from rapidfuzz import fuzz

from benchmarks.commits import Hunk, hunks, modified_paths, newest_commits, old_and_new
from benchmarks.typist import Task
from repofill.completion.suggestion import keys_for
from repofill_index.files.policy import Policy, Use
from repofill_index.languages.registry import parsed_language
from repofill_index.redaction.secrets import redact

# A commit gives at least the minimum, and is left at the line that takes it past the maximum.
_MIN_KEYS, MAX_KEYS = 40, 250
# Longer lines, and commits that touch more files or lines, were made by a tool.
_MAX_LINE_CHARS, _MAX_FILES, _MAX_TASKS = 160, 20, 500
# So many of the changes before the first typed one are made at once.
_EARLIER_TASKS = 20
# An old line at least this similar to a new one, out of 100, was edited and not replaced.
_MIN_SIMILARITY = 65
# Nobody moves the cursor past fewer unchanged characters than this.
_MIN_KEPT_CHARS = 4
_TOKEN = re.compile(r"\w+|.")


@dataclass(frozen=True, slots=True)
class Sitting:
    """The part of a commit that is played. Files are relative to the repository."""

    repository: Path
    commit: str
    originals: dict[Path, str]
    earlier: list[Task]
    tasks: list[Task]

    @property
    def name(self) -> str:
        return f"{self.repository.name} {self.commit[:8]}"


def draw_in_turn(repositories: Sequence[Path], count: int) -> list[Sitting]:
    """From the newest `count` commits of each repository that add source, interleaved."""
    drawn = [list(islice(sittings_in(each), count)) for each in repositories]
    return list(filter(None, chain.from_iterable(zip_longest(*drawn))))


def sittings_in(repository: Path) -> Iterator[Sitting]:
    """The newest first."""
    return filter(None, (_sitting_of(repository, each) for each in newest_commits(repository)))


def _sitting_of(repository: Path, commit: str) -> Sitting | None:
    """It starts at a seeded change, so that a long commit is not always left after its imports."""
    paths, originals, tasks = modified_paths(repository, commit), {}, list[Task]()
    for path in filter(parsed_language, paths if len(paths) <= _MAX_FILES else ()):
        old, new = old_and_new(repository, commit, path)
        if old and new and not Policy(None).reason_against(Use.INDEX, path, text=new):
            originals[Path(path)] = old
            tasks += islice(_tasks_in(repository, commit, path, old, new), _MAX_TASKS)
    left = list(accumulate(keys_for(each.text) * is_typed(each) for each in reversed(tasks)))[::-1]
    if not 0 < len(tasks) < _MAX_TASKS or left[0] < _MIN_KEYS:
        return None
    first = random.Random(commit).randrange(max(1, sum(keys >= MAX_KEYS for keys in left)))
    return Sitting(repository, commit, originals, tasks[:first][-_EARLIER_TASKS:], tasks[first:])


def is_typed(task: Task) -> bool:
    """Whether a person would type it. Blank space, long lines and credentials are pasted."""
    is_short = max(map(len, task.text.split("\n"))) <= _MAX_LINE_CHARS
    return bool(task.text.strip()) and is_short and redact(task.text, task.file.name) == task.text


def _tasks_in(repository: Path, commit: str, path: str, old: str, new: str) -> Iterator[Task]:
    """What a task's `before` and `after` lack of the text before it has just been deleted."""
    file, old_lines, new_lines = Path(path), old.split("\n"), new.split("\n")

    def below(row: int) -> str:
        return "\n".join(["", *old_lines[row:]])

    def added(start: int, end: int, old_row: int) -> Task:
        above, whole = "\n".join(new_lines[:start]), "\n".join(new_lines[:end])
        return Task(file, above, whole[len(above) :], below(old_row))

    for hunk in hunks(repository, commit, path, "-w"):
        row = hunk.new.start
        for old_row, new_row in _edited_rows(old_lines, new_lines, hunk):
            yield added(row, new_row, old_row)
            above = "\n".join([*new_lines[:new_row], ""])
            for head, text, tail in _changes_in_line(old_lines[old_row], new_lines[new_row]):
                yield Task(file, above + head, text, tail + below(old_row + 1))
            row = new_row + 1
        yield added(row, hunk.new.stop, hunk.old.stop)


def _edited_rows(old: list[str], new: list[str], hunk: Hunk) -> Iterator[tuple[int, int]]:
    """The old and the new row of each line that was changed in place."""
    first = hunk.old.start
    for new_row in range(hunk.new.start, hunk.new.stop):
        for old_row in range(first, hunk.old.stop):
            if fuzz.ratio(old[old_row].strip(), new[new_row].strip()) >= _MIN_SIMILARITY:
                yield old_row, new_row
                first = old_row + 1
                break


def _changes_in_line(old: str, new: str) -> Iterator[tuple[str, str, str]]:
    """From left to right, the line's head, the text typed there, and the line's tail."""
    margin = new.removesuffix(new.lstrip())
    olds, news = _TOKEN.findall(old.lstrip()), _TOKEN.findall(new.lstrip())
    start = 0
    for old_at, new_at, size in SequenceMatcher(None, olds, news, False).get_matching_blocks():
        ends_both = old_at + size == len(olds) and new_at + size == len(news)
        kept = "".join(news[new_at : new_at + size])
        if old_at == new_at == 0 or ends_both or len(kept) >= _MIN_KEPT_CHARS:
            if text := "".join(news[start:new_at]):
                yield margin + "".join(news[:start]), text, "".join(olds[old_at:])
            start = new_at + size
