"""In each diff, `hush` must be blanked and `welcome` must stay."""

import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from repofill_index.files.diff_filter import DiffFilter
from repofill_index.files.policy import Policy, Use, UserRules
from tests.support.history import commit, git
from tests.support.sending import write
from tests.support.systems import WINDOWS, not_on_windows

QUOTED_BY_GIT = "private/é b.py" if WINDOWS else 'private/é "b".py'
PRIVATE = [".env", "private/app.py", QUOTED_BY_GIT, "my notes/a b.py", "rows.csv"]
PUBLIC = "--- a/app.py\n+++ b/app.py\n@@ -1 +1 @@\n-x\n+welcome\n"
SECRET = "--- a/.env\n+++ b/.env\n"


def filter_for(root, path):
    policy = Policy(root, UserRules(("/private/", "/my notes/")))
    return DiffFilter(policy, Use.SEND, path)


def check(root, text, path="fix.patch"):
    hunks = filter_for(root, path)
    blanked = hunks.blanked(text)
    assert "hush" in text and "hush" not in blanked
    assert blanked.count("welcome") == text.count("welcome")
    assert list(map(len, blanked.split("\n"))) == list(map(len, text.split("\n")))
    assert hunks.reason_against(blanked) is None


@pytest.fixture
def changed(tmp_path):
    """The last commit changes private files and a public one."""
    lines = "".join(f"hush{number}=1\n" for number in range(9))
    commit(tmp_path, {"app.py": "x\n", "private/old.py": "hush\n" * 9, "private/gone.py": "hush"})
    commit(tmp_path, dict.fromkeys(PRIVATE, lines))
    moves = {"private/old.py": None, "moved.py": "hush\n" * 10, "private/gone.py": None}
    files = dict.fromkeys(PRIVATE, lines + "-- hush\n") | moves | {"app.py": "x\nwelcome\n"}
    commit(tmp_path, files, "Change things\n\n- welcome them\n+ welcome more")
    return tmp_path


@pytest.mark.parametrize("path", ["fix.patch", "docs/notes.txt"])
@pytest.mark.parametrize(
    "arguments",
    [
        "diff HEAD~",
        "diff HEAD~ -U0",
        "diff HEAD~ --no-prefix",
        "diff HEAD~ --src-prefix=old/ --dst-prefix=new/",
        "diff HEAD~ --word-diff",
        "-c diff.mnemonicPrefix=true diff HEAD~",
        "-c core.quotePath=false diff HEAD~",
        "format-patch -2 --stdout",
        "log -p -2",
    ],
)
def test_git_s_diffs(changed, arguments, path):
    check(changed, git(changed, *arguments.split()), path)


@pytest.mark.parametrize("prefix", ["# ", "#", "JJ: ", "HG: ", "> > ", "    "])
def test_a_diff_that_is_commented_out(changed, prefix):
    lines = (f"{prefix}{line}".rstrip() for line in git(changed, "diff", "HEAD~").split("\n"))
    check(changed, "welcome\n" + "\n".join(lines) + "\nwelcome\n", "message.txt")


def test_a_merge_s_diff(changed):
    git(changed, "checkout", "-q", "-b", "other", "HEAD~")
    commit(changed, {".env": "hush=other\n", "app.py": "y\n"})
    subprocess.run(
        ["git", "-c", "user.name=A", "-c", "user.email=a@b", "merge", "main"], cwd=changed
    )
    text = git(changed, "diff")
    assert "@@@" in text and "welcome" in text
    check(changed, text, "notes.txt")


@not_on_windows("Windows has no `diff`.")
@pytest.mark.parametrize("options", ["-ru", "-rc", "-ruN"])
def test_plain_diffs_of_two_trees(tmp_path, options):
    for folder, word in (("old", "x"), ("new", "welcome")):
        write(tmp_path / folder, dict.fromkeys(PRIVATE, f"hush {folder}\n") | {"app.py": word})
    done = subprocess.run(["diff", options, "old", "new"], cwd=tmp_path, capture_output=True)
    check(tmp_path / "new", done.stdout.decode())


@pytest.mark.parametrize(
    "text",
    [
        "@@ -1 +1 @@ hush\n-hush\n+hush\n",
        "+hush\n hush\n",
        "1c1\n< hush\n---\n> hush\n",
        "diff --git a/a.bin b/a.bin\nGIT binary patch\nliteral 4\nLhush\n\ndiff --git a b\n",
        "--- elsewhere.txt\t2024-01-01\n+++ elsewhere.txt\t2024-01-02\n@@ -1 +1 @@\n+hush\n-x\n",
        "--- /etc/app.conf\n+++ /etc/app.conf\n@@ -0,0 +1 @@\n+hush\n",
        "--- a/../other/app.py\n+++ b/../other/app.py\n@@ -0,0 +1 @@\n+hush\n",
        "--- a{outside}\n+++ b{outside}\n@@ -0,0 +1 @@\n+hush\n",
        "--- a/¤¤¤/app.py\n+++ b/¤¤¤/app.py\n@@ -0,0 +1 @@\n+hush\n",
        "--- a/dump.sql\n+++ b/dump.sql\n@@ -0,0 +1 @@\n+hush\n",
        "--- a/app.yml\n+++ b/app.yml\n@@ -1 +1 @@\n-password: hushhush\n+password: hushmore\n",
        SECRET + "@@ -0,0 +1 @@\n+hush\nhush, typed by hand\n\n+hush\n",
        SECRET + "@@ -1 +1 @@\n--- a/app.py\n+++ b/app.py\n@@ -0,0 +5 @@\n+hush\n",
        "--- a/a.patch\n+++ b/a.patch\n@@ -1,3 +1,4 @@\n --- a/.env\n +++ b/.env\n @@ -0,0 +1 @@\n"
        "++hush\n",
    ],
)
def test_hunks_that_are_unidentified_foreign_or_edited(tmp_path, text):
    rows = "INSERT INTO people VALUES (1, 'Ada');\n" * 30
    write(tmp_path, {"shop/dump.sql": rows, "diary.txt": ""})
    check(tmp_path / "shop", text.format(outside=tmp_path / "diary.txt") + PUBLIC)


def test_a_patch_beside_its_file_is_read_from_there(tmp_path):
    write(tmp_path, {"lib/.repofill.toml": "exclude = ['/a.py']", "lib/a.py": "", "lib/b.py": ""})
    hunk = "--- {0}.orig\n+++ {0}\n@@ -0,0 +1 @@\n+{1}\n".format
    check(tmp_path, hunk("a.py", "hush") + hunk("b.py", "welcome"), "lib/a.py.rej")


def test_text_around_a_diff_and_text_like_one_stay(tmp_path):
    around = "welcome\n***************\n- welcome\n1a2\nwelcome\n"
    check(tmp_path, f"{around}```\n{SECRET}@@ -0,0 +1 @@\n+hush\n```\n{around}", "README.md")


LINES = [
    *(SECRET + PUBLIC).split("\n"),
    *("diff --git a b", '--- "a/\\377\\000"', "+++ ", "@@@ -1 -1 +1,9 @@@ x", "# @@ -1 +1 @@"),
    *("# +x", "y", "1c1", "< x", "*" * 15, "*** 1 ****", "GIT binary patch", "+++ b/" + "x" * 300),
]


@given(lines=st.lists(st.sampled_from(LINES), max_size=25), path=st.sampled_from(["a.diff", "a"]))
def test_any_lines_keep_their_places(tmp_path, lines, path):
    text = "\n".join(lines)
    blanked = filter_for(tmp_path, path).blanked(text)
    assert all(new in (old, "¤") for old, new in zip(text, blanked, strict=True))
