"""Every shape of checkout, and repositories whose config would run something."""

import os
import shutil
import subprocess
import sys

import pytest

from repofill_index.history.history import History
from repofill_index.repository import Repository
from tests.support.history import USERS, commit, commit_missing_await, fixes_in, git, mined
from tests.support.systems import WINDOWS, not_under_wine

needs_shell = not_under_wine("git runs programs through a shell, which it lacks under Wine.")


@pytest.fixture
def trap(tmp_path):
    """A program that leaves a mark, which no test may find."""
    program = tmp_path / "trap"
    program.write_text(f"#!/bin/sh\n: > '{tmp_path}/ran'\n", "utf-8")
    program.chmod(0o755)
    yield program
    assert not (tmp_path / "ran").exists()


def commits(root):
    return [fix.commit for fix in fixes_in(root)]


@needs_shell
def test_nothing_that_the_config_names_is_run_and_none_of_it_changes_the_result(
    tmp_path, trap, monkeypatch
):
    root = tmp_path / "shop"
    commit(root, {".gitattributes": "* diff=own filter=own\n"})
    name = commit_missing_await(root, "ü.py", "Warte drauf, Jürgen")
    programs = (
        "core.fsmonitor core.pager core.editor core.askPass core.alternateRefsCommand gpg.program "
        "diff.external diff.own.textconv diff.own.command filter.own.smudge filter.own.clean "
        "filter.own.process pager.rev-parse pager.rev-list pager.diff-tree pager.cat-file"
    )
    settings = dict.fromkeys(programs.split(), trap) | {
        "alias.rev-list": f"!{trap}",
        "log.showSignature": "true",
        "log.follow": "true",
        "color.ui": "always",
        "core.abbrev": "4",
        "diff.noprefix": "true",
        "diff.orderFile": "missing",
        "i18n.logOutputEncoding": "UTF-16",
    }
    text = "".join(
        f'[{section} "{sub[0]}"]\n{key} = {value}\n' if sub else f"[{section}]\n{key} = {value}\n"
        for (section, *sub, key), value in ((k.split("."), v) for k, v in settings.items())
    )
    (tmp_path / "user").write_text(text)
    with (root / ".git/config").open("a") as config:
        config.write(text)
    for hook in ("post-index-change", "reference-transaction"):
        (root / ".git/hooks").mkdir(exist_ok=True)
        (root / ".git/hooks" / hook).symlink_to(trap)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "user"))
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "elsewhere"))
    [fix] = fixes_in(root)
    assert (fix.commit, fix.path, fix.subject) == (name, "ü.py", "Warte drauf, Jürgen")


@needs_shell
@pytest.mark.parametrize("kind", ["blob:none", "tree:0"])
def test_a_partial_clone_fetches_nothing(tmp_path, trap, kind):
    origin, clone = tmp_path / "origin", tmp_path / "clone"
    commit_missing_await(origin)
    git(origin, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", f"--filter={kind}", origin.as_uri(), clone)
    name = commit(clone, {"users.py": USERS.format("await ").replace(".name", ".title")})
    git(clone, "config", "remote.origin.uploadpack", trap)
    assert commits(clone) == [name]


def test_a_git_that_the_repository_supplies_is_not_used(tmp_path, trap, monkeypatch):
    root = tmp_path / "shop"
    name = commit_missing_await(root)
    shutil.copy(trap, root / ("git.exe" if WINDOWS else "git"))
    monkeypatch.chdir(root)
    usual = os.environ["PATH"]
    monkeypatch.setenv("PATH", os.pathsep.join([".", "", str(root), usual]))
    assert commits(root) == [name]
    monkeypatch.setenv("PATH", str(root))
    assert "git is not installed" in mined(root).status.detail


@needs_shell
def test_shallow_clones_and_worktrees(tmp_path):
    origin, clone = tmp_path / "origin", tmp_path / "clone"
    first = commit_missing_await(origin)
    second = commit(origin, {"users.py": USERS.format("await ").replace(".name", ".title")})
    git(origin, "worktree", "add", "-q", "--detach", tmp_path / "tree", first)
    assert commits(tmp_path / "tree") == [first]
    git(tmp_path, "clone", "-q", "--depth=2", origin.as_uri(), clone)
    history = mined(clone)
    assert [fix.commit for fix in history.fix_table.fixes] == [second]
    git(clone, "fetch", "-q", "--unshallow")
    history.refresh(hurry=True).result()
    assert [fix.commit for fix in history.fix_table.fixes] == [second, first]


def test_a_subfolder_learns_from_its_own_files_only(tmp_path):
    root = tmp_path / "shop"
    root.mkdir()
    git(root, "init", "-q", "--object-format=sha256")
    commit_missing_await(root, "a[b]/users.py")
    commit_missing_await(root, "ab/users.py")
    assert [fix.path for fix in fixes_in(root / "a[b]")] == ["users.py"]


DIES_WHILE_READING = """
import os, pathlib, sys
from repofill_index.history.git import Objects, read_tip
tip = read_tip(pathlib.Path(sys.argv[1]))
with Objects(tip, low_priority=False) as objects:
    os._exit(len(objects.commits(tip.commit, 9)))
"""


def test_a_kill_while_mining_leaves_nothing_behind(tmp_path, monkeypatch):
    commit_missing_await(tmp_path / "shop")
    (tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    done = subprocess.run([sys.executable, "-c", DIES_WHILE_READING, tmp_path / "shop"])
    assert (done.returncode, list((tmp_path / "temporary").iterdir())) == (2, [])


def test_a_repository_that_is_made_later_is_found(tmp_path):
    history = mined(tmp_path)
    commit_missing_await(tmp_path)
    history.refresh(hurry=True).result()
    assert (history.status.state, history.status.fixes) == ("ready", 1)


@needs_shell
def test_a_clone_of_one_commit_says_why_it_has_no_fixes(tmp_path):
    commit_missing_await(tmp_path / "origin")
    git(tmp_path, "clone", "-q", "--depth", "1", (tmp_path / "origin").as_uri(), "clone")
    assert "shallow" in mined(tmp_path / "clone").status.detail


def test_no_git_no_commits_and_a_broken_repository(tmp_path):
    def status():
        history = History(Repository(tmp_path), "a model that can't be loaded")
        history.refresh(hurry=True).result()
        return history.status.state, history.status.detail

    assert status() == ("off", "the folder is not in a git repository")
    git(tmp_path, "init", "-q")
    assert status() == ("ready", "the repository has no commits yet")
    commit_missing_await(tmp_path)
    assert "embedding model" in status()[1]
    (tmp_path / ".git/HEAD").write_text("nonsense")
    state, detail = status()
    assert state == "failed" and "not a git repository" in detail
