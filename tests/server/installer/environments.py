"""Small stand-ins for llama.cpp and for a clone, which real pip installs in moments."""

import importlib.metadata
import os
import shutil
import subprocess
import sysconfig
import tarfile
import venv
import zipfile
from pathlib import Path

import psutil

from repofill.installer.engine import INDEX_VARIABLE, PACKAGE
from tests.editors.machine import CLONE
from tests.support.waiting import wait_for

REAL = importlib.metadata.distribution(PACKAGE)
STEM = f"llama_cpp_python-{REAL.version}"
# The whole of a `llama_cpp` package that borrows the real one's bindings and libraries.
WORKS = f"__path__.append({str(REAL.locate_file('llama_cpp'))!r})\nfrom .llama_cpp import *\n"
OFFLINE = {"PIP_NO_INDEX": "1", "PIP_CONFIG_FILE": os.devnull}
BACKEND = """
import os, shutil

def build_wheel(folder, *_, **__):
    assert os.listdir("vendor/llama.cpp") == ["src"]
    assert os.path.isfile(os.environ["SKBUILD_CMAKE_DEFINE"].partition("=")[2])
    (wheel,) = (name for name in os.listdir() if name.endswith(".whl"))
    shutil.copy(wheel, folder)
    return wheel
"""
CLONE_BACKEND = """
import subprocess, sys, time, zipfile
from pathlib import Path

def build_wheel(folder, *_, **__):
    if Path("fails").exists():
        sys.exit("This clone does not build.")
    if Path("waits").exists():
        deaf = "import signal, time; signal.signal(signal.SIGTERM, signal.SIG_IGN); time.sleep(170)"
        compiler = subprocess.Popen([sys.executable, "-c", deaf])
        Path("compiler.pid").write_text(str(compiler.pid))
        while Path("waits").exists():
            time.sleep(0.05)
        compiler.kill()
    name = "repofill-0.1-py3-none-any.whl"
    with zipfile.ZipFile(Path(folder, name), "w") as wheel:
        for file in Path("server").rglob("*.py"):
            wheel.write(file, file.relative_to("server"))
        for file in Path("metadata").iterdir():
            wheel.write(file, f"repofill-0.1.dist-info/{file.name}")
        wheel.writestr("repofill-0.1.dist-info/RECORD", "")
    return name
"""
CLONE_MAIN = """
import runpy, sys

def main():
    if sys.argv[1:] != ["serve"]:
        return print({version!r})
    sys.argv = {server!r}
    runpy.run_path(sys.argv[0], run_name="__main__") if sys.argv else sys.stdin.read()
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
        self.variables = {"HOME": str(folder), "PATH": str(folder), **OFFLINE}

    def allow_compiling(self, backend=BACKEND):
        (self.folder / "c++").symlink_to(shutil.which("true"))
        source = self.folder / STEM
        make_wheel(source, {"__init__.py": f"{WORKS}# compiled"})
        write_backend(source, backend)
        for name in ("src/llama.cpp", "ui/apps/Button.svelte", "examples/llama.swiftui/App.swift"):
            (source / "vendor/llama.cpp" / name).parent.mkdir(parents=True)
            (source / "vendor/llama.cpp" / name).touch()
        with tarfile.open(self.folder / f"{STEM}.tar.gz", "w:gz") as archive:
            archive.add(source, STEM)
        self.variables["PIP_FIND_LINKS"] = str(self.folder)

    def run(self, index, *arguments, **variables):
        command = [self.folder / "venv/bin/python", "-m", *arguments]
        variables |= self.variables | {INDEX_VARIABLE: index}
        return subprocess.run(command, env=variables, cwd=CLONE, capture_output=True, text=True)

    def repair(self, index, **variables):
        return self.run(index, "repofill", "engine", "install", **variables)

    def engine(self):
        return (self.site / "llama_cpp/__init__.py").read_text()


def real_wheel(folder):
    package = Path(REAL.locate_file("llama_cpp"))
    files = [*package.glob("*.py"), *package.glob("lib/*")]
    return make_wheel(folder, {f.relative_to(package): f.read_bytes() for f in files})


class SmallClone:
    """The real installer, around a `repofill` that prints its version or runs `server`."""

    def __init__(self, folder, server=()):
        self.folder = folder / "my clone"
        self._server = [str(word) for word in server]
        self._package = self.folder / "server" / "repofill"
        shutil.copytree(
            CLONE / "server/repofill/installer",
            self._package / "installer",
            ignore=shutil.ignore_patterns("__pycache__"),
        )
        for name in ("__init__.py", "engine_faults.py", "errors.py", "remedies.py", "stdio.py"):
            shutil.copy(CLONE / "server/repofill" / name, self._package)
        shutil.copy(CLONE / "install.py", self.folder)
        write_backend(self.folder, CLONE_BACKEND)
        borrowed = folder / "borrowed packages"
        borrowed.mkdir()
        for pattern in ("pip", "psutil*", "typing_extensions.py"):
            for entry in Path(REAL.locate_file("")).glob(pattern):
                (borrowed / entry.name).symlink_to(entry)
        self.variables = {"PYTHONPATH": str(borrowed), **OFFLINE, INDEX_VARIABLE: "none"}

    def release(self, version, fault=None, needs=(PACKAGE, "psutil")):
        """The fault is "fails" or "waits", in the build, or "crashes", once it is installed."""
        for name in ("fails", "waits", "compiler.pid"):
            (self.folder / name).unlink(missing_ok=True)
        if fault:
            (self.folder / fault).touch()
        main = CLONE_MAIN.format(version=version, server=self._server)
        (self._package / "main.py").write_text("import absent" if fault == "crashes" else main)
        about = self.folder / "metadata"
        about.mkdir(exist_ok=True)
        requirements = "".join(f"Requires-Dist: {each}\n" for each in needs)
        (about / "METADATA").write_text(
            f"Metadata-Version: 2.1\nName: repofill\nVersion: 0.1\n{requirements}"
        )
        (about / "WHEEL").write_text("Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        (about / "entry_points.txt").write_text("[console_scripts]\nrepofill=repofill.main:main\n")

    def install_as_released(self, environment):
        """As the first release did: the folder itself is the environment."""
        venv.create(environment, symlinks=True)
        engine = make_wheel(self.folder / "engine", {"__init__.py": f"{WORKS}# for a GPU"})
        command = [environment / "bin/python", "-m", "pip", "install", "-q", self.folder, engine]
        subprocess.run(command, env=self.variables, check=True)

    def waiting_compiler(self):
        """The process that a build which waits has started."""
        file = self.folder / "compiler.pid"
        return psutil.Process(int(wait_for(lambda: file.exists() and file.read_text())))

    def stop_waiting(self):
        (self.folder / "waits").unlink(missing_ok=True)


def write_backend(folder, code):
    (folder / "backend.py").write_text(code)
    (folder / "pyproject.toml").write_text(
        '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
    )


def version_of(program):
    return subprocess.check_output([program, "--version"], text=True).strip()
