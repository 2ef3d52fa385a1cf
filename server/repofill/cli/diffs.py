"""Unified diffs that `git apply` accepts for a file as it was saved."""

import difflib
import re
from contextlib import suppress
from pathlib import Path

import click

from repofill.cli.terminal import printable
from repofill_index.api.files import LineEdit

# Control characters that are printed unescaped: they occur in source, and don't harm a terminal.
_HARMLESS = re.compile(r"(\r\n|\f)")


def saved_text(file: Path, text: str) -> str:
    """The file's `text` with its own line ends and byte order mark, if it is saved as UTF-8."""
    with suppress(OSError, UnicodeError):
        saved = file.read_bytes().decode()
        if saved.removeprefix("\ufeff").replace("\r\n", "\n") == text:
            return saved
    return text


def unified_diff(path: str, text: str, edit: LineEdit) -> str:
    old, new = map(_lines_with_ends, (text, edit.applied_to(text)))
    lines = difflib.unified_diff(old, new, f"a/{path}", f"b/{path}")
    missing = "\n\\ No newline at end of file\n"
    return "".join(line if line.endswith("\n") else line + missing for line in lines)


def show_diff(diff: str) -> None:
    parts = _HARMLESS.split(diff)
    parts[::2] = map(printable, parts[::2])
    # Print bytes, because a text stream on Windows would change the line ends.
    click.echo("".join(parts).encode(), nl=False)


def _lines_with_ends(text: str) -> list[str]:
    *whole, last = text.split("\n")
    return [f"{line}\n" for line in whole] + [last] * bool(last)
