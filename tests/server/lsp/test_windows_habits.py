"""A project as it is on Windows: CRLF, a long path that isn't ASCII, and VS Code's URIs."""

import re
from urllib.parse import quote

import pytest

from repofill.lsp.uris import file_of
from tests.support.editing import User
from tests.support.sending import file_status
from tests.support.servers import EXAMPLE, TYPED, Editor, answers
from tests.support.waiting import wait_for

# Past the 260 characters that Windows allows by default, and outside any one of its code pages.
DEEP = "/".join(["Łódź 店 #1"] + ["a folder with a very long name"] * 9)


def as_vscode(path):
    """VS Code lowers the drive's letter and escapes its colon."""
    lowered = re.sub("^[A-Z]:", lambda drive: f"/{drive[0].lower()}", path.as_posix())
    return f"file://{quote(lowered)}"


def write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, "utf-8", newline="\r\n")


@pytest.fixture
def root(tmp_path):
    write(tmp_path / "Zoë's shop/tax.py", "def levy(net):\n    return net\n")
    write(tmp_path / "Zoë's shop" / DEEP / "bill.py", "import tax\n\ntax.levy(1)\n")
    return tmp_path / "Zoë's shop"


@pytest.fixture
def editor(root):
    with Editor([], {"model": "none", "min_confidence": 0}) as editor:
        event = {"added": [{"uri": as_vscode(root), "name": root.name}], "removed": []}
        editor.notify("workspace/didChangeWorkspaceFolders", {"event": event})
        editor.settle()
        yield editor


def test_a_file_that_another_program_writes_is_suggested_from(editor, root):
    assert answers(editor, as_vscode(root / "main.py")) != ["ries=3)"]
    write(root / DEEP / "mail.py", EXAMPLE)
    wait_for(lambda: answers(editor, as_vscode(root / "main.py")) == ["ries=3)"])
    assert answers(editor, as_vscode(root / DEEP / "é.py"), f"x = 1\r\n{TYPED}") == ["ries=3)"]


def test_a_rename_reaches_a_closed_file_and_then_keeps_its_uri(editor, root):
    user, bill = User(editor, root), root / DEEP / "bill.py"
    user.uri = editor.open(as_vscode(root / "tax.py"), (root / "tax.py").read_bytes().decode())
    editor.replace(user.uri, len("def "), len("def levy"), "duty")
    user.offset = len("def duty")
    closed = user.offer()
    assert file_of(closed["textDocument"]["uri"]) == bill
    assert closed["range"]["start"]["line"] == 2

    uri = editor.open(as_vscode(bill), bill.read_bytes().decode())
    offer = user.offer()
    assert offer["textDocument"] == {"uri": uri, "version": 0}
    accepted = editor.with_item(uri, {"range": offer["range"], "newText": offer["text"]})
    assert accepted == "import tax\r\n\r\ntax.duty(1)\r\n"


def test_a_secret_file_is_refused_however_its_uri_is_spelled(editor, root):
    def is_enabled(uri):
        return file_status(editor, editor.open(uri, TYPED))["enabled"]

    assert is_enabled(as_vscode(root / DEEP / "main.py"))
    for file in (root / ".env", root / DEEP / ".env"):
        assert not is_enabled(as_vscode(file)) and not is_enabled(file.as_uri())
