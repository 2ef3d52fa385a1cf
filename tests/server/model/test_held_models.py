"""The models that Ollama and LM Studio hold."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from repofill.errors import UserError
from repofill.model.gguf_header import read_metadata
from repofill.model.source import is_path, locate, server_url, without_secrets
from repofill.settings import load_settings, user_file
from tests.models.tiny import tiny_model
from tests.models.vocabularies import add_byte_tokenizer, tiny_vocabulary, vocabulary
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


class OtherProgram(BaseHTTPRequestHandler):
    def do_GET(self):
        status, page = self.server.pages.get(self.path, self.server.pages["*"])
        self.send_response(status)
        self.end_headers()
        self.wfile.write(page.encode())

    def log_message(self, *_):
        pass


def models_page(owner):
    return 200, json.dumps({"data": [{"id": "coder", "object": "model", "owned_by": owner}]})


NOT_FOUND = (404, "404 page not found")
OLLAMA = {"/": (200, "Ollama is running"), "/v1/models": models_page("library"), "*": NOT_FOUND}
LM_STUDIO = {
    "/v1/models": models_page("organization_owner"),
    "*": (200, '{"error":"Unexpected endpoint or method. (GET /)"}'),
}


@pytest.mark.parametrize(
    ("pages", "path", "said"),
    [
        (OLLAMA, "/v1", "set `model` to ollama:NAME[:TAG]."),
        (OLLAMA, "/api/generate", "is Ollama's server"),
        (LM_STUDIO, "", "is LM Studio's server"),
        ({"/v1/models": models_page("library"), "*": NOT_FOUND}, "", "llama-server or vLLM"),
    ],
)
def test_the_address_of_their_server_leads_to_their_files(home, pages, path, said):
    with ThreadingHTTPServer(("127.0.0.1", 0), OtherProgram) as server:
        server.pages = pages
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        done = repofill("doctor", "--model", f"127.0.0.1:{server.server_port}{path}", cwd=home)
        server.shutdown()
    assert done.returncode == 1
    assert said in done.stdout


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
