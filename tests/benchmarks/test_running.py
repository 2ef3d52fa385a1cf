"""The quality benchmark's runs, through the product's pipeline."""

import asyncio
import subprocess
import sys
from pathlib import Path

import pytest

import repofill
from benchmarks.quality.cases import Case, Kind, write_cases
from benchmarks.quality.making import make_cases
from benchmarks.quality.rows import ROWS
from benchmarks.quality.running import Trial, answer_hidden, run_trial
from benchmarks.quality.tables import read_results
from repofill.model.formats import spell
from repofill_index.repository import Repository
from tests.support.projects import write_files
from tests.support.scripted import ScriptedEngine

ANSWER = "only_in_the_answer = cart.total(secret_argument)"
PROJECT = f"""
    --- cart.py
    class Cart:
        def total(self, rate): ...
    --- other.py
    from main import Till
    --- main.py
    from cart import Cart

    class Till:
        def pay(self, cart: Cart):
            self.‸{ANSWER}
"""


def indexed(root):
    repository = Repository(root)
    repository.scan()
    return repository


def run(engine, repository, case, trial):
    with answer_hidden(repository, case) as cursor:
        return asyncio.run(run_trial(engine, repository, case, cursor, trial, frozenset()))


@pytest.fixture
def case(tmp_path):
    cursor = write_files(tmp_path, PROJECT)
    before, after = cursor.text.split(ANSWER)
    return Case("one", "shop", tmp_path, cursor.path, before, after, ANSWER, Kind.LINE)


@pytest.mark.parametrize("row", ROWS)
def test_the_answer_reaches_the_model_by_no_path(case, row):
    repository = indexed(case.root)

    def sources():
        outlines = repository.graph.outlines_at("other.py", "from main import Till\nTill().", 29)
        return [repr(outlines), repr(repository.similar.search("cart total self pay", limit=9))]

    # This also fills every cache with the file as it is on disk.
    assert all("only_in_the_answer" in source for source in sources())
    with answer_hidden(repository, case):
        assert not any("only_in_the_answer" in source for source in sources())
    engine = ScriptedEngine("pay()\n")
    run(engine, repository, case, Trial(row, 512, generates=True))
    assert engine.generations
    for generation in engine.generations:
        seen = spell(generation.prompt) + repr(generation.steering)
        assert "only_in_the_answer" not in seen
        assert "secret_argument" not in seen


@pytest.mark.slow
def test_recall_on_our_own_source_is_high_and_above_bm25():
    root = Path(repofill.__file__).parents[2]
    repository = indexed(root / "server")
    cases = make_cases(root / "server", "repofill", Kind.CROSS_FILE, 40, seed=0)

    def recall(row):
        results = [run(ScriptedEngine(""), repository, c, Trial(row, 256, False)) for c in cases]
        return sum(result.measures["recall"] for result in results) / len(results)

    assert len(cases) >= 30
    assert recall("steered") >= max(0.75, recall("bm25") + 0.1)


def test_an_interrupted_run_goes_on_where_it_stopped(case, test_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    (folder / "shop").symlink_to(case.root)
    write_cases(folder / "cases.jsonl", [case], {"shop": ""})
    out = folder / "results.jsonl"

    def run_rows(rows):
        command = [
            sys.executable,
            "-m",
            "benchmarks",
            "quality",
            "run",
            folder / "cases.jsonl",
            folder,
        ]
        command += ["--out", out, "--model", test_model, "--rows", rows, "--threads", "1"]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    run_rows("bm25")
    out.write_text(out.read_text() + '\n{"case": "one", "measures": {"recall": 1.0}')
    assert "| steered | 512 |" in run_rows("bm25,steered")
    assert [result.row for result in read_results(out)] == ["bm25", "steered"]
