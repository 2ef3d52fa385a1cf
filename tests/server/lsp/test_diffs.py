"""A diff's hunks fall under the rules of the files that they come from. Git writes the diffs."""

import os
import re
import subprocess

import pytest

from tests.support.history import commit, commit_missing_await, git
from tests.support.processes import repofill
from tests.support.sending import BAIT, CANARY, file_status, sent_for, write
from tests.support.servers import EXAMPLE, TYPED, answers, start, visit
from tests.support.vllm import received

KEY = "-----BEGIN " + "PRIVATE KEY-----\n" + "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC" * 2
PRIVATE = [".env", "rows.csv", "private/a.py", "private/é b.py", "a.rb"]
RULES = "exclude = ['/private/']\nenabled.ruby = false\n"


def change_all(root):
    """Stages a canary in each private file, and the word `welcome` in a public one."""
    commit(
        root, {".repofill.toml": RULES, "app.py": "x\n", **dict.fromkeys(PRIVATE, CANARY + "\n")}
    )
    write(root, {"app.py": "x\nwelcome\n"} | dict.fromkeys(PRIVATE, f"{CANARY}\n{CANARY}=2\n"))
    git(root, "add", "-A")


def verbose_message(root):
    """The file that `git commit -v` opens, as it is left when the commit is given up."""
    identity = ["-c", "user.name=Ada", "-c", "user.email=ada@example.org"]
    environment = {**os.environ, "GIT_EDITOR": "false"}
    subprocess.run(["git", *identity, "commit", "-v"], cwd=root, env=environment)
    file = (root / git(root, "rev-parse", "--git-path", "COMMIT_EDITMSG")).resolve()
    # Without git's advice, the whole diff fits in the prompt.
    return file, re.sub(r"(?m)^(?:#(?!.*>8)|index |diff ).*\n", "", file.read_text())


def sent_around(remote, editor, file, text, language="diff"):
    """With the cursor at the text's start, and at the end of each file's header."""
    offsets = [0, *(header.end() for header in re.finditer(r"\+\+\+ .*", text))]
    return "".join(sent_for(remote, editor, file, text, offset, language) for offset in offsets)


@pytest.mark.slow
@pytest.mark.parametrize("layout", ["plain", "worktree", "submodule", "subfolder"])
def test_a_commit_message_is_sent_without_the_private_hunks(shop, tmp_path, remote, layout):
    root = top = shop
    commit(shop, {})
    if layout == "worktree":
        git(shop, "worktree", "add", "-q", root := tmp_path / "worktree")
        top = root
    elif layout == "submodule":
        commit(tmp_path / "part", {"a": ""})
        git(shop, "-c", "protocol.file.allow=always", "submodule", "add", tmp_path / "part")
        top = shop / "part"
    elif layout == "subfolder":
        write(shop, {"app/a.py": ""})
        root = shop / "app"
    change_all(top)
    file, text = verbose_message(top)
    assert text.count(CANARY) == 2 * len(PRIVATE)
    remote.believes = {"<|fim_middle|>Greet people\n": 1}
    with start(root, remote.url) as editor:
        sent = sent_around(remote, editor, file, text, "git-commit")
        assert CANARY not in sent
        assert ("welcome" in sent) == (layout != "subfolder")
        assert editor.suggest(file.as_uri(), 0, manual=True)[0]["insertText"] == "Greet people"
        assert file_status(editor, file)["withheld"] is None
        write(root if layout == "subfolder" else top, {".repofill.toml": "enabled = false"})
        assert "Greet" not in sent_for(remote, editor, file, "Greet" + text, 5, "git-commit")


def test_a_private_key_below_a_commit_message_leaves_it_its_suggestions(shop, remote):
    commit(shop, {})
    write(shop, {"deploy.py": f"{CANARY}\n{KEY}\n"})
    git(shop, "add", "-A")
    file, text = verbose_message(shop)
    with start(shop, remote.url) as editor:
        sent = sent_for(remote, editor, file, "Deploy it" + text, 6, "git-commit")
        assert "Deploy" in sent and CANARY not in sent


@pytest.mark.slow
def test_a_patch_is_sent_without_the_private_hunks(shop, remote):
    change_all(shop)
    text = git(shop, "diff", "--cached")
    with start(shop, remote.url) as editor:
        for file in (shop / "fix.patch", shop / "docs/notes.md", "untitled:1"):
            sent = sent_around(remote, editor, file, text, "markdown")
            assert "welcome" in sent and CANARY not in sent
    write(shop, {"fix.patch": text})
    done = repofill("context", "fix.patch:1", "--prompt", "--model", remote.url, cwd=shop)
    assert "diff --git" in done.stdout and CANARY not in done.stdout


def test_in_a_withheld_hunk_the_repository_answers(shop, remote):
    text = f"# Manual hunk edit mode\n@@ -1 +1,3 @@\n {CANARY}\n+{TYPED}"
    commit(shop, {})
    with start(shop, remote.url) as editor:
        for file in (shop / ".git/addp-hunk-edit.diff", shop / "a.diff"):
            assert answers(editor, file, text) == ["ries=3)"]
            assert CANARY not in sent_for(remote, editor, file, text, 0)
        assert file_status(editor, shop / ".git/addp-hunk-edit.diff")["withheld"]
        assert "a diff of a file that can't be identified" in editor.messages()[-1]


@pytest.mark.slow
@pytest.mark.parametrize("source", [*PRIVATE[:3], "a.rb", "", "app.py"])
def test_a_patch_on_disk_gives_snippets_by_its_hunks_rules(shop, remote, source):
    header = f"--- a/{source}\n+++ b/{source}\n" if source else ""
    write(shop, {".repofill.toml": RULES, "fix.patch": f"{header}@@ -0,0 +1 @@\n+{BAIT}"})
    with start(shop, remote.url) as editor:
        sent = sent_for(remote, editor, shop / "main.py", TYPED)
        assert EXAMPLE in sent and (CANARY in sent) == (source == "app.py")
        write(shop, {".repofill.toml": "exclude = ['app.py', '/private/', '*.rb']"})
        assert CANARY not in sent_for(remote, editor, shop / "main.py", TYPED)


def test_a_quick_fix_does_not_send_a_private_hunk(tmp_path, remote):
    commit_missing_await(tmp_path)
    line = f"    order = api.fetch_record({CANARY}).copy\n"
    for source in (".env", "users.py"):
        diff = f"--- a/{source}\n+++ b/{source}\n@@ -1 +1 @@\n"
        write(tmp_path, {"orders.py": f"{diff}{line}"})
        repofill("fix", "orders.py:4", "--model", remote.url, cwd=tmp_path)
        assert (CANARY in received(remote)) == (source == "users.py")


def test_a_secret_s_hunk_is_not_suggested_from_on_this_machine(shop):
    (shop / "mail.py").unlink()
    for source in (".env", "app.py"):
        write(shop, {"fix.patch": f"--- a/{source}\n+++ b/{source}\n@@ -0,0 +1 @@\n+{BAIT}"})
        with start(shop) as editor:
            shown = visit(editor, shop / "main.py", TYPED.removesuffix("ret"))
        assert (CANARY in shown) == (source == "app.py")
