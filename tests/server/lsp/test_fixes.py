"""Code actions from a server process, in a real git repository."""

import pytest

from tests.support.history import FIXED_ORDERS, ORDERS, USERS, commit, commit_missing_await
from tests.support.servers import Editor
from tests.support.vllm import PIECES

RESOLVES = {"textDocument": {"codeAction": {"resolveSupport": {"properties": ["edit"]}}}}


def actions(editor, uri, first, last=None, **context):
    start = {"line": first - 1, "character": 0}
    span = {"start": start, "end": {"line": last, "character": 0} if last else start}
    params = {
        "textDocument": {"uri": uri},
        "range": span,
        "context": {"diagnostics": [], **context},
    }
    return editor.call("textDocument/codeAction", params)


def edited(editor, edit):
    [change] = edit["documentChanges"]
    return editor.with_item(change["textDocument"]["uri"], *change["edits"])


def test_a_mistake_is_fixed_as_it_was_elsewhere_from_the_first_request_on(tmp_path):
    fixed_in = commit_missing_await(tmp_path)
    with Editor([tmp_path], {"model": "none"}) as editor:
        uri = editor.open(tmp_path / "orders.py", ORDERS)
        [action] = actions(editor, uri, 2)
        assert action["title"] == f"Fix as in {fixed_in[:7]}: Await the record"
        assert action["kind"] == "quickfix"
        assert edited(editor, action["edit"]) == FIXED_ORDERS
        assert action["edit"]["documentChanges"][0]["textDocument"]["version"] == 0
        status = editor.wait_until(lambda status: status["history"]["state"] == "ready")
        assert status["history"] == {"state": "ready", "commits": 2, "fixes": 1, "detail": ""}

        place = {"line": 1, "character": 4}
        diagnostic = {"range": {"start": place, "end": place}, "message": "never awaited"}
        [on_diagnostic] = actions(editor, uri, 2, diagnostics=[diagnostic])
        assert on_diagnostic["diagnostics"] == [diagnostic]
        [on_selection] = actions(editor, uri, 1, 3)
        assert on_diagnostic["edit"] == on_selection["edit"] == action["edit"]
        assert actions(editor, uri, 3) == actions(editor, uri, 1, 1) == []
        assert actions(editor, uri, 2, only=["refactor"]) == actions(editor, uri, 99) == []

        saved = "\ufeff# 🦊\r\n" + ORDERS.replace("\n", "\r\n").replace("    ", "\t")
        [action] = actions(editor, editor.open(tmp_path / "windows.py", saved), 3)
        assert edited(editor, action["edit"]) == saved.replace("= client", "= await client")
        assert actions(editor, editor.open(tmp_path / ".env.py", ORDERS), 2) == []

        commit(tmp_path, {"sizes.py": "def size(box):\n    return box.measure_all()\n"})
        commit(tmp_path, {"sizes.py": "def size(box):\n    return box.measure()\n"}, "Rename")
        uri = editor.open(tmp_path / "new.py", "def weight(bag):\n    return bag.measure_all()\n")
        assert [action["title"][-6:] for action in actions(editor, uri, 2)] == ["Rename"]


def test_an_unsaved_change_teaches_until_it_is_thrown_away(tmp_path):
    commit(tmp_path, {"users.py": USERS.format(""), "orders.py": ORDERS})
    with Editor([tmp_path], {"model": "none"}) as editor:
        users = editor.open(tmp_path / "users.py", USERS.format("await "))
        uri = editor.open(tmp_path / "orders.py", ORDERS)
        [action] = actions(editor, uri, 2)
        assert action["title"] == "Fix as in your uncommitted change"
        assert edited(editor, action["edit"]) == FIXED_ORDERS
        editor.close(users)
        assert actions(editor, uri, 2) == []


def test_an_action_that_is_picked_after_an_edit_is_refused(tmp_path):
    commit_missing_await(tmp_path)
    with Editor([tmp_path], {"model": "none"}, abilities=RESOLVES) as editor:
        uri = editor.open(tmp_path / "orders.py", ORDERS)
        [action] = actions(editor, uri, 2)
        assert "edit" not in action
        editor.replace(uri, 0, 0, "import os\n")
        with pytest.raises(RuntimeError, match="has changed"):
            editor.call("codeAction/resolve", action)
        with pytest.raises(RuntimeError, match="has changed"):
            editor.call("codeAction/resolve", {"title": "", "data": ["made up"]})

        [action] = actions(editor, uri, 3)
        edit = editor.call("codeAction/resolve", action)["edit"]
        assert edited(editor, edit) == "import os\n" + FIXED_ORDERS
        assert edit["documentChanges"][0]["textDocument"]["version"] > 0


def test_the_model_writes_only_once_its_action_is_picked_and_sees_no_secret(tmp_path, remote):
    key = "AKIA" + "IOSFODNN7EXAMPLQ"
    commit_missing_await(tmp_path)
    commit(tmp_path, {".gitignore": "local.py\n"})
    written = "order = await client.fetch_record(number, 3)\n"
    remote.believes = {f"<|fim_middle|>{written}": 1}
    abilities = {"workspace": {"applyEdit": True}}
    with Editor([tmp_path], {"model": remote.url}, abilities=abilities) as editor:
        editor.settle()
        assert len(actions(editor, editor.open(tmp_path / "local.py", ORDERS), 2)) == 1
        assert actions(editor, editor.open(tmp_path / "fixed.py", FIXED_ORDERS), 2) == []
        uri = editor.open(tmp_path / "orders.py", f'{ORDERS}KEY = "{key}"\n')
        place = {"line": 1, "character": 4}
        diagnostic = {"range": {"start": place, "end": place}, "message": key[4:]}
        _, asks = actions(editor, uri, 2, diagnostics=[diagnostic])
        assert asks["title"].startswith("Ask the model") and "edit" not in asks
        assert len(actions(editor, uri, 2, triggerKind=2)) == 1
        assert not prompts_for_fixes(remote)

        editor.call("workspace/executeCommand", asks["command"])
        [request] = [each for each in editor.requests if each["method"] == "workspace/applyEdit"]
        assert edited(editor, request["params"]["edit"]).split("\n")[1] == f"    {written[:-1]}"
        prompt = prompts_for_fixes(remote)[0]
        assert "await api.fetch_record" in prompt and key[4:] not in prompt


def test_a_comment_on_the_line_neither_hides_a_fix_nor_goes_with_it(tmp_path):
    commit_missing_await(tmp_path)
    saved = ORDERS.replace("(number)", "(number)  # noqa").replace("\n", "\r\n")
    with Editor([tmp_path], {"model": "none"}) as editor:
        [action] = actions(editor, editor.open(tmp_path / "orders.py", saved), 2)
        assert edited(editor, action["edit"]) == saved.replace("= client", "= await client")


def test_the_model_s_patch_keeps_the_comment_and_does_more_than_drop_it(tmp_path, remote):
    commit_missing_await(tmp_path)
    text = ORDERS.replace("client.fetch_record(number)", "api.fetch_record(number)  # keep me")
    with Editor([tmp_path], {"model": remote.url}, abilities=RESOLVES) as editor:
        editor.settle()
        uri = editor.open(tmp_path / "orders.py", text)
        asks = actions(editor, uri, 2)[-1]
        assert asks["title"].startswith("Ask the model")
        remote.believes = {"<|fim_middle|>order = await api.fetch_record(number)\n": 1}
        edit = editor.call("codeAction/resolve", asks)["edit"]
        assert edited(editor, edit) == text.replace("= api", "= await api")
        remote.believes = {"<|fim_middle|>order = api.fetch_record(number)\n": 1}
        assert not editor.call("codeAction/resolve", asks).get("edit")


def prompts_for_fixes(remote):
    prompts = [body["prompt"] for body in remote.bodies("/v1/completions")]
    texts = [b"".join(PIECES[n] for n in prompt).decode() for prompt in prompts]
    return [text for text in texts if "# Before:" in text]
