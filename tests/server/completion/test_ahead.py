"""Work that is done before it is asked for."""

import asyncio
from dataclasses import replace

from repofill.completion.completer import Completer
from repofill.model.formats import spell
from repofill.model.tokenizing import estimate_tokens
from repofill_index.ngram.predictor import Predictor
from tests.support import clock
from tests.support.projects import open_project
from tests.support.scripted import ScriptedEngine

LONG = "".join(f"value_{n} = compute({n})\n" for n in range(200))


def sizes(engine):
    return [estimate_tokens(spell(generation.prompt)) for generation in engine.answers]


async def answer_and_rest(completer, document, cursor):
    assert await completer.suggest(document, cursor)
    await completer.rest()


def test_a_slow_model_answers_from_a_short_prompt_and_grows_it_for_one_who_stays(tmp_path):
    document, cursor = open_project(tmp_path, LONG + "x = ‸\n" + LONG)
    engine = ScriptedEngine("1\n", pace=0.01)

    async def jump():
        completer = Completer(lambda: engine)
        await answer_and_rest(completer, document, cursor)
        await answer_and_rest(completer, document, cursor.after_typing("2 + "))
        short, *_, middle = sizes(engine)
        assert short < 130 < middle < 500
        await asyncio.sleep(30)
        await answer_and_rest(completer, document, cursor.after_typing("2 + 3 + "))
        assert sizes(engine)[-1] > 500

    clock.run(jump())


def test_after_a_small_move_the_full_prompt_comes_back_with_no_middle_one(tmp_path):
    document, cursor = open_project(tmp_path, LONG + "x = ‸\n" + LONG)
    engine = ScriptedEngine("1\n", pace=0.01)

    async def move():
        completer = Completer(lambda: engine)
        await answer_and_rest(completer, document, cursor)
        await asyncio.sleep(30)
        await answer_and_rest(completer, document, cursor)
        assert len(set(sizes(engine))) == 3
        engine.generations.clear()
        below = cursor.text.index("\n", cursor.offset + 1)
        await completer.suggest(document, replace(cursor, offset=below))
        await completer.rest()

    clock.run(move())
    short, full, *_ = sizes(engine)
    assert short < 130 < 500 < full


def test_auto_budgets_follow_the_measured_speed(tmp_path):
    document, cursor = open_project(tmp_path, LONG + "x = ‸\n" + LONG)

    def prompt_size(pace):
        engine = ScriptedEngine("1\n", pace=pace)
        clock.run(Completer(lambda: engine).suggest(document, cursor, manual=True))
        return sizes(engine)[0]

    assert prompt_size(0.0001) > 2 * prompt_size(0.005) > 4 * prompt_size(0.1)


def test_asking_again_finds_what_the_first_answer_mentions(tmp_path):
    project = """
        --- post/mail.py
        def notify(user):
            outbox = connect_smtp_relay(relay_host, relay_port)
        --- main.py
        x = 1
        ‸
    """
    document, cursor = open_project(tmp_path, project)
    call = "{} = connect_smtp_relay(relay_host, {})\n"
    engine = ScriptedEngine(
        lambda g: call.format(
            *("smtp", "relay_port") if "mail.py" in spell(g.prompt) else ("outbox", 25)
        )
    )

    async def pause():
        completer = Completer(lambda: engine)
        [first] = await completer.suggest(document, cursor)
        await completer.rest()
        assert len(engine.answers) == 1
        second, *_ = await completer.suggest(document, cursor, manual=True)
        assert ("25" in first.edit.text, "relay_port" in second.edit.text) == (True, True)

    clock.run(pause())


def test_edits_alone_only_warm_the_prompt_and_nothing_when_switched_off(tmp_path):
    async def edit(**settings):
        document, cursor = open_project(tmp_path, "x = ‸", **settings)
        engine = ScriptedEngine("1\n")
        completer = Completer(lambda: engine)
        completer.note_typing(document, cursor)
        await completer.rest()
        return [generation.max_tokens for generation in engine.generations]

    assert clock.run(edit()) == [0]
    assert clock.run(edit(enabled=False)) == []


def test_a_part_that_was_cut_short_is_followed_by_more(tmp_path):
    document, cursor = open_project(tmp_path, "‸", max_tokens=7)
    engine = ScriptedEngine("run(a) + (\n b + c + d)\n")

    async def accept():
        completer = Completer(lambda: engine)
        [found] = await completer.suggest(document, cursor)
        engine.says = " + b\n"
        [more] = await completer.suggest(document, cursor.after_typing(found.edit.text))
        assert (found.edit.text, more.edit.text) == ("run(a)", " + b")

    clock.run(accept())


def test_typing_along_text_that_was_not_shown_needs_no_new_answer(tmp_path):
    document, cursor = open_project(tmp_path, "x = ‸", min_confidence="auto")
    engine = ScriptedEngine([("price", 0.1), ("\n", 1)])

    async def answers_after(*texts):
        completer = Completer(lambda: engine)
        engine.generations.clear()
        for typed in texts:
            assert not await completer.suggest(document, cursor.after_typing(typed))
        return len(engine.answers)

    assert clock.run(answers_after("", "c", "co")) == 3
    engine.says = [("price", 1), ("\n", 1)]
    assert clock.run(answers_after("", "p", "pr", "pri")) == 1


def test_the_model_goes_on_from_what_has_proved_right(tmp_path):
    document, cursor = open_project(tmp_path, "x = ‸", min_confidence="auto")
    engine = ScriptedEngine([("price", 0.3), (" * rate + fee\n", 1)])

    async def type_along():
        completer = Completer(lambda: engine)
        assert not await completer.suggest(document, cursor)
        engine.says = " * rate + fee\n"
        [found] = await completer.suggest(document, cursor.after_typing("p"))
        assert found.edit.text == "rice * rate + fee"
        assert "x = price" in spell(engine.answers[-1].prompt)

    clock.run(type_along())


def test_with_no_model_the_likeliest_next_key_is_answered_ahead(tmp_path, monkeypatch):
    calls = ["choose_carrier(order, 1)", "pack_parcel(box, tape, label)"] * 4
    others = "".join(f"--- {n}.py\nimport os\nx = {call}\n" for n, call in enumerate(calls))
    project = f"{others}--- main.py\nimport os\nx = ‸"
    document, cursor = open_project(tmp_path, project, min_confidence="auto")

    async def type_on():
        completer = Completer(lambda: None)
        assert not await completer.suggest(document, cursor)
        await completer.rest()
        monkeypatch.setattr(Predictor, "options", None)
        [found] = await completer.suggest(document, cursor.after_typing("p"))
        assert found.edit.text.startswith("ack")

    clock.run(type_on())
