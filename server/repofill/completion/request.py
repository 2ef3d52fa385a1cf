"""A request for suggestions, and the reply to it."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field

from repofill.completion.cache import CachedCompletion, CacheKey, CompletionCache
from repofill.completion.confidence.feedback import Feedback
from repofill.completion.confidence.gate import Gate
from repofill.completion.continuation import Continuation
from repofill.completion.deadline import now
from repofill.completion.postprocess.position import Position
from repofill.completion.suggestion import Answer, Suggestion, Usage
from repofill.prompt.candidate import Snippet
from repofill.workspace.cursor import Cursor
from repofill.workspace.document import Document


@dataclass(frozen=True, slots=True)
class CompletionRequest:
    """A request from an editor, or one that a key starts because the editor is about to ask."""

    document: Document
    cursor: Cursor
    manual: bool
    earliest: float
    """The time before which no new ghost text appears."""
    deadline: float
    """The time from which a fair answer now is worth more than a better one later."""
    usage: Usage
    result: asyncio.Future[list[Suggestion]] = field(default_factory=asyncio.Future)

    def give_up(self) -> None:
        """Replies with nothing, unless there has been a reply."""
        if not self.result.done():
            self.result.set_result([])


@dataclass(frozen=True, slots=True)
class Responder:
    """Replies to one request, and tells the cache and the feedback what was shown."""

    request: CompletionRequest
    cache: CompletionCache
    position: Position
    gate: Gate | None
    cache_key: CacheKey
    feedback: Feedback

    def note_predicted(self, continuation: Continuation) -> None:
        if self.gate:
            self.feedback.note_predicted(self.gate, self.request.cursor, continuation)

    def reply(self, answers: Sequence[Answer], snippets: tuple[Snippet, ...] = ()) -> None:
        cursor = self.position.cursor
        self.send([CachedCompletion(cursor, each, self.cache_key, snippets) for each in answers])

    def send(self, completions: Sequence[CachedCompletion]) -> None:
        request, cache, first = self.request, self.cache, completions[0]
        if request.result.done():
            # An early reply has been sent, so this one is kept in case the editor asks again.
            if first.answer.text:
                cache.prepare(first)
            return
        found = [suggestion for each in completions if (suggestion := each.at(self.position))]
        if found:
            request.usage.source = found[0].source
        if self.gate and found and not cache.is_showing(first):
            self.feedback.note_shown(self.gate, request.cursor, found[0], now())
        cache.show(first)
        # Of several suggestions with the same edit, the first is kept.
        request.result.set_result(list({s.edit: s for s in reversed(found)}.values())[::-1])
