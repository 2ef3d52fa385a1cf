"""Windows looks for a library in the current folder, which for a command is the repository."""

import sys

import pytest

from repofill.model.process import WorkerProcess
from tests.server.installer.environments import REAL


@pytest.mark.skipif(sys.platform != "win32", reason="Only Windows looks there.")
def test_the_worker_loads_no_library_from_the_current_folder(tmp_path, monkeypatch):
    for library in REAL.locate_file("llama_cpp/lib").glob("*.dll"):
        (tmp_path / library.name).write_bytes(b"Not a library.")
    monkeypatch.chdir(tmp_path)
    worker = WorkerProcess(lambda _: None, offload=False)
    try:
        worker.call("import_engine").result()
        assert worker.call("cpu_features").result()
    finally:
        worker.kill()
