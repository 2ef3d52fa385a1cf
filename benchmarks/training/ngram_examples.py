"""The n-gram model's candidates at each word, as the typist retypes commits."""

import random
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.commits import ParentTree
from benchmarks.passages import index_parent
from benchmarks.time_saved.tasks import Sitting, is_typed, sittings_in
from benchmarks.tools import Offer
from benchmarks.typist import Task, Typist
from repofill.workspace.recent_edits import RecentEdits
from repofill_index.ngram.evidence import CANDIDATES
from repofill_index.ngram.index import NgramIndex
from repofill_index.ngram.predictor import Predictor
from repofill_index.ngram.surroundings import OtherFiles, choose_files, surroundings_at
from repofill_index.ngram.word_parts import can_grow, split

_CHARS_A_COMMIT = 700
# These shares are typed with no other files, or in a nearly empty one, as in a new project.
_ALONE_SHARE = _SHORT_SHARE = 0.07
_SHORT_CHARS = 300

Example = tuple[NDArray[np.float16], int]
"""The candidates' features, and the place of the right one, or `CANDIDATES` if there is none."""


class _Buffers:
    """A tool that suggests nothing, and keeps the texts and their edits as the server does."""

    def __init__(self, originals: dict[Path, str]) -> None:
        self.texts, self.edits = dict(originals), RecentEdits()

    def open(self, file: Path, text: str, cursor: int) -> None:
        self._file = file
        self.replace(0, len(self.texts[file]), text)

    def replace(self, start: int, end: int, text: str) -> None:
        old = self.texts[self._file]
        new = self.texts[self._file] = old[:start] + text + old[end:]
        if new != old:
            self.edits.note(self._file.as_posix(), old, new)

    def ask(self, text: str, cursor: int) -> None: ...

    def suggestion(self, timeout: float | None) -> Offer:
        return Offer()


def examples_from(repository: Path, commits: int) -> Iterator[Example]:
    rng, index, tree = random.Random(0), NgramIndex(), ParentTree(repository)
    for sitting in islice(sittings_in(repository), commits):
        index_parent(index, tree, sitting)
        yield from _retype(NgramIndex() if rng.random() < _ALONE_SHARE else index, sitting, rng)
        for file, text in sitting.originals.items():
            index.put(file.as_posix(), text)


def _retype(index: NgramIndex, sitting: Sitting, rng: random.Random) -> Iterator[Example]:
    buffers, left, is_short = (
        _Buffers(sitting.originals),
        _CHARS_A_COMMIT,
        rng.random() < _SHORT_SHARE,
    )
    for number, task in enumerate([*sitting.earlier, *sitting.tasks]):
        typist, path = Typist(buffers, task, typo_chance=0), task.file.as_posix()
        if number >= len(sitting.earlier) and is_typed(task):
            recent = [each.path for each in reversed(buffers.edits.edits) if each.path != path]
            others = choose_files(index.view, path, recent, {}, (), None)
            typed = task._replace(text=task.text[:left])
            yield from _examples(typist, typed, buffers, others, rng, is_short=is_short)
            if (left := left - len(task.text)) <= 0:
                return
        typist.enter(typist.remaining)
        index.put(path, buffers.texts[task.file])
        index.commit()


def _examples(
    typist: Typist,
    task: Task,
    buffers: _Buffers,
    others: OtherFiles,
    rng: random.Random,
    *,
    is_short: bool,
) -> Iterator[Example]:
    """An example at each token's start, and one at a random place inside it or at its end."""
    first = task.before.find("\n", max(0, len(task.before) - _SHORT_CHARS)) + 1 if is_short else 0
    around, end = None, 0
    for part in split(task.text):
        text, offset = buffers.texts[task.file][first:], len(task.before) + end - first
        if is_short:
            text = text[: (text + "\n").index("\n", offset)]
        around = surroundings_at(others, text, offset, around)
        predictor = Predictor(around, text, offset, buffers.edits.history.activity)
        sizes = {0, rng.choice([1, rng.randint(1, len(part))])} if can_grow(part) else {0}
        for size in sizes if end else ():
            options, rest = predictor.options(part[:size], is_whole=not size), part[size:]
            if options.texts:
                right = options.texts.index(rest) if rest in options.texts else CANDIDATES
                yield options.features.astype(np.float16), right
        end += len(part)
        while typist.done < end:
            typist.press()
