"""Turns a continuation into the answer that is shown. This blocks for some milliseconds."""

from dataclasses import dataclass

from repofill.completion.confidence.gate import Gate
from repofill.completion.continuation import Continuation
from repofill.completion.outdated import Outdated
from repofill.completion.postprocess.brackets import ScannedText
from repofill.completion.postprocess.cuts import joint_with_tail, places_to_cut
from repofill.completion.postprocess.edit import fit_to_line
from repofill.completion.postprocess.filters import apply_filters
from repofill.completion.postprocess.position import Position
from repofill.completion.postprocess.syntax_check import adds_syntax_error
from repofill.completion.postprocess.trimming import (
    finish,
    finish_start,
    has_ended,
    showable,
    without_markers,
)
from repofill.completion.steering import Steerer
from repofill.completion.suggestion import NO_ANSWER, Answer
from repofill.workspace.redactor import spells_secret

# How many of the gate's cuts are tried, best first, until one fits the code.
_TRIED_CUTS = 4


@dataclass(frozen=True, slots=True)
class Postprocessor:
    """Postprocesses the text of the model or of the n-grams, for one cursor."""

    position: Position
    steerer: Steerer
    outdated: Outdated
    gate: Gate | None
    """Decides how much text is likely enough to show. With None, all of it is shown."""

    def answer(self, continuation: Continuation) -> Answer:
        return self._answer(self.outdated.update(continuation))

    def is_hopeless(self, continuation: Continuation) -> bool:
        """Whether a source may stop, since more text could hardly pass the gate."""
        return self.gate is not None and self.gate.is_hopeless(continuation)

    def is_enough(self, generated: Continuation) -> bool:
        """Whether the model may stop."""
        return (
            generated.is_whole
            or self.is_hopeless(generated)
            or has_ended(self.position, generated.text)
        )

    def adds_nothing(self, continuation: Continuation) -> bool:
        """Whether the source ended without any text, as it does where nothing is missing."""
        rest = showable(self.position, continuation)
        return rest.is_whole and not rest.text.strip()

    def ends_in_marker(self, continuation: Continuation) -> bool:
        """Whether the text ends in a whole or partial prompt marker, and so can't be continued."""
        return without_markers(self.position, continuation).text != continuation.text

    def _answer(self, continuation: Continuation) -> Answer:
        raw, continuation = continuation, showable(self.position, continuation)
        if self.gate and not (continuation.text or raw.model_chars):
            # A line is never repeated whole, but its sibling starts the same.
            first_line = raw.text.partition("\n")[0].rstrip()
            continuation = showable(self.position, raw.up_to(max(0, len(first_line) - 1)))
        if self.gate:
            answer = self._gated_answer(continuation, self.gate)
        else:
            text = finish(self.position, continuation.text, whole=continuation.is_whole)
            answer = _answer_with(continuation, text, None)
        # Without a gate the model's text needs no check, since it was steered as it came.
        is_reviewed = self.gate is None and continuation.model_chars
        start = None if is_reviewed else self.steerer.invented_member(answer.text)
        if start is not None:
            return self._answer(continuation.up_to(min(start, len(continuation.text) - 1)))
        # U+FFFD stands for bytes that could not be decoded, and is never wanted in code.
        if "\ufffd" in answer.text or spells_secret(self.position.cursor, answer.text):
            return NO_ANSWER
        return NO_ANSWER if self.gate and self._breaks_syntax(answer) else answer

    def _gated_answer(self, continuation: Continuation, gate: Gate) -> Answer:
        raw = continuation.text
        filtered = apply_filters(self.position, raw)
        joint = joint_with_tail(self.position, continuation)
        ends = places_to_cut(self.position, continuation, joint)
        for _ in range(_TRIED_CUTS):
            if (cut := gate.best_cut(continuation, ends)) is None:
                break
            ends.remove(end := cut.end)
            if end == joint or (continuation.is_whole and not raw[end:].strip()):
                text = finish(self.position, raw, whole=True)
            else:
                text = finish_start(self.position, raw[:end], raw[end:])
            # The cut must agree with the filtered whole text, in which a filter may see a bad
            # start. One that was trimmed is no longer worth what the gate took it for.
            is_before_code = not self.position.cursor.tail_only_closes
            inserted = fit_to_line(self.position, text).text if is_before_code else text
            is_whole = continuation.end_of(inserted) >= len(raw[:end].rstrip())
            if text.strip() and is_whole and filtered.startswith(text):
                return _answer_with(continuation, text, cut.chance)
        return NO_ANSWER

    def _breaks_syntax(self, answer: Answer) -> bool:
        """Whether an answer adds a syntax error. For part of a line, only brackets are checked."""
        position, text = self.position, answer.text
        scanned = ScannedText(position, text)
        if any(not c.frame and text[c.start] in ")]" for c in scanned.outer_closers):
            return not position.language.is_prose
        if not (text and answer.ends_line) or scanned.left_open():
            return False
        return adds_syntax_error(position, fit_to_line(position, text))


def _answer_with(continuation: Continuation, text: str, chance: float | None) -> Answer:
    """An answer for a filtered prefix of the continuation. `chance` defaults to the source's."""
    if not text.strip():
        return NO_ANSWER
    end = continuation.end_of(text)
    rest = continuation.text[end:] + "\n" * continuation.is_whole
    return Answer(
        text,
        continuation.chances[end - 1] if chance is None else chance,
        "model" if continuation.model_chars else "repository",
        rest.lstrip(" \t\r").startswith("\n"),
    )
