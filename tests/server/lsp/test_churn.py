"""Whatever happens on disk, a running server ends up answering as a fresh one does."""

import os
import shutil
import signal
import sys
from pathlib import Path

import pytest

from tests.support.servers import patched, start
from tests.support.waiting import wait_until_equal

pytestmark = pytest.mark.slow

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="is about inotify")
PROBE = "from stock.shelf import Shelf\nshelf = Shelf()\nreorder_level = shelf."
NO_WATCHES = """
    import ctypes, errno
    from watchdog.observers import inotify_c
    def no_space(*arguments):
        ctypes.set_errno(errno.ENOSPC)
        return -1
    inotify_c.inotify_add_watch = no_space
"""


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def shelf(method):
    return f"class Shelf:\n    def {method}(self):\n        return self.reorder_level\n"


@pytest.fixture
def root(shop):
    write(shop / "stock/shelf.py", shelf("stale"))
    write(shop / "probe.py", PROBE)
    return shop


def view(editor, root):
    index = editor.status()["index"]
    uri = editor.open(root / "probe.py", PROBE)
    snippets = editor.call("repofill/context", editor.place(uri, len(PROBE)))["snippets"]
    editor.close(uri)
    editor.status()
    return index["files"], index["skipped"], snippets


def check_settles(editor, root, shows):
    with start(root) as fresh:
        expected = view(fresh, root)
    wait_until_equal(lambda: view(editor, root), expected)
    assert shows in repr(expected)
    assert "stale" not in repr(expected)


def test_a_branch_switch_that_touches_five_thousand_files(root):
    def file(number):
        return root / f"notes/{number % 50}/{number}.txt"

    for number in range(3_000):
        write(file(number), "shelf = Shelf(stale)\n")
    with start(root) as editor:
        for number in range(5_000):
            file(number).unlink(missing_ok=True)
            if number >= 1_000:
                write(file(number), f"shelf = Shelf(after_{number})\n")
        write(root / "stock/shelf.py", shelf("after"))
        check_settles(editor, root, shows="def after")
        assert editor.status()["index"]["files"] == 4_003


def test_saves_renames_ignore_files_and_a_deleted_root(root):
    with start(root) as editor:
        write(root / "stock/shelf.py.tmp", shelf("saved"))
        (root / "stock/shelf.py.tmp").replace(root / "stock/shelf.py")
        check_settles(editor, root, shows="def saved")

        (root / "stock").rename(root / "attic")
        write(root / "attic/shelf.py", shelf("stale"))
        write(root / "stock/shelf.py", shelf("renamed"))
        write(root / ".gitignore", "attic/\n")
        check_settles(editor, root, shows="def renamed")

        shutil.rmtree(root)
        editor.wait_until(lambda status: "is not a folder" in status["index"]["detail"])
        write(root / "probe.py", PROBE)
        write(root / "stock/shelf.py", shelf("returned"))
        check_settles(editor, root, shows="def returned")


@linux_only
def test_lost_events(root):
    queue_size = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    if queue_size > 100_000:
        pytest.skip("the kernel's queue is too long to fill")
    write(root / "x", "")
    write(root / "y", "")
    with start(root) as editor:
        editor.process.send_signal(signal.SIGSTOP)
        for number in range(queue_size + 1_000):
            os.utime(root / "xy"[number % 2])
        write(root / "stock/shelf.py", shelf("unannounced"))
        editor.process.send_signal(signal.SIGCONT)
        check_settles(editor, root, shows="def unannounced")


@linux_only
def test_no_watches_left(root, tmp_path):
    with start(root, environment=patched(tmp_path / "patch", NO_WATCHES)) as editor:
        assert "polling" in editor.status()["index"]["detail"]
        write(root / "stock/shelf.py", shelf("polled"))
        check_settles(editor, root, shows="def polled")


@linux_only
def test_skipped_trees_cost_no_watches(root):
    write(root / ".gitignore", "out\n")
    skipped = ["out", "out/deep", "web/app/node_modules", "web/app/node_modules/a", "env/lib"]
    for folder in [*skipped, "web/app/src/deep"]:
        (root / folder).mkdir(parents=True)
    write(root / "env/pyvenv.cfg", "")
    with start(root) as editor:
        descriptors = Path(f"/proc/{editor.process.pid}/fdinfo").iterdir()
        watches = "".join(path.read_text() for path in descriptors)
    folders = [*skipped, "web", "web/app/src/deep"]
    watched = [name for name in folders if f" ino:{(root / name).stat().st_ino:x} " in watches]
    assert watched == ["web", "web/app/src/deep"]
