import json
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from repofill.stats import Recorder, load_stats, stats_file
from tests.support.editing import editing
from tests.support.processes import repofill
from tests.support.projects import write_files
from tests.support.server_clock import ServerClock
from tests.support.servers import Editor
from tests.support.waiting import PATIENCE_SECONDS

START = "def amount_due(cart, discount, region):\n    rate = rate_for(region)\n    amount = cart"
PROJECT = f"--- invoice.py\n{START}.total(rate) - discount\n"
FIRST_FORMAT = """{"version": 1, "since": "2026-01-02", "sources": {
    "model": {"shown": 20, "accepted": 5, "waits": {"100": 10, "300": 9, "5000": 1}}}}"""


def store(text):
    stats_file().parent.mkdir(parents=True)
    stats_file().write_text(text)


def reported(*flags):
    return json.loads(repofill("stats", "--json", *flags).stdout)


@pytest.mark.slow
@pytest.mark.parametrize(("inline", "polite"), [(True, True), (False, False)])
def test_a_suggestion_typed_along_and_accepted_counts_once(
    tmp_path, tmp_path_factory, inline, polite
):
    write_files(tmp_path, PROJECT)
    method = "textDocument/inlineCompletion" if inline else "textDocument/completion"
    # Neither the menu's deadline nor the time to save the counts may come.
    stopped = ServerClock(tmp_path_factory.mktemp("clock")).environment
    settings = {"model": "none", "min_confidence": 0}
    with Editor([tmp_path], settings, inline=inline, environment=stopped) as editor:
        editor.settle()
        uri = editor.open(tmp_path / "main.py", START)
        for place, key in enumerate(".total(r", len(START)):
            editor.replace(uri, place, place, key + ")" * (key == "("))
            [item] = editor.call(method, editor.place(uri, place + 1))["items"]
        command = item["command"]
        assert command["command"] in editor.capabilities["executeCommandProvider"]["commands"]
        for arguments in (command["arguments"], command["arguments"], [], [{"odd": []}, 2]):
            editor.call("workspace/executeCommand", {**command, "arguments": arguments})
        editor.close(uri)
        uri = editor.open(tmp_path / "other.py", START)
        assert editor.call(method, editor.place(uri, len(START)))["items"]
        assert not stats_file().exists()
        if polite:
            editor.call("shutdown", None)
            editor.notify("exit", None)
        else:
            editor.process.stdin.close()
        editor.process.wait(PATIENCE_SECONDS)
    counts = reported()["sources"]["repository"]
    assert (counts["shown"], counts["accepted"]) == (2, 1)
    rest = item["insertText"] if inline else item["textEdit"]["newText"].removeprefix("r")
    assert counts["keys_saved"] == len(rest) - 1 > 0
    assert not any(word in stats_file().read_text() for word in ("main", "total"))
    assert stat.S_IMODE(stats_file().stat().st_mode) == 0o600


def test_each_place_of_a_next_edit_counts_once(tmp_path):
    project = "--- tax.py\ndef levy(net, rate): ...\n\nlevy(1, 2)\nlevy(3, 4)\nlevy(*pair)\n"
    with editing(tmp_path, project, abilities={"experimental": {"repofillJumps": True}}) as user:
        user.change("tax.py", "net, rate", "rate, net")
        first, *_ = [user.offer() for _ in range(20)]
        user.accept(first)
        user.editor.call("workspace/executeCommand", first["command"])
        skip = user.offer()["command"] | {"command": "repofill.nextEditSkipped"}
        user.editor.call("workspace/executeCommand", skip)
        assert user.offer()["reason"]
        user.accept(user.offer())
        user.editor.call("shutdown", None)
        user.editor.notify("exit", None)
        user.editor.process.wait(PATIENCE_SECONDS)
    assert "Next edits: 2 offered, 1 accepted (50%)." in repofill("stats").stdout
    assert not any(word in stats_file().read_text() for word in ("tax", "levy"))


def test_servers_at_once_lose_nothing_and_the_file_stays_small():
    def serve(number):
        recorder = Recorder()
        for count in range(200):
            recorder.count_shown("model", number * count**2)
            if count % 40 == 39:
                recorder.save()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(serve, range(4)))
    assert load_stats().sources["model"].shown == 800
    assert stats_file().stat().st_size < 400


def test_the_first_format_opens_and_is_reset():
    store(FIRST_FORMAT)
    counts = {"shown": 20, "accepted": 5, "keys_saved": 0, "p50_ms": 100, "p95_ms": 300}
    stored = {"since": "2026-01-02", **counts, "sources": {"model": counts}}
    assert reported() == stored | {"next_edits": {"offered": 0, "accepted": 0}}
    recorder = Recorder()
    recorder.count_next_edits(offered=2, accepted=1)
    recorder.save()
    assert reported() == stored | {"next_edits": {"offered": 2, "accepted": 1}}
    assert json.loads(stats_file().read_text())["version"] == 1
    assert "25%" in repofill("stats").stdout
    afresh = reported("--reset")
    assert (afresh["shown"], afresh["next_edits"]["offered"]) == (0, 0)


@pytest.mark.parametrize(
    ("text", "said"), [(FIRST_FORMAT[:50], "damaged"), ('{"version": 2, "sources": 1}', "later")]
)
def test_a_file_that_is_not_understood_is_left_alone(text, said):
    store(text)
    recorder = Recorder()
    recorder.count_accepted("model", 7)
    recorder.save()
    assert stats_file().read_text() == text
    done = repofill("stats")
    assert done.returncode == 1
    assert said in done.stderr
