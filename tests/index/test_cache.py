import os
import time
import zlib

import pytest

from repofill_index import cache
from repofill_index.plain_data import from_bytes
from repofill_index.repository import Repository
from repofill_index.search.encoder import load_encoder
from tests.index.graph.project import CURSOR, split_files
from tests.index.graph.samples import SHOPS, shop
from tests.support.folders import cache_folder


@pytest.fixture
def folder():
    return cache_folder() / "index"


def scanned(root, files, *, cached=True):
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    repository = Repository(root)
    repository.scan(cached=cached)
    return repository


@pytest.mark.parametrize("language", SHOPS)
def test_a_restart_answers_as_a_first_index_does(tmp_path, language):
    files = split_files(shop(language, f"x.first().{CURSOR}"))
    [(path, text)] = [(path, text) for path, text in files.items() if CURSOR in text]
    cursor = path, text.replace(CURSOR, ""), text.index(CURSOR)
    files[path] = cursor[1]
    answers = [
        (each.graph.outlines_at(*cursor), each.graph.edges(), each.similar.search(text, limit=9))
        for each in (scanned(tmp_path, files, cached=cached) for cached in (False, True, True))
    ]
    assert all(answers[0])
    assert answers[0] == answers[1] == answers[2]


def test_an_edit_that_keeps_size_and_time_is_not_served_from_the_cache(tmp_path):
    scanned(tmp_path, {"a.py": "def old(): ..."})
    before = (tmp_path / "a.py").stat()
    (tmp_path / "a.py").write_text("def new(): ...")
    os.utime(tmp_path / "a.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert scanned(tmp_path, {}).graph.symbols("new")


def test_neither_secrets_nor_unsaved_text_are_kept(tmp_path, folder):
    source = 'def pay(password="canary_word"):\n    """Use postgres://me:canary@db"""\n'
    (tmp_path / "a.py").write_text(source)
    repository = Repository(tmp_path)
    repository.set_buffer("b.py", "def canary(): ...")
    repository.scan(cached=True)
    values = [from_bytes(zlib.decompress(entry.read_bytes(), 31)) for entry in folder.iterdir()]
    facts = [zlib.decompress(value[1]) for value in values if isinstance(value[1], bytes)]
    assert "def pay(password=" in repr(facts)
    assert "canary" not in repr((values, facts))
    assert "canary" not in scanned(tmp_path, {}).text("a.py")


def test_unsaved_text_is_not_kept_if_its_file_is_closed_during_a_search(tmp_path, folder):
    repository = scanned(tmp_path, {"a.py": "def saved(): ..."})
    repository.set_buffer("b.py", "def canary(): ...")

    def close_the_file(done, total):
        repository.drop_buffer("b.py")
        repository.sync()

    assert list(repository.functions_like(load_encoder(), "saved", close_the_file))
    kept = b"".join(zlib.decompress(entry.read_bytes(), 31) for entry in folder.iterdir())
    assert b"saved" in kept
    assert b"canary" not in kept


def test_the_entries_used_longest_ago_go_first(tmp_path, folder, monkeypatch):
    monkeypatch.setattr(cache, "MAX_CACHE_BYTES", 2 * cache.BLOCK_BYTES)
    scanned(tmp_path / "one", {"a.txt": "kept"})
    [kept] = folder.iterdir()
    scanned(tmp_path / "two", {"a.txt": "dropped"})
    for entry in folder.iterdir():
        os.utime(entry, (0, time.time() - (200 if entry == kept else 100)))
    scanned(tmp_path / "one", {"b.txt": "new"})
    assert kept.exists()
    assert len(list(folder.iterdir())) == 2


def test_an_entry_unused_for_a_month_goes(tmp_path, folder):
    scanned(tmp_path / "one", {"a.txt": "old"})
    [old] = folder.iterdir()
    os.utime(old, (0, time.time() - 31 * 24 * 3_600))
    scanned(tmp_path / "two", {"a.txt": "new"})
    assert not old.exists()


def test_a_cache_folder_that_cannot_be_made_is_named(tmp_path, folder):
    folder.parent.mkdir(parents=True)
    folder.write_text("")
    repository = scanned(tmp_path, {"a.py": "def f(): ..."})
    assert repository.graph.symbols("f")
    assert str(folder) in repository.status().detail
