"""Running the programs that a build needs."""

import shutil
import subprocess
import sys
from pathlib import Path


def run(program: str | Path, *arguments: str | Path, cwd: Path | None = None) -> str:
    """Runs a program and returns its output. A failure shows that output and ends the build."""
    # On Windows npm is `npm.cmd`, which only `which` finds.
    found = shutil.which(program) or sys.exit(f"The build needs {program}, which was not found.")
    result = subprocess.run(
        [found, *arguments], cwd=cwd, capture_output=True, encoding="utf-8", errors="replace"
    )
    if result.returncode:
        sys.exit(f"{result.stdout}{result.stderr}{program} failed ({result.returncode}).")
    return result.stdout
