"""A change that has been made is offered where else it is due, and only until it is declined."""

import os
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from repofill.workspace.recent_edits import RecentEdits
from tests.editors.refactorings import CALL_SHAPE
from tests.support.editing import editing
from tests.support.waiting import PATIENCE_SECONDS

CALLS = """
    --- a.py
    def load(client, user, order, item):
        first = client.fetch(user.id, True)
        print("🦊", first)
        second = client.fetch(order.key, True)
        print("🦊", client.fetch(item, True))
        return cache.store(item, True)
    --- b.py
    def again(api, row):
        return api.fetch(row.owner, True)
"""
RENAME = "--- a.py\ndef levy(net): ...\n\nlevy(1)\nx = 2\nlevy(3)\n--- b.py\nfrom a import levy\n"


def show_twice(user):
    user.change("a.py", "user.id, True", "user.id, fresh=True", by_keys=True)
    user.change("a.py", "order.key, True", "order.key, fresh=True")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_calls_new_shape_is_carried_with_each_places_own_names(tmp_path, encoding):
    with editing(tmp_path, CALLS, newline="\r\n", encoding=encoding) as user:
        show_twice(user)
        assert (
            user.offer()["text"] == user.offer("textDocument/copilotInlineEdit")["text"] == "fresh="
        )
        assert user.accept_all() == 2
        texts = user.files(["a.py", "b.py"])
    assert 'print("🦊", client.fetch(item, fresh=True))\r\n' in texts["a.py"]
    assert "cache.store(item, True)" in texts["a.py"]
    assert "api.fetch(row.owner, fresh=True)\r\n" in texts["b.py"]


def test_a_calls_new_shape_follows_its_function_through_files_and_skips_a_namesake(tmp_path):
    files = CALL_SHAPE.unchanged()
    project = "".join(f"--- shop/{path}\n{text}" for path, text in files.items())
    with editing(tmp_path, project.replace("\r", ""), newline="\r\n") as user:
        user.change("shop/alerts.py", "buyer)", "to=buyer)")
        user.change("shop/alerts.py", "seller)", "to=seller)")
        assert user.accept_all() == 5
        assert {path: user.open(f"shop/{path}") for path in files} == CALL_SHAPE.finished()


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", "    wait(job_{}, 'old/queue')\n", "    wait(job_{}, 'new/queue')\n"),
        ("a.py", "    # Asks the legacy server {}.\n", "    # Asks the main server {}.\n"),
        ("a.yaml", "  job{}: ubuntu-latest\n", "  job{}: debian-latest\n"),
        ("a.py", "    step({0})\n    flush_all()\n", "    step({0})\n"),
        ("a.py", "    lock.take({0})\n", "    lock.take({0})\n    lock.check()\n"),
        ("a.py", "    send(item{0})\n", "    if item{0}:\n        send(item{0})\n"),
    ],
    ids=["string", "comment", "yaml", "deleted", "inserted", "wrapped"],
)
def test_changes_of_each_shape_are_repeated(tmp_path, path, old, new):
    def text(shape):
        return "".join(f"def part_{n}(item{n}):\n{shape.format(n)}\n" for n in range(5))

    with editing(tmp_path, f"--- {path}\n{text(old)}") as user:
        for n in range(2):
            user.change(path, old.format(n), new.format(n))
        assert user.accept_all() == 3
        assert user.open(path).rstrip() == text(new).rstrip()


def test_copies_that_are_renamed_leave_their_originals_alone(tmp_path):
    lines = [f"wait(job_{n}, 'old/queue')\n" for n in range(3)]
    with editing(tmp_path, f"--- a.py\n# One\n\n# Two\n\n{''.join(lines)}") as user:
        user.change("a.py", "# One\n", f"# One\n{lines[0]}")
        user.change("a.py", "# Two\n", f"# Two\n{lines[1]}")
        for _ in range(2):
            user.change("a.py", "old/queue')", "new/queue')")
        assert user.offer() is None


def test_edits_inside_a_large_paste_are_repeated(tmp_path):
    calls = "".join(f"wait(job_{n}, 'old/queue')\n" for n in range(100))
    with editing(tmp_path, "--- a.py\n# Jobs\n") as user:
        user.change("a.py", "# Jobs\n", f"# Jobs\n{calls}")
        for n in (5, 6):
            user.change("a.py", f"job_{n}, 'old/", f"job_{n}, 'new/")
        assert user.offer()["range"]["start"]["line"] == 8


def test_no_offer_adds_a_syntax_error(tmp_path):
    imports = "".join(f"import {{ Builder }} from './part{n}';\n" for n in range(4))
    with editing(tmp_path, f"--- a.ts\n{imports}let part = {{ Builder }};\n") as user:
        for _ in range(3):
            user.change("a.ts", "{ Builder", "{ type Builder")
        assert user.accept_all() == 1
        assert user.open("a.ts").endswith("let part = { Builder };\n")


def test_a_use_that_was_passed_over_comes_back_after_the_others(tmp_path):
    with editing(tmp_path, RENAME) as user:
        user.change("a.py", "levy", "charge")
        assert user.offer()["range"]["start"]["line"] == 2
        user.change("a.py", "x = 2", "x = 3")
        # As when an editor asks for code actions and for the next edit at once.
        place = user.editor.place(user.uri, user.offset)
        for _, reply in [user.editor.ask("repofill/nextEdit", place) for _ in range(3)]:
            reply.result(PATIENCE_SECONDS)
        assert user.accept_all() == 3


def test_the_lines_of_an_offer_may_be_gone_by_the_next_request(tmp_path):
    text = "def levy(net): ...\nx = 2\n\n\n\ny = 1\nlevy(1)\n"
    with editing(tmp_path, f"--- a.py\n{text}--- b.py\nfrom a import levy\n") as user:
        user.change("a.py", "levy", "charge")
        assert user.offer()["range"]["start"]["line"] == 6
        user.change("a.py", "\ny = 1\nlevy(1)\n", "")
        user.change("a.py", "x = 2", "x = 3")
        assert user.offer()["textDocument"]["uri"].endswith("b.py")


def test_a_name_that_is_declared_again_is_renamed_no_further(tmp_path):
    with editing(tmp_path, RENAME) as user:
        user.change("a.py", "levy", "charge")
        user.change("a.py", "x = 2", "def levy(net): ...")
        assert user.offer() is None


def test_a_dismissed_pattern_is_silent_until_it_is_made_again(tmp_path):
    with editing(tmp_path, CALLS) as user:
        show_twice(user)
        command = {**user.offer()["command"], "command": "repofill.nextEditDismissed"}
        user.editor.call("workspace/executeCommand", command)
        assert user.offer() is None
        user.change("a.py", "fetch(item, True", "fetch(item, fresh=True")
        assert user.offer()["textDocument"]["uri"].endswith("b.py")


@pytest.mark.parametrize("saves", [False, True])
def test_undoing_a_repeat_leaves_that_place_and_keeps_the_rest(tmp_path, saves):
    calls = "".join(f"wait(job_{n}, 'old/queue')\n" for n in range(5))
    with editing(tmp_path, f"--- a.py\n{calls}") as user:
        for _ in range(2):
            user.change("a.py", "old/", "new/")
        before, offer = user.open("a.py"), user.offer()
        if saves:
            (tmp_path / "a.py").write_text(before)
        user.accept(offer)
        assert user.offer()
        user.editor.replace(user.uri, 0, len(user.open("a.py")), before)
        assert user.accept_all() == 2
        assert re.findall("old|new", user.open("a.py")) == ["new", "new", "old", "new", "new"]


@pytest.mark.slow
@pytest.mark.parametrize("cause", ["undone", "branch", "off", "excluded", "old version", "closed"])
def test_nothing_is_offered(tmp_path, cause):
    with editing(tmp_path, RENAME, {"next_edits": cause != "off"}) as user:
        text = user.open("a.py")
        if cause == "branch":
            (tmp_path / "a.py").write_text(text.replace("levy", "charge", 1))
        user.change("a.py", "levy", "charge")
        place = user.editor.place(user.uri, 0)
        if cause == "undone":
            user.change("a.py", "charge", "levy")
        elif cause == "excluded":
            (tmp_path / ".repofill.toml").write_text('exclude = ["a.py"]')
            user.open("b.py")
            place = user.editor.place(user.uri, 0)
        elif cause == "closed":
            user.editor.close(user.uri)
            user.open("b.py")
            place = user.editor.place(user.uri, 0)
        elif cause == "old version":
            place["textDocument"]["version"] = 0
        assert user.editor.call("repofill/nextEdit", place) == {"edits": []}


def test_a_line_with_a_secret_is_left_to_the_user(tmp_path):
    secret = 'levy(password="Zq8vK2mX9pLw4Tn7")\n'
    with editing(tmp_path, f"--- a.py\ndef levy(password): ...\n\n{secret}levy(2)\n") as user:
        user.change("a.py", "levy", "charge")
        assert user.accept_all() == 1
        assert user.open("a.py").endswith(f"{secret}charge(2)\n")


def test_other_editors_get_code_actions(tmp_path):
    with editing(tmp_path, RENAME) as user:
        os.utime(tmp_path / "a.py", (0, 0))
        user.change("a.py", "levy", "charge")
        place = user.editor.position(user.uri, 0)
        params = {
            "textDocument": {"uri": user.uri},
            "range": {"start": place, "end": place},
            "context": {"diagnostics": []},
        }
        one, every = user.editor.call("textDocument/codeAction", params)
        assert one["title"] == "Next edit, a.py:3: charge(1)"
        assert every["title"] == "Apply at all 3 places"
        resolved = user.editor.call("codeAction/resolve", every)["edit"]["documentChanges"]
        assert [[edit["newText"] for edit in each["edits"]] for each in resolved] == [
            ["charge", "charge"],
            ["charge"],
        ]
        assert [each["textDocument"].get("version") is None for each in resolved] == [False, True]


@given(st.lists(st.tuples(st.integers(0, 40), st.integers(0, 3), st.text("ab\n", max_size=3))))
def test_edits_chain_from_the_first_text_to_the_last_and_undoing_them_leaves_none(changes):
    recent, texts = RecentEdits(), ["one\ntwo\nthree\nfour\n"]
    for start, size, typed in changes[:30]:
        if (new := texts[-1][:start] + typed + texts[-1][start + size :]) != texts[-1]:
            recent.note("a.py", texts[-1], new)
            texts.append(new)
    chain = [texts[0], *(edit.new for edit in recent.edits)]
    assert [edit.old for edit in recent.edits] == chain[:-1]
    assert chain[-1] == texts[-1]
    for new, old in zip(chain[::-1], chain[-2::-1], strict=False):
        recent.note("a.py", new, old)
    assert recent.edits == ()
