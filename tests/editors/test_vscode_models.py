"""Choosing a model in real code-server."""

import contextlib

import pytest
from playwright.sync_api import expect

from tests.editors.machine import Machine
from tests.editors.vscode import running_vscode
from tests.models.vocabularies import vocabulary
from tests.support.model_stores import download, pull
from tests.support.vllm import MockVllm
from tests.support.waiting import wait_for


@pytest.fixture(scope="module")
def open_window():
    @contextlib.contextmanager
    def open_window(folder):
        machine = Machine(folder)
        machine.environment["OLLAMA_MODELS"] = str(machine.home / ".ollama" / "models")
        machine.install_server()
        with running_vscode(machine) as vscode:
            vscode.wait_for_status("no model")
            yield vscode

    return open_window


@pytest.fixture
def vscode(current_window):
    """Settings are left as they are, since each test chooses a model of its own."""
    return current_window()


def current(vscode):
    vscode.run("repofill: Choose a Model")
    expect(vscode.picker_rows.first.locator(".codicon-check")).to_be_visible()
    row = vscode.rows()[0]
    vscode.press("Escape")
    return row


def choose_another(vscode, typed):
    vscode.run("repofill: Choose a Model")
    expect(vscode.picker).to_contain_text("Automatic")
    vscode.pick("Another…")
    expect(vscode.picker).to_contain_text("HOST:PORT")
    vscode.picker_input.fill(typed)
    vscode.press("Enter")


def test_what_ollama_and_lm_studio_hold_is_listed_and_loads(vscode, test_model):
    pull(vscode.machine.home, "registry.ollama.ai/library/smollm2/135m", test_model)
    download(vscode.machine.home, "ada/Coder/coder$(bug).gguf", vocabulary("qwen"))
    vscode.run("repofill: Choose a Model")
    wait_for(lambda: vscode.rows()[2:3] == ["ada/coder$(bug) LM Studio, 6 MB"], vscode.rows)
    assert vscode.rows()[0].startswith("None current")
    vscode.screenshot("models")
    vscode.pick("smollm2:135m", typed="Ollama")
    vscode.wait_for_tooltip("ollama:smollm2:135m: left-to-right format")
    assert current(vscode).startswith("smollm2:135m current, Ollama")


def test_a_host_and_port_are_taken_for_a_server(vscode):
    with MockVllm() as server:
        address = server.url.removeprefix("http://")
        choose_another(vscode, address)
        vscode.wait_for_tooltip(f"on vLLM at {server.url}")
        assert current(vscode) == f"{address} current"


def test_a_preset_s_name_is_a_model_and_a_path_may_be_quoted(vscode, test_model):
    choose_another(vscode, "Mellum-4b")
    # This machine is offline.
    vscode.wait_for_failure("JetBrains/Mellum-4b-base-gguf")
    assert current(vscode).startswith("mellum-4b current")

    choose_another(vscode, f' "{test_model}"')
    vscode.wait_for_tooltip(f"{test_model.name}: ")
    expect(vscode.messages).to_have_count(0)
