"""All that needs no model works while llama.cpp doesn't, and one command is given to repair it."""

import json

import pytest

from tests.support.editing import editing
from tests.support.faults import ILLEGAL_INSTRUCTION
from tests.support.history import commit_missing_await
from tests.support.processes import repofill
from tests.support.servers import EXAMPLE, TYPED, answers, patched, start, wait_for_model

COMMAND = "repofill engine install`."
MISSING = """
    import importlib.metadata as metadata
    sys.modules["llama_cpp"] = None
    named = metadata.distribution
    metadata.distribution = lambda name: named(name.replace("llama-cpp", "no-such"))
"""
# Each of these is the whole of a `llama_cpp` module.
NO_LIBRARY = "import ctypes; ctypes.CDLL('libllama-that-is-gone.so')"
SAID = {
    "missing": "llama.cpp is not installed",
    "no library": "libllama-that-is-gone.so",
    "illegal at import": "instructions that this CPU lacks",
    "illegal at work": "instructions that this CPU lacks",
}
SHOP = f"""\
--- mail.py
{EXAMPLE}
--- tax.py
def levy_on_goods(net): ...
--- bill.py
from tax import levy_on_goods
"""


@pytest.fixture
def break_engine(tmp_path_factory, monkeypatch):
    """In every process that starts from now on. The result is the folder that does it."""

    def install(fault):
        folder = tmp_path_factory.mktemp("patch")
        monkeypatch.setenv("PYTHONPATH", patched(folder, "pass")["PYTHONPATH"])
        if fault == "missing":
            patched(folder, MISSING, "-m")
        elif fault == "illegal at work":
            fails = f"lambda *_: exec({ILLEGAL_INSTRUCTION!r})"
            code = f"import llama_cpp; llama_cpp.llama_decode = {fails}"
            patched(folder, code, "repofill.model.worker")
        else:
            code = NO_LIBRARY if fault == "no library" else ILLEGAL_INSTRUCTION
            (folder / "llama_cpp.py").write_text(code)
        return folder

    return install


@pytest.mark.parametrize("fault", SAID)
def test_the_server_works_and_both_it_and_doctor_give_the_command(
    break_engine, tmp_path, test_model, fault
):
    break_engine(fault)
    with editing(tmp_path, SHOP, {"model": str(test_model), "min_confidence": 0}) as user:
        editor = user.editor
        detail = wait_for_model(editor, "failed")["detail"]
        assert SAID[fault] in detail and detail.endswith(COMMAND)
        assert answers(editor, tmp_path / "a.py") == ["ries=3)"]
        assert editor.call("repofill/search", {"query": "levy"})[0]["name"] == "levy_on_goods"
        user.change("tax.py", "levy_on_goods", "duty")
        assert "duty" in user.offer()["text"]
        [message] = editor.messages()
        assert COMMAND in message

    done = repofill("doctor", "--model", test_model, cwd=tmp_path)
    assert (done.returncode, done.stderr, done.stdout.count(COMMAND)) == (1, "", 1)
    assert SAID[fault] in done.stdout
    assert "GPU failed" not in done.stdout


def test_the_commands_work(break_engine, tmp_path, test_model, monkeypatch):
    break_engine("missing")
    monkeypatch.setenv("REPOFILL_MODEL", str(test_model))
    commit_missing_await(tmp_path)
    (tmp_path / "mail.py").write_text(EXAMPLE)
    (tmp_path / "a.py").write_text(TYPED)
    done = repofill("complete", "a.py:1", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (0, "ries=3)\n")
    assert COMMAND in done.stderr
    assert "mail.py" in repofill("context", "a.py:1", cwd=tmp_path).stdout
    assert "await client" in repofill("fix", "orders.py:2", cwd=tmp_path).stdout
    assert "orders.py" in repofill("search", "order total", cwd=tmp_path).stdout


def test_a_model_is_downloaded_only_if_asked_for_by_name(break_engine, tmp_path, hub, monkeypatch):
    break_engine("missing")
    for name, value in hub.environment.items():
        monkeypatch.setenv(name, value)
    with start(tmp_path, "auto") as editor:
        assert COMMAND in editor.status()["model"]["detail"]
    assert hub.paths == []
    assert repofill("model", "download", "mellum-4b").returncode == 0
    assert json.loads(repofill("model", "list", "--json").stdout)[0]["downloaded"]


def test_a_running_server_takes_up_the_engine_once_it_is_there(break_engine, tmp_path, test_model):
    folder = break_engine("no library")
    patched(folder, "from repofill.model import host; host._FIRST_LOAD_RETRY_SECONDS = 0.5")
    with start(tmp_path, test_model) as editor:
        wait_for_model(editor, "failed")
        (folder / "llama_cpp.py").unlink()
        assert wait_for_model(editor, "ready")["name"] == test_model.name
