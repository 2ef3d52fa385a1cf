"""Setup for commands that work at a cursor: opens the file, indexes, and loads the model."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from repofill.cli.options import Location, enclosing_root
from repofill.cli.scanning import open_workspace, scan_with_references
from repofill.cli.terminal import ShowProgress, note, progress_bar
from repofill.completion.completer import Completer
from repofill.errors import UserError
from repofill.model.host import ModelHost, ModelStatus
from repofill.settings import LoadedSettings, Settings
from repofill.workspace.cursor import Cursor
from repofill.workspace.document import Document, withheld_sentence
from repofill.workspace.workspace import Workspace
from repofill_index.api.files import NOT_UNICODE, Refusal, UnreadableFile, read_source, real_path
from repofill_index.api.languages import editor_id_of


@dataclass(frozen=True, slots=True)
class OpenedFile:
    path: Path
    """The path as the user gave it, with links unresolved."""
    workspace: Workspace
    document: Document
    cursor: Cursor
    loaded: LoadedSettings


@asynccontextmanager
async def completer_for(file: OpenedFile) -> AsyncIterator[Completer]:
    repository, settings = file.document.project.repository, file.loaded.settings
    scan = partial(scan_with_references, file.workspace, repository)
    with closing(repository):
        async with running_model(settings, scan) as host:
            completer = Completer(lambda: host.engine, note_withheld, wait_for_model=True)
            yield completer
            completer.stop()


def open_file(place: str, root: Path | None, flags: Mapping[str, Any]) -> OpenedFile:
    """Opens FILE:LINE[:COLUMN] in a new workspace, without indexing its repository."""
    location = Location.parse(place)
    file = location.file
    # Errors are ignored here, since `read_source` below reports them.
    with suppress(OSError):
        if root is not None and not file.exists() and (root / file).exists():
            file = root / file
    try:
        source = read_source(file)
    except UnreadableFile as error:
        raise UserError(str(error)) from error
    offset = location.offset_in(source.text)
    folders = _folders_around(file, root)
    workspace = open_workspace(flags)
    for folder in folders:
        workspace.add_folder(folder)
    # Resolve links only if the path has `..`, whose meaning depends on them.
    name = real_path(file.parent) / file.name if ".." in file.parts else file.absolute()
    document = workspace.open(file, name, editor_id_of(real_path(file).name), source.text)
    if refusal := document.disabled_reason():
        raise UserError(f"Nothing is suggested in {file}, because {refusal.detail}.")
    if not source.is_unicode:
        note(f"{file} is {NOT_UNICODE}, so only its ASCII words are used.")
    loaded = workspace.settings_at(document.project.repository.policy, document.location)
    return OpenedFile(file, workspace, document, Cursor(document.path, source.text, offset), loaded)


def _folders_around(file: Path, root: Path | None) -> list[Path]:
    """The folders to open for a file. A link's and its target's repositories both apply."""
    real = real_path(file)
    if root is not None and not real.is_relative_to(real_path(root)):
        raise UserError(f"{file} is not inside the root, {root}.")
    above = {*real.parents, *(real_path(file.parent) / file.name).parents}
    folders = [root] if root else [enclosing_root(real.parent), enclosing_root(file.parent)]
    return [folder for folder in folders if real_path(folder) in above]


def note_withheld(path: str, refusal: Refusal) -> None:
    note(withheld_sentence(path, refusal))


@asynccontextmanager
async def running_model(
    settings: Settings, meanwhile: Callable[[ShowProgress], None] = lambda show: None
) -> AsyncIterator[ModelHost]:
    """Loads the model while `meanwhile` runs on a thread. Only a user-chosen model must load."""

    def on_status(status: ModelStatus) -> None:
        if status.percent is not None:
            show(f"Downloading {status.name}", status.percent, 100)

    with progress_bar() as show:
        host = ModelHost(on_status)
        host.configure(settings)
        await asyncio.to_thread(meanwhile, show)
        status = await host.settled()
    try:
        if status.warning:
            note(status.warning)
        if status.state == "failed":
            if settings.model != "auto" and not status.needs_engine:
                raise UserError(status.detail)
            note(f"{status.detail} Continuing with the repository alone.")
        yield host
    finally:
        await host.close()
