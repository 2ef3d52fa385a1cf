"""The arguments and flags that commands share."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import click

from repofill.errors import UserError
from repofill.settings import LISTS, Settings, from_text
from repofill_index.api.files import enclosing_repository, real_path

_Command = TypeVar("_Command", bound=Callable[..., Any])


@dataclass(frozen=True, slots=True)
class Location:
    file: Path
    line: int
    column: int | None
    """The line and the column both count from 1. No column means the line's end."""

    @staticmethod
    def parse(text: str) -> "Location":
        found = re.fullmatch(r"(.+?):(\d{1,9})(?::(\d{1,9}))?", text, re.DOTALL)
        if found is None:
            raise UserError(
                f"{text!r} should be FILE:LINE or FILE:LINE:COLUMN, such as main.py:12."
            )
        return Location(Path(found[1]), int(found[2]), int(found[3]) if found[3] else None)

    def offset_in(self, text: str) -> int:
        lines = text.split("\n")
        if not 1 <= self.line <= len(lines):
            raise UserError(f"{self.file} has no line {self.line}: they go from 1 to {len(lines)}.")
        last = len(lines[self.line - 1]) + 1
        column = last if self.column is None else self.column
        if not 1 <= column <= last:
            raise UserError(
                f"Line {self.line} of {self.file} has no column {column}: they go from 1 to {last}."
            )
        return sum(len(line) + 1 for line in lines[: self.line - 1]) + column - 1


json_flag = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def common_flags(command: _Command) -> _Command:
    command = json_flag(command)
    return click.option(
        "--root",
        type=click.Path(exists=True, file_okay=False, path_type=Path),
        help="The repository. By default the enclosing one, or else the current folder.",
    )(command)


def setting_flags(*names: str) -> Callable[[_Command], _Command]:
    """A decorator that adds a flag for each named setting, or for all if none is named."""

    def decorate(command: _Command) -> _Command:
        for name in reversed(names or list(Settings.model_fields)):
            expected = Settings.model_fields[name].description
            flag = click.option(
                f"--{name.replace('_', '-')}",
                metavar="VALUE",
                multiple=name in LISTS,
                help=f"{expected}, each with a flag of its own" if name in LISTS else expected,
            )
            command = flag(command)
        return command

    return decorate


def given_settings(flags: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: value if name in LISTS else from_text(name, value)
        for name, value in flags.items()
        if value not in (None, ())
    }


def root_or_enclosing(root: Path | None) -> Path:
    return real_path(root) if root else enclosing_root(Path.cwd())


def enclosing_root(start: Path) -> Path:
    """The repository that a folder is in, or else the current folder."""
    return enclosing_repository(real_path(start)) or Path.cwd()
