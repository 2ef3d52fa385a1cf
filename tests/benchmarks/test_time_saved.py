import gzip
import json

import pytest

from benchmarks.recordings import read_recording
from benchmarks.time_saved.costs import ByHand, Costs
from benchmarks.time_saved.retyping import retype
from benchmarks.time_saved.running import Contender, run_commits, run_recording
from benchmarks.time_saved.tasks import draw_in_turn
from benchmarks.time_saved.variants import program_for
from benchmarks.tools import Offer
from tests.support.history import commit

OLD = "def ship(order):\n    carrier = choose_carrier(order.weight, order.country)\n"
ADDED = "def quote(order):\n    carrier = choose_carrier(order.weight, order.country)"
NOVEL = "zebra = paint(white, black) + crossing * 2 - a - b"
NO_MODEL = Contender("none", program_for(is_unhurried=True), {"model": "none"})


class Scripted:
    """Offers the rest of a text, from the moment that its first letter has been typed."""

    def __init__(self, text):
        self.text = text

    def open(self, file, text, cursor): ...

    def replace(self, start, end, text): ...

    def ask(self, text, cursor):
        self.head = text[:cursor].rpartition("\n")[2]

    def suggestion(self, timeout):
        return Offer(self.text[len(self.head) :] if self.text.startswith(self.head or "?") else "")


def test_the_menu_finishes_only_a_long_name_that_it_knows():
    text = "a = choose_carrier(weight) or new_parcel or new_parcel"
    moves = ByHand(text, {"choose_carrier", "weight"}, Costs()).moves(len(text))
    assert [move.text for move in moves if move.is_menu] == ["ose_carrier", "_parcel"]


def test_a_changed_line_is_typed_in_place_and_a_new_one_from_the_line_above(tmp_path):
    commit(tmp_path, {"ship.py": f"{OLD}    gone = 1\n"})
    commit(
        tmp_path, {"ship.py": OLD.replace("order.weight", "order.weight * 2") + f"    {NOVEL}\n"}
    )
    [sitting] = draw_in_turn([tmp_path], 1)
    typed = [(t.before[-6:], t.text, t.after[:7]) for t in sitting.tasks if t.text]
    assert typed == [("weight", " * 2", ", order"), ("untry)", f"\n    {NOVEL}", "\n")]


@pytest.mark.parametrize(
    ("offered", "seconds_saved"),
    [
        (NOVEL, 0.18 * (len(NOVEL) - 2) - 0.7 - 0.01 * (len(NOVEL) - 1)),
        ("zebra = stripes", -0.7 - 0.01 * len("ebra = ")),
        ("zeb", 0),
    ],
    ids=["right", "wrong, and read once", "too short to read"],
)
def test_reading_is_paid_for(tmp_path, offered, seconds_saved):
    commit(tmp_path, {"new.py": "x = 1\n"})
    commit(tmp_path, {"new.py": f"x = 1\n{NOVEL}\n"})
    [sitting] = draw_in_turn([tmp_path], 1)
    tally = retype(Scripted(offered), tmp_path, sitting, set(), Costs(), real_time=False)
    assert tally.seconds_by_hand == pytest.approx(0.18 * (len(NOVEL) + 1))
    assert tally.seconds_by_hand - tally.seconds == pytest.approx(seconds_saved)


@pytest.mark.slow
def test_a_commit_is_retyped_in_the_tree_before_it(tmp_path):
    commit(tmp_path, {"ship.py": OLD, "new.py": "x = 1\n"})
    commit(tmp_path, {"ship.py": f"{OLD}{ADDED}\n"})
    commit(tmp_path, {"new.py": f"x = 1\n{NOVEL}\n", "copy.py": f"{NOVEL}\n"})
    sittings = draw_in_turn([tmp_path], 5)
    [(_, new), (_, known)] = run_commits(sittings, [NO_MODEL], Costs(), real_time=False)
    assert not any(each.is_right for each in new.shown)
    assert known.seconds < 0.8 * known.seconds_by_hand


@pytest.mark.slow
def test_a_recording_saves_the_keys_that_a_right_suggestion_covers(tmp_path):
    line = "let cursor = self.head.next_node + offset;\n"
    keys = [f"fn a() {{\n{line}}}\n" * 3 + "fn b() {\n", *line, *"}\nfn c"]
    starts = [len("".join(keys[:count])) for count in range(len(keys))]
    changes = [
        {"time": "2020-01-01T00:00:00+00:00", "patches": [[start, 0, key]]}
        for start, key in zip(starts, keys, strict=True)
    ]
    file = tmp_path / "rustcode.json.gz"
    file.write_bytes(gzip.compress(json.dumps({"txns": changes}).encode()))
    [(_, tally)] = run_recording(read_recording(file), [NO_MODEL], Costs(), real_time=False)
    assert tally.seconds_by_hand == pytest.approx(0.18 * len(keys))
    assert any(each.is_right for each in tally.shown)
    assert tally.seconds < tally.seconds_by_hand / 2
