import ctypes
import errno
import os
import random
import shutil
import sys
import threading
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest

from repofill_index.files import discovery, disk
from repofill_index.files.text import read_source
from repofill_index.files.watcher import Watcher
from repofill_index.repository import Repository
from repofill_index.worker import IndexWorker
from tests.support.systems import not_under_wine
from tests.support.waiting import PATIENCE_SECONDS, wait_for, wait_until_equal

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="is about inotify")


@pytest.fixture
def root(tmp_path):
    (tmp_path / "project/src").mkdir(parents=True)
    (tmp_path / "project/src/a.py").write_text("original")
    return tmp_path / "project"


@pytest.fixture
def wait_until_idle(monkeypatch):
    """Waits until the indexer has dealt with every change that it has heard of."""
    sleeps, sleep = [], IndexWorker._sleep

    def noted_sleep(worker, watcher):
        sleeps.append((worker, object()))
        sleep(worker, watcher)
        sleeps.clear()

    def is_idle():
        before = list(sleeps)
        return before and not before[0][0]._wake.is_set() and sleeps == before

    monkeypatch.setattr(IndexWorker, "_sleep", noted_sleep)
    return lambda: wait_for(is_idle)


@pytest.fixture
def watch(root, wait_until_idle):
    repository = Repository(root)

    def start():
        ready = threading.Event()
        repository.start(lambda done, total: None, ready.set)
        assert ready.wait(PATIENCE_SECONDS)
        # New watches are followed by one more walk, which would find changes without any event.
        wait_until_idle()
        return repository

    yield start
    repository.close()


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def finds(repository, query, paths):
    def found():
        return sorted(match.path for match in repository.similar.search(query, limit=50))

    wait_until_equal(found, paths)


def test_a_file_saved_by_another_program_is_found(root, watch):
    repository = watch()
    write(root / "src/a.py", "edited")
    finds(repository, "edited", ["src/a.py"])
    write(root / "src/a.py.tmp", "atomic")
    (root / "src/a.py.tmp").replace(root / "src/a.py")
    finds(repository, "atomic", ["src/a.py"])
    write(root / "new/deep/b.py", "created")
    finds(repository, "created", ["new/deep/b.py"])


@not_under_wine("Wine reports no change under a folder's new name.")
@pytest.mark.parametrize("max_watches", [0, 10], ids=["one watch", "a watch a folder"])
def test_a_renamed_or_replaced_folder_is_still_followed(
    root, watch, wait_until_idle, monkeypatch, max_watches
):
    monkeypatch.setattr("repofill_index.files.watcher.MAX_WATCHES", max_watches)
    repository = watch()
    (root / "src").rename(root / "lib")
    write(root / "src/b.py", "original")
    finds(repository, "original", ["lib/a.py", "src/b.py"])
    wait_until_idle()
    write(root / "lib/a.py", "later")
    write(root / "src/b.py", "later")
    finds(repository, "later", ["lib/a.py", "src/b.py"])


@pytest.mark.parametrize("ignore_file", [".gitignore", "src/.ignore", ".git/info/exclude"])
def test_a_changed_ignore_file_applies_to_files_and_buffers(root, watch, ignore_file):
    (root / ".git/info").mkdir(parents=True)
    repository = watch()
    repository.set_buffer("src/unsaved.py", "original")
    repository.sync()
    write(root / ignore_file, "*.py")
    finds(repository, "original", [])
    assert repository.skip_reason("src/a.py") == "ignored"
    (root / ignore_file).unlink()
    finds(repository, "original", ["src/a.py", "src/unsaved.py"])


def test_a_deleted_root_is_found_again(root, watch, wait_until_idle):
    repository = watch()
    shutil.rmtree(root)
    finds(repository, "original", [])
    wait_until_idle()
    write(root / "src/b.py", "returned")
    finds(repository, "returned", ["src/b.py"])


def test_reading_logging_and_idling_are_no_work(root, watch, wait_until_idle, monkeypatch):
    logs, heard, checks, walks = [root / "server.log", root / "src/server.log"], set(), [], []
    dispatch, check_threads, walk = Watcher.dispatch, Watcher.check_threads, disk.walk
    monkeypatch.setattr(Watcher, "dispatch", lambda w, e: dispatch(w, e) or heard.add(e.src_path))
    monkeypatch.setattr(Watcher, "check_threads", lambda w: checks.append(check_threads(w)))
    monkeypatch.setattr("repofill_index.worker.WATCHER_CHECK_SECONDS", 0.01)

    def log_and_wait():
        """A folder's events come in order, so all earlier ones have then been dealt with."""
        heard.clear()
        for log in logs:
            write(log, "one more line")
        wait_for(lambda: heard >= {str(log.resolve()) for log in logs})
        wait_until_idle()

    for log in logs:
        write(log, "a line")
    repository = watch()
    write(root / "b.py", "edited")
    finds(repository, "edited", ["b.py"])
    log_and_wait()
    monkeypatch.setattr(disk, "walk", lambda *given: walks.append(given[0]) or walk(*given))
    (root / "src/a.py").read_text()
    log_and_wait()
    checks.clear()
    wait_for(lambda: len(checks) > 10)
    assert repository.policy not in walks


def test_closing_ends_every_watch(root, watch):
    before = set(threading.enumerate())
    repository = watch()
    repository.close()
    # watchdog keeps one reader of inotify for the whole process.
    wait_until_equal(
        lambda: [t for t in set(threading.enumerate()) - before if "InotifyFD" not in repr(t)], []
    )


def test_in_a_folder_past_the_limit_open_files_neighbours_stay_current(root, watch, monkeypatch):
    monkeypatch.setattr(discovery, "MAX_FILES", 3)
    for number in range(9):
        write(root / f"big/{number}.py", "")
    repository = watch()
    assert repository.text("src/a.py") and repository.version("src/a.py") is None
    repository.set_buffer("src/open.py", "")
    repository.sync()
    finds(repository, "original", ["src/a.py"])
    write(root / "src/a.py", "edited")
    finds(repository, "edited", ["src/a.py"])


def test_a_change_does_not_wait_for_the_first_scan(root, monkeypatch):
    def read_slowly(path):
        time.sleep(0.02)
        return read_source(path)

    for number in range(1_000):
        write(root / f"src/deep/{number}.txt", "")
    monkeypatch.setattr("repofill_index.indexer.read_source", read_slowly)
    repository = Repository(root)
    with closing(repository):
        repository.start(lambda done, total: None, lambda: None)
        finds(repository, "original", ["src/a.py"])
        write(root / "src/a.py", "edited")
        finds(repository, "edited", ["src/a.py"])
        assert repository.status().files < 1_000


@pytest.mark.parametrize("folder", ["env", "src/env"])
def test_a_folder_comes_back_when_its_marker_goes(root, watch, folder):
    write(root / folder / "pyvenv.cfg", "")
    write(root / folder / "lib/b.py", "returned")
    repository = watch()
    (root / folder / "pyvenv.cfg").unlink()
    finds(repository, "returned", [f"{folder}/lib/b.py"])


@linux_only
@pytest.mark.parametrize("from_the_start", [True, False])
def test_with_no_watches_left_it_polls(root, watch, monkeypatch, from_the_start):
    def no_space(*arguments):
        ctypes.set_errno(errno.ENOSPC)
        return -1

    monkeypatch.setattr("repofill_index.worker.MIN_POLL_SECONDS", 0.1)
    repository = None if from_the_start else watch()
    monkeypatch.setattr("watchdog.observers.inotify_c.inotify_add_watch", no_space)
    repository = repository or watch()
    (root / "src/new").mkdir()
    wait_until_equal(lambda: "polling" in repository.status().detail, True)
    write(root / "src/new/b.py", "polled")
    finds(repository, "polled", ["src/new/b.py"])


def test_an_event_may_spell_the_root_in_another_case(root, watch, monkeypatch):
    dispatch = Watcher.dispatch

    def as_macos_does(self, event):
        on_disk = event.src_path.replace(str(root), str(root).upper())
        dispatch(self, type(event)(on_disk))

    monkeypatch.setattr(Watcher, "dispatch", as_macos_does)
    repository = watch()
    write(root / "src/a.py", "edited")
    finds(repository, "edited", ["src/a.py"])
    assert repository.status().detail == ""


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
@pytest.mark.parametrize(
    "broken",
    [
        "repofill_index.files.watcher.Watcher._relative",
        "repofill_index.files.watcher.Watcher.dispatch",
        "watchdog.observers.api.EventEmitter.queue_event",
    ],
)
def test_after_any_error_in_the_watcher_it_polls_and_says_so(root, watch, monkeypatch, broken):
    monkeypatch.setattr("repofill_index.worker.MIN_POLL_SECONDS", 0.1)
    monkeypatch.setattr("repofill_index.worker.WATCHER_CHECK_SECONDS", 0.1)
    repository = watch()
    monkeypatch.setattr(broken, lambda *_: 1 / 0)
    for text in ("first", "second"):
        write(root / "src/a.py", text)
        finds(repository, text, ["src/a.py"])
    assert "polling" in repository.status().detail


@linux_only
def test_lost_events_are_made_up_for(root, watch):
    from watchdog.observers.inotify_c import InotifyFD

    queue_size = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    if queue_size > 100_000:
        pytest.skip("the kernel's queue is too long to fill")
    write(root / "x", "")
    write(root / "y", "")
    repository = watch()
    # Holding the reader's lock stalls it, so the kernel's queue really overflows.
    with InotifyFD.get_instance()._lock:
        for number in range(queue_size + 5_000):
            os.utime(root / "xy"[number % 2])
        write(root / "src/a.py", "unannounced")
    finds(repository, "unannounced", ["src/a.py"])


WORDS = ["alpha", "beta", "gamma", "delta", "omega"]


def random_event(chance, root, outside):
    def place(names):
        return root.joinpath(*chance.choices("abc", k=chance.randint(0, 2)), chance.choice(names))

    file, folder = place(["x.py", "y.py", "z.tmp", ".env"]), place("abc")
    text = "\n".join(chance.choices(WORDS, k=chance.randint(1, 40)))
    files = sorted(path for path in root.rglob("*") if path.is_file()) or [file]
    folders = sorted(path for path in root.rglob("*") if path.is_dir()) or [folder]

    def save_atomically():
        write(file.with_name("tmp"), text)
        file.with_name("tmp").replace(file)

    events = [
        *[lambda: write(file, text)] * 4,
        save_atomically,
        lambda: write(chance.choice(files), chance.choice([text, text, "\0"])),
        lambda: chance.choice(files).unlink(),
        lambda: chance.choice(files).replace(file),
        lambda: chance.choice(folders).rename(folder),
        lambda: chance.choice(folders).rename(outside),
        lambda: outside.rename(folder),
        lambda: shutil.rmtree(chance.choice(folders)),
        lambda: write(place([".gitignore"]), chance.choice(["*.tmp", "a/", "!*.tmp", "/b", ""])),
        lambda: write(chance.choice(folders) / "c/pyvenv.cfg", ""),
        lambda: write(place([".repofill.toml"]), chance.choice(["exclude = ['a']", "=", ""])),
    ]
    # Many of them make no sense in the tree as it is, such as moving a folder into itself.
    with suppress(OSError):
        chance.choice(events)()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_after_any_file_events_the_index_returns_what_a_fresh_one_does(
    root, watch, wait_until_idle, seed
):
    def view(repository):
        results = [repository.similar.search(word, limit=100) for word in WORDS]
        return results, repository.skipped(), repository.status()

    def settles():
        fresh = Repository(root)
        fresh.scan()
        wait_until_equal(lambda: view(repository), view(fresh))

    chance = random.Random(seed)
    repository = watch()
    for _ in range(5):
        for _ in range(25):
            random_event(chance, root, root.parent / "outside")
            time.sleep(chance.choice([0, 0, 0, 0.02]))
        settles()
    # Once all is quiet, every folder must still be watched, and under its present name.
    # watchdog holds an event back for half a second, in case it is one half of a move.
    time.sleep(0.7)
    wait_until_idle()
    for folder in [path for path in root.rglob("*") if path.is_dir()]:
        write(folder / "last.py", "omega")
    settles()
