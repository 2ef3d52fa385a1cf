"""The server says why it is silent, and where that was set."""

import pytest

from repofill.settings import user_file
from tests.support.servers import TYPED, answers, start, wait_for_model
from tests.support.vllm import MockVllm
from tests.support.waiting import PATIENCE_SECONDS

ENABLED = {"enabled": True, "reason": None, "source": None, "withheld": None}


def status_of(editor, uri):
    return editor.call("repofill/fileStatus", {"textDocument": {"uri": uri}})


def sent_statuses(editor):
    return [each["params"] for each in editor.notifications if each["method"] == "repofill/status"]


def test_the_source_that_is_named_is_the_one_to_change(shop):
    user, outer, inner = user_file(), shop / ".repofill.toml", shop / "app" / ".repofill.toml"
    harmless = "exclude = ['other/']\nenabled.go = false"
    for file in (user, outer, inner):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(harmless)
    with start(shop, settings={"enabled": {"c": False}, "exclude": ["*.c"]}) as editor:
        uri = editor.open(shop / "app" / "a.py", TYPED)
        for file, kind, text, setting in [
            (user, "user", "enabled.python = false", "enabled"),
            (outer, "repository", "enabled = false", "enabled"),
            (inner, "repository", "enabled.python = false", "enabled"),
            (user, "user", "exclude = ['/app/a.py']", "exclude"),
            (outer, "repository", "exclude = ['app/']", "exclude"),
            (inner, "repository", "exclude = ['/a.py']", "exclude"),
            (user, "user", "exlude = ['b.py']", None),
            (outer, "repository", "exclude = [", None),
        ]:
            file.write_text(text)
            status = status_of(editor, uri)
            source = {"kind": kind, "name": str(file), "uri": file.as_uri(), "setting": setting}
            assert (status["enabled"], status["source"]) == (False, source)
            assert status["reason"].count(str(file)) == 1
            assert editor.suggest(uri, len(TYPED)) == []
            file.write_text(harmless)
            assert status_of(editor, uri) == ENABLED
        editor.wait_until(lambda _: editor.suggest(uri, len(TYPED)))


def test_reasons_that_are_in_no_settings_file(shop, tmp_path):
    (shop / "private").mkdir()
    (shop / "link.py").symlink_to(shop / "private" / "a.py")
    variables = {"REPOFILL_ENABLED": '{"go": false}'}
    settings = {"enabled": {"c": False}, "exclude": ["private/"]}
    with start(shop, settings=settings, environment=variables) as editor:
        for file, language, said, expected in [
            (shop / "a.go", "go", "REPOFILL_ENABLED", ("variable", "enabled", None)),
            ("untitled:1", "c", "editor's settings", ("editor", "enabled", None)),
            (shop / "link.py", "python", "editor's settings", ("editor", "exclude", None)),
            (tmp_path / "private" / "b.py", "python", "`exclude`", ("editor", "exclude", None)),
            (shop / ".env", "go", "hold secrets", None),
        ]:
            status = status_of(editor, editor.open(file, TYPED, language))
            source = status["source"]
            assert not status["enabled"] and said in status["reason"]
            assert (source and (source["kind"], source["setting"], source["uri"])) == expected
        assert "has not opened" in status_of(editor, (shop / "mail.py").as_uri())["reason"]
        for params in (None, [], {"textDocument": {"uri": 7}}):
            assert (
                editor.ask("repofill/fileStatus", params)[1].result(PATIENCE_SECONDS)["error"][
                    "code"
                ]
                == -32602
            )


@pytest.mark.parametrize(
    ("text", "enabled"), [("enabled = false", False), ("enabled.c = false", True)]
)
def test_the_status_says_when_all_is_switched_off(shop, text, enabled):
    (shop / ".repofill.toml").write_text(text)
    with start(shop) as editor:
        assert editor.status()["enabled"] is enabled


def test_being_switched_on_is_announced_also_without_a_model(shop):
    with start(shop, settings={"enabled": False}) as editor:
        editor.wait_until(lambda _: sent_statuses(editor)[-1]["index"]["state"] == "ready")
        editor.notify("workspace/didChangeConfiguration", {"settings": {"enabled": True}})
        editor.status()
        assert sent_statuses(editor)[-1]["enabled"]


def test_each_outage_is_told_of_unless_they_keep_coming(shop):
    with MockVllm() as remote, start(shop, remote.url) as editor:
        for told in (1, 2, 3, 3):
            remote.fault = None
            wait_for_model(editor, "ready")
            remote.fault = 503
            answers(editor, shop / "a.py", f"total_{len(remote.requests)} = ", manual=True)
            wait_for_model(editor, "failed")
            assert len(editor.messages()) == told


def test_a_new_count_of_files_is_announced(shop):
    with start(shop) as editor:
        (shop / "added.py").write_text("total = 1\n")
        editor.wait_until(lambda _: sent_statuses(editor)[-1]["index"]["files"] == 2)
        (shop / "added.py").unlink()
        editor.wait_until(lambda _: sent_statuses(editor)[-1]["index"]["files"] == 1)
