"""The gate corrects itself by what is typed, and answers come before the next key."""

import ast
import json
import random
import re
from dataclasses import replace

import pytest

from benchmarks.editor import Editor
from repofill.completion.completer import Completer
from repofill.completion.confidence.calibration import Calibration, load_calibration
from repofill.completion.confidence.feedback import Feedback
from repofill.completion.confidence.gate import Gate
from repofill.completion.confidence.pace import Pace
from repofill.completion.continuation import Continuation
from repofill.completion.postprocess.edit import Edit
from repofill.completion.suggestion import Suggestion
from repofill.model.engine import Piece
from repofill.model.formats import LEFT_TO_RIGHT
from repofill.workspace.cursor import Cursor
from tests.support import clock
from tests.support.folders import cache_folder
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


def offer(text, chance=1.0):
    return Suggestion(Edit(text), "repository", chance)


def type_at(feedback, start, *texts):
    for text in texts:
        feedback.note_cursor(start.after_typing(text), 0)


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
        if cut := gate.best_cut(said, range(6, 37, 6)):
            feedback.note_shown(gate, start, offer(said.text[: cut.end], cut.chance), 0)
            outcomes.append(truth.startswith(said.text[: cut.end]))
        type_at(feedback, start, truth + "\nnext")
    # Nothing is shown that costs time even if reading is free, so a low aim is overshot.
    assert wanted - 0.05 < sum(outcomes) / len(outcomes) < max(wanted + 0.05, 0.82)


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
    feedback.note_shown(Gate(known, "", 0.8), start, offer("total"), 0)
    type_at(feedback, start, *typed)
    feedback.note_cursor(Cursor("b.py", "", 0), 0)
    caution = known.caution.get("", 0)
    assert verdict == ("wrong" if caution > 0 else "right" if caution < 0 else "unknown")


def first(root, project, engine, **settings):
    document, cursor = open_project(root, project, **{"min_confidence": "auto", **settings})
    found = clock.run(Completer(lambda: engine).suggest(document, cursor))
    return (found[0].edit.text, found[0].source) if found else None


def test_the_graph_vetoes_a_copied_member_that_does_not_exist(tmp_path):
    assert first(tmp_path, CART.replace("KIND", "Other"), None)[0] == "cart.grand_sum())"
    assert first(tmp_path, CART.replace("KIND", "Cart"), None) is None


def test_a_line_that_the_repository_is_sure_of_costs_a_left_to_right_model_no_work(tmp_path):
    engine = ScriptedEngine("urns)\n")
    engine.info = replace(engine.info, format=LEFT_TO_RIGHT)
    found = first(tmp_path, f"--- a.py\n{EXAMPLE}--- main.py\n{TYPED[:-2]}‸", engine)
    assert (found, engine.generations) == (("etries=3)", "repository"), [])


@pytest.mark.parametrize(("chance", "is_shown"), [(0.9, False), (0.2, True)])
def test_the_repository_stands_in_for_a_server_only_where_that_is_unsure(
    tmp_path, chance, is_shown
):
    engine = ScriptedEngine([("0", chance), (")\n", 1)])
    engine.info = replace(engine.info, steers=False)
    assert bool(first(tmp_path, CART.replace("KIND", "Other"), engine)) == is_shown


def test_a_slow_model_is_not_waited_for(tmp_path):
    engine = ScriptedEngine("price * rate + fee + tip\n", seconds_a_step=0.3)
    text, source = first(tmp_path, "x = ‸", engine)
    assert source == "model"
    assert "price * rate + fee".startswith(text)


def test_lines_that_are_sure_come_together_up_to_the_blocks_end(tmp_path):
    engine = ScriptedEngine("1\n    b = 2\nc = 3\n")
    assert first(tmp_path, "def f():\n    a = ‸\n", engine)[0] == "1\n    b = 2"


def test_a_cut_never_starts_to_repeat_the_line_below(tmp_path):
    says = [("1 + 2 + 3 + 4", 1), ("\n", 1), ("total", 1), (" =", 1), (" count", 0.01)]
    assert first(tmp_path, "a = ‸\ntotal = 5\n", ScriptedEngine(says))[0] == "1 + 2 + 3 + 4"


def test_a_text_whose_first_letter_is_unsure_waits_for_that_letter(tmp_path):
    rest = [("rice * rate + fee", 1), ("\n", 1)]
    assert first(tmp_path, "x = ‸", engine := ScriptedEngine([("p", 0.6), *rest])) is None
    assert engine.said == "p"
    assert first(tmp_path, "x = p‸", ScriptedEngine(rest))[0] == "rice * rate + fee"


@pytest.mark.parametrize(
    ("says", "is_shown"), [("a + b", False), ("a + b * c", True), ("shipping_address", False)]
)
def test_what_is_as_quick_to_type_or_to_take_from_the_menu_is_not_shown(tmp_path, says, is_shown):
    head = "x = shi" if "_" in says else "x = "
    engine = ScriptedEngine(says.removeprefix(head[4:]) + "\n")
    assert bool(first(tmp_path, f"{head}‸", engine)) == is_shown


@pytest.mark.parametrize("seed", range(4))
def test_a_suggestion_ends_in_no_word_and_leaves_nothing_open(tmp_path, seed):
    line, rng, ends = (
        "sum_up(order.lines, \"net price\") + rates['vat'] * 2 + extra",
        random.Random(seed),
        set(),
    )
    pieces = re.findall(r"[a-z]{1,3}|.", line)
    for unsure in rng.sample(range(len(pieces)), 14):
        says = [(piece, 0.01 if n == unsure else 1) for n, piece in enumerate([*pieces, "\n"])]
        if found := first(tmp_path, "x = ‸", ScriptedEngine(says)):
            ast.parse(found[0])
            assert not re.fullmatch(r"\w\w", line[len(found[0]) - 1 :][:2])
            ends.add(len(found[0]))
    assert len(ends) > 1


def test_a_header_ends_before_a_brace_that_nothing_would_close(tmp_path):
    says = [("if (order.isPaid())", 1), (" {", 1), ("\n", 1), ("    ship();", 0.01)]
    assert first(tmp_path, "--- a.js\n‸\n", ScriptedEngine(says))[0] == "if (order.isPaid())"


@pytest.mark.parametrize(
    ("sure", "shown"), [("<string", "new SortedList"), ("<string>(", "new SortedList<string>")]
)
def test_type_arguments_come_whole_or_not_at_all(tmp_path, sure, shown):
    rest = "<string>(size);\n".removeprefix(sure)
    says = [(f"new SortedList{sure}", 1), (rest, 0.01)]
    assert first(tmp_path, "--- A.cs\nvar all = ‸\n", ScriptedEngine(says))[0] == shown


def test_a_copied_line_is_not_ended_in_front_of_code(tmp_path):
    rule = "p {\n  margin-bottom: 15px auto 15px auto;\n}\n"
    found = first(tmp_path, f"--- a.css\n{rule * 6}p {{\n  margin-bottom‸ 30px;\n}}\n", None)
    assert found is None or ";" not in found[0]


def test_a_line_starts_like_its_sibling_and_is_no_copy_of_it(tmp_path):
    line = "    check = response.headers.media_type + suffix\n"
    text, _ = first(tmp_path, f"def test_it():\n{line * 3}    check = r‸\n", None)
    assert text == "esponse.headers.media_type"


@pytest.mark.parametrize(("seconds", "least", "most"), [(0.9, 1, 1.1), (2, 1.8, 2.4), (60, 3, 4)])
def test_the_time_to_read_is_learned_from_accepts(seconds, least, most):
    known, feedback, start = Calibration(), Feedback(lambda: None), Cursor("a.py", "x =", 3)
    for _ in range(40):
        feedback.note_shown(Gate(known, ""), start, offer(" price * rate + fee"), 100)
        feedback.note_cursor(start.after_typing(" price * rate + fee"), 100 + seconds)
        feedback.note_cursor(Cursor("b.py", "", 0), 200)
    assert least <= known.pace.reading_factor <= most


def test_someone_who_keeps_jumping_away_is_shown_only_long_texts_until_they_stay():
    gate, feedback, start = Gate(Calibration(), ""), Feedback(lambda: None), Cursor("a.py", "x", 1)
    short, long = (Continuation.of([Piece(" + a" * count, 0.97)]) for count in (3, 12))

    def shown_after(*typed):
        for _ in range(30):
            feedback.note_shown(gate, start, offer(long.text, 0.97), 0)
            type_at(feedback, start, *typed)
            feedback.note_cursor(Cursor("b.py", "", 0), 0.9)
        return [bool(gate.best_cut(said, [len(said.text)])) for said in (short, long)]

    assert shown_after() == [False, True]
    assert shown_after(long.text) == [True, True]


def test_a_crumb_is_not_shown_for_the_sake_of_code_that_follows_the_cursor(tmp_path):
    engine = ScriptedEngine([("nal class Limits", 1), (" {", 0.01)])
    assert first(tmp_path, "--- A.java\npublic fi‸ class Limits extends Base {}\n", engine) is None


def test_a_slow_reader_or_a_fast_typist_is_shown_less():
    said = Continuation.of([Piece("a + b * c + d", 0.97)])
    paces = Pace(), Pace(reading_factor=3), Pace()
    for gap in [0.06, 0.07, 3] * 30:
        paces[2].learn_from_key(gap)
    assert paces[2].key_seconds == pytest.approx(0.065, abs=0.01)
    shown = [bool(Gate(Calibration(pace=pace), "").best_cut(said, [13])) for pace in paces]
    assert shown == [True, False, False]


@pytest.mark.slow
def test_what_is_learned_is_kept_as_numbers_and_damage_is_a_fresh_start(tmp_path):
    file, root = cache_folder() / "calibration.json", tmp_path / "shop"
    root.mkdir()
    (root / "mail.py").write_text(EXAMPLE)
    with Editor([root], {"model": "none", "min_confidence": 0.8}) as editor:
        editor.settle()
        uri = editor.open(root / "main.py", typed := TYPED.removesuffix("et"))
        for offset, key in enumerate("eturned_value)", len(typed)):
            editor.suggest(uri, offset)
            editor.replace(uri, offset, offset, key)
        editor.call("shutdown", None)
    assert load_calibration().caution[""] > 0
    assert json.loads(file.read_text()).keys() == Calibration.model_fields.keys()
    assert not any(word in file.read_text() for word in ("relay", "ries", "urned", "main"))
    file.write_text(file.read_text().replace("[", "[NaN, ", 1))
    assert load_calibration() == Calibration()
