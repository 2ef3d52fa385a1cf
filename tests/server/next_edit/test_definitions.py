"""A changed definition's places, as an editor gets them from a real server."""

import pytest

from tests.support.editing import editing

JUMPS = {"experimental": {"repofillJumps": True}}
RESOLVES = {"textDocument": {"codeAction": {"resolveSupport": {"properties": ["edit"]}}}}
APPLIES = {"workspace": {"applyEdit": True}}
LEVY = """
    --- tax.py
    def levy(net, rate): ...

    levy(1, 2)
    levy(3, 4)
    --- pay.py
    from tax import levy

    levy(
        5,
        6,
    )
    levy(*pair)
"""


def swap(user):
    user.change("tax.py", "net, rate", "rate, net")


def line_of(offer):
    return offer["textDocument"]["uri"].rpartition("/")[2], offer["range"]["start"]["line"]


def run(user, offer, command):
    user.editor.call("workspace/executeCommand", {**offer["command"], "command": command})


def actions(user):
    place = user.editor.position(user.uri, 0)
    params = {
        "textDocument": {"uri": user.uri},
        "range": {"start": place, "end": place},
        "context": {"diagnostics": []},
    }
    return user.editor.call("textDocument/codeAction", params)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_places_are_counted_and_one_that_cannot_be_rewritten_comes_last(tmp_path, newline):
    with editing(tmp_path, LEVY, newline=newline, abilities=JUMPS) as user:
        swap(user)
        offers = []
        while offer := user.offer():
            offers.append(offer)
            user.accept(offer)
        assert [offer["reason"] for offer in offers[:-1]] == [None] * 3
        assert [offer["remaining"] for offer in offers[1:]] in ([3, 2, 1], [1, 2, 1])
        assert (offers[-1]["text"], line_of(offers[-1])) == ("levy", ("pay.py", 6))
        assert "spread" in offers[-1]["reason"]
        assert "levy(\n    6,\n    5,\n)\nlevy(*pair)".replace("\n", newline) in user.open("pay.py")


def test_a_client_that_cannot_jump_gets_only_edits(tmp_path):
    with editing(tmp_path, LEVY) as user:
        swap(user)
        assert user.accept_all() == 3


def test_a_place_is_skipped_and_brought_back(tmp_path):
    with editing(tmp_path, LEVY) as user:
        swap(user)
        run(user, user.offer(), "repofill.nextEditSkipped")
        assert line_of(user.offer()) == ("tax.py", 3)
        run(user, user.offer(), "repofill.nextEditDismissed")
        assert user.offer() is None
        params = {**user.editor.place(user.uri, user.offset), "bringBack": True}
        [offer] = user.editor.call("repofill/nextEdit", params)["edits"]
        assert line_of(offer) == ("tax.py", 2)


def test_undoing_one_edit_keeps_the_rest(tmp_path):
    with editing(tmp_path, LEVY) as user:
        swap(user)
        before = user.open("tax.py")
        user.accept(user.offer())
        assert user.offer()
        user.editor.replace(user.uri, 0, len(user.open("tax.py")), before)
        assert user.accept_all() == 2
        assert user.open("tax.py").endswith("levy(1, 2)\nlevy(4, 3)\n")


def test_a_second_change_takes_each_call_from_the_form_that_it_is_in(tmp_path):
    with editing(tmp_path, LEVY) as user:
        swap(user)
        user.accept(user.offer())
        user.change("tax.py", "rate, net", "net")
        user.accept_all()
        assert user.open("tax.py").endswith("levy(1)\nlevy(3)\n")


def test_a_name_that_is_changed_twice_reaches_the_places_of_both_changes(tmp_path):
    with editing(tmp_path, LEVY) as user:
        user.change("tax.py", "levy", "charge")
        user.accept(user.offer())
        user.change("tax.py", "def charge", "def duty")
        user.accept_all()
        assert user.open("tax.py").endswith("duty(1, 2)\nduty(3, 4)\n")


@pytest.mark.parametrize(
    ("old", "half"), [("me_st", "st"), ("game_state", "game_"), ("game_state", "g")]
)
def test_a_name_that_is_half_typed_is_not_offered(tmp_path, old, half):
    with editing(tmp_path, "--- a.py\ngame_state = 1\nprint(game_state)\n") as user:
        user.change("a.py", old, half)
        user.offset = min(user.offset, 2) if old == "me_st" else user.offset
        assert user.offer() is None
        user.offset = len(user.open("a.py"))
        assert user.offer()


def test_a_call_that_is_commented_out_is_left_alone(tmp_path):
    with editing(tmp_path, LEVY) as user:
        swap(user)
        user.change("tax.py", "levy(1", "# levy(1")
        assert user.accept_all() == 2
        assert "# levy(1, 2)" in user.open("tax.py")


def test_calls_that_were_changed_all_at_once_are_not_changed_again(tmp_path):
    calls = "".join(f"levy(price_{n}, 0.2, 'us')\n" for n in range(6))
    with editing(tmp_path, f"--- a.py\ndef levy(net, rate, region='eu'): ...\n\n{calls}") as user:
        user.change("a.py", "rate, ", "")
        assert user.offer()
        user.change("a.py", calls, calls.replace("0.2, ", ""))
        assert user.offer() is None


def test_applying_at_all_places_covers_every_file(tmp_path):
    users = "".join(f"--- use_{n}.py\nfrom tax import levy\n\nlevy({n})\n" for n in range(60))
    with editing(tmp_path, f"--- tax.py\ndef levy(net): ...\n{users}", abilities=RESOLVES) as user:
        user.change("tax.py", "levy", "charge")
        every = actions(user)[-1]
        assert every["title"] == "Apply at all 120 places"
        assert len(user.editor.call("codeAction/resolve", every)["edit"]["documentChanges"]) == 60


def test_applying_at_all_places_names_what_is_left_and_keeps_a_closed_files_line_ends(tmp_path):
    with editing(tmp_path, LEVY, newline="\r\n", abilities=RESOLVES) as user:
        swap(user)
        every = user.editor.call("codeAction/resolve", actions(user)[-1])
        assert every["title"] == "Apply at all 3 places, leaving 1 to do by hand"
        assert every["edit"]["documentChanges"][1]["edits"][0]["newText"] == "6,\r\n    5"
        user.editor.call("workspace/executeCommand", every["command"])
        assert user.editor.messages() == ["repofill: Left to do by hand: pay.py:7."]


@pytest.mark.parametrize("abilities", [RESOLVES, APPLIES], ids=["resolves", "applies"])
def test_a_closed_file_that_has_changed_since_is_not_edited(tmp_path, abilities):
    with editing(tmp_path, LEVY, abilities=abilities) as user:
        swap(user)
        every = actions(user)[-1]
        assert "edit" not in every
        (tmp_path / "pay.py").write_text("import os, sys, json, re\n" * 7)
        with pytest.raises(RuntimeError, match="has changed since"):
            if abilities is RESOLVES:
                user.editor.call("codeAction/resolve", every)
            else:
                user.editor.call("workspace/executeCommand", every["command"])


def test_a_chain_outlasts_the_recent_edits(tmp_path):
    calls = "levy(1)\n\n" * 50
    project = f"--- tax.py\ndef levy(net): ...\n--- pay.py\nfrom tax import levy\n\n{calls}"
    with editing(tmp_path, project) as user:
        user.change("tax.py", "levy", "charge")
        for _ in range(51):
            user.accept(user.offer())
        assert "levy" not in user.open("pay.py")
