"""The first use, against a hub of our own on the loopback interface."""

import hashlib

import filelock
import huggingface_hub
import pytest

from repofill.model.process import WorkerProcess
from repofill.model.source import HubModel
from repofill.model.worker.download import cached_file
from tests.support.processes import wait_until_gone
from tests.support.servers import Editor, worker_of
from tests.support.waiting import wait_for, wait_until_equal


def test_the_default_model_is_downloaded_once_with_progress(hub):
    with Editor([], {}, environment=hub.environment) as editor:
        assert editor.settle()["model"]["name"] == "small-q8_0.gguf"
        progress = [
            n["params"]["value"] for n in editor.notifications if n["method"] == "$/progress"
        ]
        assert any(0 < (report.get("percentage") or 0) < 100 for report in progress)
        assert progress[-1]["kind"] == "end"
        assert len(editor.messages()) == 1
    assert all("ggml-org/Qwen2.5-Coder-" in path for path in hub.paths)
    hub.paths.clear()
    with Editor([], {}, environment=hub.environment) as editor:
        assert editor.settle()["model"]["state"] == "ready"
        assert (hub.paths, editor.messages()) == ([], [])


def test_a_refused_download_is_explained_once(hub):
    hub.status = 403
    with Editor([], {}, environment=hub.environment) as editor:
        assert editor.settle()["model"]["state"] == "failed"
        [message] = editor.messages()
        assert "403" in message
        assert "set `model`" in message


def test_a_missing_quantisation_is_named(hub):
    with Editor([], {"model": "hf:some/model:Q2_K"}, environment=hub.environment) as editor:
        assert "no single-file Q2_K" in editor.settle()["model"]["detail"]


@pytest.mark.parametrize(("asked", "found"), [("F16", "F16"), ("bf16", "BF16"), ("Q2", "Q2_K")])
def test_a_quantisation_is_not_taken_for_one_that_ends_like_it(tmp_path, monkeypatch, asked, found):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    folder = tmp_path / "models--some--model/snapshots/abc"
    folder.mkdir(parents=True)
    for kind in ("BF16", "F16", "IQ2_M", "Q2_K"):
        (folder / f"model-{kind}.gguf").touch()
    assert cached_file(HubModel("some/model", asked)).name == f"model-{found}.gguf"


@pytest.fixture
def fetch(hub, monkeypatch):
    """Starts a download in a worker. Gives the worker, its reply, and the bytes reported."""
    for name, value in (hub.environment | {"HF_TOKEN": "hf_only_for_the_hub"}).items():
        monkeypatch.setenv(name, value)
    workers = []

    def fetch(setting="hf:some/model"):
        reported = []
        workers.append(WorkerProcess(lambda now: now.total and reported.append(now.done)))
        return workers[-1], workers[-1].call("fetch", setting), reported

    yield fetch
    for worker in workers:
        worker.kill()


def wait_for_the_stall(hub):
    wait_until_equal(lambda: [part.stat().st_size for part in hub.parts()], [hub.fault_at])


def kill_halfway(hub, fetch):
    hub.fault, hub.fault_at = "stall", len(hub.content) // 2
    worker, _, _ = fetch()
    wait_for_the_stall(hub)
    worker.kill()
    worker.ended.result()
    hub.fault = None


def check_whole(hub, path):
    assert path.read_bytes() == hub.content
    stored = sum(file.stat().st_size for file in hub.cache.rglob("*") if file.is_file())
    assert (hub.parts(), stored < len(hub.content) + 1000) == ([], True)


def test_closing_the_editor_loses_no_bytes_and_leaves_none_behind(hub):
    hub.fault, hub.fault_at = "stall", len(hub.content) // 2 + 1
    with Editor([], {}, environment=hub.environment) as editor:
        wait_for_the_stall(hub)
        worker = worker_of(editor)
    wait_until_gone([worker])
    hub.fault = None
    with Editor([], {}, environment=hub.environment) as editor:
        assert editor.settle()["model"]["state"] == "ready"
        sent = [n["params"] for n in editor.notifications if n["method"] == "repofill/status"]
    details = [s["model"]["detail"] for s in sent if s["model"]["state"] == "downloading"]
    percents = [int(detail.partition("%")[0]) for detail in details if detail]
    assert (percents[0], percents[-1], percents) == (50, 100, sorted(percents))
    assert hub.starts == [0, hub.fault_at]
    [file] = hub.cache.rglob("*.gguf")
    check_whole(hub, file)
    assert huggingface_hub.scan_cache_dir(hub.cache).warnings == []


def test_progress_of_a_file_in_xet_never_goes_backwards_over_broken_connections(hub, fetch):
    hub.most_bytes = 40_000_000
    _, reply, reported = fetch()
    check_whole(hub, reply.result())
    assert hub.starts == list(range(0, len(hub.content), hub.most_bytes))
    assert (reported[-1], reported) == (len(hub.content), sorted(reported))
    assert not [path for path in hub.paths if "xet" in path]


def test_a_server_that_cannot_resume_sends_it_all_and_progress_waits(hub, fetch):
    kill_halfway(hub, fetch)
    hub.heeds_ranges = False
    _, reply, reported = fetch()
    check_whole(hub, reply.result())
    assert (reported[0], reported) == (hub.fault_at, sorted(reported))


def test_a_damaged_part_is_thrown_away(hub, fetch):
    kill_halfway(hub, fetch)
    [part] = hub.parts()
    part.write_bytes(bytes(part.stat().st_size))
    assert "arrived damaged" in str(fetch()[1].exception())
    check_whole(hub, fetch()[1].result())


def test_parts_that_nobody_is_writing_are_removed(hub, fetch):
    kill_halfway(hub, fetch)
    [part] = hub.parts()
    part.with_name(f"{hub.sha256}.1a2b3c4d.incomplete").write_text("from the hub's own client")
    hub.content = hub.content[:5_000]
    hub.sha256 = hashlib.sha256(hub.content).hexdigest()
    busy = part.with_name("busy.1a2b3c4d.incomplete")
    busy.touch()
    with filelock.FileLock(hub.cache / ".locks/models--some--model/busy.lock"):
        assert fetch()[1].result().read_bytes() == hub.content
    assert hub.parts() == [busy]


def test_a_second_editor_shows_the_first_ones_progress_and_then_takes_over(hub, fetch):
    hub.fault, hub.fault_at = "stall", len(hub.content) // 2
    first, _, _ = fetch()
    wait_for_the_stall(hub)
    hub.fault = None
    _, reply, reported = fetch()
    wait_for(lambda: reported or reply.done())
    assert (reported, hub.starts) == ([hub.fault_at], [0])
    first.kill()
    check_whole(hub, reply.result())
    assert hub.starts == [0, hub.fault_at]


def test_a_file_name_cannot_lead_out_of_the_cache(hub, fetch, tmp_path):
    hub.names = ["../../../../outside.gguf"]
    assert "Could not download" in str(fetch()[1].exception())
    assert list(tmp_path.rglob("*.gguf")) == []
