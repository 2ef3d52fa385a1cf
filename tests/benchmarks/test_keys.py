import sys

import pytest

from benchmarks.keys.passages import draw_passages
from benchmarks.keys.running import Contender, run
from repofill.completion.suggestion import keys_for
from tests.support.history import commit

OLD = "def ship(order):\n    carrier = choose_carrier(order.weight, order.country)\n"
ADDED = "def quote(order):\n    carrier = choose_carrier(order.weight, order.country)"
PROGRAM = (sys.executable, "-P", "-m", "repofill")


@pytest.mark.slow
def test_a_passage_is_retyped_in_the_tree_before_its_commit(tmp_path):
    commit(tmp_path, {"ship.py": OLD, "new.py": "x = 1\n"})
    commit(tmp_path, {"ship.py": f"{OLD}{ADDED}\n"})
    novel = "zebra_crossing = paint(white_stripes, black_asphalt)"
    commit(tmp_path, {"new.py": f"x = 1\n{novel}\n", "copy.py": f"{novel}\n"})
    passages = draw_passages(tmp_path, 5)
    assert [(each.before, each.text) for each in passages] == [("x = 1\n", novel), (OLD, ADDED)]

    contender = Contender("none", PROGRAM, {"model": "none"})
    [(_, new), (_, known)] = run(passages, [contender], real_time=False, learning=True)
    assert (new.keys, new.pressed, new.right) == (len(novel), len(novel), 0)
    assert known.keys == keys_for(ADDED) == len(ADDED) - 4
    assert known.right
    assert known.pressed < known.keys / 2
