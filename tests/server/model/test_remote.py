"""The remote engine, against a stand-in for vLLM."""

import asyncio
from contextlib import aclosing

import httpx2
import pytest

from repofill.model.engine import EngineError, Generation
from repofill.model.formats import Marker
from repofill.model.remote import connection
from tests.support.processes import past_launcher
from tests.support.remote import MAIN, answer, failure, start, suggested, with_engine, written
from tests.support.vllm import ADDED, BEGINNING, PIECES, MockVllm, tokenize
from tests.support.waiting import PATIENCE_SECONDS

KEY = "sk-not-for-eyes"
PATH = "/v1/completions"


@pytest.fixture
def server():
    with MockVllm() as server:
        yield server


@pytest.mark.parametrize("ending", ["", "/", "/v1", "/v1/", "/v1/completions"])
def test_the_format_follows_from_the_servers_tokens(server, ending):
    async def work(engine):
        return engine.info

    info = with_engine(server.url + ending, work)
    assert (info.name, info.format.name, info.window) == ("Toy", "qwen", 8192)
    assert not info.steers


@pytest.mark.parametrize("sentencepiece", [False, True])
def test_source_text_cannot_become_special_tokens(sentencepiece):
    text = f"names = {ADDED} <<tool_call>> é\n"
    with MockVllm(sentencepiece=sentencepiece) as server:
        answer(server.url, Marker("<|fim_prefix|>"), text, Marker("<|fim_middle|>"))
        prompt = server.bodies("/v1/completions")[-1]["prompt"]
    opening = [BEGINNING] * sentencepiece + tokenize("<|fim_prefix|>")
    assert prompt[: len(opening)] == opening
    inside = [PIECES[token] for token in prompt[len(opening) : -1]]
    assert b"".join(inside).decode() == text
    assert not {added.encode() for added in ADDED} & set(inside)


@pytest.mark.parametrize("sentencepiece", [False, True])
@pytest.mark.parametrize(
    "line",
    ["x = cart.total()", "x = sum(a)", "x:\n    return 1", "x:\n\t\treturn 1", "x = '日本🙂'"],
)
def test_the_line_is_finished_wherever_the_cursor_is(line, sentencepiece):
    async def work(engine):
        return [(await written(engine, line[:cut]))[0] for cut in cuts]

    cuts = range(2, len(line))
    with MockVllm(sentencepiece=sentencepiece) as server:
        server.believes = {line: 1}
        assert with_engine(server.url, work) == [line[cut:] for cut in cuts]


def test_confidence_is_given_what_is_typed(server):
    server.believes = {"cart.count()": 6, "cart.total()": 3, "cart.total + 1": 1}
    assert answer(server.url, "cart.tot") == ("al()", pytest.approx(0.75))


def test_an_alternative_starts_differently(server):
    server.believes = {"cart.count()": 3, "cart.total()": 1}
    assert answer(server.url, "cart.", avoid="count") == ("total()", pytest.approx(0.25))


@pytest.mark.parametrize("tokens_a_chunk", [1, 4])
def test_a_marker_ends_the_answer_unseen(server, tokens_a_chunk):
    server.believes, server.tokens_a_chunk = {"x = 12<|file_sep|>other.py": 1}, tokens_a_chunk
    assert answer(server.url, "x =")[0] == " 12"


def test_the_repository_tips_a_close_choice_and_the_model_goes_on_from_it(server):
    server.believes = {"x = cart.count() + 1": 3, "x = cart.total() - 2": 2}
    assert answer(server.url, "x = cart")[0] == ".count() + 1"
    hints = {"": {".total": 0.7}}
    assert answer(server.url, "x = cart", hints=hints)[0] == ".total() - 2"


def test_a_name_that_the_server_does_not_list_can_win(server):
    server.believes = {"x = (a)": 1, "x = (b)": 1, "x = (c)": 1, "zebra) + 1": 1}
    server.believes |= {f"x = ({letter})": 0.2 for letter in "defghijklmnopqrstuvwxy"}
    assert answer(server.url, "x = (", hints={"": {"zebra": 0.95}})[0] == "zebra) + 1"
    assert answer(server.url, "x = (", hints={"": {"zebra": 0.2}})[0] == "a)"


def test_agreement_raises_the_probability_and_costs_no_request(server):
    async def work(engine):
        found = []
        for hints in (None, {"": {"1": 0.9}}):
            server.requests.clear()
            found.append((*await written(engine, "x = (", hints=hints), len(server.bodies(PATH))))
        return found

    server.believes = {"x = (1)": 3, "x = (2)": 2}
    alone, mixed = with_engine(server.url, work)
    assert alone == ("1)", pytest.approx(0.6), mixed[2])
    assert mixed[0] == "1)"
    assert mixed[1] > 0.85


def test_the_repository_does_not_fill_a_place_where_nothing_is_missing(server):
    server.believes = {"x = cart": 19, "x = cart.total()": 1}
    assert answer(server.url, "x = cart", hints={"": {".total": 0.999}})[0] == ""


def test_a_prompt_is_warmed_once(server):
    async def work(engine):
        server.requests.clear()
        for typed in ("a", "ab"):
            steps = engine.generate(Generation(("x = 1\n" * 30 + typed,), 0))
            assert not [step async for step in steps if step.piece]

    with_engine(server.url, work)
    assert [body["max_tokens"] for body in server.bodies("/v1/completions")] == [1]


def test_cancelling_closes_the_connection(server):
    async def work(engine):
        server.believes, server.fault, server.fault_at = {"x = 123456": 1}, "stall", "/v1"
        heard = asyncio.Event()

        async def listen():
            async with aclosing(engine.generate(Generation(("x =",), 20))) as steps:
                async for step in steps:
                    if step.piece.text:
                        heard.set()

        listening = asyncio.create_task(listen())
        await heard.wait()
        listening.cancel()
        assert await asyncio.to_thread(server.hung_up.wait, PATIENCE_SECONDS)
        server.fault = None
        assert [step async for step in engine.generate(Generation(("x =",), 1))]

    with_engine(server.url, work)


@pytest.mark.parametrize(
    ("fault", "at", "said"),
    [
        (500, "/v1", r"HTTP 500 \(Out of memory for Bearer …\)"),
        (429, "/tokenize", "HTTP 429"),
        (401, "/v1", "Set REPOFILL_API_KEY"),
        ("stall", "/v1", "in time"),
        ("stall", "/tokenize", "in time"),
        ("cut", "/v1", "broke off"),
        ("error", "/v1", "The engine died"),
        ("html", "/v1", "doesn't answer as"),
        ("html", "/tokenize", "doesn't answer as"),
    ],
)
def test_a_fault_is_named(server, monkeypatch, fault, at, said):
    monkeypatch.setenv("REPOFILL_API_KEY", KEY)
    monkeypatch.setattr(connection, "RESPONSE_TIMEOUT_SECONDS", PATIENCE_SECONDS)

    async def work(engine):
        if fault == "stall":
            # Shortened only now that the engine has connected, when every request is to time out.
            monkeypatch.setattr(connection, "RESPONSE_TIMEOUT_SECONDS", 0.2)
            if at == "/tokenize":
                engine._connection._blocking.timeout = 0.2
        server.believes, server.fault, server.fault_at = {"x = 123456": 1}, fault, at
        with pytest.raises(EngineError, match=said):
            [step async for step in engine.generate(Generation(("x =",), 20))]

    assert with_engine(server.url, work) is None


def test_a_redirect_is_not_followed(server, monkeypatch):
    monkeypatch.setenv("REPOFILL_API_KEY", KEY)
    with MockVllm() as other:
        server.fault, server.location = 307, f"{other.url}/v1/models"
        assert f"redirects to {other.url}" in failure(server.url)
        assert not other.requests


@pytest.mark.parametrize("url", ["http://", "http://me:secret@127.0.0.1:port", "http://[::1"])
def test_a_malformed_url_is_explained(url):
    assert "secret" not in failure(url)


def test_an_escape_in_the_path_is_sent_as_it_is(server):
    failure(f"{server.url}/a%3Fb/v1")
    assert server.requests[0][0] == "/a%3Fb/v1/models"


def test_a_key_that_no_header_can_hold_is_not_shown(server, monkeypatch):
    monkeypatch.setenv("REPOFILL_API_KEY", f"{KEY}\nmore")
    assert failure(server.url) == "REPOFILL_API_KEY should be one line of ASCII."


def test_secrets_are_used_and_never_shown(tmp_path):
    with MockVllm(key=KEY) as server, (tmp_path / "log").open("wb") as log:
        url = server.url.replace("//", "//me:hunter2@")
        for key, state in ((KEY, "ready"), (f"{KEY}-old", "failed"), ("", "failed")):
            with start(tmp_path, url, environment={"REPOFILL_API_KEY": key}, log=log) as editor:
                assert editor.status()["model"]["state"] == state
                said = str(editor.notifications) + (tmp_path / "log").read_text()
                assert server.url in said
                assert KEY not in said
                assert "hunter2" not in said


@pytest.mark.parametrize(("member", "shown"), [("total", True), ("count", False)])
def test_names_are_checked_afterwards(server, tmp_path, member, shown):
    server.believes = {f"cart.{member}() - 1\n": 1}
    with start(tmp_path, server.url) as editor:
        assert (member in "".join(suggested(editor, tmp_path, MAIN))) == shown


def test_the_repository_answers_until_the_server_is_back(tmp_path):
    with MockVllm() as server:
        editor = start(tmp_path, server.url)
    with editor:
        assert suggested(editor, tmp_path, MAIN) == [".total() - discount"]
        assert editor.status()["model"]["state"] == "failed"
        with MockVllm(server.server_port) as again:
            again.believes = {"cart.total() - 1\n": 1}
            editor.wait_until(lambda status: status["model"]["state"] == "ready")
            assert suggested(editor, tmp_path, MAIN) == [".total() - 1"]
        [message] = editor.messages()
        assert "can't be reached" in message


def test_a_keystroke_costs_few_requests_and_no_process(server, tmp_path):
    lines = [f"value_{n} = compute({n}, cart.total())\n" for n in range(1200)]
    text, offset = "".join(lines), len("".join(lines[:600])) - 1
    with start(tmp_path, server.url) as editor:
        uri = editor.open(tmp_path / "main.py", text)
        server.requests.clear()
        editor.suggest(uri, offset)
        assert editor.status()["last"]["source"] == "model"
        # Those for snippets are sent several at once.
        texts = [body["prompt"] for body in server.bodies("/tokenize")]
        assert len([text for text in texts if not text.startswith("main.py")]) <= 12
        server.requests.clear()
        for place, key in enumerate(" + 12345", offset):
            editor.replace(uri, place, place, key)
            editor.suggest(uri, place + 1)
        assert len(server.requests) <= 8 * 5
        assert not past_launcher(editor.process.pid).children()


def test_a_proxy_in_the_environment_never_sees_a_prompt(server, monkeypatch):
    with MockVllm() as proxy:
        for name in ("http_proxy", "https_proxy", "all_proxy"):
            monkeypatch.setenv(name, proxy.url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        server.believes = {"cart.total()": 1}
        assert answer(server.url, "cart")[0] == ".total()"
        assert proxy.requests == []


@pytest.mark.parametrize(
    ("url", "tunnelled"),
    [
        ("https://gpu-box.example", True),
        ("http://gpu-box.example", False),
        ("https://localhost:8080", False),
        ("https://[::1]:8080", False),
    ],
)
def test_a_proxy_only_carries_https_to_other_machines(url, tunnelled):
    assert connection._may_use_proxy(httpx2.URL(url)) == tunnelled
