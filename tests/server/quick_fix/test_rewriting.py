import asyncio
from dataclasses import replace

import pytest

from repofill.completion.completer import Completer
from repofill.model.formats import Marker
from repofill.quick_fix.finding import ask_model, find_fixes
from repofill.rewrite.patterns.target import Target
from tests.support import clock
from tests.support.history import NAMES, ORDERS, commit_missing_await, mined
from tests.support.projects import open_project
from tests.support.scripted import ScriptedEngine

TARGET = Target("orders.py", ORDERS, 2, 2, "never awaited <|fim_middle|>")


@pytest.fixture
def example(tmp_path):
    commit_missing_await(tmp_path)
    return find_fixes(mined(tmp_path), NAMES, TARGET).example


def saying(text):
    """Its other tries end in a syntax error."""
    return ScriptedEngine(lambda generation: " ?\n" if generation.avoid else text)


def lines_from(engine, example, target=TARGET):
    patches = clock.run(ask_model(engine, NAMES, target, example))
    return [patch.edit.lines for patch in patches]


def test_the_model_is_shown_the_pair_and_its_answer_is_indented(example):
    engine = ScriptedEngine("order = await client.get(number)\nand more\n")
    assert lines_from(engine, example) == [("    order = await client.get(number)",)]
    prompt = engine.answers[0].prompt
    assert prompt.count(Marker("<|fim_middle|>")) == 1
    text = "".join(part for part in prompt if isinstance(part, str))
    assert "# After:\nuser = await api.fetch_record(user_id)\n" in text and "never awaited" in text


@pytest.mark.parametrize(
    "says",
    [
        "order = client.fetch_record( number )\n",
        "order = await client.fetch_record(number\n",
        "order = await client.fetch_record(user_id)\n",
        'order = client.fetch_record(number, token="ghp_' + "a1B2c3D4e5F6g7H8i9J0k1L2" + '")\n',
        "order = client.fetch_record()\n",
        "order = client.fetch_record(number)  # await this\n",
        "order = client.fetch_record(number,);\n",
        'order = await client.fetch_record(number, "¤¤¤¤")\n',
    ],
    ids=[
        "no change",
        "a syntax error",
        "the other file's variable",
        "a key",
        "less",
        "a comment",
        "layout",
        "filler",
    ],
)
def test_what_the_model_may_not_say(example, says):
    assert lines_from(saying(says), example) == []


# The selected lines of a function, what the model says, and what they become.
REWRITES = {
    "a comment that the model leaves out": (
        "\torder = api.fetch(number)  # keep me ",
        "order = await api.fetch(number)",
        "\torder = await api.fetch(number)  # keep me ",
    ),
    "the model's own comments": (
        "\torder = api.fetch(number)#mine",
        "# Await it.\norder = await api.fetch(number)  # fixed",
        "\torder = await api.fetch(number)#mine",
    ),
    "spacing and quotes": (
        "\torder=api.fetch( number,'# a' )  ",
        'order = await api.fetch(number, "# a")',
        "\torder= await api.fetch( number,'# a' )  ",
    ),
    "lines that the model only reformats": (
        "\tif number>0 :  # a\n\t\t# b\n\t\tapi.fetch(number)\n\t\tlog('x',);",
        'if number > 0:\n    await api.fetch(number)\n    log("x")',
        "\tif number>0 :  # a\n\t\t# b\n\t\tawait api.fetch(number)\n\t\tlog('x',);",
    ),
    "a blank line": (
        "\tapi.fetch(number)\n \n\tlog(1)",
        "await api.fetch(number)\nlog(1)",
        "\tawait api.fetch(number)\n \n\tlog(1)",
    ),
    "the same code without its comment": ("\tapi.fetch(number)  # a", "api.fetch(number)", None),
    "a shorter string": ('\tapi.fetch("all of it")', 'api.fetch("all")', None),
    "a line that is lost": ("\tapi.fetch(number)\n\tlog(1)", "await api.fetch(number)", None),
    "a line that is pushed out": (
        "\tapi.fetch(number)\n\tlog(1)",
        "assert number\napi.fetch(number)\nlog(1)",
        None,
    ),
}


@pytest.mark.parametrize("name", REWRITES)
def test_the_model_changes_only_code(example, name):
    lines, says, becomes = REWRITES[name]
    head = "async def total(api, number):\n"
    target = Target("a.py", f"{head}{lines}\n", 2, 2 + lines.count("\n"))
    engine = saying(f"{says}\n")
    patches = clock.run(ask_model(engine, NAMES, target, example))
    results = [patch.edit.applied_to(target.text) for patch in patches]
    assert results == ([f"{head}{becomes}\n"] if becomes else [])


def test_a_block_that_the_model_adds_is_indented_as_the_file_is(example):
    guard = replace(example, before=("file.close()",), after=("if file:", "    file.close()"))
    target = Target("a.py", "def end(link):\n\tlink.close()  # a\n", 2, 2)
    engine = ScriptedEngine("if link:\n    link.close()\n")
    assert lines_from(engine, guard, target) == [("\tif link:", "\t\tlink.close()  # a")]


def test_a_line_with_a_secret_is_not_shown_to_the_model(example):
    engine, text = ScriptedEngine("x = 1\n"), 'password = "hunter2hunter2"\n'
    assert lines_from(engine, example, Target("a.py", text, 1, 1)) == engine.generations == []


def test_a_keystroke_takes_the_model_back(tmp_path, example):
    document, cursor = open_project(tmp_path, "total = ‸")
    engine = ScriptedEngine("order = await client.get(number)\n", seconds_a_step=0.01)
    completer = Completer(lambda: engine)

    async def type_meanwhile():
        asking = asyncio.create_task(completer.run_alone(ask_model(engine, NAMES, TARGET, example)))
        while not engine.said:
            await asyncio.sleep(0.001)
        engine.says = "5\n"
        [suggestion] = await completer.suggest(document, cursor)
        return suggestion.edit.text, await asking

    assert clock.run(type_meanwhile()) == ("5", None)
