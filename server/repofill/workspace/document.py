"""An open file, and the folder that gives it context. Both belong to the event loop."""

import asyncio
from collections import deque
from dataclasses import dataclass, field, replace
from pathlib import Path

from repofill.model.source import is_remote
from repofill.settings import Settings
from repofill.workspace.cursor import Cursor, Visit
from repofill.workspace.recent_edits import RecentEdits
from repofill.workspace.redactor import Redactor, is_at_secret
from repofill.workspace.snapshot import Snapshot
from repofill_index.api.files import DiffFilter, Refusal, SkipReason, TextKind, Use
from repofill_index.api.history import History
from repofill_index.api.languages import SyntaxSnapshot
from repofill_index.api.repository import Repository
from repofill_index.api.view import IndexView

_RECENT_FILES = 4
# A longer line is data, and would be slow to read at every key. Prose stays far below this.
_MAX_LINE_CHARS = 20_000


class Project:
    def __init__(self, repository: Repository, embedding_model: str = "auto") -> None:
        self.repository = repository
        self.history = History(repository, embedding_model)
        self.edits = RecentEdits()
        self.visits: deque[Visit] = deque(maxlen=_RECENT_FILES)

    @property
    def index(self) -> IndexView:
        """A view of the files in which something may be suggested."""
        return IndexView(self.repository, Use.SUGGEST)

    def close(self) -> None:
        self.history.close()
        self.repository.close()

    def visit(self, visit: Visit) -> None:
        others = [other for other in self.visits if other.path != visit.path]
        self.visits = deque([*others, visit], maxlen=_RECENT_FILES)


@dataclass(eq=False)
class Document:
    project: Project
    path: str
    language: str
    text: str
    settings: Settings
    file: Path | None = None
    """The path that the user opened, which may be a link or lie outside the project."""
    kind: TextKind = TextKind.FILE
    cells_above: str = ""
    """In a notebook, the code of the earlier cells."""
    _redactor: Redactor = field(default_factory=Redactor)
    _syntax: SyntaxSnapshot | None = None

    @property
    def location(self) -> str:
        return Path("/", self.file).as_posix() if self.file else self.path

    @property
    def is_in_a_folder(self) -> bool:
        return self.project.repository.root is not None

    def cursor_at(self, offset: int) -> Cursor:
        """The cursor for an offset. In a notebook, its text starts with the cells above."""
        return Cursor(self.path, self.cells_above + self.text, len(self.cells_above) + offset)

    def disabled_reason(self, cursor: Cursor | None = None) -> Refusal | None:
        """Why nothing is suggested here, if that is so."""
        refusal = self._reason_against(Use.SUGGEST, self.text)
        if refusal and refusal.reason is SkipReason.SECRET:
            # A private key in a diff rules out only its own hunks.
            refusal = self._reason_against(Use.SUGGEST, self._without_hunks(Use.SUGGEST, self.text))
        if not refusal and cursor and cursor.line_end - cursor.line_start > _MAX_LINE_CHARS:
            detail = f"the cursor's line has more than {_MAX_LINE_CHARS:,} characters"
            return Refusal(SkipReason.MINIFIED, detail)
        return refusal

    async def withheld_reason(self) -> Refusal | None:
        """Why the model isn't given this file, if the model is a remote one."""
        if not is_remote(self.settings.model):
            return None
        text = self.cells_above + self.text
        return await asyncio.to_thread(
            lambda: self._reason_against(Use.SEND, self._without_hunks(Use.SEND, text))
        )

    async def snapshot(self, cursor: Cursor) -> Snapshot:
        """Takes a redacted snapshot, once the index has the other buffers' latest text."""
        repository, visits = self.project.repository, tuple(self.project.visits)
        location, language, settings = self.location, self.language, self.settings
        previous = self._syntax

        def take() -> Snapshot:
            repository.sync(but=cursor.path)
            redacted = self._redactor.redacted(self._readable(cursor, settings))
            syntax = SyntaxSnapshot(cursor.path, redacted.text, previous)
            index = IndexView(repository, Use.INDEX)
            return Snapshot(
                index, location, self.kind, language, settings, visits, redacted, syntax
            )

        snapshot = await asyncio.to_thread(take)
        self._syntax = snapshot.syntax
        return snapshot

    def _readable(self, cursor: Cursor, settings: Settings) -> Cursor:
        """The cursor with the diff hunks blanked that the model may not read.

        Inside such a hunk, or in a file that is withheld anyway, the n-gram model answers instead,
        and may read more. `Snapshot.reason_against` then keeps a remote model out.
        """
        if is_remote(settings.model):
            sendable = replace(cursor, text=self._without_hunks(Use.SEND, cursor.text))
            if sendable == cursor:
                return cursor
            if not (is_at_secret(sendable) or self._reason_against(Use.SEND, sendable.text)):
                return sendable
        return replace(cursor, text=self._without_hunks(Use.SUGGEST, cursor.text))

    def _without_hunks(self, use: Use, text: str) -> str:
        policy = self.project.repository.policy
        return DiffFilter(policy, use, self.location, self.kind).blanked(text)

    def _reason_against(self, use: Use, text: str) -> Refusal | None:
        return self.project.repository.policy.reason_against(
            use, self.location, text=text, language=self.language, kind=self.kind
        )


def withheld_sentence(name: str, refusal: Refusal) -> str:
    return f"{name} is not sent to the model's server, because {refusal.detail.rstrip('.')}."
