"""Results as Markdown tables and a plot. Rows are compared on the cases that all of them have."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from benchmarks.quality.rows import ROWS
from benchmarks.quality.running import Result
from benchmarks.report import Estimate, difference, mean, ratio

BASELINE = "bm25"
_TITLES = {
    "exact_match": "EM",
    "edit_similarity": "ES",
    "identifier_f1": "Identifier F1",
    "first_name": "First name right",
    "recall": "Needed-name recall",
    "invented": "Invented names",
}

# By row and budget, then by case.
_Runs = dict[tuple[str, int], dict[str, Result]]


def read_results(file: Path) -> list[Result]:
    """A line that an interruption cut short is left out, and so is run again."""
    lines = file.read_text(encoding="utf-8").split("\n") if file.exists() else []
    results = []
    for line in lines:
        with suppress(json.JSONDecodeError):
            results.append(Result(**json.loads(line)))
    return results


def report(results: Sequence[Result]) -> Iterator[str]:
    for model in dict.fromkeys(result.model for result in results):
        own = [result for result in results if result.model == model]
        yield from _recall_table(model, _paired(own))
        generated = _paired([result for result in own if result.prediction is not None])
        if generated:
            yield from _answer_table("All cases", generated)
        baseline = next((cases for key, cases in generated.items() if key[0] == BASELINE), {})
        verbatim = {case for case, result in baseline.items() if result.measures["verbatim"]}
        if 0 < len(verbatim) < len(baseline):
            yield from _answer_table("Verbatim in BM25's snippets", _only(generated, verbatim))
            yield from _answer_table("The others", _only(generated, baseline.keys() - verbatim))


def plot_recall(results: Sequence[Result], file: Path) -> None:
    from matplotlib.figure import Figure

    runs = _paired(results)
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for row in dict.fromkeys(row for row, _ in runs):
        budgets = [tokens for name, tokens in runs if name == row]
        recall = [mean(_values(runs[row, tokens], "recall")).value for tokens in budgets]
        if len(budgets) > 1:
            axes.plot(budgets, recall, marker="o", label=row)
    budgets = sorted({tokens for _, tokens in runs})
    axes.set_xscale("log", base=2)
    axes.set_xticks(budgets, [f"{tokens:,}" for tokens in budgets])
    axes.set(xlabel="Tokens of snippets", ylabel="Needed-name recall", ylim=(0, 1))
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right center")
    figure.savefig(file, dpi=110)


def _paired(results: Sequence[Result]) -> _Runs:
    runs: _Runs = defaultdict(dict)
    for result in sorted(results, key=lambda r: (list(ROWS).index(r.row), r.tokens)):
        runs[result.row, result.tokens][result.case] = result
    return _only(runs, set.intersection(*map(set, runs.values()))) if runs else {}


def _only(runs: _Runs, cases: set[str]) -> _Runs:
    return {key: {case: run[case] for case in sorted(cases)} for key, run in runs.items()}


def _values(run: dict[str, Result], measure: str) -> list[float]:
    return [result.measures[measure] for result in run.values()]


def _recall_table(model: str, runs: _Runs) -> Iterator[str]:
    budgets = sorted({tokens for _, tokens in runs})
    yield f"\nNeeded-name recall, {len(next(iter(runs.values())))} cases, {model}\n"
    yield from _heading(["Row", *map(str, budgets)])
    for row in dict.fromkeys(row for row, _ in runs):
        found = [runs.get((row, tokens)) for tokens in budgets]
        yield _line([row, *(_shown(mean(_values(run, "recall"))) if run else "" for run in found)])


def _answer_table(title: str, runs: _Runs) -> Iterator[str]:
    yield f"\n{title}: {len(next(iter(runs.values())))} cases\n"
    compared = ["EM gain", "ES gain", "First name ratio"]
    yield from _heading(["Row", "Tokens", *_TITLES.values(), *compared])
    for (row, tokens), run in runs.items():
        cells = [_number(mean(_values(run, measure)).value, measure) for measure in _TITLES]
        if row != BASELINE and (baseline := runs.get((BASELINE, tokens))):
            for compare, measure in (
                (difference, "exact_match"),
                (difference, "edit_similarity"),
                (ratio, "first_name"),
            ):
                estimate = compare(_values(run, measure), _values(baseline, measure))
                cells.append(_shown(estimate, measure))
        yield _line([row, str(tokens), *cells, *[""] * (len(_TITLES) + len(compared) - len(cells))])


def _shown(estimate: Estimate, measure: str = "") -> str:
    value, low, high = (_number(n, measure) for n in (estimate.value, estimate.low, estimate.high))
    return f"{value} ({low} to {high})"


def _number(value: float, measure: str) -> str:
    return f"{value:.1f}" if measure == "edit_similarity" else f"{value:.2f}"


def _heading(titles: list[str]) -> list[str]:
    return [_line(titles), _line(["---"] * len(titles))]


def _line(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"
