"""Imports, notebooks, generated code and new files, through a real server."""

from textwrap import dedent

import pytest

from tests.support.editing import editing

APPLIES_EDITS = {"workspace": {"applyEdit": True}}
MAIL = """
    --- mail.py
    def send_reminder(*, address, subject): ...
    --- a.py
    from mail import send_reminder
    outcome = send_reminder(address=1, subject=2)
    --- b.py
    import os

    # 😀
    pass
"""


def definitions(user):
    context = user.editor.call("repofill/context", user.editor.place(user.uri, user.offset))
    return "\n".join(each["text"] for each in context["snippets"] if each["kind"] == "definition")


def edits_after_accepting(user, between=lambda: None):
    editor = user.editor
    user.change("b.py", "pass", "outcome = send_")
    [item, *_] = editor.suggest(user.uri, user.offset, manual=True)
    editor.replace(user.uri, user.offset, user.offset, item["insertText"])
    between()
    editor.call("workspace/executeCommand", item["command"])
    asked = [each for each in editor.requests if each["method"] == "workspace/applyEdit"]
    return [change for each in asked for change in each["params"]["edit"]["documentChanges"]]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_accepting_adds_the_import(tmp_path, newline):
    with editing(tmp_path, MAIL, newline=newline, abilities=APPLIES_EDITS) as user:
        [change] = edits_after_accepting(user)
        updated = user.editor.with_item(user.uri, {"textEdit": change["edits"][0]})
    assert change["textDocument"]["version"] is not None
    lines = [
        "import os",
        "",
        "from mail import send_reminder",
        "",
        "# 😀",
        "outcome = send_reminder(",
    ]
    assert updated.startswith(newline.join(lines))


def test_no_import_is_added_when_that_is_off_or_the_suggestion_is_gone(tmp_path):
    with editing(tmp_path, MAIL, {"auto_import": False}, abilities=APPLIES_EDITS) as user:
        assert edits_after_accepting(user) == []
    with editing(tmp_path, MAIL, abilities=APPLIES_EDITS) as user:
        assert edits_after_accepting(user, lambda: user.change("b.py", "reminder", "")) == []


def test_the_start_of_a_longer_name_is_not_suggested(tmp_path):
    uses = "".join(f"outcome = send_reminder_{n}\n" for n in ("now", "later", "twice", "again") * 9)
    project = dedent(MAIL).replace("outcome = send_reminder(address=1, subject=2)\n", uses)
    with editing(tmp_path, project, {"min_confidence": 0.5}, abilities=APPLIES_EDITS) as user:
        user.change("b.py", "pass", "outcome = send_")
        shown = [item["insertText"] for item in user.editor.suggest(user.uri, user.offset)]
        assert not {"reminder", "reminder_"} & {*shown}


def test_a_name_that_is_not_imported_has_its_definition(tmp_path):
    with editing(tmp_path, MAIL) as user:
        user.change("b.py", "pass", "send_reminder(")
        assert "def send_reminder(*, address, subject)" in definitions(user)


@pytest.mark.parametrize(("path", "header"), [("api.py", "# @generated\n"), ("api_pb2.py", "")])
def test_generated_code_gives_definitions_and_is_no_similar_code(tmp_path, path, header):
    module = path.removesuffix(".py")
    generated = f"{header}class Client:\n    def escalate(self): ...\nvalue = Client().escalate()\n"
    project = f"--- {path}\n{generated}--- a.py\nfrom {module} import Client\nvalue = pass\n"
    with editing(tmp_path, project) as user:
        user.change("a.py", "pass", "Client().")
        context = user.editor.call("repofill/context", user.editor.place(user.uri, user.offset))
        assert [each["kind"] for each in context["snippets"]] == ["definition"]
        assert "def escalate" in definitions(user)


def test_a_cell_goes_on_from_the_cells_above_it(tmp_path):
    notebook = (tmp_path / "study.ipynb").as_uri()
    texts = {"use": "x.", "make": "from oven import Kiln\nx = Kiln()", "note": "# x = 1"}
    uris = {
        name: f"{notebook.replace('file://', 'vscode-notebook-cell:')}#{name}" for name in texts
    }
    cells = {name: {"kind": 2, "document": uri} for name, uri in uris.items()}
    items = [
        {
            "uri": uris[name],
            "languageId": "markdown" if name == "note" else "python",
            "version": 1,
            "text": text,
        }
        for name, text in texts.items()
    ]
    with editing(tmp_path, "--- oven.py\nclass Kiln:\n    def fire(self): ...\n") as user:
        editor, about = user.editor, {"uri": notebook, "notebookType": "jupyter", "version": 1}
        opened = {"notebookDocument": about | {"cells": [*cells.values()]}}
        editor.notify("notebookDocument/didOpen", opened | {"cellTextDocuments": items})
        user.uri, user.offset, editor.texts[uris["use"]] = uris["use"], 2, "x."
        assert editor.call("repofill/context", editor.place(user.uri, 2))["prompt"].endswith("\nx.")
        assert (
            "Kiln()"
            not in editor.call("repofill/context", editor.place(user.uri, 2))["prompt"][-30:]
        )
        moved = {
            "start": 0,
            "deleteCount": 3,
            "cells": [cells["note"], cells["make"], cells["use"]],
        }
        change = {"cells": {"structure": {"array": moved}}}
        editor.notify("notebookDocument/didChange", {"notebookDocument": about, "change": change})
        assert "def fire" in definitions(user)
        prompt = editor.call("repofill/context", editor.place(user.uri, 2))["prompt"]
        assert prompt.endswith("x = Kiln()\n\nx.")


def test_a_new_file_starts_as_its_siblings_do(tmp_path):
    def sibling(name, rare):
        imports = f'import (\n\t"context"\n\t"{rare}"\n)\n'
        top = "// Copyright Ann\n\npackage store\n\n"
        return f"--- store/{name}.go\n{top}{imports}\nfunc {name}() {{}}\n"

    test = "--- store/a_test.go\npackage store_test\n"
    with editing(tmp_path, f"{sibling('a', 'io')}{sibling('b', 'os')}{test}") as user:
        editor, uri = user.editor, user.editor.open(tmp_path / "store/c.go", "", "go")
        snippets = editor.call("repofill/context", editor.place(uri, 0))["snippets"]
        assert any("package store\n" in each["text"] for each in snippets)
        for _ in range(2):
            end = len(editor.texts[uri])
            editor.replace(uri, end, end, editor.suggest(uri, end)[0]["insertText"] + "\n")
        assert (
            editor.texts[uri] == '// Copyright Ann\n\npackage store\n\nimport (\n\t"context"\n)\n'
        )
        other = editor.open(tmp_path / "store/d_test.go", "pack", "go")
        assert editor.suggest(other, 4)[0]["insertText"] == "age store_test"


def test_a_go_struct_is_declared_once(tmp_path):
    store = "--- store/a.go\npackage store\ntype Shelf struct { Width int }\nfunc New() *Shelf {}\n"
    main = '--- main.go\npackage main\nimport "shop/store"\n'
    main += "func f() {\n\tx := store.New()\n\tpass\n}\n"
    with editing(tmp_path, f"--- go.mod\nmodule shop\n{store}{main}") as user:
        user.change("main.go", "pass", "x.")
        assert definitions(user).count("type Shelf struct") == 1
