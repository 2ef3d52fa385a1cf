"""Suggestions keep clear of what was deleted, and use a renamed definition's new name."""

from dataclasses import replace

import pytest

from repofill.completion.completer import Completer
from tests.support import clock
from tests.support.editing import editing
from tests.support.projects import cursor_in, open_project
from tests.support.scripted import ScriptedEngine

LOCAL = """
    import os

    def locate(base):
        path = base.strip()
        ‸
"""
METHOD = """
    --- history.py
    class History:
        def append(self, line): ...
        def __getattr__(self, name): ...
    class Shelf(Unknown):
        def stock(self): ...
    --- main.py
    from history import History, Shelf

    def note(history: History, shelf: Shelf, other):
        ‸
"""
FUNCTION = """
    --- tax.py
    def levy(net): ...
    def __getattr__(name): ...
    --- main.py
    import tax

    def price(PARAMETER):
        ‸
"""


def after_renaming(root, project, rename, typed, says):
    """What is suggested when the model still writes the old name."""
    document, cursor = open_project(root, project)
    (path, old, new), repository = rename, document.project.repository
    before = (root / path).read_text()
    document.project.edits.note(path, before, before.replace(old, new, 1))
    repository.set_buffer(path, before.replace(old, new, 1))
    marked = cursor.after_typing(typed + "‸").text
    cursor = cursor_in(marked.replace(old, new, path == cursor.path), cursor.path)
    document.text = cursor.text
    engine = ScriptedEngine(says + "\n")
    engine.info = replace(engine.info, steers=False)
    found = clock.run(Completer(lambda: engine).suggest(document, cursor))
    return found[0].edit.text if found else ""


@pytest.mark.parametrize(
    ("typed", "says", "shown"),
    [
        ("full = os.", "path.join(base, path)", "path.join(base, target)"),
        ("full = os.pa", "th.join(base)", "th.join(base)"),
        ("full = ", "os.path.join(base, path)", "os.path.join(base, target)"),
        ("load(", "path=path)", "path=target)"),
        ("x = ", '"no path" + path  # a path', '"no path" + target  # a path'),
        ("x = ", 'f"{path}"', 'f"{target}"'),
        ("x = ", "{path: 1}[path]", "{target: 1}[target]"),
        ("x = ", "paths", "paths"),
        ("x = pa", "th + base", ""),
    ],
)
def test_a_local_is_swapped_only_where_it_is_meant(tmp_path, typed, says, shown):
    assert after_renaming(tmp_path, LOCAL, ("main.py", "path", "target"), typed, says) == shown


@pytest.mark.parametrize(
    ("says", "shown"),
    [
        ("history.append(1)", "history.record(1)"),
        ("shelf.append(1)", "shelf.append(1)"),
        ("append(1)", "append(1)"),
        ("other.append(1)", "other"),
    ],
)
def test_a_method_is_swapped_only_on_its_own_class(tmp_path, says, shown):
    rename = ("history.py", "append", "record")
    assert after_renaming(tmp_path, METHOD, rename, "x = ", says) == shown


@pytest.mark.parametrize(
    ("parameter", "typed", "says", "shown"),
    [
        ("net", "x = ", "tax.levy(net)", "tax.levy_due(net)"),
        ("net", "x = ", "levy(net)", "levy_due(net)"),
        ("net", "x = le", "vy(net)", "vy_due(net)"),
        ("net", "x = levy", "(net)", "_due(net)"),
        ("net", "x = ", "net.levy", "net.levy"),
        ("levy", "x = ", "levy + 1", "levy + 1"),
    ],
)
def test_a_function_is_swapped_unless_a_namesake_is_meant(tmp_path, parameter, typed, says, shown):
    project, rename = FUNCTION.replace("PARAMETER", parameter), ("tax.py", "levy", "levy_due")
    assert after_renaming(tmp_path, project, rename, typed, says) == shown


def ghost_text(user, **options):
    return [item["insertText"] for item in user.editor.suggest(user.uri, user.offset, **options)]


def test_typing_all_of_an_old_name_brings_the_rest_of_its_longer_one(tmp_path):
    project = """
        --- tax.py
        def levy(net): ...
        --- a.py
        gross = net_price + levy(net_price)
        --- b.py
        pass
    """
    with editing(tmp_path, project, {"min_confidence": 0}) as user:
        user.change("tax.py", "levy", "levy_on_goods", by_keys=True)
        user.change("b.py", "pass", "gross = net_price + levy")
        assert ghost_text(user)[0].startswith("_on_goods(")


def test_a_renamed_local_leaves_a_modules_member_alone(tmp_path):
    body = "import os\n\ndef locate(base):\n    path = base\n    LINE\n"
    line = "full = os.path.join(base, 'index.html')"
    project = f"--- a.py\n{body.replace('LINE', line)}--- b.py\n{body}"
    with editing(tmp_path, project, {"min_confidence": 0}) as user:
        user.change("b.py", "path", "target", by_keys=True)
        user.change("b.py", "LINE", "full = os.", by_keys=True)
        assert ghost_text(user)[0].startswith("path.join(base")


@pytest.mark.parametrize("last_line", ["    return total\n", ""])
def test_a_line_that_was_deleted_with_its_indentation_does_not_come_back(tmp_path, last_line):
    line = "    total = add_up(prices, tax_rate)"
    body = f"def pay(prices):\n    tax_rate = lookup_rate(prices)\n{line}\n{last_line}"
    project = "".join(f"--- {name}.py\n{body}" for name in "abc")
    with editing(tmp_path, project) as user:
        user.change("c.py", line, "")
        assert ghost_text(user) == []
        user.editor.close(user.uri)
        user.editor.open(tmp_path / "c.py", body.replace(line, ""))
        assert ghost_text(user) == []
        user.editor.replace(user.uri, user.offset, user.offset, "    t")
        user.offset += 5
        assert ghost_text(user)[0].startswith("otal = add_up(")


def test_after_a_deletion_only_asking_gives_a_suggestion(tmp_path):
    line = "relay = connect_relay(RELAY_HOST, RELAY_PORT, "
    with editing(tmp_path, f"--- a.py\n{line}retries=3)\n--- b.py\n{line}timeout") as user:
        user.change("b.py", "timeout", "")
        assert ghost_text(user) == []
        assert ghost_text(user, manual=True)[0] == "retries=3)"
