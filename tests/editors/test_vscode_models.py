"""Choosing a model in real code-server."""

import re

import pytest
from playwright.sync_api import expect

from tests.editors.machine import Machine, wait_for
from tests.editors.vscode import running_vscode
from tests.models.vocabularies import vocabulary
from tests.support.model_stores import download, pull
from tests.support.vllm import MockVllm


@pytest.fixture(scope="module")
def vscode(tmp_path_factory):
    machine = Machine(tmp_path_factory.mktemp("models"))
    machine.environment["OLLAMA_MODELS"] = str(machine.home / ".ollama" / "models")
    machine.install_server()
    with running_vscode(machine) as window:
        window.wait_for_status("no model")
        yield window


def wait_for_tooltip(vscode, text):
    expect(vscode.status).to_have_attribute("aria-label", re.compile(re.escape(text)))


def test_what_ollama_and_lm_studio_hold_is_listed_and_loads(vscode, test_model):
    pull(vscode.machine.home, "registry.ollama.ai/library/smollm2/135m", test_model)
    download(vscode.machine.home, "ada/Coder/coder$(bug).gguf", vocabulary("qwen"))
    vscode.run("repofill: Choose a Model")
    wait_for(lambda: vscode.rows()[1:2] == ["ada/coder$(bug) LM Studio, 6 MB"], vscode.rows)
    vscode.screenshot("models")
    vscode.pick("smollm2:135m", typed="Ollama")
    wait_for_tooltip(vscode, "ollama:smollm2:135m: left-to-right format")


def test_a_host_and_port_are_taken_for_a_server(vscode):
    with MockVllm() as server:
        vscode.run("repofill: Choose a Model")
        vscode.pick("Another…")
        expect(vscode.picker).to_contain_text("HOST:PORT")
        vscode.picker_input.fill(server.url.removeprefix("http://"))
        vscode.press("Enter")
        wait_for_tooltip(vscode, f"on vLLM at {server.url}")
