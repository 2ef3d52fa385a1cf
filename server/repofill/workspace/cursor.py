"""A place in a file."""

import re
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Cursor:
    path: str
    text: str
    offset: int

    @property
    def line(self) -> int:
        """The cursor's line number, counted from 1."""
        return self.text.count("\n", 0, self.offset) + 1

    @property
    def line_start(self) -> int:
        return self.text.rfind("\n", 0, self.offset) + 1

    @property
    def line_end(self) -> int:
        end = self.text.find("\n", self.offset)
        return len(self.text) if end < 0 else end

    @property
    def head(self) -> str:
        """The line up to the cursor."""
        return self.text[self.line_start : self.offset]

    @property
    def tail(self) -> str:
        """The line from the cursor on."""
        return self.text[self.offset : self.line_end]

    @property
    def tail_only_closes(self) -> bool:
        """Whether only closers, such as editors insert by themselves, follow the cursor."""
        return not self.tail.strip(" \t)]}\"'`;,:")

    def lines_above(self, count: int) -> list[str]:
        """The nearest lines before the cursor's that aren't blank, in the file's order."""
        lines: list[str] = []
        end = self.line_start - 1
        while end >= 0 and len(lines) < count:
            start = self.text.rfind("\n", 0, end) + 1
            if (line := self.text[start:end]).strip():
                lines.append(line)
            end = start - 1
        return lines[::-1]

    def after_typing(self, typed: str) -> "Cursor":
        text = self.text[: self.offset] + typed + self.text[self.offset :]
        return Cursor(self.path, text, self.offset + len(typed))


@dataclass(frozen=True, slots=True)
class Visit:
    """Somewhere that the user has looked or typed."""

    path: str
    line: int


def last_word(text: str) -> str:
    """The word that ends the text. Empty if it ends with anything else."""
    return re.split(r"\W", text)[-1]
