"""Finds the small changes between two versions of a file."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from rapidfuzz.distance import LCSseq, Levenshtein, Postfix, Prefix

from repofill_index.files.rules import reason_from_text
from repofill_index.history.comments import CodeLines, code_lines
from repofill_index.languages import code_patterns
from repofill_index.languages.scanner import literal_in
from repofill_index.languages.syntax import SyntaxSnapshot
from repofill_index.redaction.secrets import FILLER, redact
from repofill_index.syntax.excerpts import heads_above

# The size of the largest hunk that counts as a fix. A larger one is new work, and won't recur.
MAX_REMOVED_LINES = 3
MAX_ADDED_LINES = 4
CONTEXT_LINES = 2
# A hunk with a longer line is skipped, since such lines are data.
MAX_LINE_CHARS = 240
# The most hunks taken from one file. More mean a rewrite, or the same change repeated.
MAX_HUNKS_A_FILE = 12
# Versions that differ over more lines are skipped, because the diff's cost is quadratic.
MAX_COMPARED_LINES = 12_000
# Two lines this similar count as one edited line, and not as one removed and one added.
_MIN_EDITED_SIMILARITY = 0.5
# The version before one commit is the version after an earlier one, which is often read soon.
_CACHED_VERSIONS = 64

_LAYOUT = re.compile(r"\s+|[,;](?=\s*(?:[)\]}]|$))", re.MULTILINE)

Lines = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Hunk:
    """A small change with its context. Comments are removed, as they apply only in place."""

    line: int
    """The hunk's first row in the old version, counted from 0."""
    above: Lines
    before: Lines
    after: Lines
    below: Lines
    heads: Lines = ()
    """The lines further up that open the hunk's blocks, or the string that `above` starts in."""


def small_hunks(path: str, old: str, new: str) -> list[Hunk]:
    """The small hunks that change more than layout, comments or imports, and touch no secret."""
    if reason_from_text(old) or reason_from_text(new):
        return []
    old_lines, new_lines = (CodeLines(path, text.removesuffix("\n")) for text in (old, new))
    old_code, new_code = old_lines.code, new_lines.code
    runs = [
        (start, before, after)
        for start, before, after in changed_runs(old_code, new_code)
        if _is_small(before, after)
        and without_layout(before) != without_layout(after)
        and not _only_adds_or_removes_imports(before, after)
    ]
    if not runs:
        return []
    # Look for secrets in both whole files: what marks one may be far from it, or in one version.
    secret_lines = _secret_lines(path, old) | _secret_lines(path, new)
    secret = {
        line.code
        for text in ((old, new) if secret_lines else ())
        for line in code_lines(path, text.removesuffix("\n"))
        if line.code and not secret_lines.isdisjoint(line.text.split("\n"))
    }

    def context(lines: Sequence[str]) -> Lines:
        return tuple("" if line in secret or len(line) > MAX_LINE_CHARS else line for line in lines)

    def lines_above(row: int, removed: Lines) -> int:
        if removed:
            return old_lines.source_rows(row).start
        return old_lines.source_rows(row - 1).stop if row else 0

    def heads(row: int) -> Lines:
        first = old_lines.section_start(row) if row else 0
        above = "\n".join([*old_code[first:row], ""])
        string = literal_in(SyntaxSnapshot(path, above).open_at(len(above)))
        if string is None:
            return context(heads_above(old_code, row))
        row = first + above.count("\n", 0, string.start)
        return context([*heads_above(old_code, row), old_code[row]])

    return [
        Hunk(
            lines_above(start, before),
            context(old_code[max(0, start - CONTEXT_LINES) : start]),
            before,
            after,
            context(old_code[start + len(before) :][:CONTEXT_LINES]),
            heads(max(0, start - CONTEXT_LINES)),
        )
        for start, before, after in runs[:MAX_HUNKS_A_FILE]
        if secret.isdisjoint(before + after)
    ]


def without_layout(lines: Sequence[str]) -> str:
    """Normalizes lines, so that texts are equal if they differ only in formatting."""
    return _LAYOUT.sub("", "\n".join(lines)).replace("'", '"')


def without_whitespace(lines: Sequence[str]) -> str:
    """Normalizes lines, so that texts are equal if they differ only in white space."""
    return "".join("".join(lines).split())


def changed_runs(old: list[str], new: list[str]) -> Iterator[tuple[int, Lines, Lines]]:
    """Each change as (old row, old lines, new lines). Adjacent edited lines come one by one."""
    numbers: dict[str, int] = {}
    first, second = ([numbers.setdefault(line, len(numbers)) for line in v] for v in (old, new))
    shared = Prefix.similarity(first, second) + Postfix.similarity(first, second)
    if max(len(old), len(new)) - shared > MAX_COMPARED_LINES:
        return
    old_start = new_start = 0
    for block in LCSseq.editops(first, second).as_matching_blocks():
        before, after = tuple(old[old_start : block.a]), tuple(new[new_start : block.b])
        if len(before) == len(after) and all(map(_are_alike, before, after)):
            for offset, (line, edited) in enumerate(zip(before, after, strict=True)):
                yield old_start + offset, (line,), (edited,)
        else:
            yield old_start, before, after
        old_start, new_start = block.a + block.size, block.b + block.size


def _are_alike(line: str, other: str) -> bool:
    line, other = (text.strip()[:MAX_LINE_CHARS] for text in (line, other))
    return Levenshtein.normalized_similarity(line, other) >= _MIN_EDITED_SIMILARITY


def _is_small(before: Lines, after: Lines) -> bool:
    is_few = len(before) <= MAX_REMOVED_LINES and len(after) <= MAX_ADDED_LINES
    return is_few and all(len(line) <= MAX_LINE_CHARS for line in before + after)


def _only_adds_or_removes_imports(before: Lines, after: Lines) -> bool:
    """Whether a hunk only adds or removes imports, which merely follows other changes."""
    lines = filter(str.strip, before + after)
    return not (before and after) and all(map(code_patterns.IMPORT_LINE.match, lines))


@lru_cache(_CACHED_VERSIONS)
def _secret_lines(path: str, text: str) -> set[str]:
    """The lines that redaction changes: those with a secret, or with an unknown encoding."""
    blanked = redact(text, path)
    if FILLER not in blanked:
        return set()
    pairs = zip(text.split("\n"), blanked.split("\n"), strict=True)
    return {line for line, shown in pairs if FILLER in shown}
