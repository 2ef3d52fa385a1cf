import json
from pathlib import Path

import pytest

from tests.support.processes import repofill


@pytest.fixture(autouse=True)
def use_the_hub(hub, monkeypatch):
    for name, value in hub.environment.items():
        monkeypatch.setenv(name, value)


def downloaded():
    models = json.loads(repofill("model", "list", "--json").stdout)
    presets = [each for each in models if each["source"] == "Hugging Face"]
    assert set(presets[0]) == {
        "model",
        "label",
        "source",
        "infill",
        "bytes",
        "downloaded",
        "detail",
    }
    return [preset["label"] for preset in presets if preset["downloaded"]]


def test_a_preset_is_downloaded_once_and_then_works_offline(hub, test_model):
    assert (downloaded(), hub.paths) == ([], [])
    done = repofill("model", "download", "mellum-4b")
    assert Path(done.stdout.strip()).stat().st_size == test_model.stat().st_size
    assert done.stderr == "repofill: Downloading JetBrains/Mellum-4b-base-gguf (145 MB).\n"
    hub.paths.clear()
    assert downloaded() == ["mellum-4b"]
    assert repofill("model", "download", "mellum-4b").stdout == done.stdout
    assert "mellum-4b (Hugging Face, 4,270 MB)" in repofill("model").stdout
    assert hub.paths == []


def test_a_refused_download_of_the_default_is_one_line(hub):
    hub.status = 403
    done = repofill("model", "download")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert "Could not download ggml-org/Qwen2.5-Coder-" in done.stderr


def test_an_unknown_name_gets_the_list():
    done = repofill("model", "download", "qwen")
    assert done.returncode == 1
    assert "qwen2.5-coder-0.5b" in done.stderr
