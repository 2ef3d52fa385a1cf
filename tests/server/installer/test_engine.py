"""Real pip in real environments. Every index is on loopback, and nothing is really compiled."""

import importlib.metadata
import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import tarfile
import venv
import zipfile
from pathlib import Path

import pytest

from benchmarks.install import wheel_index
from repofill.installer.engine import INDEX_VARIABLE, PACKAGE, makers_index

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="hides the compiler through PATH")

CLONE = Path(__file__).resolve().parents[3]
REAL = importlib.metadata.distribution(PACKAGE)
STEM = f"llama_cpp_python-{REAL.version}"
LOADS = "llama_backend_init = llama_print_system_info = lambda: None\n"
DIES = "import os, signal\nos.kill(os.getpid(), signal.SIGILL)\n"
BACKEND = """
import os, shutil

def build_wheel(folder, *_, **__):
    assert os.path.isfile(os.environ["SKBUILD_CMAKE_DEFINE"].partition("=")[2])
    (wheel,) = (name for name in os.listdir() if name.endswith(".whl"))
    shutil.copy(wheel, folder)
    return wheel
"""


def make_wheel(folder, files, tag="py3-none-any"):
    folder.mkdir(exist_ok=True)
    path = folder / f"{STEM}-{tag}.whl"
    about = {
        "METADATA": f"Metadata-Version: 2.1\nName: {PACKAGE}\nVersion: {REAL.version}\n",
        "WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
        "RECORD": "",
    }
    with zipfile.ZipFile(path, "w") as wheel:
        for name, content in files.items():
            wheel.writestr(f"llama_cpp/{name}", content)
        for name, content in about.items():
            wheel.writestr(f"{STEM}.dist-info/{name}", content)
    return path


class Environment:
    """It has all that the tests' own has but llama.cpp, and no compiler."""

    def __init__(self, folder):
        self.folder = folder
        venv.create(folder / "venv", symlinks=True)
        self.site = Path(sysconfig.get_path("purelib", "venv", {"base": folder / "venv"}))
        borrowed = folder / "borrowed"
        borrowed.mkdir()
        for entry in Path(REAL.locate_file("")).iterdir():
            if not entry.name.startswith("llama_cpp"):
                (borrowed / entry.name).symlink_to(entry)
        (self.site / "more.pth").write_text(f"{CLONE}/index\n{CLONE}/server\n{borrowed}\n")
        self.variables = {
            "HOME": str(folder),
            "PATH": str(folder),
            "PIP_NO_INDEX": "1",
            "PIP_CONFIG_FILE": os.devnull,
        }

    def allow_compiling(self, backend=BACKEND):
        (self.folder / "c++").symlink_to(shutil.which("true"))
        source = self.folder / STEM
        make_wheel(source, {"__init__.py": f"{LOADS}# compiled"})
        (source / "backend.py").write_text(backend)
        (source / "pyproject.toml").write_text(
            '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
        )
        with tarfile.open(self.folder / f"{STEM}.tar.gz", "w:gz") as archive:
            archive.add(source, STEM)
        self.variables["PIP_FIND_LINKS"] = str(self.folder)

    def run(self, index, *arguments, **variables):
        command = [self.folder / "venv/bin/python", "-m", *arguments]
        variables |= self.variables | {INDEX_VARIABLE: index}
        return subprocess.run(command, env=variables, cwd=CLONE, capture_output=True, text=True)

    def mend(self, index, **variables):
        return self.run(index, "repofill", "engine", "install", **variables)

    def engine(self):
        return (self.site / "llama_cpp/__init__.py").read_text()


@pytest.fixture
def environment(tmp_path):
    return Environment(tmp_path)


def test_the_real_engine_installs_with_no_compiler_and_one_question(environment, tmp_path):
    package = Path(REAL.locate_file("llama_cpp"))
    files = [*package.glob("*.py"), *package.glob("lib/*")]
    wheel = make_wheel(tmp_path / "w", {f.relative_to(package): f.read_bytes() for f in files})
    with wheel_index(wheel) as (url, asked):
        first = environment.run(url, "repofill.installer")
        again = environment.run(url, "repofill.installer")
    assert (first.returncode, again.returncode) == (0, 0), first.stderr
    assert asked == [f"/{PACKAGE}/", f"/{PACKAGE}/{wheel.name}"]
    assert environment.engine() == (package / "__init__.py").read_text()
    assert all(line.startswith("repofill: ") for line in first.stderr.splitlines())
    assert not first.stdout


def test_a_wheel_that_this_cpu_cannot_run_is_replaced_by_a_compile(environment, tmp_path):
    environment.allow_compiling()
    with wheel_index(make_wheel(tmp_path / "w", {"__init__.py": DIES})) as (url, _):
        result = environment.mend(url)
    assert result.returncode == 0, result.stderr
    assert "does not load on this machine" in result.stderr
    assert environment.engine().endswith("# compiled")


@pytest.mark.parametrize("fault", ["has no prebuilt wheel", "is damaged"])
def test_a_useless_wheel_is_not_installed(environment, tmp_path, fault):
    tag = "py3-none-any" if fault == "is damaged" else "py3-none-win_amd64"
    wheel = make_wheel(tmp_path / "w", {"__init__.py": LOADS}, tag)
    wheel.write_bytes(wheel.read_bytes().replace(b"lambda", b"LAMBDA"))
    with wheel_index(wheel) as (url, _):
        result = environment.mend(url)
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
        result = environment.mend(url, CMAKE_ARGS="-DGGML_CUDA=on")
    assert (result.returncode, asked) == (1, [])
    assert "no -DGGML_CUDA=on" in result.stderr


def test_only_apple_silicon_gets_metal():
    machines = [("darwin", "arm64"), ("darwin", "x86_64"), ("linux", "aarch64"), ("win32", "AMD64")]
    names = [makers_index(*machine).rpartition("/")[2] for machine in machines]
    assert names == ["metal", "cpu", "cpu", "cpu"]
