"""What the benchmarks' command lines share."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import click

from benchmarks.editor import THIS_PROGRAM

EXISTING = click.Path(exists=True, path_type=Path, resolve_path=True)
NEW_FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)

server_program = click.option(
    "--program",
    callback=lambda _context, _option, path: (path,) if path else THIS_PROGRAM,
    help="Another release's `repofill` to measure.",
)

Programs = Mapping[str, Sequence[str]]
with_peer = click.option(
    "--peer",
    "programs",
    callback=lambda _context, _option, command: (
        {"repofill": THIS_PROGRAM} | ({"peer": shlex.split(command)} if command else {})
    ),
    help="The command of another repofill.",
)


def over_cases(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command `cases`, `checkouts`, `model`, `sample` and `threads`."""
    parameters = (
        click.argument("cases", type=EXISTING),
        click.argument("checkouts", type=EXISTING),
        click.option("--model", default="auto"),
        click.option("--sample", type=int, help="Use only this many cases."),
        click.option("--threads", type=int),
    )
    for add in reversed(parameters):
        command = add(command)
    return command
