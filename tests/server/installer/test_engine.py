"""Real pip in real environments. Every index is on loopback, and nothing is really compiled."""

import re
import socket
import subprocess
import sys

import pytest

from benchmarks.install import wheel_index
from repofill.installer.engine import INDEX_VARIABLE, PACKAGE, upstream_index
from repofill.installer.lock import install_lock
from repofill.remedies import PLATFORM_PACKAGE
from tests.server.installer.environments import (
    REAL,
    WORKS,
    Environment,
    make_wheel,
    real_wheel,
)
from tests.support.faults import ILLEGAL_INSTRUCTION

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="hides the compiler through PATH"),
]


@pytest.fixture
def environment(tmp_path):
    return Environment(tmp_path)


def test_the_real_engine_installs_with_no_compiler_and_one_question(environment, tmp_path):
    wheel = real_wheel(tmp_path / "w")
    with wheel_index(wheel) as (url, asked):
        first = environment.run(url, "repofill.installer")
        again = environment.run(url, "repofill.installer")
    assert (first.returncode, again.returncode) == (0, 0), first.stderr
    assert asked == [f"/{PACKAGE}/", f"/{PACKAGE}/{wheel.name}"]
    assert environment.engine() == REAL.locate_file("llama_cpp/__init__.py").read_text()
    assert all(line.startswith("repofill: ") for line in first.stderr.splitlines())
    assert not first.stdout


def test_a_wheel_that_this_cpu_cannot_run_is_replaced_by_a_compile(environment, tmp_path):
    environment.allow_compiling()
    dies_at_work = f"{WORKS}llama_decode = lambda *_: exec({ILLEGAL_INSTRUCTION!r})"
    with wheel_index(make_wheel(tmp_path / "w", {"__init__.py": dies_at_work})) as (url, _):
        result = environment.repair(url)
    assert result.returncode == 0, result.stderr
    assert "instructions that this CPU lacks" in result.stderr
    assert environment.engine().endswith("# compiled")


@pytest.mark.parametrize("fault", ["has no prebuilt wheel", "is damaged"])
def test_a_useless_wheel_is_not_installed(environment, tmp_path, fault):
    tag = "py3-none-any" if fault == "is damaged" else "py3-none-win_amd64"
    wheel = make_wheel(tmp_path / "w", {"__init__.py": WORKS}, tag)
    wheel.write_bytes(wheel.read_bytes().replace(b"__path__", b"__PATH__"))
    with wheel_index(wheel) as (url, _):
        result = environment.repair(url)
    assert result.returncode == 1
    assert fault in result.stderr
    assert not (environment.site / "llama_cpp").exists()


def test_with_no_index_and_no_compiler_the_rest_is_installed(environment):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        result = environment.run(url, "repofill.installer")
    assert result.returncode == 3
    assert "can't be reached" in result.stderr
    assert "no C++ compiler" in result.stderr
    assert "Installed without llama.cpp" in result.stderr


def test_cmake_args_mean_a_compile_whose_failure_is_shown(environment):
    environment.allow_compiling("import os\nraise SystemExit('no ' + os.environ['CMAKE_ARGS'])")
    with wheel_index() as (url, asked):
        result = environment.repair(url, CMAKE_ARGS="-DGGML_CUDA=on")
    assert (result.returncode, asked) == (1, [])
    assert "no -DGGML_CUDA=on" in result.stderr


def test_a_working_engine_is_replaced_only_by_one_that_works(environment, tmp_path):
    def install(content):
        with wheel_index(make_wheel(tmp_path / "w", {"__init__.py": content})) as (url, _):
            return environment.repair(url)

    assert install(f"{WORKS}# first").returncode == 0
    before = set(environment.site.iterdir())
    assert install(ILLEGAL_INSTRUCTION).returncode == 1
    with install_lock(environment.site):
        assert "Another install" in install(f"{WORKS}# meanwhile").stderr
    assert environment.engine().endswith("# first")
    assert install(f"{WORKS}# second").returncode == 0
    assert environment.engine().endswith("# second")
    assert set(environment.site.iterdir()) == before


def test_the_recommended_command_runs_as_written_with_nothing_on_path(tmp_path):
    environment = Environment(tmp_path / "Ada's $HOME")
    said = environment.run("none", "repofill", "doctor", "--model", "none").stdout
    [command] = re.findall(r"Run `(.+ engine install)`", said)
    with wheel_index(make_wheel(tmp_path / "w", {"__init__.py": WORKS})) as (url, _):
        variables = environment.variables | {INDEX_VARIABLE: url}
        subprocess.run(command, shell=True, env=variables, check=True)
    assert environment.engine() == WORKS


def test_a_platform_package_is_not_told_to_use_pip(environment):
    metadata = environment.site / "repofill-0.1.0.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Name: repofill\nVersion: 0.1.0\n")
    (metadata / "INSTALLER").write_text(PLATFORM_PACKAGE)
    doctor = environment.run("none", "repofill", "doctor", "--model", "none")
    for said in (doctor.stdout, environment.repair("none").stderr):
        assert "`repofill: Install the Server`" in said
        assert "engine install" not in said


def test_only_apple_silicon_gets_metal():
    machines = [("darwin", "arm64"), ("darwin", "x86_64"), ("linux", "aarch64"), ("win32", "AMD64")]
    names = [upstream_index(*machine).rpartition("/")[2] for machine in machines]
    assert names == ["metal", "cpu", "cpu", "cpu"]
