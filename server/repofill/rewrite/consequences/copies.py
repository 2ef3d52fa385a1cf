"""A name changed in a block that was just pasted follows through that block, in any spelling."""

import re
from collections.abc import Iterator, Sequence

from repofill.rewrite.consequences.consequence import Consequence, edit_at
from repofill.rewrite.consequences.parsed_edit import ParsedEdit
from repofill.rewrite.replacement import Alignment, Replacement, Span
from repofill.rewrite.sites import UsageSite
from repofill.rewrite.spellings import distinct_parts, respellings, spellings_in, without_spelling
from repofill.rewrite.understand import is_half_typed
from repofill.rewrite.validator import Intent
from repofill_index.api.syntax import ParsedText, is_commented_out, is_keyword_at, word_pattern

_MAX_NAME_CHARS = 80


def adapted_copies(edit: ParsedEdit, earlier: Sequence[ParsedEdit]) -> Iterator[Consequence]:
    swaps = [
        (edit.old.text[slice(*old)].strip(), edit.new.text[slice(*new)].strip())
        for old, new in edit.changes
    ]
    if not swaps or not all(word.isidentifier() for swap in swaps for word in swap):
        return
    is_one_change = len({tuple(map(without_spelling, distinct_parts(each))) for each in swaps}) == 1
    is_code = not is_commented_out(edit.new, edit.changes[0][1][1] - 1)
    if is_one_change and is_code and (block := _pasted_block(edit, earlier)):
        yield AdaptedCopy(edit.new, block, edit.changes[0][1], *swaps[0])


def _pasted_block(edit: ParsedEdit, earlier: Sequence[ParsedEdit]) -> Span | None:
    """The pasted lines that the edit lies in, as they are after it."""
    at, text, block = edit.changes[0][1][0], edit.new.text, None
    pastes = (each for each in earlier if each.path == edit.path and not _is_move(each, earlier))
    for start, end in sorted(
        _followed(each.new.text, each.copied, text) for each in pastes if each.copied
    ):
        # Lines that were copied one after another make one block.
        if block and not text[block[1] : start].strip():
            block = block[0], max(end, block[1])
        elif not block or block[1] < at:
            block = start, end
    return block if block and block[0] <= at <= block[1] else _upper_twin(edit, earlier)


def _is_move(paste: ParsedEdit, earlier: Sequence[ParsedEdit]) -> bool:
    """Whether the pasted lines had been cut, and so are not a copy."""
    code = paste.new.text[slice(*paste.copied)].strip() if paste.copied else ""
    return any(each.old.text.count(code) > each.new.text.count(code) for each in earlier if code)


def _upper_twin(edit: ParsedEdit, earlier: Sequence[ParsedEdit]) -> Span | None:
    """Lines that were duplicated upwards can't be told from the same lines duplicated downwards."""
    paste = earlier[-1] if earlier else None
    if paste is None or paste.copied is None or paste.new.text != edit.old.text:
        return None
    (start, end), text = paste.copied, edit.old.text
    twin = start - (end - start) - 1, start - 1
    is_twin = twin[0] >= 0 and text[slice(*twin)] == text[start:end]
    return (
        _followed(text, twin, edit.new.text)
        if is_twin and twin[0] <= edit.changes[0][0][0] <= twin[1]
        else None
    )


def _followed(old: str, span: Span, new: str) -> Span:
    """Where a span is in a later text, with what has been changed inside it."""
    changes = Alignment(old, new).changes
    growth = [(was[1], now[1] - now[0] - (was[1] - was[0])) for was, now in changes]
    start = span[0] + sum(
        size for end, size in growth if end < span[0] or (end == span[0] and size < 0)
    )
    return start, span[1] + sum(size for end, size in growth if end <= span[1])


class AdaptedCopy(Consequence):
    kind, is_guess = "copy", True

    def __init__(self, file: ParsedText, block: Span, word: Span, old: str, new: str) -> None:
        self._old, self._new = distinct_parts([old, new])
        super().__init__(file.path, (self._old.lower(), block[0]))
        self._text, self._block, self._word, self._words = file.text, block, word, (old, new)

    def holds(self, own: ParsedText) -> bool:
        return Alignment(self._text, own.text).moved(*self._word) is not None

    def is_being_typed(self, text: str, offset: int) -> bool:
        start = text.find(self._words[1], self._word[0])
        return text == self._text and is_half_typed(*self._words, offset - start)

    @property
    def intent(self) -> Intent:
        """The copy may be for something that the user has yet to define or import."""
        return Intent(may_lack=frozenset({self._words[1]}), may_strand=True)

    def sites(self, file: ParsedText) -> Iterator[UsageSite]:
        text, block = file.text, _followed(self._text, self._block, file.text)
        done = list(spellings_in(text, self._new, *block))
        spans = [
            span
            for span in spellings_in(text, self._old, *block)
            if not any(start <= span[0] < end for start, end in done)
            if not is_keyword_at(file, *span)
        ]
        for each in respellings(text, spans, self._old, self._new):
            if not self._invents_callee(text, each):
                yield edit_at((each.start, each.end), each)

    def _invents_callee(self, text: str, change: Replacement) -> bool:
        """Whether a change makes up the name of a function from a part of the user's own."""
        head = re.search(r"\w*\Z", text[max(0, change.start - _MAX_NAME_CHARS) : change.start])
        tail = re.match(r"(\w*)\(", text[change.end : change.end + _MAX_NAME_CHARS])
        word = head[0] + change.text + tail[1] if head and tail else self._words[1]
        is_part = self._words != (self._old, self._new)
        return is_part and word != self._words[1] and not re.search(word_pattern(word), text)
