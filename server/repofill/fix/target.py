"""The code that is to be fixed, and the tests that any patch to it must pass."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from repofill.fix.code import Code
from repofill.fix.receivers import renames_own_method
from repofill.fix.restoring import restore
from repofill_index.api.files import LineEdit
from repofill_index.api.history import (
    CONTEXT_LINES,
    LINE_BREAK,
    MAX_REMOVED_LINES,
    SourceLine,
    imported_names,
    indentation_step,
    margin_of,
    source_lines,
    squeezed,
)
from repofill_index.api.languages import (
    Scopes,
    count_syntax_errors,
    detect_language,
    parsed_language,
)

# A larger selection doesn't say what is wrong.
MAX_SELECTED_LINES = 20
# Matching takes time by the tokens of a line. Mined lines are shorter still.
MAX_MATCHED_LINE_CHARS = 400
# More than that in a few lines is a table of data, where everything matches everything.
MAX_WINDOW_TOKENS = 600

# Compiling holds up every other thread, for a tenth of a second at this size.
_MAX_COMPILED_CHARS = 150_000
# Few functions are longer.
_MAX_BLOCK_LINES = 100


@dataclass(frozen=True)
class Target:
    """Patches are found for `code`, which is the file without comments, so none can hide a fix.

    Every line number is one of `code`, except in the fields and where a method says otherwise.
    `in_file` brings the comments back.
    """

    path: str
    text: str
    first: int
    last: int
    """Both lines are included, and count from 1."""
    message: str = ""
    """A diagnostic's, in one line."""

    @cached_property
    def lines(self) -> list[str]:
        return [line.code for line in self._code_lines]

    @cached_property
    def code(self) -> str:
        return "\n".join(self.lines)

    @cached_property
    def span(self) -> range:
        """The indexes of the selected lines in `lines`."""
        return self._span_of(self.first, self.last)

    @property
    def selected(self) -> list[str]:
        return self.lines[self.span.start : self.span.stop]

    @property
    def is_fixable(self) -> bool:
        selected = self.selected
        is_small = len(selected) <= MAX_SELECTED_LINES
        is_plain = all(len(line) <= MAX_MATCHED_LINE_CHARS for line in selected)
        if not (is_small and is_plain and squeezed(selected)):
            return False
        return len(self.window.texts) <= MAX_WINDOW_TOKENS

    @property
    def window_start(self) -> int:
        """How many lines come before `window`."""
        return max(0, self.span.start + 1 - MAX_REMOVED_LINES - CONTEXT_LINES)

    @cached_property
    def window(self) -> Code:
        """All that a past fix and its surroundings could cover. Overlong lines are left blank."""
        end = self.span.stop + MAX_REMOVED_LINES + CONTEXT_LINES - 1
        lines = self.lines[self.window_start : end]
        return Code.of([line if len(line) <= MAX_MATCHED_LINE_CHARS else "" for line in lines])

    @cached_property
    def step(self) -> str:
        return indentation_step(self.code)

    @cached_property
    def imports(self) -> frozenset[str]:
        return imported_names(self.code)

    def edit_from(self, start: int, old: list[str], new: list[str]) -> LineEdit | None:
        """None if it would change only white space, or the old lines are not as they are here."""
        edit = LineEdit.between(start, old, new)
        removed = old[edit.start - start :][: edit.removed]
        is_here = removed == self.lines[edit.start : edit.start + edit.removed]
        return edit if is_here and squeezed(removed) != squeezed(edit.lines) else None

    def in_file(self, edit: LineEdit) -> LineEdit:
        """Turns an edit of `code` into one of `text`, which keeps the comments and the spacing."""
        if not edit.removed:
            # A comment on a line of its own belongs to the code below it, unless it heads the file.
            lines = self._code_lines
            start = lines[edit.start - 1].end if edit.start else lines[0].start
            return LineEdit(start, 0, edit.lines)
        start = self._code_lines[edit.start].start
        end = self._code_lines[edit.start + edit.removed - 1].end
        source = [line for line in self._source_lines if start <= line.start < end]
        return LineEdit(start, end - start, tuple(restore(source, edit.lines)))

    def stays_sound(self, edit: LineEdit) -> bool:
        """For an edit of `text`: it keeps every comment, and visibly breaks no syntax or call."""
        text = edit.applied_to(self.text)
        edited = Target(self.path, text, edit.start + 1, edit.start + len(edit.lines))
        if edited._comments != self._comments:
            return False
        if self._scopes is None:
            return True
        old = [self.lines[row] for row in self._span_of(edit.start + 1, edit.start + edit.removed)]
        if renames_own_method(self.path, self.code, old, edited.selected):
            return False
        language = detect_language(self.path)
        errors = count_syntax_errors(language, text)
        if errors and errors > self._syntax_errors:
            return False
        if language.compiles and len(edited.code) <= _MAX_COMPILED_CHARS:
            return language.compiles(text) or not language.compiles(self.text)
        if edited.code.count("await ") <= self.code.count("await "):
            return True
        return "async" in "".join(edited.selected) or self._scopes.may_await(edited.span.start)

    @property
    def is_prose(self) -> bool:
        """Whether it lies inside a string that has several lines, or has no code at all."""
        return not self.span or (self._scopes is not None and self._scopes.is_in_string(self.span))

    def line_at(self, place: int) -> int:
        """Of a token of `window`."""
        return self.window_start + self.window.texts[:place].count(LINE_BREAK)

    def rest_of_block(self, line: int) -> list[str]:
        """From that line to the end of its block, without blank ones."""
        lines = list(filter(str.strip, self.lines[line - 1 : line + _MAX_BLOCK_LINES]))
        margin = margin_of(lines[0]) if lines else ""
        return list(takewhile(lambda text: text.startswith(margin), lines))

    def mentions(self, name: str) -> bool:
        return name in self.code and (bool(_free(name).search(self.code)) or name in self.imports)

    def sees(self, name: str, line: int) -> bool:
        """Whether a variable occurs outside all functions, or by that line in one that holds it."""
        if self._scopes is None or name not in self.code:
            return self.mentions(name)
        pattern = _free(name)
        return any(
            self._scopes.is_visible(row, found.start(), from_row=line - 1)
            for row, text in enumerate(self.lines)
            if name in text and (found := pattern.search(text))
        )

    def _span_of(self, first: int, last: int) -> range:
        start = bisect_left(self._code_lines, first, key=lambda line: line.end)
        return range(start, bisect_left(self._code_lines, last, key=lambda line: line.start))

    @cached_property
    def _source_lines(self) -> list[SourceLine]:
        return source_lines(self.path, self.text)

    @cached_property
    def _code_lines(self) -> list[SourceLine]:
        return [line for line in self._source_lines if not line.is_comment]

    @cached_property
    def _comments(self) -> list[str]:
        return sorted(comment for line in self._source_lines for comment in line.comments)

    @cached_property
    def _syntax_errors(self) -> int:
        return count_syntax_errors(detect_language(self.path), self.text)

    @cached_property
    def _scopes(self) -> Scopes | None:
        language = parsed_language(self.path)
        return Scopes(language, self.code) if language else None


def _free(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w$.])(?<!->){re.escape(name)}(?![\w$])")
