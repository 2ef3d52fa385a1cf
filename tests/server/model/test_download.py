"""The first use, against a hub of our own on the loopback interface."""

import pytest

from benchmarks.editor import Editor
from repofill.model.source import HubModel
from repofill.model.worker.download import cached_file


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
