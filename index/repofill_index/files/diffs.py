"""Finds the hunks of diffs in any text, and the file names that their headers give.

Patch libraries reject what this must read: half-typed, hand-edited, quoted and commented-out diffs.
In doubt a line counts as part of a hunk, since the result decides what is kept private.
"""

import codecs
import math
import os
import re
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

_DIFF_SUFFIXES = (".patch", ".diff", ".rej")

_HEADER = re.compile(
    r"""(?P<prefix> (?:[ \t]*+(?:[#>;]|//|JJ:|HG:))*+ [ \t]*+ )
    (?: (?P<command> diff\ - | Index:\ )
      | (?P<name> (?:---|\+\+\+|\*\*\*)\ (?!\d+(?:,\d+)?\ [-*]{4}$) )
      | (?P<unified> (?P<at>@@++)\ -\d+(?:,(?P<old>\d{1,9}))?(?:\ -[\d,]+)*+
                     \ \+\d+(?:,(?P<new>\d{1,9}))?\ @@++ )
      | (?P<context> \*{15}(?=\ |$) )
      | (?P<normal> \d+(?:,\d+)?[acd]\d+(?:,\d+)?$ )
      | (?P<binary> GIT\ binary\ patch$ ) )""",
    re.VERBOSE,
)
# Context and normal diff headers resemble underlines and numbers, so the next line must match too.
_SECOND_LINES = {"context": re.compile(r"\*\*\* \d"), "normal": re.compile(r"[<>](?: |$)")}
# Text with none of these has no diff, and isn't parsed. A row of stars alone is not a hint.
_DIFF_HINTS = tuple(
    map(re.compile, ("@@ -", r"\*\*\* \d", "GIT binary patch", " >8 ", r"\n(?<=\d\n)[<>] "))
)
# The line that ends a commit message: the scissors of Git and Mercurial, or Jujutsu's marker.
_END_OF_MESSAGE = re.compile(r"\S+ -{24} >8 -{24}$|JJ: ignore-rest$")
_NEXT_COMMIT = re.compile(r"(?:From|commit) [0-9a-f]{7,64}\b|# HG changeset patch")
_MAIL_FIELD = re.compile(r"(?:From|Subject|Author|Description): ")
_QUOTED_NAME = re.compile(r'"((?:[^"\\]|\\[abtnvfr"\\]|\\[0-3][0-7]{2})*+)"')
_AFTER_NAME = re.compile(r"\t| (?= |\d{4}-\d\d-\d\d )")


class DiffLine(NamedTuple):
    start: int
    """The line's offset in the text, after any comment or quote prefix."""
    marker: str
    """The diff marker at the start of the line, such as `+`."""
    text: str
    """The line without its marker, as it appears in the original file."""


@dataclass(slots=True)
class FileDiff:
    """All the hunks under one file header."""

    names: tuple[str, ...] = ()
    """The old and new file names, as written in the header. Empty if there is no header."""
    is_from_git: bool = False
    lines: list[DiffLine] = field(default_factory=list)

    def sides(self) -> list[list[DiffLine]]:
        """Two lists: the lines of the old version, and those of the new version."""
        return [
            [line for line in self.lines if others.isdisjoint(line.marker)]
            for others in (set("+>"), set("-<"))
        ]


def find_diffs(path: str, text: str) -> list[FileDiff]:
    is_diff = path.lower().endswith(_DIFF_SUFFIXES)
    if not (is_diff or any(hint.search(text) for hint in _DIFF_HINTS)):
        return []
    return [diff for diff in _DiffParser(text, is_diff).parse() if diff.lines]


@dataclass(slots=True)
class _OpenHunk:
    prefix: str = ""
    markers: str = " +-\\"
    width: int = 1
    """The number of characters in each line's marker."""
    old_left: float = 0
    new_left: float = 0

    @property
    def is_unfinished(self) -> bool:
        return self.old_left > 0 or self.new_left > 0

    def body_of(self, line: str) -> str | None:
        """The line without the hunk's comment or quote prefix. None if it lacks that prefix."""
        if line.startswith(self.prefix):
            return line[len(self.prefix) :]
        return "" if line.rstrip() == self.prefix.rstrip() else None

    def marker_of(self, body: str) -> str | None:
        """The line's diff marker. None if it has none, as in a word diff or a half-typed line."""
        marker = body[: self.width]
        return marker if set(marker) <= set(self.markers) or body.startswith("\\") else None

    def count(self, marker: str) -> None:
        if not marker.startswith("\\"):
            self.old_left -= "+" not in marker
            self.new_left -= "-" not in marker


class _DiffParser:
    def __init__(self, text: str, is_diff: bool) -> None:
        self._lines = text.split("\n")
        self._is_diff = is_diff
        """The whole text is a diff, so a hunk runs to the next header whatever its counts say."""
        self._in_message = False
        self._diffs = [FileDiff()]
        self._hunk: _OpenHunk | None = None

    def parse(self) -> list[FileDiff]:
        starts = accumulate((len(line) + 1 for line in self._lines), initial=0)
        for row, (line, start) in enumerate(zip(self._lines, starts, strict=False)):
            header = self._header_at(row)
            if self._hunk and self._ends_hunk(self._hunk, row, header):
                self._hunk = None
                if header is None:
                    self._diffs.append(FileDiff())
            if self._hunk is None:
                self._read_outside_hunk(row, start, header)
            elif names := self._names_at(row):
                # This is a new file header after wrong line counts, or changed lines that look like
                # one. The following lines get the names of both files.
                last = self._diffs[-1]
                self._add(self._hunk, line, start)
                self._diffs.append(FileDiff(last.names and last.names + names, last.is_from_git))
            else:
                self._add(self._hunk, line, start)
        return self._diffs

    def _ends_hunk(self, hunk: _OpenHunk, row: int, header: re.Match[str] | None) -> bool:
        line = self._lines[row]
        if header and header["prefix"] == hunk.prefix:
            return not header["name"] or bool(self._names_at(row) and not hunk.is_unfinished)
        if _NEXT_COMMIT.match(line) or _END_OF_MESSAGE.match(line):
            return True
        body = hunk.body_of(line)
        if body is None:
            return bool(header) or not hunk.is_unfinished
        if hunk.is_unfinished or hunk.marker_of(body) is not None:
            return False
        return bool(header) or not self._is_diff

    def _read_outside_hunk(self, row: int, start: int, header: re.Match[str] | None) -> None:
        line = self._lines[row]
        if header is None:
            if _END_OF_MESSAGE.match(line):
                self._is_diff, self._in_message = True, False
            elif _NEXT_COMMIT.match(line) or _MAIL_FIELD.match(line):
                self._in_message = True
            elif self._is_diff and not self._in_message and line.startswith((" ", "+", "-")):
                self._hunk = _OpenHunk()
                self._diffs.append(FileDiff())
                self._add(self._hunk, line, start)
        elif header["command"]:
            self._in_message = False
            is_from_git = line.startswith(("--git ", "--cc ", "--combined "), header.end() - 1)
            self._diffs.append(FileDiff(is_from_git=is_from_git))
        elif not header["name"]:
            self._hunk = _hunk_after(header)
            # A hunk header ends with a line of the file, such as the enclosing function's.
            if heading := line[header.end() :]:
                self._diffs[-1].lines.append(DiffLine(start + header.end(), "", heading))
        elif names := self._names_at(row):
            last = self._diffs[-1]
            self._diffs.append(FileDiff(names, last.is_from_git and not last.lines))

    def _add(self, hunk: _OpenHunk, line: str, start: int) -> None:
        if (body := hunk.body_of(line)) is not None:
            marker = hunk.marker_of(body) or ""
            hunk.count(marker)
            start += len(line) - len(body)
            self._diffs[-1].lines.append(DiffLine(start, marker, body[len(marker) :]))

    def _header_at(self, row: int) -> re.Match[str] | None:
        header = _HEADER.match(self._lines[row]) if row < len(self._lines) else None
        second = header and _SECOND_LINES.get(header.lastgroup or "")
        if header and second:
            following = "".join(self._lines[row + 1 : row + 2])
            return header if second.match(following.removeprefix(header["prefix"])) else None
        return header

    def _names_at(self, row: int) -> tuple[str, ...]:
        """The names in a `---`/`+++` pair at this row. Empty unless a hunk follows the pair."""
        old = self._header_at(row)
        if not (old and old["name"]):
            return ()
        new, hunk = self._header_at(row + 1), self._header_at(row + 2)
        if not (new and new["name"] and hunk and (hunk["unified"] or hunk["context"])):
            return ()
        if self._hunk and old["prefix"] != self._hunk.prefix:
            return ()
        names = (_file_name(each.string[each.end() :]) for each in (old, new))
        return tuple(name for name in names if name not in ("/dev/null", "nul"))


def _hunk_after(header: re.Match[str]) -> _OpenHunk:
    prefix = header["prefix"]
    if header["binary"]:
        return _OpenHunk(prefix, width=0, new_left=math.inf)
    if not header["unified"]:
        return _OpenHunk(prefix, " +-!*<>", width=2)
    # A merge's diff has a column for each parent, and only its new lines are simple to count.
    width = len(header["at"]) - 1
    old = int(header["old"] or 1) if width == 1 else 0
    return _OpenHunk(prefix, width=width, old_left=old, new_left=int(header["new"] or 1))


def _file_name(raw: str) -> str:
    """The name in a header line, without git's C-style quoting or a trailing timestamp."""
    if quoted := _QUOTED_NAME.match(raw):
        unescaped = codecs.decode(quoted[1].encode(errors="replace"), "unicode_escape")
        return os.fsdecode(unescaped.encode("latin-1"))
    return _AFTER_NAME.split(raw)[0].rstrip().replace("\\", "/")
