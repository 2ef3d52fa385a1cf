from contextlib import contextmanager

import pytest

from benchmarks.soak import soak
from tests.support.processes import past_launcher
from tests.support.projects import write_files
from tests.support.servers import EXAMPLE, answers, patched, start
from tests.support.waiting import PATIENCE_SECONDS, wait_for

ROUNDS = 10
# Writes "+" for each index that is made, and "-" for each that is freed.
COUNT_INDEXES = """
    import weakref
    from repofill_index.repository import Repository

    counts = open({file!r}, "ab", buffering=0)

    def make(index, *arguments, init=Repository.__init__, **options):
        counts.write(b"+")
        weakref.finalize(index, counts.write, b"-")
        init(index, *arguments, **options)

    Repository.__init__ = make
"""
LEAKS = {
    "closed but kept": """
        kept, close = [], Repository.close
        Repository.close = lambda index: kept.append(index) or close(index)
    """,
    "never closed": "Repository.close = lambda index: None",
}


def test_a_few_hundred_steps_with_faults(tmp_path, test_model):
    report = soak(tmp_path, test_model, steps=600)
    assert {"kill worker", "send malformed", "change file", "compare text"} <= set(report.steps)
    assert report.failures == dict.fromkeys(report.failures, 0)


class CountedServer:
    """A server whose indexes and threads are counted."""

    def __init__(self, editor, folder):
        self._editor, self._folder, self._counts = editor, folder, folder / "counts"
        self._process = past_launcher(editor.process.pid)
        self._threads_before = self._process.num_threads()

    def open_and_close_indexes(self):
        """An index is made for a folder, for a file outside the folders, and for reference code."""
        editor, folder = self._editor, self._folder
        for number in range(ROUNDS):
            root = folder / f"root_{number}"
            write_files(root, EXAMPLE)
            added = [{"uri": root.as_uri(), "name": root.name}]
            self._change_folders(added=added, removed=[])
            for file in (root / "main.py", folder / f"lone_{number}.py"):
                answers(editor, file)
                editor.close(file.as_uri())
            self._change_folders(added=[], removed=added)
            self._configure(exclude=[f"old_{number}"], reference_roots=[str(root)])
        self._configure()
        # The server may keep what the last request was about.
        answers(editor, folder / "shop" / "a.py")

    def made(self):
        return self._counts.read_text().count("+")

    def alive(self):
        return self.made() - self._counts.read_text().count("-")

    def check_freed(self, seconds=PATIENCE_SECONDS):
        wait_for(lambda: self.alive() == 1, lambda: f"{self.alive()} indexes are alive", seconds)
        # Each index has several threads, and the pools may have grown by a few.
        threads = self._process.num_threads
        wait_for(lambda: threads() < 2 * self._threads_before, threads, seconds)

    def _change_folders(self, **event):
        self._editor.notify("workspace/didChangeWorkspaceFolders", {"event": event})
        self._editor.settle()

    def _configure(self, **settings):
        given = {"model": "none", **settings}
        self._editor.notify("workspace/didChangeConfiguration", {"settings": given})
        self._editor.settle()


@contextmanager
def counted_server(shop, leak=""):
    patch = shop.parent / "patch"
    environment = patched(patch, COUNT_INDEXES.format(file=str(shop.parent / "counts")))
    if leak:
        patched(patch, leak)
    with start(shop, environment=environment) as editor:
        yield CountedServer(editor, shop.parent)


def test_closed_indexes_are_freed(shop):
    with counted_server(shop) as server:
        server.open_and_close_indexes()
        assert server.made() >= 1 + 3 * ROUNDS
        server.check_freed()


@pytest.mark.slow
@pytest.mark.parametrize("leak", LEAKS)
def test_the_check_fails_for_indexes_that_leak(shop, leak):
    with counted_server(shop, LEAKS[leak]) as server:
        server.open_and_close_indexes()
        with pytest.raises(AssertionError, match="indexes are alive"):
            server.check_freed(seconds=1)
        assert server.alive() > ROUNDS
