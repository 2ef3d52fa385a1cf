"""One settled edit, as the names that its lines had before and have now."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from repofill.rewrite.replacement import Alignment, Span, line_span, word_spans
from repofill.rewrite.sites import uses_within
from repofill_index.api.syntax import (
    Form,
    NameUse,
    ParsedText,
    UseKind,
    function_around,
    list_around,
)
from repofill_index.api.view import IndexView

# An edit with more changes is a formatter's work, or a replace-all that is already complete.
_MAX_CHANGES = 40
# Only the start of a longer change is read.
_MAX_READ_CHARS = 6_000
_MAX_NAME_CHARS = 80


class ParsedEdit:
    def __init__(
        self, index: IndexView, old: ParsedText, new: ParsedText, copied: Span | None
    ) -> None:
        self.copied = copied
        """The span of the lines that it pasted or duplicated, if it did."""
        self.index, self.path, self.old, self.new = index, new.path, old, new
        self.alignment = Alignment(old.text, new.text)
        changes = self.alignment.changes
        self.changes = changes if len(changes) <= _MAX_CHANGES else []
        """The span of each difference, in the old text and in the new."""

    @cached_property
    def before(self) -> list[NameUse]:
        """The names in the changed lines of the old text."""
        return self._uses(self.old, [span for span, _ in self.changes])

    @cached_property
    def after(self) -> list[NameUse]:
        return self._uses(self.new, [span for _, span in self.changes])

    @cached_property
    def written(self) -> list[NameUse]:
        """Those of `after` that the edit itself has written."""
        return _inside(self.after, [span for _, span in self.changes])

    @cached_property
    def removed(self) -> list[NameUse]:
        return _inside(self.before, [span for span, _ in self.changes])

    @cached_property
    def added(self) -> list[NameUse]:
        """The new declarations, without those inside them, and those that replace another."""
        return _only_in(self.written, self.removed)

    @cached_property
    def deleted(self) -> list[NameUse]:
        return _only_in(self.removed, self.written)

    @cached_property
    def kept(self) -> list[tuple[NameUse, NameUse]]:
        """The declarations in the changed lines that still have their names, before and after."""
        was = {_scoped_name(use): use for use in reversed(self.before) if use.declared}
        return [
            (was[name], use)
            for use in self.after
            if use.declared and (name := _scoped_name(use)) in was
        ]

    def _uses(self, file: ParsedText, changes: Sequence[Span]) -> list[NameUse]:
        text = file.text
        spans = [_trimmed(text, *each) for each in changes]
        spans += [name for each in changes for name in _heads(file, each[0])]
        found = uses_within(self.index.names, self.path, text, spans)
        return [use for use in found if use.kind is not UseKind.DOCUMENTATION]


def _trimmed(text: str, start: int, end: int) -> Span:
    """The lines that a change touches, not counting the blanks at its ends."""
    code = text[start:end]
    if code.strip():
        start, end = end - len(code.lstrip()), start + len(code.rstrip())
    return line_span(text, start, min(end, start + _MAX_READ_CHARS))


def _heads(file: ParsedText, offset: int) -> Iterator[Span]:
    """The names of the call and the function whose brackets or head hold an offset."""
    if (bracket := list_around(file, offset)) is not None:
        yield from word_spans(file.text, max(0, bracket - _MAX_NAME_CHARS), bracket)[-1:]
    function = function_around(file, offset)
    if function and function.name and offset <= function.head_end + 1:
        yield function.name


def _inside(uses: Sequence[NameUse], spans: Sequence[Span]) -> list[NameUse]:
    return [use for use in uses if any(start <= use.start < end for start, end in spans)]


def _scoped_name(use: NameUse) -> tuple[str, ...]:
    return use.declared.id.names if use.declared else ()


def _only_in(uses: Sequence[NameUse], others: Sequence[NameUse]) -> list[NameUse]:
    own, theirs = (
        {_scoped_name(use): use for use in reversed(side) if use.declared}
        for side in (uses, others)
    )
    new = own.keys() - theirs.keys()
    replaced = {(name[:-1], _form(theirs[name])) for name in theirs.keys() - own.keys()}
    found = (
        use
        for name, use in own.items()
        if name in new and (name[:-1], _form(use)) not in replaced
        if not any(name[:size] in new for size in range(1, len(name)))
    )
    return sorted(found, key=lambda use: use.start)


def _form(use: NameUse) -> Form | None:
    return use.declared.form if use.declared else None
