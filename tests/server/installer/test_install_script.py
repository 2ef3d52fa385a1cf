"""`install.py` run again as an update, with real pip and a small clone."""

import os
import signal
import subprocess
import sys

import pytest

from repofill.installer.engine import PACKAGE
from tests.server.installer.environments import SmallClone, version_of

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="hides the compiler through PATH"),
]


class Home:
    """It has the first release installed, with a llama.cpp that can't be had again."""

    def __init__(self, folder):
        self.folder = folder
        self.root = folder / ".local/share/repofill-venv"
        self.command = folder / ".local/bin/repofill"
        self.clone = SmallClone(folder)
        self.clone.release("1")
        self.clone.install_as_released(self.root)
        self.command.parent.mkdir()
        self.command.symlink_to(self.root / "bin/repofill")

    def start(self, *options):
        return subprocess.Popen(
            [sys.executable, self.clone.folder / "install.py", *options],
            env=self.clone.variables | {"HOME": str(self.folder), "PATH": str(self.folder)},
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def install(self, *options):
        process = self.start(*options)
        return process.communicate()[1], process.returncode

    def builds(self):
        return sorted(each.name for each in self.root.glob("build-*"))


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path)


def test_an_update_that_fails_or_is_killed_changes_nothing(home):
    for release, reason in [
        ({"fault": "fails"}, "This clone does not build"),
        ({"fault": "crashes"}, "does not start"),
        ({"needs": [f"{PACKAGE}>=99", "psutil"]}, "the model would stop working"),
    ]:
        home.clone.release("2", **release)
        said, status = home.install()
        assert reason in said
        assert (status, version_of(home.command), home.builds()) == (1, "1", [])

    home.clone.release("2", "waits")
    with home.start() as first:
        home.clone.waiting_compiler()
        said, status = home.install()
        os.killpg(first.pid, signal.SIGKILL)
    assert (status, "Another install" in said) == (1, True)
    assert (version_of(home.command), home.builds()) == ("1", ["build-1"])

    home.clone.release("2")
    assert home.install()[1] == 0
    assert (version_of(home.command), home.builds()) == ("2", ["build-2"])


def test_an_update_keeps_llama_cpp_and_whatever_a_server_runs_from(home):
    def serve():
        return subprocess.Popen([home.command, "serve"], stdin=subprocess.PIPE)

    with serve():
        home.clone.release("2")
        assert home.install()[1] == 0
        assert (home.root / "lib").exists()
    with serve():
        home.clone.release("3")
        assert home.install()[1] == 0
    assert home.builds() == ["build-1", "build-2"]
    assert not (home.root / "lib").exists()
    assert version_of(home.command) == version_of(home.root / "bin/repofill") == "3"
    [engine] = home.root.glob("build-2/lib/*/site-packages/llama_cpp/__init__.py")
    assert engine.read_text().endswith("# for a GPU")


def test_in_a_named_environment_repofill_is_replaced_last(home):
    home.clone.release("2", needs=[PACKAGE, "absent"])
    assert home.install("--venv", home.root)[1] == 1
    assert version_of(home.command) == "1"
    home.clone.release("2")
    assert home.install("--venv", home.root)[1] == 0
    assert (version_of(home.command), home.builds()) == ("2", [])
