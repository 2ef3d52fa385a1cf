"""Starting a server, with a patch if a test can't wait for a limit or needs a fault."""

import json
import os
from contextlib import suppress
from functools import partial
from textwrap import dedent, indent

import psutil

from benchmarks import editor as plain_editor
from tests.support.forking import launch
from tests.support.processes import past_launcher
from tests.support.waiting import wait_for

Editor = partial(plain_editor.Editor, launch=launch)

EXAMPLE = "relay = connect_relay(RELAY_HOST, RELAY_PORT, retries=3)\n"
TYPED = "relay = connect_relay(RELAY_HOST, RELAY_PORT, ret"


def start(root, model="none", settings=None, **options):
    given = {"model": str(model), "threads": 1, "min_confidence": 0, **(settings or {})}
    editor = Editor([root], given, **options)
    editor.settle()
    return editor


def patched(folder, code, process="serve"):
    """An environment in which the server, or "repofill.model.worker", first runs the code."""
    folder.mkdir(exist_ok=True)
    guarded = f"import sys\nif {process!r} in sys.orig_argv:\n{indent(dedent(code), '    ')}\n"
    with (folder / "sitecustomize.py").open("a", encoding="utf-8") as file:
        file.write(guarded)
    paths = filter(None, [str(folder), os.environ.get("PYTHONPATH")])
    return {"PYTHONPATH": os.pathsep.join(paths)}


def answers(editor, file, text=TYPED, **options):
    """What is suggested at the end of a text."""
    items = editor.suggest(editor.open(file, text), len(text), **options)
    return [item["insertText"] for item in items]


def visit(editor, file, text, offset=None):
    """Everything that an editor can get for a place."""
    uri = editor.open(file, text)
    offset = len(text) if offset is None else offset
    replies = [editor.suggest(uri, offset, manual=manual) for manual in (False, True)]
    return json.dumps([replies, editor.call("repofill/context", editor.place(uri, offset))])


def worker_of(editor):
    def find():
        for child in past_launcher(editor.process.pid).children():
            with suppress(psutil.NoSuchProcess):
                if "repofill.model.worker" in child.cmdline():
                    return past_launcher(child.pid)
        return None

    return wait_for(find)


def wait_for_model(editor, state):
    return editor.wait_until(lambda status: status["model"]["state"] == state)["model"]
