import time
import zlib
from types import SimpleNamespace

import pytest

from repofill_index.history import history as history_module
from repofill_index.history import mining
from repofill_index.history.history import History
from repofill_index.repository import Repository
from tests.support.folders import cache_folder
from tests.support.history import (
    USERS,
    commit,
    commit_missing_await,
    fixes_in,
    git,
    mined,
)
from tests.support.systems import WINDOWS
from tests.support.waiting import PATIENCE_SECONDS, wait_for

BROKEN, FIXED = USERS.format(""), USERS.format("await ")
AWAITED = ("    user = await api.fetch_record(user_id)",)
# In two parts, so that no scanner takes this file for a leak.
KEY = "AKIA" + "IOSFODNN7EXAMPLQ"


def afters(root, exclude=()):
    return [fix.hunk.after for fix in fixes_in(root, exclude)]


def all_that_is_kept(root, exclude=()):
    """In memory and in the cache."""
    kept = repr(fixes_in(root, exclude))
    entries = [file for file in cache_folder().rglob("*") if file.is_file()]
    assert entries
    return kept + "".join(repr(zlib.decompress(file.read_bytes(), 31)) for file in entries)


def test_a_small_change_is_kept_with_its_surroundings_and_subject(tmp_path):
    name = commit_missing_await(tmp_path, message="Await \x1b[2Jthe\u202e record\n\nBecause.")
    for _ in ("read", "cached"):
        [fix] = fixes_in(tmp_path)
        assert (fix.commit, fix.subject, fix.path) == (name, "Await [2Jthe record", "users.py")
        hunk = fix.hunk
        assert "\n".join([*hunk.above, *hunk.before, *hunk.below, ""]) == BROKEN
        assert hunk.after == AWAITED


@pytest.mark.parametrize(
    "new",
    [
        BROKEN.replace("    ", "\t").replace(" = ", "="),
        BROKEN.replace("(user_id)", "(\n        user_id,\n    )"),
        BROKEN.replace("\n", "\r\n"),
        "# Greets.\n" + BROKEN,
        "import os\n" + BROKEN,
        BROKEN + "".join(f"x{n} = {n}\n" for n in range(5)),
    ],
    ids=["spacing", "wrapping", "line ends", "a comment", "an import", "new work"],
)
def test_what_is_no_fix(tmp_path, new):
    commit(tmp_path, {"users.py": BROKEN})
    commit(tmp_path, {"users.py": new})
    assert afters(tmp_path) == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_history_reads_the_same_however_it_was_saved(tmp_path, encoding):
    name = "we ird/'ü'[a].py" if WINDOWS else 'we ird/"ü"\t\n[*].py'
    commit(tmp_path, {name: ("a = 'café'\n" + BROKEN).encode()})
    commit(tmp_path, {name: ("a = 'café'\n" + FIXED).replace("\n", "\r\n").encode(encoding)})
    [fix] = fixes_in(tmp_path)
    assert (fix.path, fix.hunk.above[0], fix.hunk.after) == (name, "a = 'café'", AWAITED)


def test_a_merge_adds_nothing_to_what_its_branches_did(tmp_path):
    commit(tmp_path, {"users.py": BROKEN})
    git(tmp_path, "switch", "-qc", "side")
    name = commit(tmp_path, {"users.py": FIXED})
    git(tmp_path, "switch", "-q", "main")
    git(tmp_path, "merge", "-q", "--no-ff", "side")
    assert [fix.commit for fix in fixes_in(tmp_path)] == [name]


def test_a_reverted_fix_is_dropped_until_it_is_brought_back(tmp_path):
    name = commit_missing_await(tmp_path)
    git(tmp_path, "revert", "--no-edit", "HEAD")
    assert afters(tmp_path) == []
    git(tmp_path, "revert", "--no-edit", "HEAD")
    assert [fix.commit for fix in fixes_in(tmp_path)] == [name]


def test_a_fix_that_was_undone_by_hand_is_dropped_even_after_a_move(tmp_path):
    commit_missing_await(tmp_path)
    commit(tmp_path, {"users.py": None, "people.py": FIXED})
    commit(tmp_path, {"people.py": BROKEN}, "It isn't asynchronous after all")
    assert AWAITED not in afters(tmp_path)


def test_a_revert_is_known_by_its_subject_alone(tmp_path):
    commit_missing_await(tmp_path)
    commit(tmp_path, {"users.py": BROKEN}, 'Revert "Await the record"')
    assert afters(tmp_path) == []


def test_neither_half_of_a_fix_in_two_places_is_kept(tmp_path):
    text = 'def add(item, bucket={}):\n    """Adds."""\n{}    bucket.append(item)\n'
    commit(tmp_path, {"a.py": text.format("[]", "")})
    commit(tmp_path, {"a.py": text.format("None", "    bucket = bucket or []\n")})
    assert afters(tmp_path) == []


def test_secrets_are_kept_nowhere_even_if_they_were_deleted_since(tmp_path):
    body = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQ"
    pem = f'PEM = """-----BEGIN PRIVATE KEY-----\n{body}\n"""\n\n\n\nlevel = '
    start = {"a.py": f'key = "{KEY}"\n', "b.py": f'login("{KEY}")\n{BROKEN}', "c.py": pem + "low\n"}
    commit(tmp_path, start | {"prod.env": "HOST=first\n", "d.py": 'value = "hunter2hunter2"\n'})
    later = {"a.py": "key = ask()\n", "b.py": f'login("{KEY}")\n{FIXED}', "c.py": pem + "high\n"}
    later |= {"prod.env": "HOST=second\n", "d.py": 'password = "hunter2hunter2"\n'}
    commit(tmp_path, later, f"Stop using {KEY}")
    commit(tmp_path, dict.fromkeys(later))
    kept = all_that_is_kept(tmp_path)
    assert "await" in kept and "Stop using" in kept
    assert not [word for word in (KEY[4:], body, "level", "HOST", "hunter2") if word in kept]


def test_commits_are_mined_again_when_less_is_excluded(tmp_path):
    commit_missing_await(tmp_path, "app/users.py")
    repository = Repository(tmp_path)
    history = History(repository, "auto")
    for settings, fixes in [("exclude = ['users.py']", 0), ("", 1)]:
        (tmp_path / "app/.repofill.toml").write_text(settings)
        repository.scan()
        history.refresh(hurry=True).result()
        assert history.status.fixes == fixes


def test_files_that_are_excluded_or_ignored_now_are_not_read(tmp_path):
    names = ["private/a.py", "build/b.py", "moved.py", "node_modules/d.js", "open.py"]
    commit(tmp_path, {name: f"call(mark{n})\n" for n, name in enumerate(names)})
    commit(tmp_path, {name: f"call(mark{n}, 1)\n" for n, name in enumerate(names)})
    commit(tmp_path, {"moved.py": None, "private/moved.py": "call(mark2, 1)\n"})
    (tmp_path / ".gitignore").write_text("build/\n")
    git(tmp_path, "rm", "-rq", "--cached", "build")
    kept = all_that_is_kept(tmp_path, ["private/"])
    assert [n for n in range(len(names)) if f"mark{n}" in kept] == [4]


def test_only_new_commits_are_read_and_lost_ones_are_dropped(tmp_path):
    first = commit_missing_await(tmp_path)
    history = mined(tmp_path)
    [old] = history.fix_table.fixes
    second = commit(tmp_path, {"users.py": FIXED.replace(".name", ".title")})
    history.refresh(hurry=False).result()
    assert history.fix_table.fixes[0].commit == second and history.fix_table.fixes[1] is old
    git(tmp_path, "reset", "-q", "--hard", f"{first}^")
    history.refresh(hurry=False).result()
    assert history.fix_table is None


def test_mining_rests_while_the_user_types_unless_someone_waits_for_it(tmp_path, monkeypatch):
    commit_missing_await(tmp_path)
    history = mined(tmp_path)
    commit(tmp_path, {"users.py": FIXED.replace(".name", ".title")})
    monkeypatch.setattr(history_module, "TYPING_PAUSE_SECONDS", 600)
    history.pause_for_typing()
    naps = []
    clock = SimpleNamespace(
        monotonic=time.monotonic, sleep=lambda _: naps.append(time.sleep(0.001))
    )
    monkeypatch.setattr(history_module, "time", clock)
    unhurried = history.refresh(hurry=False)
    wait_for(lambda: len(naps) > 100 or unhurried.done())
    assert not unhurried.done()
    history.refresh(hurry=True).result(PATIENCE_SECONDS)
    assert len(history.fix_table.fixes) == 2


def test_long_histories_and_huge_commits_are_read_in_part(tmp_path, monkeypatch):
    for version in range(4):
        commit(tmp_path, {f"{n}.py": f"call{n}({version})\n" for n in range(40)})
    assert len(fixes_in(tmp_path)) == 3 * mining.MAX_FILES_A_COMMIT
    monkeypatch.setattr(mining, "MAX_COMMITS", 2)
    assert {after[0][-2] for after in afters(tmp_path)} == {"2", "3"}
    monkeypatch.setattr(history_module, "MAX_FIXES", 1)
    assert {after[0][-2] for after in afters(tmp_path)} == {"3"}
