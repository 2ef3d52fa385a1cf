"""Gives the share of true texts that come back whole from a perfect model, by language."""

import asyncio
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path

import click

from benchmarks.holes.cases import KINDS, Hole, cut_hole
from benchmarks.holes.running import MODES, fill, judge
from benchmarks.options import EXISTING
from benchmarks.report import share, table
from repofill_index.languages.registry import detect_language
from repofill_index.repository import Repository

_LANGUAGES = (
    "python,javascript,typescript,java,csharp,go,rust,c,cpp,html,css,json,yaml,toml,markdown,sql,"
    "shellscript,makefile,lua,ruby,php,kotlin,vue,svelte"
)
_MAX_DRAWS = 500


@click.command(help=__doc__)
@click.argument("checkouts", type=EXISTING, nargs=-1, required=True)
@click.option("--holes", default=50, help="Of each kind, in each language.")
@click.option("--languages", default=_LANGUAGES)
@click.option("--seed", default=0)
@click.option("--show", multiple=True, help="Print the holes that have this outcome.")
def main(
    checkouts: tuple[Path, ...], holes: int, languages: str, seed: int, show: tuple[str, ...]
) -> None:
    files: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for path, text in _files(checkouts):
        files[detect_language(path).name].append((path, text))
    rows = []
    total: Counter[tuple[str, str]] = Counter()
    names = [name for name in languages.split(",") if files[name]]
    for name in names:
        counts: Counter[tuple[str, str]] = Counter()
        for kind in KINDS:
            rng = random.Random(f"{seed} {name} {kind}")
            draws = (cut_hole(*rng.choice(files[name]), kind, rng) for _ in count())
            for hole in islice(filter(None, islice(draws, holes * _MAX_DRAWS)), holes):
                counts.update((mode, _outcome(hole, mode, show)) for mode in MODES)
        rows.append(_row(name, len(files[name]), counts))
        total += counts
    rows.append(_row("all", sum(len(files[name]) for name in names), total))
    print(table(["Language", "Files", "Holes", *MODES, "Spoiled"], rows))


def _files(checkouts: tuple[Path, ...]) -> Iterator[tuple[str, str]]:
    """The path and text of each file that the index would read, with secrets blanked."""
    for checkout in checkouts:
        repository = Repository(checkout)
        for file in sorted(checkout.rglob("*")):
            path = file.relative_to(checkout).as_posix()
            if not path.startswith(".git/") and file.is_file() and (text := repository.text(path)):
                yield path, text
        repository.close()


def _outcome(hole: Hole, mode: str, show: tuple[str, ...]) -> str:
    filled = asyncio.run(fill(hole, mode))
    outcome = judge(hole, filled)
    if outcome in show:
        cursor = hole.cursor
        got = filled[cursor.offset : len(filled) - len(hole.after) + len(cursor.tail)]
        print(f"{outcome}, {mode}, {hole.path}:{cursor.line}", end=" ")
        print(repr(f"{cursor.head}‸{hole.truth}‸{cursor.tail}"), "got", repr(got), flush=True)
    return outcome


def _row(name: str, files: int, counts: Counter[tuple[str, str]]) -> list[object]:
    holes = counts.total() // len(MODES)
    whole = (share(counts[mode, "whole"], holes - counts[mode, "too short"]) for mode in MODES)
    return [name, files, holes, *whole, sum(counts[mode, "spoiled"] for mode in MODES)]
