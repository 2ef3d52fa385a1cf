"""On Windows, a library that loads while a thread reads descriptor 0 hangs, as numpy's does."""

import pytest

from repofill.model.process import WorkerProcess
from tests.support.servers import patched, start

# At each import, notes whether descriptor 0 is a pipe while another thread could be reading it.
WATCH_IMPORTS = """
    import os, stat, threading

    def note(event, arguments):
        if event == "import" and threading.active_count() > 1:
            is_pipe = stat.S_ISFIFO(os.fstat(0).st_mode)
            os.write(notes, f"{{arguments[0]}} {{'hangs' if is_pipe else 'loads'}}\\n".encode())

    notes = os.open({file!r}, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    sys.addaudithook(note)
"""


def watching(folder, process):
    code = WATCH_IMPORTS.format(file=str(folder / "imports"))
    return patched(folder / "patch", code, process)


def test_the_worker_loads_numpy_with_no_pipe_on_descriptor_0(tmp_path, monkeypatch):
    for name, value in watching(tmp_path, "repofill.model.worker").items():
        monkeypatch.setenv(name, value)
    worker = WorkerProcess(lambda _: None, offload=False)
    worker.call("import_engine").result()
    worker.kill()
    imports = (tmp_path / "imports").read_text()
    assert "numpy loads" in imports
    assert "hangs" not in imports


@pytest.mark.slow
def test_the_server_loads_a_grammar_with_no_pipe_on_descriptor_0(tmp_path):
    (tmp_path / "shop").mkdir()
    (tmp_path / "shop/main.go").write_text("package main\n")
    with start(tmp_path / "shop", environment=watching(tmp_path, "serve")):
        imports = (tmp_path / "imports").read_text()
    assert "tree_sitter_go._binding loads" in imports
    assert "hangs" not in imports
