"""The installer's check, on the real llama.cpp and on copies with one fault each."""

import sys

import pytest

from repofill import engine_faults
from repofill.installer.check import EngineFault, check_engine
from tests.server.installer.environments import REAL, WORKS
from tests.support.faults import ILLEGAL_INSTRUCTION

NO_LIBRARY = "import ctypes; ctypes.CDLL('./libgomp-that-is-gone.so')"


def fault_of(folder, code):
    (folder / "llama_cpp").mkdir()
    (folder / "llama_cpp/__init__.py").write_text(code, "utf-8")
    with pytest.raises(EngineFault) as fault:
        check_engine(sys.executable, folder)
    return str(fault.value)


def test_the_real_engine_computes():
    assert check_engine() == REAL.locate_file("")


@pytest.mark.parametrize(
    ("code", "said"),
    [
        (f"{WORKS}llama_decode = lambda *_: exec({ILLEGAL_INSTRUCTION!r})", "this CPU lacks"),
        (f"{WORKS}llama_get_logits_ith = lambda *_: [float('nan')] * 64", "wrong results"),
        (NO_LIBRARY, "libgomp-that-is-gone.so"),
    ],
    ids=["illegal instruction", "wrong results", "no library"],
)
def test_a_fault_is_named(tmp_path, code, said):
    assert said in fault_of(tmp_path, code)


@pytest.mark.skipif(sys.platform != "win32", reason="Other systems name the missing library.")
def test_a_missing_runtime_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(engine_faults, "_VISUAL_CPP_LIBRARIES", ("kernel32.dll", "msvcp999.dll"))
    assert "Visual C++ Redistributable, for msvcp999.dll." in fault_of(tmp_path, NO_LIBRARY)
