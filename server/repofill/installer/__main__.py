"""`python -m repofill.installer [EXTRA...]` finishes a `pip install --no-deps` of repofill."""

import importlib.metadata
import re
import sys
from collections.abc import Collection

from repofill.errors import UserError
from repofill.installer.engine import PACKAGE, install_engine, is_ready
from repofill.installer.pip import ensure_pip, pip_install, say

WITHOUT_ENGINE = 3
"""The exit status when all but llama.cpp was installed."""


def main(extras: Collection[str]) -> int:
    ensure_pip()
    problem = None
    try:
        if not is_ready():
            install_engine(use_cache=True)
    except UserError as error:
        problem = error
    say("Installing the other libraries.")
    pip_install(*_other_requirements(extras))
    if problem:
        say(str(problem))
        say("Installed without llama.cpp: all that needs no local model works.")
    return WITHOUT_ENGINE if problem else 0


def _other_requirements(extras: Collection[str]) -> list[str]:
    """Asked for repofill itself, pip would compile llama.cpp or install nothing."""
    wanted = []
    for line in importlib.metadata.requires("repofill") or ():
        requirement, *extra = re.split(r"; extra == '(.+)'", line)
        if not requirement.startswith(PACKAGE) and (not extra or extra[0] in extras):
            wanted.append(requirement)
    return wanted


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except UserError as failure:
        sys.exit(f"repofill: {failure}")
    except KeyboardInterrupt:
        sys.exit(130)
