"""From a continuation to the answer that is shown. All of this blocks, for milliseconds."""

import re
from dataclasses import dataclass

from repofill.suggest.confidence.gate import MIN_CHARS, Gate
from repofill.suggest.continuation import Continuation
from repofill.suggest.fitting.brackets import ScannedText
from repofill.suggest.fitting.edit import fit_to_line
from repofill.suggest.fitting.position import Position
from repofill.suggest.fitting.syntax_check import adds_syntax_error
from repofill.suggest.fitting.trimming import finish, finish_start
from repofill.suggest.outdated import Outdated
from repofill.suggest.steering import Steerer
from repofill.suggest.suggestion import NO_ANSWER, Answer
from repofill.workspace.redaction import spells_secret

# Where the best cut doesn't fit the code, the next best are tried.
_TRIED_CUTS = 4


@dataclass(frozen=True, slots=True)
class Postprocessor:
    """For one cursor, and the text of either source."""

    position: Position
    steerer: Steerer
    outdated: Outdated
    gate: Gate | None
    """Without one, nothing is withheld for being unlikely."""
    ruled_out: str = ""
    """The rest of a suggestion that the user has passed over, which shows that it is wrong."""

    def answer(self, continuation: Continuation) -> Answer:
        continuation = self.outdated.mend(continuation)
        answer = self._likely(continuation, self.gate) if self.gate else self._all(continuation)
        # The model's members were checked as it wrote them, and with no gate that is enough.
        is_reviewed = self.gate is None and continuation.model_chars
        start = None if is_reviewed else self.steerer.invented_member(answer.text)
        if start is not None:
            return self.answer(continuation.up_to(min(start, len(continuation.text) - 1)))
        # An editor shows this character for what it could not decode.
        if "\ufffd" in answer.text or spells_secret(self.position.cursor, answer.text):
            return NO_ANSWER
        return NO_ANSWER if self.gate and self._breaks_syntax(answer) else answer

    def is_hopeless(self, continuation: Continuation) -> bool:
        """Whether a source may stop, since more text could hardly pass the gate."""
        return self.gate is not None and self.gate.is_hopeless(continuation)

    def _all(self, continuation: Continuation) -> Answer:
        text = finish(self.position, continuation.text, whole=continuation.is_whole)
        return _answer(continuation, text, None)

    def _likely(self, continuation: Continuation, gate: Gate) -> Answer:
        raw = continuation.text
        for end, chance, _ in gate.cuts(continuation, self.ruled_out)[:_TRIED_CUTS]:
            if continuation.is_whole and not raw[end:].strip():
                text = finish(self.position, raw, whole=True)
            else:
                text = finish_start(self.position, raw[:end], raw[end:])
            answer = _answer(continuation, text, chance)
            is_complete = answer.ends_line or len(text) < end
            if text.strip() and (len(text) >= MIN_CHARS or is_complete):
                return answer
        return NO_ANSWER

    def _breaks_syntax(self, answer: Answer) -> bool:
        """Of a part of a line, only the brackets can be judged."""
        position, text = self.position, answer.text
        scanned = ScannedText(position, text)
        if any(not c.frame and text[c.start] in ")]" for c in scanned.outer_closers):
            return not position.language.is_prose
        if not (text and answer.ends_line) or scanned.left_open():
            return False
        return adds_syntax_error(position, fit_to_line(position, text))


def _answer(continuation: Continuation, text: str, chance: float | None) -> Answer:
    """`text` is a filtered start of the continuation. With no `chance`, the source's own counts."""
    if not text.strip():
        return NO_ANSWER
    # Filters change white space and drop text at either end, and nothing else.
    raw, shown = continuation.text, "".join(text.split())
    visible = [place for place, character in enumerate(raw) if not character.isspace()]
    last = visible[min(len(visible), max(0, "".join(raw.split()).find(shown)) + len(shown)) - 1]
    rest = raw[last + 1 :] + "\n" * continuation.is_whole
    return Answer(
        text,
        continuation.chances[last] if chance is None else chance,
        "model" if continuation.model_chars else "repository",
        rest.lstrip(" \t\r").startswith("\n"),
        bool(re.match(r"\W", rest)),
    )
