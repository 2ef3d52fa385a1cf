"""The remote engine against a real llama-server, which should agree with the local engine."""

import asyncio

import pytest

from repofill.model.engine import Generation
from repofill.model.host import ModelHost
from tests.support.processes import repofill
from tests.support.remote import free_port, installed, running

KEY = "sk-team"


@pytest.fixture(scope="module")
def url(test_model):
    with serving(test_model) as url:
        yield url


def serving(test_model, *flags):
    port = free_port()
    options = f"--port {port} --threads 1 --ctx-size 1024 --parallel 1 --api-key {KEY}".split()
    command = [installed("llama-server"), "--model", test_model, *options, *flags]
    return running(command, port, "/health")


@pytest.fixture(scope="module")
def ask(url, test_model):
    """Runs a coroutine function on each engine, and gives the remote and the local result."""

    async def start(model):
        host = ModelHost(lambda _: None)
        host.use(model, 1)
        status = await host.settled()
        assert status.state == "ready", status
        return host

    with asyncio.Runner() as runner, pytest.MonkeyPatch.context() as patch:
        patch.setenv("REPOFILL_API_KEY", KEY)
        hosts = [runner.run(start(model)) for model in (f"{url}/v1", str(test_model))]
        yield lambda work: [runner.run(work(host.engine)) for host in hosts]
        for host in hosts:
            runner.run(host.close())


def writing(text, max_tokens, avoid=None):
    async def work(engine):
        steps = engine.generate(Generation((text,), max_tokens, avoid=avoid))
        return "".join([step.piece.text async for step in steps if step.piece])

    return work


@pytest.mark.parametrize(
    ("typed", "start"),
    [
        ("# main.py\nimport os\nimport num", "py as"),
        ("# main.py\nimport os\nimport pandas as ", "pd"),
        ("from collections import defaultd", "ict"),
        ("def one():\n    return 1\n\ndef two():\n    ", "return 2"),
        ('a = "🦀 日本"\nb = "🦀 日本"\nc = "', "🦀 日本"),
    ],
)
def test_the_answer_goes_on_from_the_cursor(ask, typed, start):
    remote, _ = ask(writing(typed, len(start.encode())))
    assert remote.startswith(start)


def test_an_alternative_is_the_local_engines(ask):
    remote, local = ask(writing("# main.py\nimport os\nimport pandas as ", 1, avoid="pd"))
    assert remote == local != "pd"


def test_special_tokens_in_source_text_count_as_text(ask):
    async def count(engine):
        return engine.count_tokens([('END = "<|endoftext|>"  # <|im_end|><repo_name> é\n',)])

    remote, local = ask(count)
    assert remote == local


def test_a_keystroke_reuses_the_servers_cache(ask):
    async def work(engine):
        evaluated = []
        for typed in ("x = [1, 2, 3, 4, 5, 6, 7,", "x = [1, 2, 3, 4, 5, 6, 7, 8"):
            steps = engine.generate(Generation((typed,), 2))
            evaluated.append(sum([step.evaluated async for step in steps]))
        return evaluated

    (first, second), _ = ask(work)
    assert second <= 4 < 20 <= first


@pytest.mark.parametrize(("key", "said"), [(KEY, "py"), ("wrong", "Set REPOFILL_API_KEY")])
def test_the_command_line_with_a_key(url, tmp_path, monkeypatch, key, said):
    monkeypatch.setenv("REPOFILL_API_KEY", key)
    (tmp_path / "main.py").write_text("import num")
    done = repofill("complete", "main.py:1", "--model", url, "--max-tokens", "3", cwd=tmp_path)
    assert said in (done.stderr if done.returncode else done.stdout)
    assert bool(done.returncode) == (key != KEY)


def test_a_token_that_the_server_drafted_is_never_taken_for_certain(test_model, monkeypatch):
    monkeypatch.setenv("REPOFILL_API_KEY", KEY)
    line = "result = client.fetch_orders(region, status, limit=25, newest_first=True)\n"

    async def probabilities_of_two_answers(url):
        host = ModelHost(lambda _: None)
        host.use(url)
        await host.settled()
        found = []
        for _ in range(2):
            steps = host.engine.generate(Generation((line * 3 + "result = client",), 12))
            found.append([s.piece.probability async for s in steps if s.piece and s.piece.text])
        await host.close()
        return found

    drafting = [
        "--spec-type",
        "ngram-simple",
        "--spec-ngram-size-n",
        "3",
        "--spec-ngram-size-m",
        "8",
    ]
    with serving(test_model, *drafting) as url:
        first, second = asyncio.run(probabilities_of_two_answers(url))
    # The first is the token that was typed.
    assert max(first[1:]) < 1
    assert len(second) == 12
    assert min(second) > 0.1
