"""Requests one after another, as typing makes them."""

import asyncio

from repofill.completion.completer import Completer
from repofill.model.formats import spell
from tests.support import clock
from tests.support.projects import applied, cursor_in, open_project
from tests.support.scripted import ScriptedEngine

SHOP = """
    --- prices.py
    def gross(net, rate):
        return net * rate
    --- main.py
    from prices import gross

    total = ‸
"""


def retype(document, text):
    cursor = cursor_in(text, document.path)
    document.text = cursor.text
    document.project.repository.set_buffer(document.path, cursor.text)
    return cursor


def test_typing_along_costs_no_model_work(tmp_path):
    document, cursor = open_project(tmp_path, SHOP)
    engine = ScriptedEngine('gross(net, "a") + 1\n')
    top = "from prices import gross\n\ntotal = "

    async def type_along():
        completer = Completer(lambda: engine)
        await completer.suggest(document, cursor)
        for line in ["g‸", "gross(‸)", 'gross(net, "‸")', 'gross(net, "a"‸)', "gro‸"]:
            now = retype(document, f"{top}{line}\n")
            [found] = await completer.suggest(document, now)
            assert applied(now, found.edit) == f'{top}gross(net, "a") + 1\n'
            assert completer.last.evaluated_tokens == 0
        assert len(engine.answers) == 1
        await completer.suggest(document, retype(document, f"{top}x‸\n"))
        assert len(engine.answers) == 2

    clock.run(type_along())


def test_nothing_is_served_from_an_old_state(tmp_path):
    document, cursor = open_project(tmp_path, SHOP)
    engine = ScriptedEngine("gross(net, rate)\n")

    async def change_things():
        completer = Completer(lambda: engine)
        await completer.suggest(document, cursor)
        document.project.repository.set_buffer("prices.py", "def gross(net, percent): ...\n")
        await completer.suggest(document, cursor)
        assert "percent" in spell(engine.answers[1].prompt)
        assert "rate" not in spell(engine.answers[1].prompt)
        nearby = retype(document, "from prices import gross\nnet = 5\ntotal = ‸\n")
        await completer.suggest(document, nearby)
        assert "net = 5" in spell(engine.answers[2].prompt)

    clock.run(change_things())


def test_a_key_ends_the_old_request_at_once_and_starts_on_the_next(tmp_path):
    document, cursor = open_project(tmp_path, SHOP)
    engine = ScriptedEngine("gross(net, rate)\n", seconds_a_step=0.02)

    async def interrupt():
        completer = Completer(lambda: engine)
        first = asyncio.create_task(completer.suggest(document, cursor))
        while not engine.said:
            await asyncio.sleep(0.001)
        typed = cursor.after_typing("1 + ")
        completer.note_typing(document, typed)
        assert await first == []
        assert "rate" not in engine.said
        await completer.rest()
        [found] = await completer.suggest(document, typed)
        assert found.edit.text == "gross(net, rate)"
        assert len(engine.answers) == 2

    clock.run(interrupt())


def test_at_the_deadline_a_block_is_its_complete_lines(tmp_path):
    document, cursor = open_project(tmp_path, "def f():\n    ‸\n")
    engine = ScriptedEngine("a = 1\n    b = 2\n    c = 3\n", seconds_a_step=1)
    [found] = clock.run(Completer(lambda: engine).suggest(document, cursor))
    assert found.edit.text == "a = 1"


def test_snippets_stay_while_typing_and_improve_in_a_pause(tmp_path):
    project = """
        --- post/mail.py
        def notify(user):
            outbox = connect_smtp_relay(relay_host, relay_port)
            outbox.deliver(user.address)
        --- main.py
        x = 1
        ‸
    """
    document, cursor = open_project(tmp_path, project)
    engine = ScriptedEngine("pass\n")

    async def pause():
        completer = Completer(lambda: engine)
        await completer.suggest(document, cursor)
        typed = retype(document, "x = 1\noutbox = connect_smtp_relay(relay_host, ‸)\n")
        await completer.suggest(document, typed)
        assert "relay_port" not in spell(engine.answers[-1].prompt)
        await completer.rest()
        assert len({generation.cache for generation in engine.generations}) == 2
        await completer.suggest(document, retype(document, typed.text.replace(" )", " r‸)")))
        assert "relay_port" in spell(engine.answers[-1].prompt)

    clock.run(pause())


def test_without_a_model_the_repository_answers(tmp_path):
    project = """
        --- mail.py
        def notify(user):
            outbox = connect(RELAY_HOST)
            outbox.deliver(user.address, retries=3)
        --- main.py
        def remind(user):
            outbox = connect(RELAY_HOST)
            outbox.del‸
    """
    document, cursor = open_project(tmp_path, project, min_confidence=0.82)

    async def ask():
        completer = Completer(lambda: None)
        [found] = await completer.suggest(document, cursor)
        assert (found.edit.text, found.source) == ("iver(user.address, retries=3)", "repository")
        assert await completer.suggest(document, retype(document, "def f():\n    outbox‸")) == []

    clock.run(ask())


def test_without_a_model_no_request_is_put_down_to_one(tmp_path):
    document, cursor = open_project(tmp_path, "x = ‸", min_confidence=0.82)

    async def ask_twice():
        completer = Completer(lambda: None)
        for _ in range(2):
            assert await completer.suggest(document, cursor) == []
            assert completer.last.source == "repository"

    clock.run(ask_twice())
