"""A server process on standard input and output, answering from the repository alone."""

import subprocess
import sys

import pytest

from repofill_index import worker
from tests.support.processes import past_launcher, wait_until_gone
from tests.support.server_clock import ServerClock
from tests.support.servers import Editor, patched
from tests.support.waiting import PATIENCE_SECONDS, wait_for

EXAMPLE = 'log("🦊é", connect_relay(RELAY_HOST), retries=3) or fail()\n'
TYPED = 'log("🦊é", connect_relay(RELAY_HOST), ret'


@pytest.fixture
def root(tmp_path):
    root = tmp_path / "shöp 100%"
    root.mkdir()
    (root / "mail.py").write_text(EXAMPLE, encoding="utf-8")
    return root


def start(folders, settings=None, **options):
    editor = Editor(folders, {"model": "none", **(settings or {})}, **options)
    editor.settle()
    return editor


def suggests(editor, file, language="python"):
    return bool(editor.suggest(editor.open(file, TYPED, language), len(TYPED)))


def snippet_paths(editor, uri):
    found = editor.call("repofill/context", editor.place(uri, len(editor.texts[uri])))
    return [snippet["path"] for snippet in found["snippets"]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_the_edit_lands_on_the_right_column_after_odd_characters(root, encoding):
    with start([root], encoding=encoding) as editor:
        assert editor.capabilities["positionEncoding"] == encoding
        assert "completionProvider" not in editor.capabilities
        top = "# a\fb\u2028c\n"
        uri = editor.open(root / "main.py", top + ")\n")
        for offset, character in enumerate(TYPED, start=len(top)):
            editor.replace(uri, offset, offset, character)
        [item] = editor.suggest(uri, len(top + TYPED))
        assert editor.with_item(uri, item) == top + EXAMPLE


def test_an_editor_without_ghost_text_gets_a_menu_item(root, tmp_path):
    stopped = ServerClock(tmp_path / "clock").environment
    with start([root], inline=False, environment=stopped) as editor:
        uri = editor.open(root / "main.py", TYPED + ")\n")
        menu = editor.call("textDocument/completion", editor.place(uri, len(TYPED)))
        assert menu["isIncomplete"]
        assert menu["items"][0]["filterText"].startswith("ret")
        assert editor.with_item(uri, menu["items"][0]) == EXAMPLE


def test_ghost_text_extends_the_item_selected_in_another_menu(root):
    with start([root]) as editor:
        uri = editor.open(root / "main.py", TYPED + "\n")
        place = editor.place(uri, len(TYPED))
        word = {"start": editor.position(uri, len(TYPED) - 3), "end": place["position"]}
        place["context"]["selectedCompletionInfo"] = {"range": word, "text": "retries"}
        [item] = editor.call("textDocument/inlineCompletion", place)["items"]
        assert item["insertText"].startswith("retries=")
        assert editor.with_item(uri, item) == EXAMPLE


@pytest.mark.slow
def test_a_file_saved_by_another_program_is_retrievable_within_a_second(root, tmp_path):
    # With no timer to find the file, the only delay is the pause in which a save's events gather.
    assert worker.SETTLE_SECONDS < 1
    no_timers = """
        from repofill_index import worker
        worker.MIN_POLL_SECONDS = worker.WATCHER_CHECK_SECONDS = 1000
    """
    with start([root], environment=patched(tmp_path / "patch", no_timers)) as editor:
        uri = editor.open(root / "main.py", "invoice = render_pdf(order)\n")
        (root / "print.py").write_text("invoice = render_pdf(order)\ninvoice.send()\n")
        wait_for(lambda: "print.py" in snippet_paths(editor, uri))


def test_an_unsaved_buffer_beats_the_disk_until_it_is_closed(root):
    with start([root]) as editor:
        other = editor.open(root / "mail.py", EXAMPLE.replace("3", "7"))
        uri = editor.open(root / "main.py", TYPED)
        assert "=7" in editor.suggest(uri, len(TYPED))[0]["insertText"]
        editor.close(other)
        assert "=3" in editor.suggest(uri, len(TYPED))[0]["insertText"]


def test_each_folder_keeps_its_code_to_itself(root, tmp_path):
    other = tmp_path / "other"
    other.mkdir()
    with start([root, other]) as editor:
        assert suggests(editor, root / "a.py")
        assert not suggests(editor, other / "a.py")
        assert not suggests(editor, tmp_path / "lone.py")


def test_a_folder_can_be_added_under_an_open_file(root):
    with start([]) as editor:
        assert not suggests(editor, root / "a.py")
        event = {"added": [{"uri": root.as_uri(), "name": "shop"}], "removed": []}
        editor.notify("workspace/didChangeWorkspaceFolders", {"event": event})
        editor.settle()
        assert editor.suggest((root / "a.py").as_uri(), len(TYPED))


@pytest.mark.parametrize("uri", ["untitled:Untitled-1", "file:///no/such/folder/lone.py"])
def test_a_lone_file_is_completed_from_itself(uri):
    with start([]) as editor:
        text = f"{EXAMPLE}x = 1\n{TYPED}"
        assert editor.suggest(editor.open(uri, text), len(text))


@pytest.mark.parametrize("name", [".env", "deploy/id_rsa"])
def test_secret_files_are_neither_completed_in_nor_shown(root, name):
    with start([root], {"exclude": [f"!{name}"]}) as editor:
        assert not suggests(editor, root / name)
        editor.open(root / name, "api_password = hunter2_value\n")
        assert name not in snippet_paths(editor, editor.open(root / "a.py", "api_password = "))


def test_settings_apply_without_a_restart(root):
    with start([root]) as editor:
        for settings, expected in [
            ({"enabled": {"python": False}}, False),
            ({"enabled": {"markdown": False}}, True),
            ({"exclude": ["mail.py"]}, False),
            ({}, True),
        ]:
            editor.notify("workspace/didChangeConfiguration", {"settings": {"repofill": settings}})
            editor.settle()
            assert suggests(editor, root / "a.py") == expected


def test_a_typo_in_the_settings_gets_one_message_and_the_rest_hold(root):
    with start([root], {"max_token": 5, "exclude": ["mail.py"]}) as editor:
        [message] = editor.messages()
        assert "`max_token`" in message
        assert editor.status()["index"]["skipped"] == {"excluded": 1}


def test_a_bad_model_gets_one_message_and_the_repository_answers(root):
    with start([root], {"model": str(root / "mail.py")}) as editor:
        assert suggests(editor, root / "a.py")
        assert editor.status()["model"]["state"] == "failed"
        [message] = editor.messages()
        assert "mail.py is not a model" in message


def test_indexing_shows_progress_and_announces_its_end(root):
    with start([root]) as editor:
        sent = editor.notifications
        editor.wait_until(
            lambda _: any(n["params"].get("value", {}).get("kind") == "end" for n in sent)
        )
        states = [n["params"]["index"]["state"] for n in sent if n["method"] == "repofill/status"]
        assert (states[0], states[-1]) == ("indexing", "ready")


def test_progress_ends_for_a_folder_that_is_closed_while_it_is_indexed(root):
    for number in range(500):
        (root / f"part_{number}.py").write_text(f"def part_{number}(): ...\n")
    folders = [{"uri": root.as_uri(), "name": root.name}]
    with start([]) as editor:
        for event in ({"added": folders, "removed": []}, {"added": [], "removed": folders}):
            editor.notify("workspace/didChangeWorkspaceFolders", {"event": event})

        def kinds():
            sent = (n["params"] for n in editor.notifications if n["method"] == "$/progress")
            return [each["value"]["kind"] for each in sent if each["value"]["kind"] != "report"]

        editor.wait_until(lambda _: "end" in kinds())
        assert kinds() == ["begin", "end"]


@pytest.mark.parametrize("method", ["textDocument/inlineCompletion", "repofill/context"])
def test_a_malformed_request_gets_an_error(root, method):
    with start([root]) as editor:
        assert (
            editor.ask(method, {"position": "here"})[1].result(PATIENCE_SECONDS)["error"]["code"]
            == -32602
        )
        assert suggests(editor, root / "a.py")


def test_the_server_ends_with_its_editor(root):
    parent = subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE)
    with start([root], process_id=parent.pid) as editor:
        server = past_launcher(editor.process.pid)
        parent.kill()
        parent.wait()
        wait_until_gone([server])


def test_shutdown_and_exit(root):
    with start([root]) as editor:
        assert editor.call("shutdown", None) is None
        editor.notify("exit", None)
        assert editor.process.wait(PATIENCE_SECONDS) == 0


@pytest.mark.parametrize("exclude", [[], ["*.ipynb"]])
def test_a_notebook_cell_belongs_to_its_notebooks_folder(root, exclude):
    (root / "study.ipynb").write_text("{}")
    cell = (root / "study.ipynb").as_uri().replace("file://", "vscode-notebook-cell:") + "#W0s/"
    with start([root], {"exclude": exclude}) as editor:
        assert suggests(editor, cell) == (not exclude)
