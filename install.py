# /// script
# requires-python = ">=3.11"
# ///
"""Installs repofill from this clone, with a prebuilt llama.cpp where there is one."""

import argparse
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

# macOS's own Python is older, and must get as far as saying so.
if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("repofill needs Python 3.11 or later. With uv, `uv run install.py` fetches one.")

CLONE = Path(__file__).resolve().parent
sys.path.insert(0, str(CLONE / "server"))

from repofill.errors import UserError  # noqa: E402
from repofill.installer.__main__ import WITHOUT_ENGINE  # noqa: E402
from repofill.installer.pip import ensure_pip, pip_install, say  # noqa: E402

WINDOWS = sys.platform == "win32"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--venv", type=Path, help="install here, and put no command on PATH")
    parser.add_argument("--editable", action="store_true", help="run the clone's own files")
    parser.add_argument("--extra", action="append", default=[], help="such as dev")
    options = parser.parse_args()

    environment = (options.venv or Path.home() / ".local/share/repofill-venv").absolute()
    say(f"Installing into {environment}.")
    python = program_in(environment, "python")
    if not python.exists():
        venv.create(environment, clear=not options.venv, symlinks=not WINDOWS)
    ensure_pip(str(python))
    pip_install("--no-deps", *["--editable"] * options.editable, str(CLONE), python=str(python))
    status = subprocess.call([python, "-P", "-m", "repofill.installer", *options.extra])
    if status in (0, WITHOUT_ENGINE) and not options.venv:
        expose(program_in(environment, "repofill"))
    return status


def program_in(environment: Path, name: str) -> Path:
    return environment / (f"Scripts/{name}.exe" if WINDOWS else f"bin/{name}")


def expose(program: Path) -> None:
    """Puts the command where pipx and uv put theirs, and where the editors look."""
    command = Path.home() / ".local/bin" / program.name
    command.parent.mkdir(parents=True, exist_ok=True)
    command.unlink(missing_ok=True)
    if WINDOWS:
        # A link needs a privilege there, and the program holds the full path of its Python.
        shutil.copy(program, command)
    else:
        command.symlink_to(program)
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
