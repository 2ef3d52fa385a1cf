"""All that one request may know of a document."""

from dataclasses import dataclass, replace

from repofill.model.engine import Engine
from repofill.settings import Settings
from repofill.workspace.cursor import Cursor, Visit
from repofill.workspace.recent_edits import RecentEdit
from repofill_index.api.files import DiffFilter, Refusal, TextKind, Use
from repofill_index.api.languages import SyntaxSnapshot, editor_id_of
from repofill_index.api.repository import Repository


@dataclass(frozen=True, slots=True)
class Snapshot:
    """Immutable and already redacted, so any thread may read it and any model be given it."""

    repository: Repository
    location: str
    kind: TextKind
    language: str
    settings: Settings
    visits: tuple[Visit, ...]
    cursor: Cursor
    syntax: SyntaxSnapshot
    """Of the cursor's text."""
    edits: tuple[RecentEdit, ...]
    removal: RecentEdit | None
    """These two are not redacted, and serve only to rule text out."""

    def at(self, cursor: Cursor) -> "Snapshot":
        """For a cursor that has been worked out from this one."""
        syntax = SyntaxSnapshot(cursor.path, cursor.text, self.syntax)
        return replace(self, cursor=cursor, syntax=syntax)

    def reason_against(self, engine: Engine) -> Refusal | None:
        """Why the engine may not read this. For a remote one, it may run git."""
        policy, use, text = self.repository.policy, _use_by(engine), self.cursor.text
        refusal = policy.reason_against(
            use, self.location, text=text, language=self.language, kind=self.kind
        )
        return refusal or DiffFilter(policy, use, self.location, self.kind).reason_against(text)

    def may_quote(self, engine: Engine | None, path: str) -> bool:
        """Whether another file of the project may be in this one's prompt."""
        use = _use_by(engine)
        # A language that is switched off is still read on this machine.
        return self.repository.allows(use, path, editor_id_of(path) if use is Use.SEND else None)


def _use_by(engine: Engine | None) -> Use:
    return Use.SEND if engine and engine.info.remote else Use.SUGGEST
