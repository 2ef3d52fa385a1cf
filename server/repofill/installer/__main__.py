"""`python -m repofill.installer [EXTRA...]` finishes a `pip install --no-deps` of repofill."""

import argparse
import importlib.metadata
import re
import sys
from collections.abc import Collection
from pathlib import Path

from repofill.errors import UserError
from repofill.installer.builds import python_of
from repofill.installer.check import working_engine
from repofill.installer.engine import PACKAGE, install_engine, is_ready
from repofill.installer.pip import ensure_pip, pip_install, say
from repofill.installer.staging import copy_engine
from repofill.stdio import print_any_character

WITHOUT_ENGINE = 3
"""The exit status when everything except llama.cpp was installed."""


def main() -> int:
    print_any_character()
    parser = argparse.ArgumentParser(prog="python -m repofill.installer")
    parser.add_argument("extras", nargs="*", help="such as dev")
    parser.add_argument(
        "--replaces", type=Path, help="the repofill program whose llama.cpp is kept, if it works"
    )
    options = parser.parse_args()
    ensure_pip()
    earlier_python = options.replaces and python_of(options.replaces)
    earlier_engine = earlier_python and working_engine(earlier_python)
    problem = None
    try:
        # Keep the earlier llama.cpp: it may be a GPU build, or its compiler may be gone.
        if earlier_engine and copy_engine(earlier_engine):
            say("Copied llama.cpp from the earlier installation.")
        if not is_ready():
            install_engine(use_cache=True)
    except UserError as error:
        if earlier_engine:
            raise UserError(f"{error} Without llama.cpp, the model would stop working.") from error
        problem = error
    say("Installing the other libraries.")
    pip_install(*_other_requirements(options.extras))
    if problem:
        say(str(problem))
        say("Installed without llama.cpp: everything that needs no local model works.")
    return WITHOUT_ENGINE if problem else 0


def _other_requirements(extras: Collection[str]) -> list[str]:
    """All requirements but llama.cpp. `pip install repofill` would compile it, or do nothing."""
    wanted = []
    for line in importlib.metadata.requires("repofill") or ():
        requirement, *extra = re.split(r"; extra == '(.+)'", line)
        if not requirement.startswith(PACKAGE) and (not extra or extra[0] in extras):
            wanted.append(requirement)
    return wanted


if __name__ == "__main__":
    try:
        sys.exit(main())
    except UserError as failure:
        sys.exit(f"repofill: {failure}")
    except KeyboardInterrupt:
        sys.exit(130)
