"""Servers that take text, against stand-ins."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from repofill.model.engine import EngineError, Generation
from repofill.model.formats import FORMATS, LEFT_TO_RIGHT, Layout
from repofill.model.remote import connection, rate_limit
from repofill.model.remote.text_encoder import INSIDE_ANY_SPECIAL, SEPARATOR, TextEncoder
from repofill.settings import load_settings
from tests.support.projects import write_files
from tests.support.remote import MAIN, answer, failure, start, suggested, with_engine, written
from tests.support.services import DIALECTS, MockService
from tests.support.vllm import ADDED, PIECES, received, tokenize

KEY = "sk-not-for-eyes"
LISTED = [name for name in DIALECTS if name != "codestral"]


async def describe(engine):
    return engine.info.name, engine.info.format.name, engine.kind


def laid_out(engine, prefix, suffix=""):
    return engine.info.format.render(Layout("shop", (), "a.py", "#", "", prefix, suffix))


@pytest.mark.parametrize(
    ("dialect", "ending", "wanted", "found"),
    [
        ("lm-studio", "/v1", None, ("qwen2.5-coder", "qwen", "an OpenAI-style API")),
        ("deepseek", "", None, ("deepseek-chat", "suffix", "an OpenAI-style API")),
        ("deepseek", "/beta", "deepseek-chat", ("deepseek-chat", "suffix", "an OpenAI-style API")),
        ("mistral", "", None, ("codestral", "suffix", "Codestral's API")),
        ("codestral", "/v1/fim/completions", "latest", ("latest", "suffix", "Codestral's API")),
        ("gateway", "/v1/chat/completions", None, ("toy", "left-to-right", "an OpenAI-style API")),
        ("llama-swap", "", None, ("toy", "left-to-right", "an OpenAI-style API")),
        ("ollama", "/api/generate", None, ("qwen2.5-coder:1.5b-base", "qwen", "Ollama")),
        ("ollama", "/v1", "Llama3", ("llama3:latest", "qwen", "Ollama")),
    ],
)
def test_the_kind_the_model_and_the_format_are_found_by_asking(dialect, ending, wanted, found):
    with MockService(dialect) as server:
        assert with_engine(server.url + ending, describe, wanted) == found


@pytest.mark.parametrize(
    ("dialect", "wanted", "said"),
    [
        ("codestral", None, "If it lists no models, set `remote_model`."),
        ("gateway", "other", "has no model 'other'. Set `remote_model` to one of toy."),
        ("ollama", "qwen3-coder:480b-cloud", "one of llama3:latest, qwen2.5-coder:1.5b,"),
    ],
)
def test_a_model_that_cannot_be_chosen_is_explained(dialect, wanted, said):
    with MockService(dialect) as server:
        assert said in failure(server.url, wanted)
        assert not server.completions


def test_none_of_a_gateway_s_models_is_guessed(monkeypatch):
    with MockService("gateway") as server:
        monkeypatch.setitem(vars(server.dialect), "models", [{"id": "a-coder"}, {"id": "b"}])
        assert "several models. Set `remote_model` to one of a-coder, b." in failure(server.url)
        assert not server.completions


def test_a_cloud_model_is_not_used_where_a_proxy_hides_that_the_server_is_ollama(monkeypatch):
    with MockService("gateway") as server:
        monkeypatch.setitem(vars(server.dialect), "models", [{"id": "qwen3-coder:480b-cloud"}])
        assert "has no model of its own" in failure(server.url)
        assert not server.completions


def test_a_repository_cannot_choose_the_model(tmp_path):
    write_files(tmp_path, '--- .repofill.toml\nremote_model = "dear"\n')
    loaded = load_settings(tmp_path, {}, "The editor")
    assert loaded.settings.remote_model is None
    assert "a repository can't set `remote_model`" in loaded.problems[0]


@pytest.mark.parametrize("dialect", ["lm-studio", "gateway", "llama-swap", "ollama"])
@pytest.mark.parametrize("line", ["x = cart.total()", "x = sum(a)", "x:\n    return 1"])
def test_the_line_is_finished_wherever_the_cursor_is(dialect, line):
    async def work(engine):
        return [(await written(engine, line[:cut]))[0] for cut in cuts]

    cuts = range(2, len(line))
    with MockService(dialect) as server:
        server.believes = {line: 1}
        assert with_engine(server.url, work) == [line[cut:] for cut in cuts]


@pytest.mark.parametrize("dialect", ["deepseek", "mistral"])
def test_the_text_below_goes_in_its_own_field(dialect):
    async def work(engine):
        return await written(engine, *laid_out(engine, "x = cart", "\nprint(x)\n"))

    with MockService(dialect) as server:
        server.believes = {"x = cart.total() - 1": 1}
        assert with_engine(server.url, work)[0] == ".total() - 1"
        body = server.completions[-1]
    assert (body["prompt"], body["suffix"]) == ("# a.py\nx = cart", "\nprint(x)\n")


@pytest.mark.parametrize("dialect", ["gateway", "llama-swap", "ollama"])
def test_probabilities_are_used_where_they_come(dialect):
    with MockService(dialect) as server:
        server.believes = {"cart.count()": 6, "cart.total()": 3, "cart.total + 1": 1}
        assert answer(server.url, "cart.tot") == ("al()", pytest.approx(0.75, abs=1e-3))


@pytest.mark.parametrize("dialect", ["lm-studio", "deepseek", "mistral"])
def test_without_probabilities_the_repository_s_agreement_decides(dialect):
    with MockService(dialect) as server:
        server.believes = {"x = (1)": 1}
        alone = answer(server.url, "x = (")
        agreed = answer(server.url, "x = (", hints={"": {"1": 0.9}, "1": {")": 0.9}})
        doubted = answer(server.url, "x = (", hints={"": {"2": 0.6}})
    assert alone[0] == agreed[0] == doubted[0] == "1)"
    assert doubted[1] < alone[1] < 0.7 < 0.85 < agreed[1]


@pytest.mark.parametrize("dialect", LISTED)
def test_source_text_cannot_become_special_tokens(dialect):
    text = f"names = {ADDED} <<tool_call>> é\n"

    async def work(engine):
        await written(engine, *laid_out(engine, f"{text}x", text))
        return engine.info.format.markers

    with MockService(dialect) as server:
        markers = with_engine(server.url, work)
        body = server.completions[-1]
    sent = body["prompt"] + body.get("suffix", "")
    special = [
        PIECES[token].decode() for token in tokenize(sent) if token >= len(PIECES) - len(ADDED)
    ]
    assert sorted(special) == sorted(set(markers) & set(ADDED))
    assert text in sent.replace(SEPARATOR, "")


def test_a_suggestion_that_copies_such_text_has_it_as_it_was():
    with MockService("mistral") as server:
        server.believes = {f"b = '<{SEPARATOR}s>'": 1}
        assert answer(server.url, "a = '<s>'\nb = '<")[0] == "s>'"


MARKERS = sorted({marker for family in FORMATS for marker in family.markers} | {"</s>", "[INST]"})


@given(st.lists(st.sampled_from([*MARKERS, "<", "|", "a", " ", "\n"])), st.integers(0, 60))
def test_no_known_marker_is_sent_wherever_the_text_is_divided(parts, cut):
    text, encoder = "x" + "".join(parts), TextEncoder(LEFT_TO_RIGHT, INSIDE_ANY_SPECIAL)
    healed = encoder.encode((text[: cut + 1],))
    sent = encoder.spell(encoder.extend(healed.kept, "".join(healed.pending) + text[cut + 1 :]))
    assert sent.prompt.replace(SEPARATOR, "") == text
    assert not re.search("|".join(map(re.escape, MARKERS)), sent.prompt)


@pytest.mark.parametrize("dialect", ["mistral", "gateway", "ollama"])
@pytest.mark.parametrize(
    ("fault", "said"),
    [
        (402, r"HTTP 402 \(Not now\)"),
        (401, "Set REPOFILL_API_KEY"),
        ("cut", "broke off"),
        ("error", "It died"),
    ],
)
def test_a_fault_is_named(dialect, fault, said):
    async def work(engine):
        server.believes, server.fault = {"x = (123)": 1}, fault
        with pytest.raises(EngineError, match=said):
            await written(engine, "x = (")

    with MockService(dialect) as server:
        assert with_engine(server.url, work) is None


def test_a_reply_that_is_not_streamed_is_taken():
    with MockService("lm-studio") as server:
        server.believes, server.fault = {"x = (123)": 1}, "whole"
        assert answer(server.url, "x = (")[0] == "123)"


@pytest.mark.parametrize("dialect", LISTED)
def test_an_editor_gets_suggestions(dialect, tmp_path):
    with MockService(dialect) as server:
        server.believes = {"cart.total() - discount + 1\n": 1}
        with start(tmp_path, server.url) as editor:
            assert suggested(editor, tmp_path, MAIN) == [".total() - discount + 1"]
            assert editor.status()["last"]["source"] == "model"


@pytest.mark.parametrize("dialect", ["mistral", "gateway"])
def test_after_an_empty_reply_the_repository_answers(dialect, tmp_path):
    with (
        MockService(dialect) as server,
        start(tmp_path, server.url, {"min_confidence": 0.3}) as editor,
    ):
        server.fault = "empty"
        assert suggested(editor, tmp_path, MAIN) == [".total() - discount"]
        assert editor.status()["model"]["state"] == "ready"


def test_a_word_of_a_file_that_may_not_be_sent_is_not_mixed_into_a_prompt(tmp_path):
    lines = "amount = cart.total() - hushhush\n" * 20
    write_files(tmp_path, f"--- notes.rb\n{lines}")
    with MockService("gateway") as server:
        server.believes = {f"cart.total() - {digit}\n": 1 for digit in range(10)}
        for is_on in (False, True):
            with start(tmp_path, server.url, {"enabled": {"ruby": is_on}}) as editor:
                server.requests.clear()
                suggested(editor, tmp_path, f"{lines[:24]}2\n{lines[:21]}")
                assert ("hushhush" in received(server)) == is_on


@pytest.mark.parametrize("retry_after", ["120", "Fri, 01 Jan 2100 00:00:00 GMT"])
def test_nothing_is_sent_while_a_service_asks_for_a_pause(retry_after, tmp_path):
    with MockService("mistral") as server, start(tmp_path, server.url) as editor:
        server.fault, server.retry_after = 429, retry_after
        server.requests.clear()
        for text in (MAIN, f"\n{MAIN}", f"\n\n{MAIN}"):
            assert suggested(editor, tmp_path, text) == [".total() - discount"]
        assert len(server.completions) == 1
        assert editor.status()["model"]["state"] == "ready"
        assert not editor.messages()


def test_a_short_refusal_is_waited_out_and_endless_ones_are_a_fault(monkeypatch):
    monkeypatch.setattr(rate_limit, "_FIRST_GAP_SECONDS", 0.001)

    async def work(engine):
        server.faults = 1
        assert (await written(engine, "x = ("))[0] == "1)"
        server.faults = 100
        with pytest.raises(EngineError, match=r"HTTP 429 \(Not now\)"):
            await written(engine, "x = (")
        assert server.faults == 100 - connection._MAX_REFUSALS

    with MockService("mistral") as server:
        server.believes, server.fault, server.faults = {"x = (1)": 1}, 429, 2
        assert with_engine(server.url, work) is None


def test_requests_stay_apart_after_a_refusal(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(rate_limit.time, "monotonic", lambda: clock[0])
    limit, sent, refused = rate_limit.RateLimit(), [-60.0], 0
    # The service takes a request every two seconds, and the user would send five a second.
    while clock[0] < 600:
        clock[0] += max(0.2, limit.seconds_left)
        limit.note_sent()
        if clock[0] - sent[-1] < 2:
            refused += 1
            limit.note_refused("")
        else:
            sent.append(clock[0])
            limit.note_accepted()
    assert refused < 15
    assert len(sent) > 180


@pytest.mark.parametrize("dialect", ["deepseek", "gateway"])
def test_a_paid_service_gets_at_most_two_requests_for_an_answer_and_none_ahead(
    dialect, monkeypatch
):
    async def work(engine):
        server.requests.clear()
        for generation in (Generation(("x = 1\n" * 99,), 0), Generation(("x",), 9, avoid=" =")):
            assert not [step async for step in engine.generate(generation)]
        assert not server.requests
        hints = {"": {"(": 0.99}, "(": {"2": 0.99}, "(2": {"]": 0.99}}
        assert (await written(engine, "x = cart.all", hints=hints))[0].startswith("(")
        assert len(server.requests) <= 2

    monkeypatch.setenv("REPOFILL_API_KEY", KEY)
    with MockService(dialect, key=KEY) as server:
        server.believes = {"x = cart.total()": 1, "x = cart.all(1)": 2, "x = cart.all(2)": 1}
        assert with_engine(server.url, work) is None


def test_a_paid_service_is_not_asked_for_keys_that_the_editor_does_not_ask_about(tmp_path):
    with (
        MockService("mistral", key=KEY) as server,
        start(tmp_path, server.url, environment={"REPOFILL_API_KEY": KEY}) as editor,
    ):
        server.requests.clear()
        uri = editor.open(tmp_path / "main.py", MAIN)
        editor.suggest(uri, len(MAIN))
        for place, key in enumerate(" + rebate", len(MAIN)):
            editor.replace(uri, place, place, key)
        editor.suggest(uri, len(MAIN) + 9)
        assert [body["prompt"][-4:] for body in server.completions] == ["cart", "bate"]
