"""Each fault of the model gets one message, answers from the repository, and a recovery."""

import subprocess
import sys
import time

import psutil
import pytest

from repofill.model.process import WorkerProcess
from tests.support.processes import past_launcher, wait_until_gone
from tests.support.server_clock import ServerClock
from tests.support.servers import TYPED, Editor, answers, patched, start, wait_for_model, worker_of
from tests.support.waiting import PATIENCE_SECONDS, wait_for

WORKER = "repofill.model.worker"
NO_WATCHDOG = "from repofill.model import watchdog; watchdog.TICK_SECONDS = 100"
QUICK_RETRY = "from repofill.model import host; host._FIRST_LOAD_RETRY_SECONDS = 0.5"


@pytest.fixture(autouse=True)
def on_the_cpu(no_settings_of_the_developer, monkeypatch):
    """A fault on a GPU has another remedy, which `test_offload.py` covers."""
    monkeypatch.setenv("REPOFILL_OFFLOAD", "false")


def quick_watchdog(hung):
    """A patch by which the watchdog's time passes only while the file exists, and then quickly."""
    return f"""
        import os
        from repofill.model import watchdog

        def finds_hung(*arguments, count_tick=watchdog.Watchdog.finds_hung):
            if os.path.exists({str(hung)!r}) and count_tick(*arguments):
                os.remove({str(hung)!r})
                return True
            return False

        watchdog.Watchdog.finds_hung, watchdog.TICK_SECONDS = finds_hung, 0.01
    """


def check_fault(editor, root, said):
    editor.wait_until(lambda _: any("Meanwhile" in each for each in editor.messages()))
    assert answers(editor, root / "a.py") == ["ries=3)"]
    [message] = [each for each in editor.messages() if "Downloading" not in each]
    assert said in message


def check_recovery(editor, root):
    def is_back(_):
        answers(editor, root / "b.py", "import num")
        return editor.status()["last"]["source"] == "model"

    editor.wait_until(is_back)


@pytest.mark.parametrize(
    ("method", "fault", "said"),
    [
        ("load", "os.kill(os.getpid(), 9)", "lack of memory"),
        ("load", "threading.Event().wait()", "stopped answering"),
        ("count_tokens", "os.kill(os.getpid(), signal.SIGSTOP)", "stopped answering"),
        ("step", "threading.Event().wait()", "stopped answering"),
        ("step", "bytearray(2**60)", "out of memory"),
    ],
)
def test_a_worker_that_fails_once(shop, tmp_path, test_model, method, fault, said):
    code = f"""
        import os, signal, threading

        def trace(frame, *_):
            if frame.f_code.co_qualname == "Worker.{method}":
                open({str(tmp_path / "failed")!r}, "w").close()
                if {said == "stopped answering"}:
                    open({str(tmp_path / "hung")!r}, "w").close()
                {fault}

        if not os.path.exists({str(tmp_path / "failed")!r}):
            sys.settrace(trace)
            threading.settrace(trace)
    """
    patched(tmp_path / "patch", quick_watchdog(tmp_path / "hung"))
    environment = patched(tmp_path / "patch", code, WORKER)
    with start(shop, test_model, environment=environment) as editor:
        assert answers(editor, shop / "a.py") == ["ries=3)"]
        check_fault(editor, shop, said)
        check_recovery(editor, shop)
        assert len(past_launcher(editor.process.pid).children()) == 1


def test_a_frozen_worker_holds_up_nothing_and_ends_with_the_editor(shop, tmp_path, test_model):
    parent = subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE)
    environment = patched(tmp_path / "patch", NO_WATCHDOG)
    with start(shop, test_model, environment=environment, process_id=parent.pid) as editor:
        worker = worker_of(editor)
        worker.suspend()
        assert answers(editor, shop / "a.py") == ["ries=3)"]
        assert answers(editor, shop / "b.py") == ["ries=3)"]
        assert editor.status()["model"]["state"] == "ready"
        server = past_launcher(editor.process.pid)
        parent.kill()
        parent.wait()
        wait_until_gone([server, worker])


def test_a_frozen_worker_blocks_no_caller(monkeypatch):
    monkeypatch.setattr("repofill.model.watchdog.TICK_SECONDS", 0.01)
    others = psutil.Process().children()
    process = WorkerProcess(lambda _: None)
    [worker] = set(psutil.Process().children()) - set(others)
    worker.suspend()
    reply = process.call("count_tokens", [("more than a pipe holds " * 100_000,)])
    assert "stopped answering" in str(reply.exception(PATIENCE_SECONDS))


def test_a_worker_that_keeps_dying_is_started_less_and_less(shop, tmp_path, test_model):
    starts = tmp_path / "starts"
    code = f"""
        import os, time
        print(time.monotonic(), file=open({str(starts)!r}, "a"), flush=True)
        os.kill(os.getpid(), 9)
    """
    environment = patched(tmp_path / "patch", code, WORKER)
    with start(shop, test_model, environment=environment) as editor:
        editor.wait_until(lambda _: len(starts.read_text().split()) == 4)
        times = [float(each) for each in starts.read_text().split()]
        assert all(times[n + 1] - times[n] >= 0.5 * 2**n for n in range(3))
        check_fault(editor, shop, "killed")


def test_a_fault_in_starting_the_model_does_not_leave_it_loading(shop, tmp_path, test_model):
    code = "from repofill.model import host; host.WorkerProcess = None"
    with start(shop, test_model, environment=patched(tmp_path / "patch", code)) as editor:
        check_fault(editor, shop, "Its log says where")


def test_a_truncated_model_is_used_once_it_is_whole(shop, tmp_path, test_model):
    model = tmp_path / "model.gguf"
    with test_model.open("rb") as whole:
        model.write_bytes(whole.read(5_000_000))
    with start(shop, model, environment=patched(tmp_path / "patch", QUICK_RETRY)) as editor:
        check_fault(editor, shop, "Download it again")
        model.unlink()
        model.symlink_to(test_model)
        check_recovery(editor, shop)


@pytest.mark.parametrize(("fault", "said"), [("cut", "Could not download"), ("stall", "stopped")])
def test_a_broken_download_is_tried_again(shop, tmp_path, hub, fault, said):
    hub.fault = fault
    patched(tmp_path / "patch", quick_watchdog(tmp_path / "hung"))
    environment = patched(tmp_path / "patch", QUICK_RETRY)
    environment |= hub.environment | {"HF_HUB_DOWNLOAD_TIMEOUT": "100"}
    with Editor([shop], {"threads": 1, "min_confidence": 0}, environment=environment) as editor:
        if fault == "stall":
            wait_for(lambda: hub.starts)
            # Only this transfer stalls, since the watchdog acts only once.
            hub.fault = None
            (tmp_path / "hung").touch()
        check_fault(editor, shop, said)
        hub.fault = None
        check_recovery(editor, shop)


@pytest.mark.parametrize(
    ("fault", "said"), [(500, "HTTP 500"), pytest.param("stall", "in time", marks=pytest.mark.slow)]
)
def test_a_remote_engine_that_errs_or_stalls(shop, remote, fault, said):
    with start(shop, remote.url) as editor:
        remote.fault = fault
        assert answers(editor, shop / "a.py") == ["ries=3)"]
        check_fault(editor, shop, said)
        remote.fault = None
        check_recovery(editor, shop)


def test_the_menu_does_not_wait_for_the_model(shop, tmp_path, remote):
    # The repository gets ever more real time, so that few tries move the clock on a slow machine.
    pauses = (0.01 * 2**tries for tries in range(12))

    def menu_after_150_milliseconds():
        _, reply = editor.ask("textDocument/completion", place)
        editor.status()
        time.sleep(next(pauses))
        clock.advance(editor, 0.149)
        menu = reply.result(PATIENCE_SECONDS)["result"]
        assert menu["isIncomplete"]
        return menu["items"]

    clock = ServerClock(tmp_path / "clock")
    with start(shop, remote.url, inline=False, environment=clock.environment) as editor:
        remote.fault = "stall"
        place = editor.place(editor.open(shop / "a.py", TYPED), len(TYPED))
        assert wait_for(menu_after_150_milliseconds)[0]["label"] == "retries=3)"
        assert editor.status()["model"]["state"] == "ready"


def test_the_status_says_that_a_model_is_slow(shop, remote, monkeypatch):
    quick = remote.next_tokens
    monkeypatch.setattr(remote, "next_tokens", lambda p: time.sleep(0.03 * len(p)) or quick(p))
    with start(shop, remote.url) as editor:
        model = editor.status()["model"]
        assert model["slow"]
        assert "less context" in model["detail"]


def cpu_seconds_in_a_second(editor):
    server = past_launcher(editor.process.pid)
    processes = [server, *server.children()]
    before = sum(sum(each.cpu_times()[:2]) for each in processes)
    time.sleep(1)
    return sum(sum(each.cpu_times()[:2]) for each in processes) - before


def test_nothing_runs_while_the_user_is_away_or_has_switched_off(shop, tmp_path, test_model):
    clock = ServerClock(tmp_path / "clock", speed=1)
    with start(shop, test_model, environment=clock.environment) as editor:
        worker = worker_of(editor)
        assert answers(editor, shop / "a.py", "import num")
        editor.wait_until(lambda _: cpu_seconds_in_a_second(editor) < 0.015)
        assert worker.is_running()
        clock.advance(editor, 30 * 60)
        assert "away" in wait_for_model(editor, "off")["detail"]
        wait_until_gone([worker])

        check_recovery(editor, shop)
        worker = worker_of(editor)
        editor.notify("workspace/didChangeConfiguration", {"settings": {"enabled": False}})
        assert answers(editor, shop / "a.py") == []
        editor.wait_until(lambda _: not worker.is_running())
        wait_for(lambda: cpu_seconds_in_a_second(editor) < 0.025)
