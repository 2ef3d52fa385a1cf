"""One editor's folders, documents and settings, and the model that serves them."""

import asyncio
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from repofill.completion.completer import Completer
from repofill.completion.confidence.calibration import load_calibration, save_calibration
from repofill.completion.suggestion import Suggestion
from repofill.lsp.acceptance import AcceptanceTracker
from repofill.lsp.buffer import Buffer
from repofill.lsp.reporting import Reporter
from repofill.lsp.status import STATUS, status_json
from repofill.lsp.uris import file_of, locate
from repofill.model.host import ModelHost, ModelStatus
from repofill.model.source import is_remote
from repofill.settings import Settings
from repofill.workspace.cursor import Cursor
from repofill.workspace.document import Document, withheld_sentence
from repofill.workspace.workspace import Workspace
from repofill_index.api.files import Refusal, SkipReason
from repofill_index.api.history import History
from repofill_index.api.repository import Repository

_DOWNLOADING = "Downloading the model"
# The idle time after which the model is unloaded. It is long, since reloading takes seconds.
_UNLOAD_SECONDS = 30 * 60
_SAVE_SECONDS = 20


class Session:
    def __init__(self, server: LanguageServer, flags: Mapping[str, Any]) -> None:
        self._server = server
        self._first_settings: dict[str, Any] = {}
        self.reporter = Reporter(server)
        self.host = ModelHost(self._on_model_status)
        self._calibration = load_calibration()
        self._saving: asyncio.TimerHandle | None = None
        self.completer = Completer(
            lambda: self.host.engine,
            self._show_withheld,
            calibration=self._calibration,
            on_learned=self._save_soon,
        )
        self.workspace = Workspace(
            "The editor's settings", self.reporter.tell_once, self._start_indexing, flags
        )
        self.acceptance = AcceptanceTracker()
        self.buffers: dict[str, Buffer] = {}
        self.beside_menu: dict[tuple[Document, Cursor], list[Suggestion]] = {}
        """The last reply that extended a completion menu item, keyed by the cursor after it."""
        self._indexing: dict[Repository, str] = {}
        """The repositories still in their first scan, each with the title of its progress bar."""
        self._newest = ""
        self._has_started = False
        self._is_enabled = True
        self._unloading: asyncio.TimerHandle | None = None

    @property
    def position_encoding(self) -> str:
        encoding = self._server.workspace.position_encoding or types.PositionEncodingKind.Utf16
        return types.PositionEncodingKind(encoding).value

    def start(self, params: types.InitializeParams) -> None:
        self._first_settings = _own_settings(params.initialization_options)
        self.workspace.configure(self._first_settings)
        uris = [folder.uri for folder in params.workspace_folders or ()]
        for uri in uris or filter(None, [self._server.workspace.root_uri]):
            if folder := file_of(uri):
                self.workspace.add_folder(folder)
        self._has_started = True
        self.need_model()

    def refresh(self) -> None:
        """Rereads changed settings files. Called before each message, so they apply at once."""
        if self._has_started and self.workspace.refresh():
            self._on_workspace_changed()

    def status(self) -> dict[str, Any]:
        last = self.completer.last
        return status_json(self.workspace, self.host, last, is_enabled=self._is_enabled)

    def need_model(self) -> None:
        self._is_enabled = self.workspace.is_enabled_anywhere()
        if self._is_enabled:
            self.host.configure(self.workspace.settings)
        else:
            self.host.use("none")
        if self._unloading is not None:
            self._unloading.cancel()
        self._unloading = asyncio.get_running_loop().call_later(_UNLOAD_SECONDS, self.host.unload)

    def note_request(self, document: Document, cursor: Cursor) -> None:
        refusal = document.disabled_reason(cursor)
        if refusal is None:
            self._pause_mining()
            self.need_model()
        # `WITHHELD` comes from a settings error, which has been shown already.
        elif not (refusal.is_expected or refusal.reason is SkipReason.WITHHELD):
            message = f"Nothing is suggested in {document.path}, because {refusal.detail}."
            self.reporter.tell_once(message)

    def did_change_configuration(self, params: types.DidChangeConfigurationParams) -> None:
        changed = _own_settings(params.settings)
        # An empty section resets the settings. Other servers' sections leave them as they are.
        is_for_us = changed or params.settings == {"repofill": {}}
        self.workspace.configure(self._first_settings | changed if is_for_us else None)
        self._on_workspace_changed()

    def did_change_folders(self, params: types.DidChangeWorkspaceFoldersParams) -> None:
        for removed in params.event.removed:
            if folder := file_of(removed.uri):
                self.workspace.remove_folder(folder)
        for added in params.event.added:
            if folder := file_of(added.uri):
                self.workspace.add_folder(folder)
        self._on_workspace_changed()

    def did_open(self, params: types.DidOpenTextDocumentParams) -> None:
        self.open(params.text_document)
        self.warm_newest()

    def open(self, item: types.TextDocumentItem) -> None:
        buffer = self.buffers[item.uri] = Buffer(item.text, self.position_encoding, item.version)
        file, kind = locate(item.uri, item.language_id)
        self.workspace.open(item.uri, file, item.language_id, buffer.text, kind)
        self._newest = item.uri

    def warm_newest(self) -> None:
        """Prefills the model's cache with the prompt for the file that was opened last."""
        if self._newest in self.buffers:
            self.completer.note_opened(self.workspace.document(self._newest))

    def did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        uri = params.text_document.uri
        if uri not in self.buffers:
            return
        buffer = self.buffers[uri]
        buffer.version = params.text_document.version
        for change in params.content_changes:
            buffer.apply(change)
        document = self.workspace.change(uri, buffer.text)
        offset = buffer.cursor_after(params.content_changes)
        if offset is None:
            self.completer.stop()
        else:
            self._pause_mining()
            self.completer.note_typing(document, document.cursor_at(offset))

    def did_close(self, params: types.DidCloseTextDocumentParams) -> None:
        self.buffers.pop(params.text_document.uri, None)
        self.workspace.close(params.text_document.uri)

    def shut_down(self, _: None) -> None:
        self.completer.stop()
        self.host.use("none")
        self.workspace.shut_down()
        # Some editors kill the server as soon as it has answered this.
        self.save()

    def save(self) -> None:
        """Writes the statistics and any unsaved calibration to disk. Blocks."""
        self.acceptance.recorder.save()
        if self._saving:
            save_calibration(self._calibration.model_dump_json())

    def _on_workspace_changed(self) -> None:
        # Stop any completion in progress, since its file may now be excluded.
        self.completer.stop()
        for closed in self._indexing.keys() - self.workspace.repositories():
            self.reporter.end_progress(self._indexing.pop(closed))
        self.need_model()
        self._send_status()

    def _pause_mining(self) -> None:
        """Pauses the mining of git history, so that completion gets the CPU."""
        for project in self.workspace.projects.values():
            project.history.pause_for_typing()

    def _save_soon(self) -> None:
        loop = asyncio.get_running_loop()

        def save() -> None:
            self._saving = None
            loop.run_in_executor(None, save_calibration, self._calibration.model_dump_json())

        self._saving = self._saving or loop.call_later(_SAVE_SECONDS, save)

    def _show_withheld(self, path: str, refusal: Refusal) -> None:
        message = withheld_sentence(path, refusal)
        self.reporter.tell_once(message, refusal.detail, types.MessageType.Info)

    def _start_indexing(self, repository: Repository) -> None:
        if repository.root is None:
            self._send_status()
            return
        title = self._indexing[repository] = f"Indexing {repository.name}"

        def show(done: int, total: int) -> None:
            if repository in self._indexing:
                percent = 100 * done // max(1, total)
                self.reporter.progress(title, f"{done} of {total} files", percent)

        def finish() -> None:
            self._indexing.pop(repository, None)
            self.reporter.end_progress(title)
            self.warm_newest()
            if history := self._history_of(repository):
                history.refresh(hurry=False)
            report()

        def report() -> None:
            status = repository.status()
            for error in status.errors:
                self.reporter.tell_once(f"{repository.name}: {error}.")
            for reason in status.withheld_reasons:
                self.reporter.tell_once(reason)
            self._send_status()

        self.reporter.progress(title, "Looking for files", 0)
        if history := self._history_of(repository):
            history.on_status = _on_loop(self._send_status)
        self._send_status()
        repository.start(_on_loop(show), _on_loop(finish), _on_loop(report))

    def _history_of(self, repository: Repository) -> History | None:
        """The git history of a project's repository. None for a reference folder."""
        projects = self.workspace.projects.values()
        return next((each.history for each in projects if each.repository is repository), None)

    def _on_model_status(self, status: ModelStatus) -> None:
        if status.state == "downloading":
            self.reporter.progress(_DOWNLOADING, f"{status.name} {status.detail}", status.percent)
        else:
            self.reporter.end_progress(_DOWNLOADING)
        # Send the status before any message, so the client can tell which state it is about.
        self._send_status()
        model = self.workspace.settings.model
        failure = f"{model} failed"
        if status.state == "ready":
            self.warm_newest()
            # A local crash is shown once, as it restarts itself. Each remote outage needs action.
            if is_remote(model):
                self.reporter.forget(failure)
        if status.warning:
            self.reporter.tell_once(status.warning)
        meanwhile = "suggestions come from the repository alone."
        if status.state == "failed":
            self.reporter.tell_once(f"{status.detail} Meanwhile, {meanwhile}", failure)
        elif status.percent is not None:
            message = f"Downloading {status.name}, once. Until that is done, {meanwhile}"
            self.reporter.tell_once(message, kind=types.MessageType.Info)

    def _send_status(self) -> None:
        self._server.protocol.notify(STATUS, self.status())


def _on_loop(function: Callable[..., None]) -> Callable[..., Any]:
    """Wraps a function so that a call from any thread runs it on the current event loop."""
    return partial(asyncio.get_running_loop().call_soon_threadsafe, function)


def _own_settings(sent: Any) -> dict[str, Any]:
    """Extracts repofill's settings, which editors send under `repofill` or at the top level."""
    if not isinstance(sent, dict):
        return {}
    if isinstance(sent.get("repofill"), dict):
        sent = sent["repofill"]
    # An unknown table is another server's section. Any other unknown key is kept, to be reported.
    return {
        key: value
        for key, value in sent.items()
        if value is not None and (key in Settings.model_fields or not isinstance(value, dict))
    }
