"""Places in a repository's Python files at which to try each feature, in a fixed random order."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random

QUERIES = (
    "wait longer after each failed attempt",
    "delete a directory",
    "parse a date",
    "convert a number to a string",
    "check whether two objects are equal",
    "write a message to the log",
    "sort items by a key",
    "raise an error for a wrong argument",
)

_MEMBER_ACCESS = re.compile(r"(?m)^[ \t]+[\w =(]*[a-z]\.(?=[a-z_])")
_CALL_STATEMENT = re.compile(r"(?m)^[ \t]+(?=\w[\w .=]*\(.*\)$)")
_SINGLE_IMPORT = re.compile(r"(?m)^(?:from [\w.]+ )?import (\w+)\n")
_TOP_DEFINITION = re.compile(r"(?m)^(?:def|class) ([A-Za-z]\w{3,})")
_CALL_WITH_ONE_ARGUMENT = re.compile(r"\.([a-z]\w+)\(\w+(?=\))")
# Two calls are changed as examples, and one at least must be left.
_MIN_REPEATED_CALLS = 3


@dataclass(frozen=True, slots=True)
class Place:
    file: Path
    text: str
    """What the editor holds."""
    offset: int
    name: str = ""

    @property
    def line(self) -> int:
        """From 1."""
        return self.text.count("\n", 0, self.offset) + 1

    @property
    def column(self) -> int:
        """From 0."""
        return self.offset - self.text.rfind("\n", 0, self.offset) - 1

    def without_rest_of_line(self) -> "Place":
        below = self.text[self.offset :].partition("\n")[2]
        return Place(self.file, f"{self.text[: self.offset]}\n{below}", self.offset, self.name)


class Cases:
    def __init__(self, root: Path) -> None:
        files = sorted(root.rglob("*.py"))
        self._texts = {file: file.read_text("utf-8", "replace") for file in files}

    def member_accesses(self) -> Iterator[Place]:
        """Just after a dot, with the line as it is saved."""
        for file, text, found in self._matches(_MEMBER_ACCESS):
            yield Place(file, text, found.end())

    def call_statements(self) -> Iterator[Place]:
        for file, text, found in self._matches(_CALL_STATEMENT):
            yield Place(file, text, found.end())

    def missing_imports(self) -> Iterator[Place]:
        """An import is taken out, and the cursor stands within the name's last use."""
        for file, text, found in self._matches(_SINGLE_IMPORT):
            name, rest = found[1], text[: found.start()] + text[found.end() :]
            if uses := list(re.finditer(rf"(?m)^[\w =(]*?\b({name})[.(]", rest)):
                yield Place(file, rest, uses[-1].start(1) + 1, name).without_rest_of_line()

    def shared_definitions(self) -> Iterator[Place]:
        """At the name of a function or class that is defined once, and named in another file."""
        matches = self._matches(_TOP_DEFINITION)
        definitions = Counter(found[1] for _, _, found in matches)
        for file, text, found in matches:
            name, others = found[1], (each for each in self._texts.values() if each is not text)
            if definitions[name] == 1 and any(f"{name}(" in other for other in others):
                yield Place(file, text, found.start(1), name)

    def repeated_calls(self) -> Iterator[tuple[Place, Place]]:
        """The ends of the argument in a file's first two calls of one method."""
        seen: set[str] = set()
        for file, text, found in self._matches(_CALL_WITH_ONE_ARGUMENT):
            name = found[1]
            ends = [
                call.end() for call in _CALL_WITH_ONE_ARGUMENT.finditer(text) if call[1] == name
            ]
            if name not in seen and len(ends) >= _MIN_REPEATED_CALLS:
                seen.add(name)
                yield Place(file, text, ends[0], name), Place(file, text, ends[1], name)

    def _matches(self, pattern: re.Pattern[str]) -> list[tuple[Path, str, re.Match[str]]]:
        texts = self._texts.items()
        matches = [(file, text, found) for file, text in texts for found in pattern.finditer(text)]
        Random(0).shuffle(matches)
        return matches
