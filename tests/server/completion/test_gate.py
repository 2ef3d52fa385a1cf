"""The gate corrects itself by what is typed, and answers come before the next key."""

import json
import random
from dataclasses import replace

import pytest

from benchmarks.editor import Editor
from repofill.completion.completer import Completer
from repofill.completion.confidence.calibration import Calibration, load_calibration
from repofill.completion.confidence.feedback import Feedback
from repofill.completion.confidence.gate import Gate
from repofill.completion.continuation import Continuation
from repofill.model.engine import Piece
from repofill.model.formats import LEFT_TO_RIGHT
from repofill.workspace.cursor import Cursor
from tests.support import clock
from tests.support.projects import open_project
from tests.support.scripted import ScriptedEngine
from tests.support.servers import EXAMPLE, TYPED

CART = """
    --- cart.py
    class Cart:
        def total(self): ...
    --- basket.py
    def pay(cart):
        amount_due = round_to_cents(cart.grand_sum())
    --- main.py
    from cart import Cart

    def pay(cart: KIND):
        amount_due = round_to_cents(‸
"""


def type_at(feedback, start, *texts):
    for text in texts:
        feedback.note_cursor(start.after_typing(text))


@pytest.mark.parametrize("power", [0.15, 1, 4], ids=["too sure", "honest", "too unsure"])
@pytest.mark.parametrize("wanted", [0.7, 0.82, 0.9])
def test_precision_comes_close_to_what_is_wanted_in_300_suggestions(power, wanted):
    rng, feedback, outcomes = random.Random(0), Feedback(lambda: None), []
    gate, start = Gate(Calibration(), "skewed", wanted), Cursor("a.py", "x =", 3)
    while len(outcomes) < 300:
        chances = [rng.betavariate(1.2, 0.45) for _ in range(6)]
        truth = "".join(" right" if rng.random() < chance else " wrong" for chance in chances)
        said = Continuation.of([Piece(" right", chance**power) for chance in chances])
        feedback.note_predicted(gate, start, said)
        if cuts := gate.cuts(said):
            feedback.note_shown(gate, start, said.text[: cuts[0].end])
            outcomes.append(truth.startswith(said.text[: cuts[0].end]))
        type_at(feedback, start, truth + "\nnext")
    assert abs(sum(outcomes) / len(outcomes) - wanted) < 0.05


@pytest.mark.parametrize(
    ("typed", "verdict"),
    [
        (["total", "total + 1"], "right"),
        (["t", "tp", "t", "total", "total + 1"], "right"),
        (["total", "", "s", "subtotal"], "wrong"),
        (["to", "tot"], "unknown"),
    ],
    ids=["taken", "a typo corrected", "taken and undone", "left"],
)
def test_a_suggestion_is_judged_by_what_stays(typed, verdict):
    known, feedback, start = Calibration(), Feedback(lambda: None), Cursor("a.py", "x = \n", 4)
    feedback.note_shown(Gate(known, "", 0.8), start, "total")
    type_at(feedback, start, *typed)
    feedback.note_cursor(Cursor("b.py", "", 0))
    caution = known.caution.get("", 0)
    assert verdict == ("wrong" if caution > 0 else "right" if caution < 0 else "unknown")


def first(root, project, engine, **settings):
    document, cursor = open_project(root, project, **{"min_confidence": 0.82, **settings})
    found = clock.run(Completer(lambda: engine).suggest(document, cursor))
    return (found[0].edit.text, found[0].source) if found else None


def test_the_graph_vetoes_a_copied_member_that_does_not_exist(tmp_path):
    assert first(tmp_path, CART.replace("KIND", "Other"), None)[0] == "cart.grand_sum())"
    assert "grand" not in first(tmp_path, CART.replace("KIND", "Cart"), None)[0]


def test_a_line_that_the_repository_is_sure_of_costs_a_left_to_right_model_no_work(tmp_path):
    engine = ScriptedEngine("urns)\n")
    engine.info = replace(engine.info, format=LEFT_TO_RIGHT)
    found = first(tmp_path, f"--- a.py\n{EXAMPLE}--- main.py\n{TYPED}‸", engine)
    assert (found, engine.generations) == (("ries=3)", "repository"), [])


def test_a_slow_model_is_not_waited_for(tmp_path):
    engine = ScriptedEngine("price * rate + fee + tip\n", seconds_a_step=0.3)
    text, source = first(tmp_path, "x = ‸", engine)
    assert source == "model"
    assert "price * rate + fee".startswith(text)


def test_lines_that_are_sure_come_together_up_to_the_blocks_end(tmp_path):
    engine = ScriptedEngine("1\n    b = 2\nc = 3\n")
    assert first(tmp_path, "def f():\n    a = ‸\n", engine)[0] == "1\n    b = 2"


def test_a_cut_never_starts_to_repeat_the_line_below(tmp_path):
    says = [("1 + 2", 1), ("\n", 1), ("total", 1), (" =", 1), (" count", 0.01)]
    assert first(tmp_path, "a = ‸\ntotal = 5\n", ScriptedEngine(says))[0] == "1 + 2"


@pytest.mark.parametrize(("passed_over_right", "rest"), [(0.5, "rice * rate"), (0.01, "rice")])
def test_typing_along_keeps_a_suggestion_unless_this_user_never_does_so(
    tmp_path, passed_over_right, rest
):
    document, cursor = open_project(tmp_path, "x = ‸", min_confidence=0.7)
    engine = ScriptedEngine([("price", 1), (" *", 0.93), (" rate", 1), (" +", 0.01)])

    async def type_along():
        known = Calibration(passed_over_right=passed_over_right)
        completer = Completer(lambda: engine, calibration=known)
        [found] = await completer.suggest(document, cursor)
        assert found.edit.text == "price * rate"
        engine.says[0] = ("rice", 1)
        [found] = await completer.suggest(document, cursor.after_typing("p"))
        assert found.edit.text == rest

    clock.run(type_along())


@pytest.mark.slow
def test_what_is_learned_is_kept_as_numbers_and_damage_is_a_fresh_start(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    file, root = tmp_path / "cache/repofill/calibration.json", tmp_path / "shop"
    root.mkdir()
    (root / "mail.py").write_text(EXAMPLE)
    with Editor([root], {"model": "none"}) as editor:
        editor.settle()
        uri = editor.open(root / "main.py", TYPED)
        for offset, key in enumerate("urned_value)", len(TYPED)):
            editor.suggest(uri, offset)
            editor.replace(uri, offset, offset, key)
        editor.call("shutdown", None)
    assert load_calibration().caution[""] > 0
    assert json.loads(file.read_text()).keys() == Calibration.model_fields.keys()
    assert not any(word in file.read_text() for word in ("relay", "ries", "urned", "main"))
    file.write_text(file.read_text().replace("[", "[NaN, ", 1))
    assert load_calibration() == Calibration()
