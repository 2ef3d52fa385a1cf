"""Ghost text holds still, and stays away while the user is busy with something else."""

import asyncio

import pytest

from repofill.completion.completer import Completer
from tests.support import clock
from tests.support.editing import editing
from tests.support.projects import open_project
from tests.support.scripted import ScriptedEngine

BODY = "def pay(prices):\n    rate = look_up(prices)\n    total = add_up(prices, rate)\n"
PROJECT = f"--- a.py\n{BODY}--- b.py\n{BODY}--- c.py\n{BODY.partition('    total')[0]}"


@pytest.mark.parametrize(
    ("keys", "is_shown"),
    [
        (["    t"], True),
        (["    t", "x", "\b"], False),
        (["    t", "x", "\b", "o"], True),
        (["    "], False),
        (["\b", "\n    "], True),
    ],
    ids=["typing", "a typo deleted", "typing on", "indenting", "a new line"],
)
def test_it_is_silent_while_deleting_or_indenting(tmp_path, keys, is_shown):
    with editing(tmp_path, PROJECT) as user:
        offset = len(user.open("c.py"))
        for key in keys:
            start, text = (offset - 1, "") if key == "\b" else (offset, key)
            user.editor.replace(user.uri, start, offset, text)
            offset = start + len(text)
        assert bool(user.editor.suggest(user.uri, offset)) == is_shown


def test_typing_along_keeps_the_rest_whatever_the_model_would_now_say(tmp_path):
    document, cursor = open_project(tmp_path, "x = ‸", min_confidence="auto")
    engine = ScriptedEngine("price * rate\n")

    async def type_along():
        completer = Completer(lambda: engine)
        for size in range(len("price * rate")):
            [found] = await completer.suggest(document, cursor.after_typing("price * rate"[:size]))
            assert found.edit.text == "price * rate"[size:]
            engine.says = "something + else\n"

    clock.run(type_along())


@pytest.mark.parametrize(("delay_ms", "seconds"), [("auto", 0), (400, 0.4)])
def test_a_delay_holds_back_new_text_and_not_the_rest_of_the_old(tmp_path, delay_ms, seconds):
    document, cursor = open_project(tmp_path, "x = ‸", min_confidence="auto", delay_ms=delay_ms)
    engine = ScriptedEngine("price * rate\n")

    async def waits():
        completer, time, found = Completer(lambda: engine), asyncio.get_running_loop().time, []
        for place in (cursor, cursor.after_typing("p")):
            started = time()
            completer.note_typing(document, place)
            assert await completer.suggest(document, place)
            found.append(time() - started)
        return found

    assert clock.run(waits()) == pytest.approx([seconds, 0], abs=0.001)
