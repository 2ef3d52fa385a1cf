"""A real Ollama, by its address and by its files."""

import os
import subprocess

import pytest

from tests.support.remote import MAIN, answer, free_port, installed, running, start, suggested


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("ollama")


@pytest.fixture(scope="module")
def url(test_model, home):
    program, port = installed("ollama"), free_port()
    variables = {"HOME": str(home), "OLLAMA_HOST": f"127.0.0.1:{port}", "OLLAMA_NO_CLOUD": "1"}
    environment = os.environ | variables | {"OLLAMA_MODELS": str(home / "models")}
    (home / "Modelfile").write_text(f"FROM {test_model}\nPARAMETER num_thread 1\n")
    with running([program, "serve"], port, "/", environment) as url:
        subprocess.run([program, "create", "smol"], cwd=home, env=environment, check=True)
        yield url


@pytest.mark.parametrize("by_address", [True, False])
def test_an_editor_gets_a_line_from_another_file(url, home, tmp_path, by_address):
    model, variables = url if by_address else "ollama:smol", {"OLLAMA_MODELS": str(home / "models")}
    with start(tmp_path, model, {"threads": 1}, environment=variables) as editor:
        assert suggested(editor, tmp_path, MAIN) == [".total() - discount"]
        status = editor.status()
    assert status["last"]["source"] == "model"
    assert ("on Ollama" in status["model"]["detail"]) == by_address


@pytest.mark.parametrize(
    ("typed", "start"),
    [
        ("# main.py\nimport os\nimport num", "py as"),
        ("# main.py\nimport os\nimport pandas as ", "pd"),
        ("from collections import defaultd", "ict"),
        ("def one():\n    return 1\n\ndef two():\n    ", "return 2"),
    ],
)
def test_the_answer_goes_on_from_the_cursor(url, typed, start):
    text, probability = answer(url, typed)
    assert text.startswith(start)
    assert 0 < probability < 1


def test_the_end_token_in_source_text_does_not_end_the_file(url):
    line = 'END = "<|im_end|>"\n'
    assert answer(url, line * 3 + "END")[0].startswith(line[3:])
