"""A worker behind a launcher, as in a virtual environment on Windows."""

import sys

import psutil
import pytest

from repofill.model import watchdog
from repofill.model.process import WorkerEnded, WorkerProcess
from tests.support.processes import wait_until_gone
from tests.support.servers import patched

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="The launcher is a shell script.")


@pytest.fixture
def launch(tmp_path, monkeypatch):
    """Gives a worker that has started, and its two processes. Limits are then about 3 s."""
    launcher = tmp_path / "python"
    launcher.write_text(f'#!/bin/sh\n"{sys.executable}" "$@"\nexit $?\n')
    launcher.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(launcher))
    monkeypatch.setattr(watchdog, "TICK_SECONDS", 0.05)
    workers = []

    def launch(environment):
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        others = set(psutil.Process().children(recursive=True))
        workers.append(worker := WorkerProcess(lambda _: None))
        worker.call("find", "hf:some/model").result()
        processes = set(psutil.Process().children(recursive=True)) - others
        assert len(processes) == 2
        monkeypatch.setattr(watchdog, "_DOWNLOAD_TICKS", 60)
        monkeypatch.setattr(watchdog, "_LOAD_TICKS", 60)
        return worker, processes

    monkeypatch.setattr(watchdog, "_DOWNLOAD_TICKS", 2_000)
    yield launch
    for worker in workers:
        worker.kill()


def test_a_download_may_take_longer_than_the_limit(launch, hub):
    hub.pause_seconds = 0.05
    worker, _ = launch(hub.environment)
    assert worker.call("fetch", "hf:some/model").result().stat().st_size == len(hub.content)


def test_a_load_may_take_longer_than_the_limit(launch, tmp_path, test_model):
    slow_disk = """
        import time, llama_cpp
        wrap = llama_cpp.llama_progress_callback
        llama_cpp.llama_progress_callback = lambda f: wrap(lambda *a: time.sleep(0.025) or f(*a))
    """
    worker, _ = launch(patched(tmp_path / "patch", slow_disk, "repofill.model.worker"))
    assert worker.call("load", test_model, 1).result().window == 8192


def test_a_load_that_only_burns_the_cpu_is_ended_with_the_launchers_child(launch, tmp_path):
    # It never lets go of the interpreter's lock, so it can't notice that its input has closed.
    spinning = """
        import itertools, llama_cpp
        llama_cpp.llama_model_load_from_file = lambda *_: sum(itertools.repeat(0))
    """
    worker, processes = launch(patched(tmp_path / "patch", spinning, "repofill.model.worker"))
    error = worker.call("load", tmp_path / "any.gguf", 1).exception()
    assert isinstance(error, WorkerEnded)
    assert "stopped answering" in str(error)
    wait_until_gone(processes)
