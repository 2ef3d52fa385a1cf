"""The small changes between two versions of a file."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rapidfuzz.distance import LCSseq, Levenshtein, Postfix, Prefix

from repofill_index.files.rules import reason_from_text
from repofill_index.history.comments import code_lines
from repofill_index.languages import code_patterns
from repofill_index.languages.scanner import literal_in
from repofill_index.languages.syntax import SyntaxSnapshot
from repofill_index.redaction.secrets import FILLER, redact
from repofill_index.syntax.excerpts import heads_above

# A larger change is a piece of new work, which nobody will need again elsewhere.
MAX_REMOVED_LINES = 3
MAX_ADDED_LINES = 4
CONTEXT_LINES = 2
# Longer lines are data.
MAX_LINE_CHARS = 240
# A file with more small changes than this was rewritten, or they repeat each other.
MAX_HUNKS_A_FILE = 12
# Comparing takes time and memory by the product of the two versions' differing parts.
MAX_COMPARED_LINES = 12_000
# Lines that are this alike are one line edited, rather than one removed and another added.
_MIN_EDITED_SIMILARITY = 0.5

_LAYOUT = re.compile(r"\s+|[,;](?=\s*(?:[)\]}]|$))", re.MULTILINE)

Lines = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Hunk:
    """Code alone: a past commit's comments speak of their own place."""

    line: int
    """How many lines of the old version come before it."""
    above: Lines
    before: Lines
    after: Lines
    below: Lines
    heads: Lines = ()
    """The lines further up that open its blocks, or the string that `above` starts in."""


def small_hunks(path: str, old: str, new: str) -> list[Hunk]:
    """Those that change more than layout, comments or the list of imports, and touch no secret."""
    if reason_from_text(old) or reason_from_text(new):
        return []
    old_lines, new_lines = (code_lines(path, text.removesuffix("\n")) for text in (old, new))
    old_code, new_code = ([line.code for line in lines] for lines in (old_lines, new_lines))
    runs = [
        (start, before, after)
        for start, before, after in changed_runs(old_code, new_code)
        if _is_small(before, after)
        and without_layout(before) != without_layout(after)
        and not _only_adds_or_removes_imports(before, after)
    ]
    if not runs:
        return []
    # Whole files are judged, since what marks a secret may lie far from it, or in one version only.
    secret_lines = _secret_lines(path, old) | _secret_lines(path, new)
    secret = {
        line.code
        for line in (old_lines + new_lines if secret_lines else ())
        if line.code and not secret_lines.isdisjoint(line.text.split("\n"))
    }

    def context(lines: Sequence[str]) -> Lines:
        return tuple("" if line in secret or len(line) > MAX_LINE_CHARS else line for line in lines)

    syntax = SyntaxSnapshot(path, "\n".join(old_code))

    def heads(row: int) -> Lines:
        string = literal_in(syntax.open_at(sum(map(len, old_code[:row])) + row))
        if string is None:
            return context(heads_above(old_code, row))
        row = syntax.text.count("\n", 0, string.start)
        return context([*heads_above(old_code, row), old_code[row]])

    return [
        Hunk(
            old_lines[start].start if before else old_lines[start - 1].end if start else 0,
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
    """The same for two texts that differ only in what a formatter may change."""
    return _LAYOUT.sub("", "\n".join(lines)).replace("'", '"')


def without_whitespace(lines: Sequence[str]) -> str:
    """The same for two texts that differ only in white space."""
    return "".join("".join(lines).split())


def changed_runs(old: list[str], new: list[str]) -> Iterator[tuple[int, Lines, Lines]]:
    """Neighbouring lines that were each edited by themselves are taken one by one."""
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
    """An import comes or goes for the sake of code that is elsewhere."""
    return not (before and after) and all(
        map(code_patterns.IMPORT_LINE.match, filter(str.strip, before + after))
    )


def _secret_lines(path: str, text: str) -> set[str]:
    """Also those that were blanked because their encoding is unknown."""
    blanked = redact(text, path)
    if FILLER not in blanked:
        return set()
    pairs = zip(text.split("\n"), blanked.split("\n"), strict=True)
    return {line for line, shown in pairs if FILLER in shown}
