"""Errors that an editor passes on from the language's own server."""

import pytest
from pygls.exceptions import JsonRpcInvalidParams

from benchmarks.editor import JUMPS
from tests.support.editing import editing

PROJECT = """
    --- a.py
    def size():
        return 1

    old_fault = missing
    --- b.py
    from a import size

    total = size() + 1
    print("🛒", total)
"""


@pytest.fixture
def user(tmp_path):
    with editing(tmp_path, PROJECT, abilities=JUMPS) as user:
        yield user


def report(user, path, errors, version="current"):
    """Each error is the text that it marks, its message, and any text that fixes it."""
    uri = user.uri
    text, own = user.open(path), user.uri
    user.uri = uri
    items = []
    for marked, message, *fix in errors:
        ends = text.index(marked), text.index(marked) + len(marked)
        start, end = (user.editor.position(own, at) for at in ends)
        span = {"start": start, "end": end}
        edits = [{"range": span, "newText": new} for new in fix]
        items.append({"range": span, "message": message, "fix": edits})
    version = user.editor.versions[own] if version == "current" else version
    params = {"textDocument": {"uri": own, "version": version}, "errors": items}
    return user.editor.call("repofill/errors", params)["new"]


def test_only_an_error_that_comes_after_an_edit_is_a_place_to_go(user):
    old = ("missing", "missing is not defined")
    assert report(user, "a.py", [old]) == report(user, "b.py", []) == []
    user.change("a.py", "return 1", 'return "1"')
    assert report(user, "a.py", [old]) == []
    assert user.offer() is None
    assert report(user, "b.py", [("size() + 1", "no + for str and int\nmore")]) == [0]
    offer = user.offer()
    assert (offer["kind"], offer["text"]) == ("error", "size() + 1")
    assert offer["reason"] == "no + for str and int"
    report(user, "b.py", [])
    assert user.offer() is None


def test_a_files_first_report_counts_only_for_errors_that_name_what_changed(user):
    user.change("a.py", "def size():", "def size() -> str:")
    errors = [("print", "print is banned"), ("size()", "size gives text")]
    assert report(user, "b.py", errors) == [1]


def test_a_clear_fix_is_offered_as_an_edit(user):
    report(user, "b.py", [])
    user.change("a.py", "return 1", 'return "1"')
    report(user, "b.py", [("size()", "not a number", "int(size())")])
    assert user.accept_all() == 1
    assert "total = int(size()) + 1\n" in user.open("b.py")


@pytest.mark.parametrize(
    ("fix", "version"),
    [("int(size()", "current"), ("number(size())", "current"), ("int(size())", -1)],
    ids=["does not parse", "invents a name", "is for another version"],
)
def test_a_fix_that_is_not_safe_leaves_the_place_to_the_user(user, fix, version):
    report(user, "b.py", [])
    user.change("a.py", "return 1", 'return "1"')
    report(user, "b.py", [("size()", "not a number", fix)], version)
    assert user.offer()["reason"] == "not a number"


def test_an_error_in_the_line_being_typed_is_not_offered(user):
    report(user, "a.py", [])
    user.change("a.py", "return 1", "return on")
    assert report(user, "a.py", [("on\n", "on is not defined")]) == [0]
    assert user.offer() is None


def test_a_malformed_report_is_refused(user):
    params = {"textDocument": {"uri": (user.root / "a.py").as_uri()}, "errors": [{}]}
    _, reply = user.editor.ask("repofill/errors", params)
    assert reply.result(10)["error"]["code"] == JsonRpcInvalidParams.CODE
