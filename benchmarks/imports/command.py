"""Takes imports out of real files, one at a time.

The line of a name's first use then counts, from that name on, as a suggestion that has just been
accepted. The language's own checker judges the result. Python's runs the repository's modules.
"""

import random
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import click

from benchmarks.imports.bindings import Binding, bindings_in
from benchmarks.imports.checkers import CHECKED_LANGUAGES, Checkers
from benchmarks.options import EXISTING
from benchmarks.quality.sources import Source, read_sources, source_of
from benchmarks.report import count_and_share, share, table
from repofill_index.repository import Repository

_FAMILIES = ("python", "script", "java", "go", "rust")
_COLUMNS = ("Language", "Imports", "Added", "The original", "The same file", "With a new error")


class Trial(NamedTuple):
    language: str
    outcome: str
    """`same`, `other` or `none`."""
    is_identical: bool
    """The file is again what it was, to the byte."""
    new_errors: list[str]
    """The checker's errors that the original file doesn't have."""
    note: str


@click.command(help=__doc__)
@click.argument("repositories", type=EXISTING, nargs=-1, required=True)
@click.option("--count", default=150, help="From each repository.")
@click.option("--show", type=click.Choice(["other", "none"]), multiple=True, help="List those.")
@click.option("--python", default=sys.executable, help="One with the repositories' dependencies.")
@click.option("--check/--no-check", default=True, help="Whether to run the checkers.")
def main(
    repositories: tuple[Path, ...], count: int, show: tuple[str, ...], python: str, check: bool
) -> None:
    rows: dict[str, list[Trial]] = defaultdict(list)
    for root in repositories:
        with closing(Checkers(root, python)) as checkers:
            for trial in _trials(root, count, checkers if check else None):
                rows[trial.language].append(trial)
                if trial.outcome in show or trial.new_errors:
                    print(root.name, trial.note, *trial.new_errors, flush=True)
    rows["all"] = [trial for each in rows.values() for trial in each]
    print(table(_COLUMNS, (_row(language, trials, check) for language, trials in rows.items())))


def _row(language: str, trials: list[Trial], check: bool) -> list[object]:
    tally = Counter(trial.outcome for trial in trials)
    added, identical = len(trials) - tally["none"], sum(trial.is_identical for trial in trials)
    is_checked = check and language in (*CHECKED_LANGUAGES, "all")
    broken = sum(bool(trial.new_errors) for trial in trials) if is_checked else "not checked"
    shares = share(tally["same"], added), share(identical, added)
    return [language, len(trials), count_and_share(added, len(trials)), *shares, broken]


def _trials(root: Path, count: int, checkers: Checkers | None) -> Iterator[Trial]:
    sources = [s for s in read_sources(root) if s.grammar.family in _FAMILIES]
    found = [(s, b) for s in sources if s.grammar.language != "kotlin" for b in bindings_in(s)]
    with closing(Repository(root)) as repository:
        repository.scan()
        shuffled = random.Random(0).sample(found, len(found))
        trials = (_trial(repository, *each, checkers) for each in shuffled)
        yield from islice(filter(None, trials), count)


def _trial(
    repository: Repository, source: Source, binding: Binding, checkers: Checkers | None
) -> Trial | None:
    """None if the file's code never spells the name."""
    (start, end), code = binding.removed, source.code(without=("prose", "import"))
    use = re.compile(rf"(?<![\w$.])(?<!::){re.escape(binding.name)}(?![\w$])").search(code, end)
    if use is None or sum(each.name == binding.name for each in bindings_in(source)) > 1:
        return None
    text, shift = source.text[:start] + source.text[end:], end - start
    span = use.start() - shift, (text + "\n").index("\n", use.end() - shift)
    edit = repository.imports_needed(source.path, text, span)
    edited, language = edit.applied_to(text) if edit else text, source.grammar.language
    old, new = (
        {each[:2] for each in bindings_in(source_of(source.path, version, source.grammar))}
        for version in (text, edited)
    )
    outcome = "none" if edit is None else "same" if new - old == {binding[:2]} else "other"
    note = f"{source.path}: {binding[:2]} -> {new - old or (edit and edit.lines)}"
    errors = checkers.new_errors(language, source.path, edited) if edit and checkers else []
    return Trial(language, outcome, edited == source.text, errors, note)
