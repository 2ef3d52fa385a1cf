"""One wish for a suggestion: an editor's request, or a key that is about to bring one."""

import asyncio
from dataclasses import dataclass, field

from repofill.context.cursor import Cursor
from repofill.suggest.suggestion import Suggestion, Usage
from repofill.workspace.document import Document


@dataclass(frozen=True, slots=True)
class Question:
    document: Document
    cursor: Cursor
    manual: bool
    deadline: float
    """On the monotonic clock. From then on, a fair answer is better than a later one."""
    usage: Usage
    answer: asyncio.Future[list[Suggestion]] = field(default_factory=asyncio.Future)
