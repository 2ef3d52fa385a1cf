"""git itself is the reference."""

import os
import random
import shutil
import subprocess
import sys

import pytest

from repofill_index.files.discovery import walk
from repofill_index.files.git import find_git
from repofill_index.files.policy import Policy, Use
from tests.support.history import git

FOLDERS = ["", "a/", "b/", "A/", "a/a/", "a/b/", "b/é/", "b/a/", "a/b/a/", "a/b/a/b/"]
NAMES = ["x.c", "y.c", "X.C", "x.h", "é.c", "x y", "#x", "!x", "p"]
PARTS = [
    *["a", "b", "A", "*", "**", "***", "*.c", "*.C", "x.?", "?.c", "??.c", "[ab]", "[!a]", "[a"],
    *["é", "é.c", "[[:lower:]].h", "x y", "x\\ y", "\\#x", "\\!x", "*x*", "x*.*c", "#x"],
]
ODD_LINES = ["private/\r\n".encode("utf-16-le"), "# 表示\n".encode("shift_jis"), b"!\n", b" \n"]


def random_ignore_file(chance):
    def line():
        if chance.random() < 0.1:
            return chance.choice(ODD_LINES)
        start = chance.choice(["", "", "", "/", "!", "!", "!/"])
        parts = chance.choices(PARTS, k=chance.choice([1, 1, 2, 2, 3, 4]))
        end = chance.choice(["", "", "", "/", "  "]) + chance.choice(["\n", "\r\n"])
        return (start + "/".join(parts) + end).encode()

    return chance.choice([b"", b"\xef\xbb\xbf"]) + b"".join(line() for _ in range(5))


def ignored_by_git(top, paths):
    given = b"".join(os.fsencode(path) + b"\0" for path in paths)
    command = ["git", "check-ignore", "-z", "--stdin"]
    done = subprocess.run(command, cwd=top, input=given, capture_output=True)
    assert done.returncode in (0, 1), done.stderr
    return set(os.fsdecode(done.stdout).split("\0")[:-1])


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 80))))
def test_every_path_is_judged_as_git_does(tmp_path, seed):
    chance = random.Random(seed)
    main = root = tmp_path / "main"
    git(tmp_path, "init", "-q", "main")
    if chance.random() < 0.3:
        root = tmp_path / "linked"
        git(main, "commit", "--allow-empty", "-m", "Start")
        git(main, "worktree", "add", "-q", root)
    paths = [folder + name for folder in FOLDERS for name in NAMES]
    for path in paths:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).touch()
    nested = "b/a/" if chance.random() < 0.4 else "no such folder"
    inner = [path for path in paths if path.startswith(nested)]
    outer = [path for path in paths if path not in inner]
    git(root, "--literal-pathspecs", "add", *chance.sample(outer, 6))
    if inner:
        git(root / nested, "init", "-q")
    if chance.random() < 0.3:
        git(root, "config", "core.ignoreCase", "true")
    global_file = tmp_path / "global"
    subprocess.run(["git", "config", "--global", "core.excludesFile", global_file], check=True)
    own_files = [root / folder / ".gitignore" for folder in ["", *chance.sample(FOLDERS, 3)]]
    for file in [global_file, main / ".git/info/exclude", *own_files]:
        file.write_bytes(random_ignore_file(chance))

    expected = ignored_by_git(root, [*outer, nested.removesuffix("/")])
    if nested.removesuffix("/") in expected:
        expected = expected - {nested.removesuffix("/")} | set(inner)
    elif inner:
        own = ignored_by_git(root / nested, [path.removeprefix(nested) for path in inner])
        expected |= {nested + path for path in own}
    policy = Policy(root)
    assert set(paths) - set(walk(policy).files) == expected
    assert {path for path in paths if policy.reason_against(Use.SEND, path)} == expected


def test_a_repository_s_config_runs_nothing(tmp_path):
    git(tmp_path, "init", "-q")
    (tmp_path / ".gitignore").write_text("*.c\n")
    (tmp_path / "a.c").touch()
    git(tmp_path, "add", "--force", "a.c")
    for key in ("core.fsmonitor", "core.pager", "pager.ls-files", "pager.config"):
        git(tmp_path, "config", key, f"touch {tmp_path}/ran; :")
    assert "a.c" in walk(Policy(tmp_path)).files
    assert not (tmp_path / "ran").exists()


def test_nothing_is_sent_from_where_git_cannot_be_asked(tmp_path, monkeypatch):
    git(tmp_path, "init", "-q")
    (tmp_path / "a.c").touch()
    with monkeypatch.context() as without_git:
        without_git.setenv("PATH", "")
        assert walk(Policy(tmp_path)).files == ["a.c"]
        assert "not installed" in Policy(tmp_path).reason_against(Use.SEND, "a.c").detail
    (tmp_path / ".git/config").write_text("[core\n")
    assert "bad config" in walk(Policy(tmp_path)).skipped["a.c"].detail


def test_git_is_found_by_its_ending_on_windows(tmp_path, monkeypatch):
    program = tmp_path / "git.exe"
    program.symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PATHEXT", ".COM;.EXE")
    # Only our own code is told so: `shutil` would call into Windows from Python 3.12.
    monkeypatch.setattr("repofill_index.files.git.sys", type(sys)("sys"))
    monkeypatch.setattr("repofill_index.files.git.sys.platform", "win32", raising=False)
    assert find_git() == str(program)
