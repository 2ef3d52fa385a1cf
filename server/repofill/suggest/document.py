"""An open file, and the folder that gives it context."""

from collections import deque
from dataclasses import dataclass, field
from pathlib import Path

from repofill.context.candidate import Snippet
from repofill.context.cursor import Cursor
from repofill.context.gathering import Visit
from repofill.context.sticky import Context
from repofill.model.engine import Engine
from repofill.settings import Settings
from repofill.suggest.languages import language_of
from repofill.suggest.position import Position
from repofill.suggest.prompting import Prompter
from repofill.suggest.suggestion import CachedCompletion
from repofill_index.history.history import History
from repofill_index.repository import Repository
from repofill_index.workspace.policy import Refusal, Use
from repofill_index.workspace.rules import SkipReason

_RECENT_FILES = 4
# Ten times a long paragraph. A longer line is data, and would be read again at every key.
_MAX_LINE_CHARS = 20_000


class Project:
    def __init__(self, repository: Repository, embedding_model: str = "auto") -> None:
        self.repository = repository
        self.history = History(repository, embedding_model)
        self.recent: deque[Visit] = deque(maxlen=_RECENT_FILES)

    def close(self) -> None:
        self.history.close()
        self.repository.close()

    def visit(self, place: Visit) -> None:
        others = [other for other in self.recent if other.path != place.path]
        self.recent = deque([*others, place], maxlen=_RECENT_FILES)


@dataclass(slots=True, eq=False)
class Document:
    project: Project
    path: str
    language: str
    text: str
    settings: Settings
    file: Path | None = None
    """As the user opened it, which may say more than the path within the project."""
    prompter: Prompter | None = None
    context: Context | None = None
    """What the model answers from."""
    cached_context: Context | None = None
    """The last one that it read to the end, for as long as it is likely to keep it."""
    next_context: Context | None = None
    """A better one, which takes over once the model has read it in the pauses."""
    offers: list[CachedCompletion] = field(default_factory=list)
    """The last one that was shown, and then those that were prepared since."""
    in_use: tuple[Snippet, ...] = ()
    """What the last one that was shown was made from."""

    @property
    def location(self) -> str:
        return Path("/", self.file).as_posix() if self.file else self.path

    @property
    def is_in_a_folder(self) -> bool:
        return self.project.repository.root is not None

    def state(self, engine: Engine) -> object:
        """All that an answer depends on outside this file."""
        return engine, self.settings, self.project.repository.generation

    def offer_for(self, position: Position, engine: Engine) -> CachedCompletion | None:
        """One that answers here with no model work. What the user is typing along comes first."""
        cursor = position.cursor
        offers = [offer for offer in self.offers if offer.state == self.state(engine)]
        here = [offer for offer in reversed(offers) if offer.cursor == cursor]
        along = [offer for offer in offers if offer.at(position) or offer.is_spent_at(cursor)]
        return next(iter(here + along), None)

    def prepare(self, offer: CachedCompletion) -> None:
        others = [other for other in self.offers[1:] if other.cursor != offer.cursor]
        self.offers[1:] = [*others[-1:], offer]

    def draft(self, cursor: Cursor) -> str:
        """What the model has said follows the cursor."""
        return next((rest for offer in self.offers if (rest := offer.rest_at(cursor))), "")

    def disabled_reason(self, cursor: Cursor | None = None) -> Refusal | None:
        """Why nothing is suggested here, if that is so."""
        refusal = self._reason_against(Use.SUGGEST)
        if not refusal and cursor and cursor.line_end - cursor.line_start > _MAX_LINE_CHARS:
            detail = f"the cursor's line has more than {_MAX_LINE_CHARS:,} characters"
            return Refusal(SkipReason.MINIFIED, detail)
        return refusal

    def reason_against(self, engine: Engine) -> Refusal | None:
        """Why the engine may not read this. For a remote one, it may run git."""
        return self._reason_against(_use_by(engine))

    def may_quote(self, engine: Engine | None, path: str) -> bool:
        """Whether another file of the project may be in this one's prompt."""
        use = _use_by(engine)
        # A language that is switched off is still read on this machine.
        language = language_of(path) if use is Use.SEND else None
        return self.project.repository.allows(use, path, language)

    def _reason_against(self, use: Use) -> Refusal | None:
        policy = self.project.repository.policy
        return policy.reason_against(use, self.location, text=self.text, language=self.language)


def _use_by(engine: Engine | None) -> Use:
    return Use.SEND if engine and engine.info.remote else Use.SUGGEST
