import os

import pytest

from repofill_index.files.discovery import walk
from repofill_index.files.policy import Policy, Use, UserRules
from repofill_index.files.rules import SkipReason


def write(root, files):
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(text.encode())


def found(root, exclude=()):
    listing = walk(Policy(root, UserRules(tuple(exclude))))
    return {path for path in listing.files if not path.endswith("ignore")}


def test_deeper_and_later_ignore_files_win(tmp_path):
    write(
        tmp_path,
        {
            ".git/info/exclude": "mine.py\n*.out\n",
            ".gitignore": "\ufeff*.tmp\r\n!keep.out\r\n[z-a]\r\n!\r\n/top.py\r\n",
            "sub/.gitignore": "!*.tmp\nboth.py\n",
            "sub/.ignore": "!both.py\nsearch.py\n",
            **dict.fromkeys(["mine.py", "a.out", "keep.out", "a.tmp", "top.py"], ""),
            **dict.fromkeys(["sub/a.tmp", "sub/both.py", "sub/search.py", "sub/top.py"], ""),
        },
    )
    assert found(tmp_path) == {"keep.out", "sub/a.tmp", "sub/both.py", "sub/top.py"}


def test_a_subfolder_of_a_repository_keeps_its_rules_unless_it_is_disowned(tmp_path):
    write(tmp_path, {".git/HEAD": "", ".gitignore": "*.out\n/other\n"})
    write(tmp_path, dict.fromkeys(["app/a.py", "app/a.out", "other/a.out"], ""))
    assert found(tmp_path / "app") == {"a.py"}
    assert found(tmp_path / "other") == {"a.out"}


def test_exclude_only_adds(tmp_path):
    write(tmp_path, {".gitignore": "ignored.py\n!a.sql\n!.env\n"})
    write(
        tmp_path, dict.fromkeys([".env", "ignored.py", "a.sql", "b.sql", "node_modules/a.js"], "")
    )
    exclude = ["*.sql", "!b.sql", "!.env", "!ignored.py", "!node_modules"]
    assert found(tmp_path, exclude) == {"b.sql"}


def test_folders_are_judged_by_what_they_hold(tmp_path):
    kept = {"build/steps.py", "env/reader.py", "vendor/model.py", "go/go.mod", "target/x.rs"}
    write(tmp_path, dict.fromkeys(kept, ""))
    made = ["py311/pyvenv.cfg", "conda/conda-meta/history", "go/vendor/a.go", "out/CMakeCache.txt"]
    write(tmp_path, dict.fromkeys([*made, "rust/target/CACHEDIR.TAG"], ""))
    assert found(tmp_path) == kept


def test_a_root_is_never_skipped_for_its_own_name_or_contents(tmp_path):
    write(tmp_path, {"node_modules/lib/a.js": "", "node_modules/lib/pyvenv.cfg": ""})
    assert "a.js" in found(tmp_path / "node_modules/lib")


def test_a_path_is_judged_without_a_walk_and_before_it_exists(tmp_path):
    write(tmp_path, {"src/.gitignore": "made/\n"})
    (tmp_path / "link").symlink_to(tmp_path.parent)
    policy = Policy(tmp_path, UserRules(("docs",)))

    def reason(path):
        refusal = policy.reason_against(Use.INDEX, path)
        return refusal and refusal.reason

    assert reason("src/new/a.py") is None
    assert reason("src/made/deep/a.py") == SkipReason.IGNORED
    assert reason("src/made/.env") == SkipReason.SECRET
    assert reason("docs/a.md") == SkipReason.EXCLUDED
    assert reason("link/a.py") == SkipReason.LINK
    assert reason("../a.py") == reason("/a.py") == SkipReason.UNREADABLE


@pytest.mark.parametrize(
    "pattern", ["private", "./private/", "private\\", "./private/*", " private/ ", "{root}/private"]
)
def test_exclude_takes_a_path_as_people_spell_it(tmp_path, pattern):
    write(tmp_path, dict.fromkeys(["a.py", "private/b.py", "private/deep/c.py"], ""))
    assert found(tmp_path, [pattern.format(root=tmp_path)]) == {"a.py"}


def test_a_junction_is_not_followed(tmp_path, monkeypatch):
    """On Windows it lists as a plain folder, and only `readlink` tells."""
    write(tmp_path, {"a.py": "", "junction/b.py": ""})
    readlink = os.readlink
    monkeypatch.setattr(
        os, "readlink", lambda path: "D:/" if str(path).endswith("junction") else readlink(path)
    )
    assert found(tmp_path) == {"a.py"}


def test_a_pattern_with_many_stars_is_matched_without_backtracking(tmp_path):
    patterns = "*a" * 30 + "*b\n/deep/" + "*a" * 30 + "*/*c\n" + "**/a/" * 30 + "x\n"
    kept = {"a" * 200, f"deep/{'a' * 200}/d", "a/" * 100 + "y"}
    ignored = ["a" * 200 + "b", f"deep/{'a' * 200}/c", "a/" * 100 + "x"]
    write(tmp_path, {".gitignore": patterns, **dict.fromkeys([*kept, *ignored], "")})
    assert found(tmp_path) == kept
