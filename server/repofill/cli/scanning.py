"""Opening and indexing a command's repository, as the server would."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from repofill.cli.options import given_settings, root_or_enclosing
from repofill.cli.terminal import ShowProgress, progress_bar
from repofill.errors import UserError
from repofill.settings import COMMAND_LINE
from repofill.workspace.workspace import Workspace
from repofill_index.api.repository import Repository


def open_workspace(flags: Mapping[str, Any]) -> Workspace:
    """A workspace that stops the command at the first invalid setting."""
    workspace = Workspace(COMMAND_LINE, _stop)
    workspace.configure(given_settings(flags))
    return workspace


def scanned_repository(root: Path | None, flags: Mapping[str, Any]) -> Repository:
    repository = open_workspace(flags).add_folder(root_or_enclosing(root)).repository
    with progress_bar() as show_progress:
        repository.scan(partial(show_progress, "Indexing"), cached=True)
    return repository


def scan_with_references(
    workspace: Workspace, repository: Repository, show_progress: ShowProgress, *, graph: bool = True
) -> None:
    repository.scan(partial(show_progress, "Indexing"), cached=True, graph=graph)
    for reference in workspace.references.values() if repository.root else ():
        title = f"Indexing {reference.name}"
        reference.scan(partial(show_progress, title), cached=True, graph=False)


def _stop(problem: str) -> NoReturn:
    raise UserError(problem)
