# /// script
# requires-python = ">=3.11"
# ///
"""Installs repofill from this clone, with a prebuilt llama.cpp where there is one."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import venv
from contextlib import ExitStack
from pathlib import Path

# macOS's own Python is older, so the code above must run on it to print this message.
if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("repofill needs Python 3.11 or later. With uv, `uv run install.py` fetches one.")

CLONE = Path(__file__).resolve().parent
sys.path.insert(0, str(CLONE / "server"))

from repofill.errors import UserError  # noqa: E402
from repofill.installer.__main__ import WITHOUT_ENGINE  # noqa: E402
from repofill.installer.builds import next_build, point_at, program_in  # noqa: E402
from repofill.installer.lock import install_lock  # noqa: E402
from repofill.installer.pip import ensure_pip, pip_install, say  # noqa: E402
from repofill.stdio import print_any_character  # noqa: E402

INSTALLED = (0, WITHOUT_ENGINE)


def main() -> int:
    print_any_character()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--venv", type=Path, help="install here, and put no command on PATH")
    parser.add_argument("--editable", action="store_true", help="run the clone's own files")
    parser.add_argument("--extra", action="append", default=[], help="such as dev")
    options = parser.parse_args()

    folder = (options.venv or Path.home() / ".local/share/repofill-venv").absolute()
    say(f"Installing into {folder}.")
    folder.mkdir(parents=True, exist_ok=True)
    source = [*["--editable"] * options.editable, str(CLONE)]
    with install_lock(folder):
        install = install_in_place if options.venv else install_beside
        return install(folder, source, options.extra)


def install_beside(root: Path, source: list[str], extras: list[str]) -> int:
    """Installs into a new build folder, and switches to it only once it has started."""
    build, pointer = next_build(root), program_in(root, "repofill")
    program = program_in(build, "repofill")
    with ExitStack() as unless_switched:
        unless_switched.callback(shutil.rmtree, build, ignore_errors=True)
        status = install_in_place(build, source, [f"--replaces={pointer}", *extras])
        if status not in INSTALLED:
            return status
        if subprocess.call([program, "--version"], stdout=subprocess.DEVNULL):
            raise UserError("The new repofill does not start, so it was not installed.")
        point_at(program, pointer)
        unless_switched.pop_all()
    expose(pointer)
    subprocess.call([program_in(build, "python"), "-P", "-m", "repofill.installer.cleanup"])
    return status


def install_in_place(environment: Path, source: list[str], arguments: list[str]) -> int:
    python = str(program_in(environment, "python"))
    if not Path(python).exists():
        venv.create(environment, symlinks=sys.platform != "win32")
    ensure_pip(python)
    finish = [python, "-P", "-m", "repofill.installer", *arguments]
    if not program_in(environment, "repofill").exists():
        pip_install("--no-deps", *source, python=python)
        return subprocess.call(finish)
    # An existing repofill is replaced last, after the new one's dependencies are installed.
    with tempfile.TemporaryDirectory() as staged:
        pip_install("--no-deps", f"--target={staged}", str(CLONE), python=python)
        search_path = os.pathsep.join(filter(None, [staged, os.environ.get("PYTHONPATH")]))
        status = subprocess.call(finish, env=os.environ | {"PYTHONPATH": search_path})
    if status in INSTALLED:
        pip_install("--no-deps", *source, python=python)
    return status


def expose(program: Path) -> None:
    """Puts the command where pipx and uv put theirs, and where the editors look."""
    command = Path.home() / ".local/bin" / program.name
    point_at(program, command)
    say(f"Installed {command}.")
    if command.parent not in map(Path, os.get_exec_path()):
        say(f"Add {command.parent} to PATH to run it by name.")


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (UserError, OSError) as error:
        sys.exit(f"repofill: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
