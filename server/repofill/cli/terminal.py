"""Terminal and JSON output. Control characters in users' text are escaped."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from textwrap import dedent
from typing import Any

import click
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn
from rich.text import Text

ShowProgress = Callable[[str, int, int], None]

# Code lines are cut to this length, since longer ones are data.
_MAX_CODE_COLUMNS = 200
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def show(text: str = "", *, bold: bool = False, dim: bool = False) -> None:
    click.secho(printable(text), bold=bold or None, dim=dim or None)


def show_code(path: str, lines: Sequence[str], first_line: int) -> None:
    """Prints code with line numbers, and with syntax highlighting on a terminal."""
    # The lexers take a while to import, and most commands show no code.
    from rich.syntax import Syntax

    code = printable(dedent("\n".join(line[:_MAX_CODE_COLUMNS] for line in lines)))
    syntax = Syntax(code, Syntax.guess_lexer(path), theme="ansi_dark", tab_size=4)
    console = Console(soft_wrap=True)
    for number, line in enumerate(syntax.highlight(code).split()[: len(lines)], start=first_line):
        console.print(Text.assemble((f"{number:>6}  ", "dim"), line))


def show_json(result: Any) -> None:
    click.echo(json.dumps(result, indent=2))


def note(message: str) -> None:
    click.echo(printable(f"repofill: {message}"), err=True)


@contextmanager
def progress_bar() -> Iterator[ShowProgress]:
    """Yields a function of (title, done, total) that draws a progress bar on a terminal."""
    console = Console(stderr=True)
    columns = (TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("", visible=False)
        yield lambda title, done, total: bar.update(
            task, description=printable(title), completed=done, total=total or None, visible=True
        )
