"""An open file, and the folder that gives it context."""

from collections import deque
from dataclasses import dataclass, field

from repofill.context.candidate import Snippet
from repofill.context.cursor import Cursor
from repofill.context.gathering import Place
from repofill.context.sticky import Context
from repofill.model.engine import Engine
from repofill.settings import Settings
from repofill.suggest.position import Position
from repofill.suggest.prompting import Prompter
from repofill.suggest.suggestion import Offer
from repofill_index.history.history import History
from repofill_index.repository import Repository
from repofill_index.workspace.rules import MAX_FILE_BYTES, SkipReason, is_secret, reason_from_text

_RECENT_FILES = 4
# Ten times a long paragraph. A longer line is data, and would be read again at every key.
_MAX_LINE_CHARS = 20_000


@dataclass(slots=True)
class Project:
    repository: Repository
    settings: Settings
    recent: deque[Place] = field(default_factory=lambda: deque(maxlen=_RECENT_FILES))
    history: History = field(init=False)

    def __post_init__(self) -> None:
        self.history = History(self.repository, self.settings.embedding_model)

    def close(self) -> None:
        self.history.close()
        self.repository.close()

    def visit(self, place: Place) -> None:
        others = [other for other in self.recent if other.path != place.path]
        self.recent = deque([*others, place], maxlen=_RECENT_FILES)


@dataclass(slots=True, eq=False)
class Document:
    project: Project
    path: str
    language: str
    text: str
    secret: bool = False
    """By its full path, which may say more than the part within the project."""
    excluded: bool = False
    """Also where the index gives another reason, or knows it by another name."""
    prompter: Prompter | None = None
    context: Context | None = None
    """What the model answers from."""
    cached_context: Context | None = None
    """The last one that it read to the end, for as long as it is likely to keep it."""
    next_context: Context | None = None
    """A better one, which takes over once the model has read it in the pauses."""
    offers: list[Offer] = field(default_factory=list)
    """The last one that was shown, and then those that were prepared since."""
    in_use: tuple[Snippet, ...] = ()
    """What the last one that was shown was made from."""

    def state(self, engine: Engine) -> object:
        """All that an answer depends on outside this file."""
        return engine, self.project.settings, self.project.repository.generation

    def offer_for(self, position: Position, engine: Engine) -> Offer | None:
        """One that answers here with no model work. What the user is typing along comes first."""
        cursor = position.cursor
        offers = [offer for offer in self.offers if offer.state == self.state(engine)]
        here = [offer for offer in reversed(offers) if offer.cursor == cursor]
        along = [offer for offer in offers if offer.at(position) or offer.is_spent_at(cursor)]
        return next(iter(here + along), None)

    def prepare(self, offer: Offer) -> None:
        others = [other for other in self.offers[1:] if other.cursor != offer.cursor]
        self.offers[1:] = [*others[-1:], offer]

    def draft(self, cursor: Cursor) -> str:
        """What the model has said follows the cursor."""
        return next((rest for offer in self.offers if (rest := offer.rest_at(cursor))), "")

    def may_use(self, engine: Engine) -> bool:
        """What is kept out of version control isn't for a shared server either."""
        repository = self.project.repository
        return not engine.traits.remote or repository.skip_reason(self.path) != SkipReason.IGNORED

    def refusal(self, cursor: Cursor | None = None) -> str | None:
        """Why nothing is suggested here, if that is so."""
        return self.prohibition() or self.obstacle(cursor)

    def prohibition(self) -> str | None:
        """A refusal that lies in the file's name or in the settings."""
        if self.secret or is_secret(self.path):
            return "files like this one hold secrets"
        if self.excluded or self.project.repository.skip_reason(self.path) is SkipReason.EXCLUDED:
            return "the `exclude` setting covers it"
        if not self.project.settings.enabled_for(self.language):
            return "the `enabled` setting is off"
        return None

    def obstacle(self, cursor: Cursor | None) -> str | None:
        """A refusal that lies in the text, and so may come as a surprise."""
        if len(self.text) > MAX_FILE_BYTES:
            return f"it has more than {MAX_FILE_BYTES:,} characters"
        if reason_from_text(self.text) is SkipReason.SECRET:
            return "it holds a private key"
        if cursor is not None and cursor.line_end - cursor.line_start > _MAX_LINE_CHARS:
            return f"the cursor's line has more than {_MAX_LINE_CHARS:,} characters"
        return None
