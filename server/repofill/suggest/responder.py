"""Replying to one question, and keeping what was said for later keys and for calibration."""

from collections.abc import Sequence
from dataclasses import dataclass

from repofill.context.candidate import Snippet
from repofill.suggest.confidence.feedback import Feedback
from repofill.suggest.confidence.gate import Gate
from repofill.suggest.continuation import Continuation
from repofill.suggest.document_state import DocumentState
from repofill.suggest.fitting.position import Position
from repofill.suggest.question import Question
from repofill.suggest.suggestion import Answer, CachedCompletion


@dataclass(frozen=True, slots=True)
class Responder:
    question: Question
    state: DocumentState
    position: Position
    gate: Gate | None
    basis: object
    feedback: Feedback

    def note_predicted(self, continuation: Continuation) -> None:
        if self.gate:
            self.feedback.note_predicted(self.gate, self.question.cursor, continuation)

    def reply(self, answers: Sequence[Answer], snippets: tuple[Snippet, ...] = ()) -> None:
        cursor = self.position.cursor
        self.send([CachedCompletion(cursor, each, self.basis, snippets) for each in answers])

    def send(self, completions: Sequence[CachedCompletion]) -> None:
        question, state, first = self.question, self.state, completions[0]
        if question.answer.done():
            # An early reply has gone, and this one is for an editor that asks again.
            if first.answer.text:
                state.completions.prepare(first)
            return
        found = [suggestion for each in completions if (suggestion := each.at(self.position))]
        if found:
            question.usage.source = found[0].source
        if self.gate and found and not state.completions.is_showing(first):
            self.feedback.note_shown(self.gate, question.cursor, found[0].edit.text)
        state.completions.show(first)
        state.in_use = first.snippets
        question.answer.set_result(list({s.edit: s for s in reversed(found)}.values())[::-1])
