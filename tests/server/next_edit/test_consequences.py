"""How the offers that follow from an edit answer to the user, through a real server."""

import pytest

from tests.support.editing import editing

RATES = """
    --- a.py
    def rate(): ...

    async def first():
        return rate()

    async def second():
        return rate()
"""
PRICE = """
    --- a.py
    import math

    def price(text):
        whole = math.floor(text)

        return whole
"""


def test_an_undone_edit_is_not_offered_again_and_the_rest_are(tmp_path):
    with editing(tmp_path, RATES) as user:
        user.change("a.py", "def rate", "async def rate")
        offer = user.offer()
        assert (offer["kind"], offer["remaining"]) == ("await", 2)
        user.accept(offer)
        assert user.offer()["remaining"] == 1
        user.change("a.py", "await rate", "rate")
        assert user.accept_all() == 1
        assert user.open("a.py").endswith(
            "rate()\n\nasync def second():\n    return await rate()\n"
        )


def test_undoing_the_cause_ends_its_offers(tmp_path):
    with editing(tmp_path, PRICE) as user:
        user.change("a.py", "math.floor", "Decimal")
        assert user.offer()["kind"] == "import"
        user.change("a.py", "Decimal", "math.floor")
        assert user.offer() is None


def test_a_guess_that_is_passed_over_is_dropped(tmp_path):
    with editing(tmp_path, PRICE) as user:
        user.change("a.py", "math.floor", "int")
        assert user.offer()["kind"] == "unused-import"
        user.change("a.py", "return whole", "return whole + 1")
        assert user.offer() is None


def test_a_dismissed_import_stays_away_while_its_line_is_typed(tmp_path):
    with editing(tmp_path, PRICE) as user:
        user.change("a.py", "(text)\n\n", "(Decimal(text))\n\n")
        dismissal = user.offer()["command"] | {"command": "repofill.nextEditDismissed"}
        user.editor.call("workspace/executeCommand", dismissal)
        user.change("a.py", "(text))", "(text) * 2)")
        assert user.offer() is None


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_editor_without_next_edits_gets_the_import_as_a_code_action(tmp_path, newline):
    with editing(tmp_path, PRICE, newline=newline) as user:
        user.change("a.py", "return whole", "return Decimal(whole)")
        place = user.editor.position(user.uri, user.offset)
        params = {
            "textDocument": {"uri": user.uri},
            "range": {"start": place, "end": place},
            "context": {"diagnostics": []},
        }
        [action] = user.editor.call("textDocument/codeAction", params)
        [edit] = action["edit"]["documentChanges"][0]["edits"]
        assert edit["newText"] == f"from decimal import Decimal{newline}"


def test_a_secret_beside_a_sibling_is_not_copied(tmp_path):
    project = """
        --- a.py
        class Login:
            def __init__(self, name, host):
                self.name = name
                self.host = host  # ghp_R8x2LmQ9vT4bN7kW1cZ5yH3jD6fS0aPe2UoG
    """
    with editing(tmp_path, project) as user:
        user.change("a.py", "name, host", "name, host, port")
        user.accept_all()
        text = user.open("a.py")
    assert "¤" not in text
    assert text.count("ghp_R8x2LmQ9vT4bN7kW1cZ5yH3jD6fS0aPe2UoG") == 1
    assert text.endswith("        self.port = port\n")
