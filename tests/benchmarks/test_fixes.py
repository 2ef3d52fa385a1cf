import asyncio

import pytest

from benchmarks.fixes.cases import draw_cases
from benchmarks.fixes.running import run_case
from benchmarks.fixes.tables import tables
from repofill_index.search.encoder import load_encoder
from tests.support.history import FIXED_ORDERS, commit, commit_missing_await


@pytest.mark.slow
def test_only_earlier_commits_can_be_learned_from(tmp_path):
    commit(tmp_path, {"a.py": "old_one(x)\n", "b.py": "old_one(y)\n"})
    earlier = commit_missing_await(tmp_path)
    commit(tmp_path, {"a.py": "new_one(x)\n", "b.py": "new_one(y)\n", "orders.py": FIXED_ORDERS})
    commit(tmp_path, {"b.py": "new_one(y)\n" + "pass\n" * 9})
    cases = list(draw_cases(tmp_path, load_encoder("auto"), 2))
    assert [[fix.commit for fix in case.memory.fixes] for case in cases] == [[earlier]] * 3
    runs = [asyncio.run(run_case(case, None, compares=True)) for case in cases]
    results = [{"repository": "shop", **run} for run in runs]
    assert [result["places"]["hybrid"] for result in results] == [0, 0, 1]
    assert "| shop | 33.3% (1) | 100% " in tables(results)
