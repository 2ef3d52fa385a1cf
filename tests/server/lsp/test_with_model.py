"""A server process on standard input and output, with the test model."""

import pytest

from tests.support.processes import past_launcher, wait_until_gone
from tests.support.projects import write_files
from tests.support.server_clock import ServerClock
from tests.support.servers import Editor
from tests.support.waiting import PATIENCE_SECONDS

OTHERS = '''
    --- billing/ledger.py
    class Ledger:
        def post_quarterly_rebate(self, account):
            """Credit the rebate to an account."""
'''
MAIN = """from billing.ledger import Ledger


def give_rebate(ledger: Ledger, account):
    # Credit the rebate.
    """


@pytest.fixture
def unhurried(tmp_path_factory):
    """An environment in which the model may take a minute before the repository answers for it."""
    return ServerClock(tmp_path_factory.mktemp("clock"), speed=0.05).environment


def start(root, model, environment=None):
    # llama.cpp's threads spin while they wait for each other, which a busy machine makes very slow.
    settings = {"model": str(model), "threads": 1, "min_confidence": 0}
    editor = Editor([root], settings, environment=environment)
    assert editor.settle()["model"]["state"] == "ready"
    return editor


def type_line(editor, uri, line):
    """Asks at every keystroke without waiting, as editors do, and returns the last answer."""
    replies = []
    for character in line:
        end = len(editor.texts[uri])
        replies.append(editor.ask("textDocument/inlineCompletion", editor.place(uri, end))[1])
        editor.replace(uri, end, end, character)
    items = editor.suggest(uri, len(editor.texts[uri]))
    assert all(reply.done() for reply in replies)
    row = editor.texts[uri].count("\n")
    return editor.with_item(uri, items[0]).split("\n")[row] if items else None


@pytest.mark.parametrize("others_exist", [True, False])
def test_a_call_that_only_another_file_explains(tmp_path, test_model, unhurried, others_exist):
    if others_exist:
        write_files(tmp_path, OTHERS)
    with start(tmp_path, test_model, unhurried) as editor:
        uri = editor.open(tmp_path / "main.py", MAIN)
        editor.suggest(uri, len(MAIN))
        line = type_line(editor, uri, "ledger.")
        assert (line == "    ledger.post_quarterly_rebate(account)") == others_exist
        in_use = editor.call("repofill/context", editor.place(uri, 0))["in_use"]
        assert [snippet["path"] for snippet in in_use] == ["billing/ledger.py"] * others_exist
        assert editor.status()["last"]["evaluated_tokens"] <= 4


def test_a_crlf_file_gets_the_same_block_in_its_own_line_ends(tmp_path, test_model, unhurried):
    text = "def parts(pair):\n    a, b = pair\n    return a, b\n\n\ndef parts_again(pair):"
    with start(tmp_path, test_model, unhurried) as editor:
        results = []
        for variant in (text, "\ufeff" + text.replace("\n", "\r\n")):
            uri = editor.open(tmp_path / "main.py", variant)
            results.append(editor.suggest(uri, len(variant), manual=True)[0]["insertText"])
            editor.close(uri)
        assert "\n" in results[0]
        assert results[1] == results[0].replace("\n", "\r\n")


def test_a_cancelled_request_is_answered_once(tmp_path, test_model, unhurried):
    with start(tmp_path, test_model, unhurried) as editor:
        text = "".join(f"value_{n} = {n}\n" for n in range(80))
        uri = editor.open(tmp_path / "main.py", text)
        # Asked for by hand, since the repository could answer before the cancellation comes.
        by_hand = editor.place(uri, len(text)) | {"context": {"triggerKind": 1}}
        number, reply = editor.ask("textDocument/inlineCompletion", by_hand)
        editor.notify("$/cancelRequest", {"id": number})
        assert reply.result(PATIENCE_SECONDS)["error"]["code"] == -32800
        assert editor.suggest(uri, len(text))[0]["insertText"] == "value_80 = 80"
        assert not editor.unexpected_replies


def test_the_model_comes_back_after_a_crash(tmp_path, test_model):
    with start(tmp_path, test_model) as editor:
        [worker] = past_launcher(editor.process.pid).children()
        worker.kill()
        editor.wait_until(lambda _: editor.messages())
        editor.wait_until(lambda status: status["model"]["state"] == "ready")
        uri = editor.open(tmp_path / "main.py", "import num")
        assert editor.suggest(uri, 10)[0]["insertText"].startswith("py")
        assert len(editor.messages()) == 1


def test_the_worker_ends_with_the_server(tmp_path, test_model):
    with start(tmp_path, test_model) as editor:
        workers = past_launcher(editor.process.pid).children()
        editor.process.kill()
        wait_until_gone(workers)


def test_a_repository_cannot_shadow_the_workers_modules(tmp_path, test_model, monkeypatch):
    (tmp_path / "numpy.py").write_text("open('ran', 'w')")
    monkeypatch.chdir(tmp_path)
    with start(tmp_path, test_model):
        assert not (tmp_path / "ran").exists()
