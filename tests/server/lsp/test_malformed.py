"""Whatever an editor sends, the server answers it once and goes on."""

import json
import random
import subprocess
import sys

import pytest

from benchmarks.editor import framed
from tests.support.servers import EXAMPLE, TYPED, answers, start

INLINE = "textDocument/inlineCompletion"
HELLO = {"processId": None, "rootUri": None, "capabilities": {}}


def message(method, number=None, **fields):
    numbered = {} if number is None else {"id": number}
    return framed(json.dumps({"jsonrpc": "2.0", "method": method, **numbered, **fields}).encode())


def converse(*sent):
    """The exit code, and each reply's id and error code."""
    command = [sys.executable, "-P", "-m", "repofill", "serve", "--model", "none"]
    done = subprocess.run(command, input=b"".join(sent), capture_output=True, check=False)
    parts = done.stdout.decode().split("\r\n\r\n")[1:]
    received = [json.JSONDecoder().raw_decode(part)[0] for part in parts]
    replies = [each for each in received if "method" not in each]
    return done.returncode, [(each["id"], each.get("error", {}).get("code")) for each in replies]


def test_requests_at_the_wrong_time_are_refused():
    assert converse(
        message("repofill/status", 1),
        message("textDocument/didClose", params={"textDocument": {"uri": "untitled:1"}}),
        message("initialize", 2, params={"capabilities": 5}),
        message("initialize", 3, params=HELLO),
        message("initialize", 4, params=HELLO),
        message("shutdown", 5, params={}),
        message("repofill/status", 6),
        message("exit", params={}),
    ) == (0, [(1, -32002), (2, -32602), (3, None), (4, -32600), (5, None), (6, -32600)])


@pytest.mark.slow
def test_exit_without_shutdown_is_a_failure():
    assert converse(message("initialize", 1, params=HELLO), message("exit")) == (1, [(1, None)])


@pytest.mark.slow
def test_the_next_message_is_found_after_a_broken_one():
    broken = [
        (framed(b"{not json"), [(None, -32700)]),
        (framed(b"\xff\xfe"), [(None, -32700)]),
        (framed(b""), [(None, -32700)]),
        (framed(b"[" * 100_000), [(None, -32700)]),
        (framed(b"[1]"), [(None, -32600)]),
        (framed(b'{"id": 7}'), [(7, -32600)]),
        (framed(b'{"jsonrpc": "1.0", "id": 7, "method": "shutdown"}'), [(7, -32600)]),
        (framed(b'{"jsonrpc": "2.0", "id": 7, "result": 1}'), []),
        (framed(b'{"jsonrpc": "2.0", "id": null, "error": 1}'), []),
        (message(5, 7), [(7, -32600)]),
        (message("repofill/status", [7]), [(None, -32600)]),
        (message("no/such", "seven"), [("seven", -32601)]),
        (message("no/such"), []),
        (message("textDocument/didClose", 7, params={}), [(7, -32600)]),
        (message("textDocument/didOpen", params=[]), []),
        (message("$/cancelRequest", params={"id": {}}), []),
        (message(INLINE, 7), [(7, -32602)]),
        (message("workspace/executeCommand", 7, params={"command": "no"}), [(7, -32602)]),
        (message("repofill/status", 7, params={"jsonrpc": 1}), [(7, None)]),
        (message("repofill/status", 7).replace(b"Content-Length", b"content-length"), [(7, None)]),
        (b"Content-Length: many\r\n\r\n{}", []),
        (b"Content-Length: 99999999999\r\n\r\n{}", []),
        (b'Content-Length: 2\r\n\r\n{"too": "short"}', [(None, -32700)]),
        (b"hello\n", []),
    ]
    sent = [raw + message("repofill/status", 0) for raw, _ in broken]
    expected = [reply for _, replies in broken for reply in [*replies, (0, None)]]
    assert converse(message("initialize", 1, params=HELLO), *sent)[1] == [(1, None), *expected]


def test_unknown_documents_and_impossible_names_do_no_harm(shop, tmp_path):
    (shop / "loop.py").symlink_to("loop.py")
    base = shop.as_uri()
    with (tmp_path / "log").open("wb") as log, start(shop, log=log) as editor:
        editor.texts["file:///gone.py"] = "x"
        editor.replace("file:///gone.py", 0, 0, "y")
        assert editor.suggest("file:///gone.py", 0) == []
        editor.close("file:///gone.py")
        names = ["loop.py", "a%00.py", "\ud800.py", "%ff.py", "n" * 5000, "mail.py/a.py", ""]
        for uri in [*(f"{base}/{name}" for name in names), "", "file://[", "x:..", "file:"]:
            assert answers(editor, uri, f"{EXAMPLE}x = 1\n{TYPED}") == ["ries=3)"], uri
            editor.close(uri)
    assert (tmp_path / "log").read_text() == ""


def test_a_null_range_means_the_whole_text_and_a_null_text_nothing(shop):
    with start(shop) as editor:
        uri = editor.open(shop / "a.py", "old")
        for change in ({"range": None, "text": "new"}, {"text": None}):
            params = {"textDocument": {"uri": uri, "version": 1}, "contentChanges": [change]}
            editor.notify("textDocument/didChange", params)
        assert editor.call("repofill/context", editor.place(uri, 3))["prompt"].endswith("new")


def test_unpaired_surrogates_reach_no_tokenizer(shop, remote):
    remote.believes = {"cart.total()\n": 1}
    with start(shop, remote.url) as editor:
        assert answers(editor, shop / "a.py", "x = '\ud83d'\n# \udc00\ncart.t") == ["otal()"]
        place = editor.place(editor.open(shop / "b.py", ""), 0)
        word = {"start": place["position"], "end": place["position"]}
        place["context"]["selectedCompletionInfo"] = {"range": word, "text": "'\ud83d', cart.t"}
        assert editor.call(INLINE, place)["items"]
        assert editor.messages() == []


@pytest.mark.slow
@pytest.mark.parametrize("size", [10_000_000, 1_000_000])
def test_a_huge_line_is_refused_and_that_is_said_once(shop, size):
    with start(shop) as editor:
        uri = editor.open(shop / "data.py", "x = [" + "1," * (size // 2) + "]")
        for _ in range(2):
            editor.replace(uri, 5, 5, "2,")
            assert editor.suggest(uri, 7) == []
        [message] = editor.messages()
        assert "data.py" in message
        assert "more than" in message
        assert answers(editor, shop / "a.py") == ["ries=3)"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "opener"), [("a.py", "f(\n"), ("a.py", "["), ("a.ts", "{\n"), ("a.rs", "a.b(\n")]
)
def test_nesting_ten_thousand_deep_is_survived(shop, tmp_path, remote, name, opener):
    remote.believes = {"cart.total()\n": 1}
    with (tmp_path / "log").open("wb") as log, start(shop, remote.url, log=log) as editor:
        closer = {"(": ")", "[": "]", "{": "}"}[opener.strip()[-1]]
        head = "x = " + opener * 10_000 + "\ncart.t"
        uri = editor.open(shop / name, head + "\n" + f"{closer}\n" * 10_000)
        assert [item["insertText"] for item in editor.suggest(uri, len(head))] == ["otal()"]
        assert answers(editor, shop / "b.py", "cart.t") == ["otal()"]
    assert (tmp_path / "log").read_text() == ""


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_the_text_stays_equal_under_random_edits(shop, encoding):
    pieces = ["a", "é", "🦊", "字", "\n", "\r\n", "\r", "\f", "\u2028", "\x85", "\ud83d", " ", "("]
    chance = random.Random(encoding)
    with start(shop, settings={"context_tokens": 0}, encoding=encoding) as editor:
        uri = editor.open(shop / "a.txt", "")
        for step in range(300):
            text = editor.texts[uri]
            # A position can't name the middle of a line end.
            places = [n for n in range(len(text) + 1) if text[max(0, n - 1) : n + 1] != "\r\n"]
            first, last = sorted(chance.choices(places, k=2))
            last = last if len(text) > 60 or step % 7 == 0 else first
            editor.replace(uri, first, last, "".join(chance.choices(pieces, k=chance.randrange(4))))
            text = editor.texts[uri]
            prompt = editor.call("repofill/context", editor.place(uri, len(text)))["prompt"]
            plain = text.replace("\r\n", "\n").replace("\r", "\n").replace("\ud83d", "\ufffd")
            assert prompt.partition("\n")[2] == plain
