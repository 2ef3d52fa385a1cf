"""What is shown, what is held back, and which names are let through."""

import pytest

from repofill.completion.completer import Completer
from repofill.model.formats import spell
from tests.support import clock
from tests.support.projects import open_project
from tests.support.scripted import ScriptedEngine

CART = """
    --- cart.py
    class Cart:
        def total(self): ...
        def to_json(self): ...
    --- main.py
    from cart import Cart

    def pay(cart: Cart):
        LINE
"""


def suggest(root, project, engine, *, manual=False, **settings):
    document, cursor = open_project(root, project, **settings)
    found = clock.run(Completer(lambda: engine).suggest(document, cursor, manual=manual))
    return [suggestion.edit.text for suggestion in found]


UNSURE = [("price", 0.95), (" * amount", 0.95), (" *", 1), (" rate", 0.2), (" + fee\n", 1)]
WHOLE = "price * amount * rate + fee"


@pytest.mark.parametrize(
    ("least", "shown"),
    [(0, [WHOLE]), ("auto", ["price * amount"]), (0.82, ["price * amount"]), (0.99, [])],
)
def test_a_suggestion_is_cut_to_its_confident_part(tmp_path, least, shown):
    engine = ScriptedEngine(UNSURE)
    assert suggest(tmp_path, "x = ‸", engine, min_confidence=least) == shown
    assert least != 0.99 or "fee" not in engine.said


@pytest.mark.parametrize(
    ("text", "says", "shown"),
    [
        ("x = 1\n‸", "y = * = 2\n", False),
        ("x = ‸", "1 2 3\n", False),
        ("x = ‸", "1 + 2\n", True),
        ("def f():\n    x = 1\n    ‸", "try:\n", True),
        ("def broken(:\n    pass\n\nx = ‸\n", "1 + 2\n", True),
        ("f(\n    a,\n    ‸\n)\n", "b,\n", True),
    ],
)
def test_one_that_adds_a_syntax_error_is_dropped(tmp_path, text, says, shown):
    assert bool(suggest(tmp_path, text, ScriptedEngine(says), min_confidence=0.1)) == shown


@pytest.mark.parametrize(
    ("line", "says", "shown"),
    [
        ("‸", "public void run()\n    {\n", ["public void run()"]),
        ("‸", [("int size", 1.0), (" = count", 1.0), (" * 2", 0.01)], ["int size = count"]),
        ("‸", "public void ) run(;\n", []),
    ],
)
def test_a_line_that_only_lacks_its_block_or_its_end_is_shown(tmp_path, line, says, shown):
    project = f"--- A.java\nclass A {{\n    int a;\n    {line}\n}}\n"
    assert suggest(tmp_path, project, ScriptedEngine(says), min_confidence=0.1) == shown


def test_the_repository_goes_on_from_the_same_place_in_a_line(tmp_path):
    line = "self.total_price = self."
    project = f"--- a.py\n{line}net + tax\n--- main.py\n{line}‸"
    assert suggest(tmp_path, project, None) == ["net + tax"]


def test_the_repository_does_not_end_a_long_body_on_a_header(tmp_path):
    header = "def recalculate_all_the_totals(order, customer, discounts):\n    order."
    steps = "".join(f"step_{number}()\n    " for number in range(11))
    project = f"--- a.py\n{header}{steps}if late:\n        warn()\n--- main.py\n{header[:-6]}‸"
    [found] = suggest(tmp_path, project, None, max_tokens=70)
    assert found.count("\n") > 1
    assert f"order.{steps}".startswith(found + "\n")


def test_a_manual_request_answers_however_unsure_with_distinct_candidates(tmp_path):
    def says(generation):
        return {None: UNSURE, " rate": " tax\n"}.get(generation.avoid, "price * amount * tax\n")

    found = suggest(tmp_path, "x = ‸", ScriptedEngine(says), manual=True, min_confidence=0.95)
    assert found == [WHOLE, "price * amount * tax"]


def steerable(free):
    return ScriptedEngine(
        lambda g: min(g.steering.endings - {""}, key=len) + "()\n" if g.steering else free
    )


def test_decoding_is_held_to_real_members_at_no_cost_in_the_prompt(tmp_path):
    engine = steerable("sum()\n")
    assert suggest(tmp_path, CART.replace("LINE", "x = cart.to‸"), engine) == ["tal()"]
    [generation] = engine.answers
    assert (generation.steering.endings, generation.steering.strict) == ({"tal", "_json"}, True)


def test_a_member_invented_further_on_is_written_again(tmp_path):
    engine = steerable("cart.get_sum()\n")
    assert suggest(tmp_path, CART.replace("LINE", "x = ‸"), engine) == ["cart.total()"]
    assert spell(engine.answers[1].prompt).endswith("x = cart.")


def test_a_name_that_the_user_has_started_is_theirs_to_finish(tmp_path):
    assert suggest(tmp_path, CART.replace("LINE", "x = cart.ref‸"), steerable("und()\n")) == [
        "und()"
    ]


def test_a_new_member_may_be_assigned_but_not_called(tmp_path):
    project = CART.replace("LINE", "cart.‸")
    assert suggest(tmp_path, project, steerable("paid = True\n")) == ["paid = True"]
    assert suggest(tmp_path, project, steerable("pay()\n")) == ["total()"]
