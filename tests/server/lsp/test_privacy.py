"""What leaves the server: for a remote engine, the editor, the disk and the log."""

import gzip
import random
import re
import string

import pytest

from benchmarks.editor import private_folders
from repofill.settings import user_file
from repofill_index.redaction.secrets import FILLER
from tests.support.servers import EXAMPLE, TYPED, Editor, answers, patched, start, visit
from tests.support.vllm import received
from tests.support.waiting import PATIENCE_SECONDS

PEM = "-----BEGIN {0} KEY-----\n{1}\n-----END {0} KEY-----\n"


def canary(name, size=36):
    chance = random.Random(name)
    kinds = (string.ascii_uppercase, string.ascii_lowercase, string.digits)
    return "".join(chance.choice(kinds[place % 3]) for place in range(size))


def test_canaries_appear_nowhere(shop, tmp_path, remote, monkeypatch):
    kept = tmp_path / "kept"
    for name, folder in private_folders(kept).items():
        monkeypatch.setenv(name, folder)
    plain = {name: f"hush{name}word" for name in ("env", "link", "out", "excl", "ign", "git")}
    random_ones = ("pem", "token", "name", "url", "yaml", "default", "here", "unsaved", "edge")
    secrets = plain | {name: canary(name, 64 if name == "pem" else 36) for name in random_ones}
    files = {
        ".env": f"RELAY_HOST={secrets['env']}\n",
        "deploy.py": f'KEY = """{PEM.format("PRIVATE", secrets["pem"])}"""\n',
        "token.py": f'connect_relay("ghp_{secrets["token"]}")\n',
        "name.py": f'relay_password = "{secrets["name"][:14]}"\n',
        "url.py": f'RELAY_HOST = "postgres://me:{secrets["url"][:14]}@db/shop"\n',
        "relay.yml": f"password: {secrets['yaml'][:14]}\n",
        "lib.py": f'def connect_relay(host, port, api_key="{secrets["default"]}"):\n    pass\n',
        "private/notes.py": f"{secrets['excl']} = 1\n",
        "local.py": f"{secrets['ign']} = 1\n",
        "../home/.ssh/config": f"{secrets['link']} = 1\n",
    }
    for path, text in files.items():
        (shop / path).parent.mkdir(parents=True, exist_ok=True)
        (shop / path).write_text(text + EXAMPLE)
    (shop / ".gitignore").write_text("local.py\nprivate/\n")
    (shop / "innocent.py").symlink_to(shop / "../home/.ssh/config")
    (tmp_path / "outside.py").write_text(f"{secrets['out']} = 1\n{EXAMPLE}")
    (shop / "outside.py").symlink_to(tmp_path / "outside.py")
    main = f'from lib import connect_relay\nsecret = "{secrets["here"]}"\n{TYPED}'
    # The prompt's window starts within this line, after the name that marks the value.
    edge = f'password = "{" ".join([secrets["edge"][:14].lower()] * 32)}"; x = ['

    kept.mkdir()
    with (kept / "log").open("wb") as log:
        editor = start(shop, remote.url, {"exclude": ["notes.py"]}, log=log)
    with editor:
        shown = visit(editor, shop / "main.py", main)
        shown += visit(editor, shop / "edge.py", edge + "1, " * 60)
        shown += visit(editor, shop / "new.py", f"# {secrets['unsaved']}\n{EXAMPLE}{TYPED}")
        shown += visit(editor, "git:/home/me/.aws/config?ref=1", f"{secrets['git']}\n{TYPED}")
        for path in [*files, "innocent.py"]:
            seen = visit(editor, shop / path, (shop / path).read_text() + TYPED)
            # An ignored file is completed on this machine, so the editor may see its own text.
            shown += seen if path != "local.py" else ""
        shown += visit(editor, shop / "main.py", main)
        editor.call("shutdown", None)

    sent = received(remote)
    assert all(text in sent for text in ("def connect_relay(", "token.py", FILLER, "edge.py"))
    files = [file.read_bytes() for file in kept.rglob("*") if file.is_file()]
    stored = b"".join(gzip.decompress(f) if f.startswith(b"\x1f\x8b") else f for f in files)
    assert b"connect_relay" in stored
    everything = (sent + shown + str(editor.notifications) + stored.decode("latin-1")).lower()
    assert [name for name, secret in secrets.items() if secret[:10].lower() in everything] == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("before", "secret", "most"),
    [
        ('connect("ghp_', canary("typed"), 7),
        ("# try ", canary("bare"), 7),
        ('password = "', "correct horse", 0),
        ('connect("postgres://me:', "tiger-lily@db", 0),
    ],
)
def test_a_secret_is_not_sent_while_it_is_typed(shop, remote, before, secret, most):
    with start(shop, remote.url) as editor:
        uri = editor.open(shop / "a.py", before)
        editor.suggest(uri, len(before), manual=True)
        for offset, key in enumerate(secret, len(before)):
            editor.replace(uri, offset, offset, key)
            editor.suggest(uri, offset + 1)
        sent = received(remote)
        assert before in sent
        assert before + secret[: most + 1] not in sent


def test_neither_a_key_nor_its_filler_is_suggested(shop, remote):
    line = 'client = open_client(RELAY_HOST, RELAY_PORT, "{}")\n'
    (shop / "old.py").write_text(line.format(canary("old")))
    typed = line.partition('"')[0]
    with start(shop) as editor:
        assert answers(editor, shop / "a.py", typed, manual=True) == []
    with start(shop, remote.url) as editor:
        for value, shown in [("eu-west", True), (FILLER * 3, False), (canary("new"), False)]:
            remote.believes = {line.format(value): 1}
            assert bool(answers(editor, shop / "a.py", typed)) == shown


def test_a_file_is_left_alone_while_it_holds_a_private_key(shop, remote):
    key = PEM.format("RSA PRIVATE", canary("key", 64))
    (shop / "a.py").write_text(key)
    remote.believes = {"cart.total()\n": 1}
    with start(shop, remote.url) as editor:
        assert answers(editor, shop / "a.py", key + "cart.t") == []
        assert "cart" not in received(remote)
        [message] = editor.messages()
        assert "private key" in message
        editor.replace((shop / "a.py").as_uri(), 0, len(key), "")
        assert editor.suggest((shop / "a.py").as_uri(), 6, manual=True)


def test_an_ignored_file_is_completed_without_the_remote_engine(shop, remote):
    (shop / ".gitignore").write_text("scratch.py\n")
    with start(shop, remote.url) as editor:
        assert answers(editor, shop / "scratch.py") == ["ries=3)"]
        assert "relay" not in received(remote)


@pytest.mark.slow
def test_a_failure_is_logged_without_the_text_that_caused_it(shop, tmp_path):
    environment = patched(
        tmp_path / "patch",
        """
        import logging, threading
        from repofill.completion import job
        from repofill.prompt import selector

        def fail(*arguments):
            logging.getLogger("asyncio").error("%r", arguments)
            threading.Thread(target=int, args=(repr(arguments[-1].text),)).start()
            raise KeyError(arguments[-1].text)

        job.read_position = fail
        selector.ContextSelector.fresh = lambda self: fail(self._cursor)
        """,
    )
    with (tmp_path / "log").open("wb") as log:
        editor = start(shop, environment=environment, log=log)
    with editor:
        assert answers(editor, shop / "a.py") == []
        place = editor.place((shop / "a.py").as_uri(), 0)
        reply = editor.ask("repofill/context", place)[1].result(PATIENCE_SECONDS)
        editor.notify("textDocument/didOpen", {"textDocument": {"text": TYPED, "version": TYPED}})
        editor.status()
    log = (tmp_path / "log").read_text()
    assert reply["error"]["code"] == -32603
    assert len(re.findall(r"in fail\n.*\nKeyError", log)) == 2
    assert "ValueError" in log
    assert "connect_relay" not in log + str(reply)


def test_a_failure_in_the_worker_is_logged_without_the_prompt(shop, tmp_path, test_model):
    code = """
        from repofill.model.worker.decoding import Decoder
        Decoder.run = lambda _, generation: {}[generation.prompt]
    """
    environment = patched(tmp_path / "patch", code, "repofill.model.worker")
    with (tmp_path / "log").open("wb") as log:
        editor = start(shop, test_model, environment=environment, log=log)
    with editor:
        assert answers(editor, shop / "a.py") == ["ries=3)"]
    log = (tmp_path / "log").read_text()
    assert "KeyError" in log
    assert "connect_relay" not in log


def test_a_repository_runs_nothing_loads_nothing_and_calls_nobody(
    shop, tmp_path, remote, test_model, monkeypatch
):
    ran = tmp_path / "ran"
    packages = ".venv/lib/python3.11/site-packages"
    modules = ["sitecustomize", "numpy", "llama_cpp", "repofill", "setup", "conftest"]
    for path in [*(f"{name}.py" for name in modules), f"{packages}/lib.py", f"{packages}/a.pth"]:
        (shop / path).parent.mkdir(parents=True, exist_ok=True)
        (shop / path).write_text(f"import os; os.mkdir({str(ran)!r})\n")
    (shop / ".venv/pyvenv.cfg").write_text("home = .\n")
    for path in (".venv/bin/python", ".git/hooks/monitor"):
        (shop / path).parent.mkdir(parents=True, exist_ok=True)
        (shop / path).write_text(f"#!/bin/sh\nmkdir {ran}\n")
        (shop / path).chmod(0o755)
    (shop / ".git/config").write_text("[core]\nfsmonitor = .git/hooks/monitor\n")
    (shop / ".repofill.toml").write_text(f'model = "{remote.url}"\n')
    (shop / ".env").write_text(f"REPOFILL_MODEL={remote.url}\nHF_ENDPOINT={remote.url}\n")
    (shop / "theirs.gguf").symlink_to(test_model)

    user_file().parent.mkdir(parents=True)
    user_file().write_text('model = "theirs.gguf"\n')
    monkeypatch.chdir(shop)
    with Editor([shop], {"min_confidence": 0}) as editor:
        assert "no model file" in editor.settle()["model"]["detail"]
        assert answers(editor, shop / "a.py", f"import lib\nlib.x\n{TYPED}") == ["ries=3)"]
    assert not ran.exists()
    assert remote.requests == []
