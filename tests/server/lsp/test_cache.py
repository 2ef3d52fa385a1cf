"""The index's cache, as servers share it, and as disks damage it."""

import gzip
import subprocess
import sys

import pytest

from tests.support.folders import cache_folder
from tests.support.servers import Editor, answers, patched, start

USE = "from cart import Cart\nCart()."


@pytest.fixture
def cache(shop):
    (shop / "cart.py").write_text('class Cart:\n    def pay(self, password="canary_word"): ...\n')
    return cache_folder() / "index"


def check_works(editor, shop):
    assert answers(editor, shop / "a.py") == ["ries=3)"]
    place = editor.place(editor.open(shop / "b.py", USE), len(USE))
    snippets = editor.call("repofill/context", place)["snippets"]
    assert any("def pay" in snippet["text"] for snippet in snippets)


def entries(cache):
    return {entry.name: entry.stat().st_ino for entry in cache.iterdir()}


def fill(shop, cache):
    with start(shop):
        return entries(cache)


@pytest.mark.slow
def test_servers_share_a_private_cache_that_spares_a_restart_all_parsing(shop, cache, tmp_path):
    with Editor([shop], {"model": "none", "min_confidence": 0}) as one, start(shop) as other:
        for editor in (one, other):
            assert editor.settle()["index"]["detail"] == ""
            check_works(editor, shop)
    assert sorted(path.name for path in shop.iterdir()) == ["cart.py", "mail.py"]
    assert not any(path.stat().st_mode & 0o077 for path in (cache, *cache.iterdir()))
    held = b"".join(gzip.decompress(entry.read_bytes()) for entry in cache.iterdir())
    assert b"connect_relay" in held
    assert b"canary" not in held

    no_parsing = "from repofill_index.graph import parsed; parsed._read = None"
    with start(shop, environment=patched(tmp_path / "patch", no_parsing)) as editor:
        assert editor.status()["index"]["detail"] == ""
    with start(shop) as editor:
        check_works(editor, shop)


def test_a_damaged_cache_is_named_and_mended(shop, cache):
    damages = [
        lambda b: b"",
        lambda b: b[:-9],
        lambda b: b[:20] + b"\xff" * 4 + b[24:],
        bytes.upper,
    ]
    for name, damage in zip(fill(shop, cache), damages, strict=True):
        (cache / name).write_bytes(damage((cache / name).read_bytes()))
    with start(shop) as editor:
        assert editor.status()["index"]["detail"].count("damaged") == 1
        editor.wait_until(lambda _: editor.messages())
        assert ["damaged" in message for message in editor.messages()] == [True]
        check_works(editor, shop)
    with start(shop) as editor:
        assert editor.status()["index"]["detail"] == ""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="has no resource limits")
def test_a_disk_that_takes_no_more_is_named_and_left_clean(shop, cache, tmp_path):
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))"
    environment = patched(tmp_path / "patch", full) | {"PYTHONDONTWRITEBYTECODE": "1"}
    with start(shop, environment=environment, log=subprocess.DEVNULL) as editor:
        assert (
            editor.status()["index"]["detail"].count(f"cannot write to the cache in {cache}") == 1
        )
        check_works(editor, shop)
    assert entries(cache) == {}
    assert len(fill(shop, cache)) == 4
