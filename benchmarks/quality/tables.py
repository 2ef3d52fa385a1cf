"""Results as Markdown tables and a plot. Rows are compared on the cases that all of them have."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import fmean

from benchmarks.quality.rows import ROWS
from benchmarks.quality.running import Result
from benchmarks.report import difference, mean, ratio, table, table_of_rows

BASELINE = "bm25"
_TITLES = {
    "exact_match": "EM",
    "edit_similarity": "ES",
    "identifier_f1": "Identifier F1",
    "first_name": "First name right",
    "recall": "Needed-name recall",
    "invented": "Invented names",
}
# The columns that compare a row with the baseline: each one's statistic and measure.
_COMPARISONS = {
    "EM gain": (difference, "exact_match"),
    "EM ratio": (ratio, "exact_match"),
    "ES gain": (difference, "edit_similarity"),
    "First name ratio": (ratio, "first_name"),
}

# Results by row and token budget, and then by case.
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
        yield _recall_table(model, _paired(own))
        generated = _paired([result for result in own if result.prediction is not None])
        if generated:
            yield _answer_table("All cases", generated)
        baseline = next((cases for key, cases in generated.items() if key[0] == BASELINE), {})
        verbatim = {case for case, result in baseline.items() if result.measures["verbatim"]}
        if 0 < len(verbatim) < len(baseline):
            yield _answer_table("Verbatim in BM25's snippets", _only(generated, verbatim))
            yield _answer_table("The others", _only(generated, baseline.keys() - verbatim))


def plot_recall(results: Sequence[Result], file: Path) -> None:
    from matplotlib.figure import Figure

    runs = _paired(results)
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for row in dict.fromkeys(row for row, _ in runs):
        budgets = [tokens for name, tokens in runs if name == row]
        recall = [fmean(_values(runs[row, tokens], "recall")) for tokens in budgets]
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


def _recall_table(model: str, runs: _Runs) -> str:
    budgets = sorted({tokens for _, tokens in runs})
    rows = {row: dict.fromkeys(map(str, budgets), "") for row, _ in runs}
    for (row, tokens), run in runs.items():
        rows[row][str(tokens)] = f"{mean(_values(run, 'recall')):.2f}"
    return f"\nNeeded-name recall, {len(run)} cases, {model}\n\n{table_of_rows('Row', rows)}"


def _answer_table(title: str, runs: _Runs) -> str:
    rows = []
    for (row, tokens), run in runs.items():
        cells = [format(fmean(_values(run, each)), _format_of(each)) for each in _TITLES]
        baseline = runs.get((BASELINE, tokens)) if row != BASELINE else None
        for compare, each in _COMPARISONS.values():
            found = baseline and compare(_values(run, each), _values(baseline, each))
            cells.append(format(found, _format_of(each)) if found else "")
        rows.append([row, tokens, *cells])
    titles = ["Row", "Tokens", *_TITLES.values(), *_COMPARISONS]
    return f"\n{title}: {len(run)} cases\n\n{table(titles, rows)}"


def _format_of(measure: str) -> str:
    return ".1f" if measure == "edit_similarity" else ".2f"
