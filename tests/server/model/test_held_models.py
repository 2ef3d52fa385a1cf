"""The models that Ollama and LM Studio hold."""

import json
import sqlite3
from contextlib import closing

import pytest

from repofill.errors import UserError
from repofill.model.gguf_header import read_metadata
from repofill.model.source import is_path, locate, server_url, without_secrets
from repofill.settings import load_settings, user_file
from tests.models.tiny import tiny_model
from tests.models.vocabularies import (
    add_byte_tokenizer,
    add_qwen_coder_tokenizer,
    tiny_vocabulary,
    vocabulary,
)
from tests.models.writing import gguf_file
from tests.support.model_stores import download, pull
from tests.support.processes import repofill
from tests.support.servers import answers, start
from tests.support.vllm import MockVllm

LIBRARY = "registry.ollama.ai/library"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("OLLAMA_MODELS", str(tmp_path / ".ollama" / "models"))
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    return tmp_path


def listed():
    return json.loads(repofill("model", "list", "--json").stdout)


def test_a_model_of_ollama_s_answers_under_its_own_name(home, test_model):
    pull(home, f"{LIBRARY}/smollm2/135m", test_model)
    (home / "app").mkdir()
    with start(home / "app", "ollama:smollm2:135m") as editor:
        assert editor.status()["model"]["name"] == "ollama:smollm2:135m"
        assert answers(editor, home / "app" / "a.py", "import num")[0].startswith("py")
        assert editor.status()["last"]["source"] == "model"


@pytest.mark.parametrize(
    ("manifest", "name"),
    [
        (f"{LIBRARY}/coder/latest", "coder"),
        (f"{LIBRARY}/coder/1.5b-base-Q8_0", "library/Coder:1.5b-base-q8_0"),
        ("registry.ollama.ai/ada/coder/latest", "ada/coder"),
        ("hf.co/ada/Coder-GGUF/Q8_0", "hf.co/ada/Coder-GGUF:Q8_0"),
    ],
)
def test_names_are_taken_as_ollama_takes_them(home, test_model, monkeypatch, manifest, name):
    monkeypatch.delenv("OLLAMA_MODELS")
    pull(home, f"{LIBRARY}/coder/7b", vocabulary("qwen"))
    pull(home, manifest, test_model)
    assert locate(f"ollama:{name}", offloaded=False).samefile(test_model)


@pytest.mark.parametrize("setting", ["ollama:coder:7b", "gpu-box:8080"])
def test_the_user_s_file_does_not_turn_a_name_into_a_path(home, setting):
    user_file().parent.mkdir(parents=True)
    user_file().write_text(f'model = "{setting}"')
    assert load_settings(home, {}, "The editor").settings.model == setting


def test_a_name_that_ollama_lacks(home, test_model):
    with pytest.raises(UserError, match="OLLAMA_MODELS"):
        locate("ollama:coder", offloaded=False)
    pull(home, f"{LIBRARY}/coder/7b", test_model)
    with pytest.raises(UserError, match=r"no model 'coder:latest'\. `.*repofill model` lists"):
        locate("ollama:coder", offloaded=False)


def test_a_file_that_only_ollama_reads_is_not_called_damaged(home):
    with gguf_file(home / "own.gguf", "only-ollama") as writer:
        add_byte_tokenizer(writer)
    pull(home, f"{LIBRARY}/own/latest", home / "own.gguf")
    (home / "app").mkdir()
    with start(home / "app", "ollama:own") as editor:
        assert "only it can read" in editor.status()["model"]["detail"]


def test_infill_models_come_first_and_what_writes_no_text_is_left_out(home, test_model):
    pull(home, f"{LIBRARY}/a-chat/latest", test_model)
    pull(home, f"{LIBRARY}/qwen/0.5b", vocabulary("qwen"))
    deepseek = download(home, "ada/Deep/deep.gguf", vocabulary("deepseek"))
    download(home, "ada/Star/star-00002-of-00002.gguf", test_model)
    download(home, "ada/Star/star-00001-of-00002.gguf", vocabulary("starcoder"))
    declared = tiny_vocabulary(home, ["<a>"], fim_metadata={"pre": "<a>"})
    download(home, "bob/Own/own.gguf", declared)

    with gguf_file(home / "embedder.gguf", "nomic-bert") as writer:
        add_byte_tokenizer(writer)
        writer.add_uint32("nomic-bert.pooling_type", 1)
    pull(home, f"{LIBRARY}/embedder/latest", home / "embedder.gguf")
    with gguf_file(home / "projector.gguf", "clip"):
        download(home, "ada/Deep/mmproj.gguf", home / "projector.gguf")
    pull(home, f"{LIBRARY}/gone/latest", home / "gone.gguf")
    pull(home, f"{LIBRARY}/damaged/latest", test_model).write_text("{")
    pull(home, f"{LIBRARY}/cloud/latest", test_model).write_text('{"layers": null}')

    models = listed()
    assert [(m["label"], m["source"], m["infill"]) for m in models if m["downloaded"]] == [
        ("qwen:0.5b", "Ollama", True),
        ("ada/deep", "LM Studio", True),
        ("ada/star", "LM Studio", True),
        ("bob/own", "LM Studio", True),
        ("a-chat:latest", "Ollama", False),
    ]
    assert [m["model"] for m in models[:2]] == ["ollama:qwen:0.5b", str(deepseek)]
    assert models[2]["model"].endswith("star-00001-of-00002.gguf")
    assert models[2]["bytes"] == sum(
        f.stat().st_size for f in (test_model, vocabulary("starcoder"))
    )
    assert models[-1]["label"] == "a-chat:latest"
    assert 'model = "ollama:qwen:0.5b"' in repofill("model").stdout


def test_lm_studio_s_folders_are_followed_where_the_user_moved_them(home, test_model):
    file = download(home / "disk", "ada/Smol/smol.gguf", test_model)
    (home / "studio").mkdir()
    (home / ".lmstudio-home-pointer").write_text(f"{home / 'studio'}\n")
    settings = {"downloadsFolder": str(file.parents[2])}
    (home / "studio" / "settings.json").write_text(json.dumps(settings))
    assert listed()[-1]["model"] == str(file)


def test_a_header_that_is_cut_short_or_zeroed_gives_nothing(home):
    file = tiny_model(home, "mamba")
    whole = file.read_bytes()
    assert read_metadata(file)["general.name"] == b"Tiny mamba"
    for size in range(0, 2_000, 37):
        for rest in (b"", bytes(4_000), b"\xff" * 4_000):
            file.write_bytes(whole[:size] + rest)
            assert read_metadata(file) == {}


def test_a_chat_model_with_infill_tokens_is_not_listed_as_an_infill_model(home):
    with gguf_file(home / "qwen.gguf", "qwen2") as writer:
        add_qwen_coder_tokenizer(writer)
        writer.add_chat_template("{{ messages }}")
    for name in ("qwen3/8b", "qwen2.5-coder/1.5b"):
        pull(home, f"{LIBRARY}/{name}", home / "qwen.gguf")
    models = [each for each in listed() if each["source"] == "Ollama"]
    assert [(each["label"], each["infill"]) for each in models] == [
        ("qwen2.5-coder:1.5b", True),
        ("qwen3:8b", False),
    ]
    assert "made for chat" in models[1]["detail"]


def test_the_folder_chosen_in_ollama_s_desktop_app_is_found(home, monkeypatch):
    monkeypatch.setenv("LOCALAPPDATA", str(home))
    pull(home / "disk", f"{LIBRARY}/coder/7b", vocabulary("qwen"))
    for folder in (".ollama", "Ollama", "Library/Application Support/Ollama"):
        (home / folder).mkdir(parents=True)
        with closing(sqlite3.connect(home / folder / "db.sqlite")) as database, database:
            database.execute("CREATE TABLE settings (id INTEGER, models TEXT)")
            chosen = str(home / "disk" / ".ollama" / "models")
            database.execute("INSERT INTO settings VALUES (1, ?)", [chosen])
    assert locate("ollama:coder:7b", offloaded=False).is_relative_to(home / "disk")


def test_a_host_and_port_name_a_server(home):
    with MockVllm() as server, start(home, server.url.removeprefix("http://")) as editor:
        assert editor.status()["model"]["detail"] == f"qwen format, on vLLM at {server.url}"


@pytest.mark.parametrize("setting", ["localhost:8080", "[::1]:8080", "gpu-box.lan:80/v1"])
def test_what_is_an_address(setting):
    assert (server_url(setting), is_path(setting)) == (f"http://{setting}", False)
    assert without_secrets(f"me:hunter2@{setting}?key=hunter2") == f"http://{setting}"


@pytest.mark.parametrize("setting", ["C:\\m.gguf", "C:/12", "models/a:80", "coder:7b", "coder:3"])
def test_what_is_a_path(setting):
    assert is_path(setting)
