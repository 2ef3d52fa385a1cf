"""How often what is shown is right, at each confidence threshold. Time plays no part."""

import asyncio
import json
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing, nullcontext
from dataclasses import asdict, dataclass
from pathlib import Path

import click

from benchmarks.options import over_cases
from benchmarks.quality.cases import Case
from benchmarks.quality.metrics import stands_verbatim
from benchmarks.quality.rows import ROWS
from benchmarks.quality.running import unsteered
from benchmarks.quality.setting_up import loaded_engine, prepared_cases, sampled_cases
from benchmarks.typing.script import is_right
from benchmarks.typing.typist import Typist
from repofill.context.cursor import Cursor
from repofill.model.engine import Engine, Generation, Step
from repofill.model.formats import Prompt
from repofill.settings import Settings
from repofill.suggest.completer import Completer
from repofill.workspace.document import Document, Project
from repofill_index.repository import Repository

THRESHOLDS = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8)
_MIN_COUNTED_CHARS = 4


@dataclass(slots=True)
class Line:
    """One line, typed once."""

    case: str
    row: str
    threshold: float
    verbatim: bool
    characters: int
    shown: int = 0
    right: int = 0
    saved: int = 0


@click.command()
@over_cases
@click.option("--out", type=Path, required=True, help="What it holds already is not run again.")
@click.option("--rows", default="steered,in-file")
@click.option("--plot", type=Path, help="Draw precision against coverage.")
def main(
    cases: Path,
    checkouts: Path,
    out: Path,
    model: str,
    rows: str,
    sample: int | None,
    threads: int | None,
    plot: Path | None,
) -> None:
    """Type each line of CASES key by key, accepting what is right."""
    names = rows.split(",")
    lines = [Line(**line) for line in json.loads(out.read_text())] if out.exists() else []

    async def run() -> None:
        done = {(line.case, line.row) for line in lines}
        chosen = sampled_cases(cases, checkouts, sample)
        left = [case for case in chosen if any((case.id, row) not in done for row in names)]
        async with loaded_engine(model, threads) as engine:
            for repository, case, _ in prepared_cases(left):
                for row in names:
                    if (case.id, row) not in done:
                        lines.extend(await _at_each_threshold(engine, repository, case, row))
                out.write_text(json.dumps(list(map(asdict, lines))))

    asyncio.run(run())
    for title, wanted in (
        ("All", (True, False)),
        ("Verbatim elsewhere", (True,)),
        ("Others", (False,)),
    ):
        _print_table(title, [line for line in lines if line.verbatim in wanted])
    if plot:
        _plot(lines, plot)


async def _at_each_threshold(
    engine: Engine, repository: Repository, case: Case, row: str
) -> list[Line]:
    texts = (
        repository.text(match.path) or ""
        for match in repository.similar.search(case.answer, limit=50)
    )
    verbatim = any(stands_verbatim(case.answer, text) for text in texts)
    remembering = _Remembering(engine)
    lines = []
    for threshold in THRESHOLDS:
        settings = Settings(context_tokens=512, min_confidence=threshold)
        document = Document(Project(repository), case.path, "", "", settings)
        line = Line(case.id, row, threshold, verbatim, len(case.answer))
        completer = Completer(lambda: remembering, gather=ROWS[row].gather(case), patient=True)
        with nullcontext() if ROWS[row].steered else unsteered():
            await _type(completer, document, case, line)
        lines.append(line)
    return lines


async def _type(completer: Completer, document: Document, case: Case, line: Line) -> None:
    """A suggestion that stays while its start is typed counts once."""
    typist = Typist(case.before, case.answer, case.after, seed=0, typo_chance=0)
    showing = ""
    while typist.remaining:
        found = await completer.suggest(document, Cursor(case.path, typist.text, typist.cursor))
        completer.stop()
        text = found[0].edit.text if found else ""
        right = is_right(text, typist.remaining)
        if len(text) >= _MIN_COUNTED_CHARS and text != showing[1:]:
            line.shown += 1
            line.right += right
        showing = text
        if right and len(text) > 1:
            # Accepting takes a key too.
            line.saved += len(text) - 1
            typist.accept(len(text))
            showing = ""
        else:
            typist.press()


class _Remembering:
    """The thresholds mostly ask the same questions, the lowest for the longest answer."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.info = engine.info
        self._steps: dict[Generation, list[Step]] = {}

    def count_tokens(self, prompts: Sequence[Prompt]) -> list[int]:
        return self._engine.count_tokens(prompts)

    async def generate(self, generation: Generation) -> AsyncGenerator[Step, None]:
        known = self._steps.setdefault(generation, [])
        for step in list(known):
            yield step
        skipped = len(known)
        async with aclosing(self._engine.generate(generation)) as steps:
            async for step in steps:
                if step.piece is not None and (skipped := skipped - 1) < 0:
                    known.append(step)
                    yield step


def _point(lines: list[Line], row: str, threshold: float) -> tuple[float, float, float]:
    """Precision, the share of lines with a suggestion, and the share of characters saved."""
    own = [line for line in lines if (line.row, line.threshold) == (row, threshold)]
    return (
        sum(line.right for line in own) / max(1, sum(line.shown for line in own)),
        sum(line.shown > 0 for line in own) / len(own),
        sum(line.saved for line in own) / sum(line.characters for line in own),
    )


def _print_table(title: str, lines: list[Line]) -> None:
    print(f"\n{title}: {len({line.case for line in lines})} lines\n")
    print(
        "| Row | Threshold | Precision | Lines with one | Characters saved |\n" + "| --- " * 5 + "|"
    )
    for row in dict.fromkeys(line.row for line in lines):
        for threshold in THRESHOLDS:
            cells = " | ".join(f"{share:.3f}" for share in _point(lines, row, threshold))
            print(f"| {row} | {threshold} | {cells} |")


def _plot(lines: list[Line], file: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6, 4), layout="constrained")
    axes = figure.subplots()
    for row in dict.fromkeys(line.row for line in lines):
        precision, coverage, _ = zip(*(_point(lines, row, t) for t in THRESHOLDS), strict=True)
        axes.plot(coverage, precision, marker="o", label=row)
        for threshold, place in zip(THRESHOLDS, zip(coverage, precision, strict=True), strict=True):
            axes.annotate(str(threshold), place, xytext=(4, 4), textcoords="offset points", size=8)
    axes.set(
        xlabel="Share of lines with a suggestion", ylabel="Share of suggestions that are right"
    )
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(file, dpi=110)


if __name__ == "__main__":
    main()
