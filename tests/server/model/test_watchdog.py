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
    """Gives a worker that has started, and its two processes.

    The limits are 60 ticks, about 3 s, and a tick counts only while `is_timed()` holds.
    """
    launcher = tmp_path / "python"
    launcher.write_text(f'#!/bin/sh\n"{sys.executable}" "$@"\nexit $?\n')
    launcher.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(launcher))
    monkeypatch.setattr(watchdog, "TICK_SECONDS", 0.05)
    monkeypatch.setattr(watchdog, "_DOWNLOAD_TICKS", 60)
    monkeypatch.setattr(watchdog, "_LOAD_TICKS", 60)
    workers, count_tick = [], watchdog.Watchdog.finds_hung

    def launch(environment, is_timed):
        monkeypatch.setattr(
            watchdog.Watchdog, "finds_hung", lambda *a: is_timed() and count_tick(*a)
        )
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        others = set(psutil.Process().children(recursive=True))
        workers.append(worker := WorkerProcess(lambda _: None))
        worker.call("find", "hf:some/model").result()
        processes = set(psutil.Process().children(recursive=True)) - others
        assert len(processes) == 2
        return worker, processes

    yield launch
    for worker in workers:
        worker.kill()


def test_a_download_may_take_longer_than_the_limit(launch, hub):
    hub.pause_seconds = 0.05
    worker, _ = launch(hub.environment, hub.is_sending.is_set)
    assert worker.call("fetch", "hf:some/model").result().stat().st_size == len(hub.content)


def test_a_load_may_take_longer_than_the_limit(launch, tmp_path, test_model):
    reading = tmp_path / "reading"
    slow_disk = f"""
        import pathlib, time, llama_cpp

        def read_slowly(fraction, reading=pathlib.Path({str(reading)!r})):
            time.sleep(0.025)
            reading.touch() if fraction < 1 else reading.unlink(missing_ok=True)

        wrap = llama_cpp.llama_progress_callback
        llama_cpp.llama_progress_callback = lambda f: wrap(lambda *a: read_slowly(a[0]) or f(*a))
    """
    environment = patched(tmp_path / "patch", slow_disk, "repofill.model.worker")
    worker, _ = launch(environment, reading.exists)
    assert worker.call("load", test_model, 1).result().window == 8192


def test_a_load_that_only_burns_the_cpu_is_ended_with_the_launchers_child(launch, tmp_path):
    # It never lets go of the interpreter's lock, so it can't notice that its input has closed.
    loading = tmp_path / "loading"
    spinning = f"""
        import itertools, llama_cpp

        def spin(*_):
            open({str(loading)!r}, "w").close()
            sum(itertools.repeat(0))

        llama_cpp.llama_model_load_from_file = spin
    """
    environment = patched(tmp_path / "patch", spinning, "repofill.model.worker")
    worker, processes = launch(environment, loading.exists)
    error = worker.call("load", tmp_path / "any.gguf", 1).exception()
    assert isinstance(error, WorkerEnded)
    assert "stopped answering" in str(error)
    wait_until_gone(processes)
