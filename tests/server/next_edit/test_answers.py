"""What an answer tells an editor, beyond the edit itself."""

import pytest
from lsprotocol import types

from repofill.lsp.buffer import Buffer
from repofill.lsp.edit_parts import edit_parts
from tests.support.editing import editing
from tests.support.projects import write_files
from tests.support.server_clock import ServerClock
from tests.support.servers import Editor, patched
from tests.support.waiting import wait_for


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("net + '😀' + net", "sum + '😀' + sum", [("net", "sum"), ("net", "sum")]),
        ("a, b", "b, a", [("a", "b"), ("b", "a")]),
        ("a) + f(b", "to=a) + f(to=b", [("", "to="), ("", "to=")]),
        ("is not", "was never", [("is not", "was never")]),
        ("5,\r\n  6", "6,\r\n  5,\r\n  7", [("", "6,\r\n  "), ("6", "7")]),
        ("same", "same", []),
    ],
)
def test_each_change_in_an_edit_is_a_part(old, new, expected):
    buffer = Buffer(f"x = 1\r\né = {old}", "utf-16")
    whole = types.Range(types.Position(1, 4), types.Position(9, 0))
    parts = edit_parts(buffer, types.TextEdit(whole, new))
    spans = [slice(buffer.offset(p.range.start), buffer.offset(p.range.end)) for p in parts]
    assert [(buffer.text[s], p.new_text) for s, p in zip(spans, parts, strict=True)] == expected
    for part in reversed(parts):
        buffer.apply(types.TextDocumentContentChangePartial(part.range, part.new_text))
    assert buffer.raw == f"x = 1\r\né = {new}"


@pytest.mark.slow
def test_no_edit_yet_is_told_apart_from_none(tmp_path):
    others = "".join(f"--- other_{n}.py\ndef levy(): ...\n\nlevy()\n" for n in range(20))
    project = f"--- tax.py\nclass Tax:\n    def levy(self): ...\n{others}"
    clock = ServerClock(tmp_path / "clock")
    with editing(tmp_path / "project", project, environment=clock.environment) as user:
        user.change("tax.py", "levy", "charge")

        def answer():
            return user.editor.call("repofill/nextEdit", user.editor.place(user.uri, user.offset))

        assert answer() == {"edits": [], "searching": True}
        # The server reads on between requests, however soon each follows the last.
        wait_for(lambda: clock.advance(user.editor, 0.1) or answer() == {"edits": []})


@pytest.mark.slow
def test_a_search_in_steps_reads_on_at_each_request_until_it_has_an_edit(tmp_path):
    padding = "# Nothing to see here.\n" * 1500
    others = "".join(f"--- other_{n}.py\nimport tax\n{padding}levy = 1\n" for n in range(3))
    project = f"--- tax.py\ndef levy(): ...\n{others}--- z/use.py\nimport tax\ntax.levy()\n"
    with editing(tmp_path, project) as user:
        user.change("tax.py", "levy", "charge")
        params = user.editor.place(user.uri, user.offset) | {"inSteps": True}
        first, *_, last = (user.editor.call("repofill/nextEdit", params) for _ in range(4))
        assert first == {"edits": [], "searching": True, "inSteps": True}
        assert last["edits"][0]["text"] == "charge"


def test_a_rename_made_before_the_first_index_reaches_other_files(tmp_path):
    root, gate = tmp_path / "project", tmp_path / "gate"
    write_files(root, "--- tax.py\ndef levy(): ...\n--- use.py\nimport tax\ntax.levy()\n")
    held_back = f"""
        import os, time
        from repofill_index.worker import IndexWorker
        follow = IndexWorker._follow
        def follow_later(self, *arguments):
            while not os.path.exists({str(gate)!r}) and not self._serve_and_check_closed():
                time.sleep(0.01)
            follow(self, *arguments)
        IndexWorker._follow = follow_later
    """
    environment = patched(tmp_path / "patch", held_back)
    with Editor([root], {"model": "none"}, environment=environment) as editor:
        uri = editor.open(root / "tax.py", "def levy(): ...\n")
        editor.replace(uri, 4, 8, "charge")
        place = editor.place(uri, len(editor.texts[uri]))
        early = editor.call("repofill/nextEdit", place)
        gate.touch()
        editor.settle()
        [edit] = editor.call("repofill/nextEdit", place)["edits"]
    assert early == {"edits": [], "searching": True}
    assert edit["textDocument"]["uri"].endswith("use.py")


def test_an_undo_back_to_the_text_just_saved_keeps_the_rest(tmp_path):
    with editing(tmp_path, "--- tax.py\ndef levy(): ...\n\nlevy()\n\nlevy()\n") as user:
        user.change("tax.py", "levy", "charge")
        offer, saved = user.offer(), user.open("tax.py")
        (tmp_path / "tax.py").write_text(saved)
        user.accept(offer)
        user.editor.replace(user.uri, 0, len(user.open("tax.py")), saved)
        assert user.offer()
