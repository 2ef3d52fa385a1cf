"""The messages of clients that CI can't install, against the real server.

Those of copilot.el are as version 0.9 sends them with `repofill setup emacs`. LSP4IJ's are read
from its source.
"""

import json
import subprocess
import sys

import pytest

from benchmarks.editor import Editor
from tests.support.forking import launch
from tests.support.waiting import wait_for

COPILOT = {
    "capabilities": {
        "workspace": {"applyEdit": True, "workspaceFolders": True},
        "textDocument": {"inlineCompletion": {"dynamicRegistration": False}},
        "copilot": {"ipCodeCitation": True, "watchedFiles": False},
    },
    "initializationOptions": {
        "editorInfo": {"name": "Emacs", "version": "30.2"},
        "editorPluginInfo": {"name": "copilot.el", "version": "0.9.0"},
    },
}
LSP4IJ = {
    "capabilities": {"textDocument": {"inlineCompletion": {"dynamicRegistration": True}}},
    "clientInfo": {"name": "PyCharm 2024.2", "version": "PyCharm (build PY-242.20224.347)"},
    "initializationOptions": {},
}
FORMATTING = {"formattingOptions": {"tabSize": 4, "insertSpaces": True}}
SETTINGS = {"REPOFILL_MODEL": "none", "REPOFILL_MIN_CONFIDENCE": "0"}


class Client(Editor):
    """An editor that introduces itself as another does."""

    def __init__(self, root, hello):
        self._hello = hello | {"rootUri": root.as_uri()}
        super().__init__([root], {}, environment=SETTINGS, launch=launch)
        self.notify("workspace/didChangeConfiguration", {"settings": None})
        self.settle()

    def call(self, method, params):
        return super().call(method, params | self._hello if method == "initialize" else params)


@pytest.mark.slow
def test_copilot_reports_a_suggestion_before_its_text_and_gets_the_import(shop):
    (shop / "post.py").write_text("def send_reminder(address): ...\n")
    (shop / "dunning.py").write_text("from post import send_reminder\n\nsent = send_reminder(1)\n")
    typed = 'import os\n\nx = "😀"; sent = send_'
    with Client(shop, COPILOT) as emacs:
        uri = emacs.open(shop / "new.py", typed)
        emacs.notify("textDocument/didFocus", {"textDocument": {"uri": uri}})
        emacs.replace(uri, len(typed), len(typed), "r")
        end = len(typed) + 1
        place = emacs.place(uri, end) | FORMATTING
        number, reply = emacs.ask("textDocument/inlineCompletion", place)
        item = reply.result()["result"]["items"][0]
        assert item["insertText"] == "eminder(1)"

        emacs.notify("$/cancelRequest", {"id": number})
        emacs.notify("textDocument/didShowCompletion", {"item": {"command": item["command"]}})
        emacs.call("workspace/executeCommand", item["command"])
        emacs.replace(uri, end, end, item["insertText"])
        request = wait_for(lambda: emacs.requests)[0]
        (change,) = request["params"]["edit"]["documentChanges"]
        # The printed setup compares this with a list in the same order.
        assert list(change["textDocument"].items()) == [
            ("uri", uri),
            ("version", emacs.versions[uri]),
        ]
        (edit,) = change["edits"]
        assert "\nfrom post import send_reminder\n" in emacs.with_item(uri, edit)
        assert emacs.messages() == emacs.unexpected_replies == []


def test_copilot_accepts_a_next_edit_by_a_notification(shop):
    with Client(shop, COPILOT) as emacs:
        uri = emacs.open(shop / "fees.py", 'def levy(net): ...\n\n\nfee = ("😀", levy(1))\n')
        emacs.replace(uri, 8, 8, "_due")
        document = {"uri": uri, "version": emacs.versions[uri]}
        place = {"textDocument": document, "position": emacs.position(uri, 12)}
        (edit,) = emacs.call("textDocument/copilotInlineEdit", place)["edits"]
        assert edit["textDocument"] == document
        changed = emacs.with_item(uri, edit | {"newText": edit["text"]})
        assert changed.endswith('("😀", levy_due(1))\n')

        command = {key: edit["command"][key] for key in ("command", "arguments")}
        emacs.notify("textDocument/didShowInlineEdit", {"item": {"command": edit["command"]}})
        emacs.notify("workspace/executeCommand", command)
        emacs.call("shutdown", None)
        assert emacs.unexpected_replies == []
    stats = subprocess.check_output([sys.executable, "-m", "repofill", "stats", "--json"])
    assert json.loads(stats)["next_edits"] == {"offered": 1, "accepted": 1}


@pytest.mark.parametrize(("hello", "over_a_bracket"), [(COPILOT, ["relay):"]), (LSP4IJ, [])])
def test_lsp4ij_gets_no_suggestion_that_replaces_text(shop, hello, over_a_bracket):
    for name in "abc":
        (shop / f"{name}.py").write_text("def reopen(relay):\n    relay.flush()\n")
    with Client(shop, hello) as editor:

        def suggested(name, head, tail):
            items = editor.suggest(editor.open(shop / name, head + tail), len(head))
            return [item["insertText"] for item in items]

        assert suggested("d.py", "def reop", "\n") == ["en(relay):"]
        assert suggested("e.py", "def reopen(", ")\n") == over_a_bracket
