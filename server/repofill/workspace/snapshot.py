"""All that one request may know of a document."""

from dataclasses import dataclass, replace

from repofill.model.engine import Engine
from repofill.settings import Settings
from repofill.workspace.cursor import Cursor, Visit
from repofill_index.api.files import Refusal, TextKind, Use
from repofill_index.api.languages import SyntaxSnapshot
from repofill_index.api.view import IndexView


@dataclass(frozen=True, slots=True)
class Snapshot:
    """One document at one cursor, with all its text redacted. Any thread may read it."""

    index: IndexView
    """The files that may be read on this machine. Prompts are built from `index_for`."""
    location: str
    kind: TextKind
    language: str
    settings: Settings
    visits: tuple[Visit, ...]
    cursor: Cursor
    syntax: SyntaxSnapshot

    def after_typing(self, typed: str) -> "Snapshot":
        cursor = self.cursor.after_typing(typed)
        syntax = SyntaxSnapshot(cursor.path, cursor.text, self.syntax)
        return replace(self, cursor=cursor, syntax=syntax)

    def index_for(self, engine: Engine | None) -> IndexView:
        """The files that the engine may be shown."""
        return self.index.for_use(Use.SEND if engine and engine.info.remote else Use.SUGGEST)

    def reason_against(self, engine: Engine) -> Refusal | None:
        """Why the engine may not read this document. For a remote engine, it may run git."""
        index = self.index_for(engine)
        return index.refusal_of(self.location, self.cursor.text, self.language, self.kind)
