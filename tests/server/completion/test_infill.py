"""What a real infill model does, under the default settings: it stops, and it spells markers."""

import random
from contextlib import closing

import numpy as np
import pytest

from repofill.completion.completer import Completer
from repofill.model.engine import Hint, NextWord
from repofill.model.worker.constraint import Constraint
from repofill.model.worker.stopping import END_INDEX, softmax
from repofill.settings import Settings
from tests.support import clock
from tests.support.editing import editing
from tests.support.infill import SURE, UNSURE, InfillEngine, qwen
from tests.support.projects import open_project
from tests.support.vllm import MockVllm

DEFAULT = Settings().min_confidence
MARKERS = [
    "<|cursor|>",
    "<|cursor|",
    "<|user_cursor|>",
    "<fim_middle>",
    "<｜fim▁hole｜>",
    "<CURSOR>",
]
# A place, and a text without any of the markers' signs that may go there.
HOLES = [
    ("def pay(cart):\n    ‸\n", "total = cart.total()\n    return total"),
    ("print(‸)\n", "name, price"),
    ("total = ‸\n", "price * rate + fee"),
    ("send(‸to=buyer)\n", "parcel, "),
]
# What six other files have, and the same line with nothing missing at the cursor.
HABITS = [
    ("text = path.read_text(encoding='utf-8', errors='strict')", "encoding='utf-8', "),
    ("rows = cursor.fetch_rows(query, limit).sorted_by_name()", ".sorted_by_name()"),
    ("price = round_to_cents(net_price * tax_rate + shipping)", " * tax_rate"),
    ("relay = connect_relay(RELAY_HOST, RELAY_PORT, retries=3)", ", retries=3"),
]


def shown(document, cursor, engine):
    async def ask():
        completer = Completer(lambda: engine)
        found = await completer.suggest(document, cursor)
        completer.stop()
        return "".join(suggestion.edit.text for suggestion in found)

    return clock.run(ask())


def with_habit(line, part):
    others = "".join(f"--- other_{number}.py\n{line}\n" for number in range(6))
    return f"{others}--- main.py\n{line.replace(part, '‸')}\n"


@pytest.mark.parametrize("text", [text for text, _ in HOLES])
def test_a_marker_that_comes_first_shows_nothing(tmp_path, text):
    document, cursor = open_project(tmp_path, text, min_confidence=DEFAULT)
    assert shown(document, cursor, InfillEngine(cursor, "<|cursor|>")) == ""


@pytest.mark.slow
@pytest.mark.parametrize(("text", "code"), HOLES)
def test_wherever_the_gate_cuts_no_part_of_a_marker_is_shown(tmp_path, text, code):
    rng, lengths = random.Random(text), set()
    document, cursor = open_project(tmp_path, text)
    for seed in range(40):
        lead = code[: rng.choice([0, len(code), rng.randrange(len(code))])]
        says = lead + rng.choice(MARKERS) + rng.choice(["", "\n", code])
        least, most_tokens = rng.choice([DEFAULT, DEFAULT, 0.3, 0]), rng.choice([96, 96, 3, 6])
        document.settings = Settings(min_confidence=least, max_tokens=most_tokens)
        engine = InfillEngine(cursor, says, doubt=rng.choice([SURE, UNSURE]), seed=seed)
        found = shown(document, cursor, engine)
        assert lead.startswith(found), says
        lengths.add(len(found))
    assert len(lengths) > 1


@pytest.mark.parametrize("pieces", [5, 6, 7])
def test_a_marker_that_the_deadline_interrupts_is_not_shown(tmp_path, pieces):
    project = "--- a.py\nis_late = days_left + gap <limit\n--- main.py\nis_late = ‸"
    document, cursor = open_project(tmp_path, project, min_confidence=DEFAULT)
    engine = InfillEngine(cursor, "days_left + gap <|cursor|>", hangs_after=pieces, steers=False)
    assert shown(document, cursor, engine).strip() == "days_left + gap"


def test_a_file_that_spells_a_marker_may_get_it_again(tmp_path):
    document, cursor = open_project(tmp_path, 'A = "<|cursor|>"\nB = ‸', min_confidence=DEFAULT)
    assert shown(document, cursor, InfillEngine(cursor, '"<|cursor|>"\n')) == '"<|cursor|>"'


@pytest.mark.slow
@pytest.mark.parametrize(("line", "part"), HABITS)
def test_a_model_that_is_sure_that_nothing_is_missing_overrules_the_repository(
    tmp_path, line, part
):
    rng = random.Random(line)
    document, cursor = open_project(tmp_path, with_habit(line, part), min_confidence=DEFAULT)
    with closing(document.project):
        assert shown(document, cursor, None).strip()
        for seed in range(12):
            nothing, stop = rng.choice(["", "", "<|cursor|>"]), rng.uniform(0.91, 0.999)
            believes = {nothing: stop, part: 1 - stop}
            engine = InfillEngine(cursor, believes, seed=seed, steers=seed % 3 > 0)
            assert shown(document, cursor, engine) == "", believes


@pytest.mark.parametrize(("line", "part"), HABITS)
def test_the_repository_still_decides_what_a_model_is_unsure_of(tmp_path, line, part):
    document, cursor = open_project(tmp_path, with_habit(line, part), min_confidence=DEFAULT)
    found = shown(document, cursor, InfillEngine(cursor, {part: 0.3, "zq, ": 0.69, "": 0.01}))
    assert found.strip()
    assert part.startswith(found)


def test_before_code_the_repository_waits_for_the_model_past_the_deadline(tmp_path):
    document, cursor = open_project(tmp_path, with_habit(*HABITS[0]), min_confidence=DEFAULT)
    engine = InfillEngine(cursor, "")
    engine.reading_seconds = 2
    assert shown(document, cursor, engine) == ""


def test_a_line_that_the_repository_is_sure_of_costs_one_token(tmp_path):
    line, part = HABITS[1]
    document, cursor = open_project(tmp_path, with_habit(line, part), min_confidence=DEFAULT)
    engine = InfillEngine(cursor, part + "\n")
    assert shown(document, cursor, engine) == part
    assert engine.said in (".", ".sorted")


def test_mixing_leaves_the_sum_of_all_end_tokens_as_it_is():
    words, rng = qwen(), random.Random(0)
    [guessed] = words.tokenize(("encoding",))
    for _ in range(20):
        logits = np.random.default_rng(rng.randrange(99)).normal(size=len(words.pieces))
        logits[rng.sample(list(words.end_tokens), 3)] = [rng.uniform(5, 18) for _ in range(3)]
        logits[guessed] = rng.uniform(5, 15)
        logits = logits.astype(np.float32)
        hint = Hint((NextWord("encoding", rng.uniform(0.5, 0.999)),))
        _, chances = Constraint(words, [], None, None).choose(logits, hint, None)
        assert chances[END_INDEX] == pytest.approx(
            softmax(logits)[words.end_tokens].sum(), rel=1e-3
        )


def test_a_server_that_ends_its_answer_at_once_overrules_the_repository(tmp_path):
    line, part = HABITS[0]
    project = with_habit(line, part).replace("‸", "")
    with MockVllm() as server:
        for model, is_shown in [("none", True), (server.url, False)]:
            with editing(tmp_path, project, {"model": model}) as user:
                offset = user.open("main.py").index("errors")
                assert bool(user.editor.suggest(user.uri, offset)) == is_shown
