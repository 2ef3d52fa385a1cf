"""A person who retypes known text, in an editor that indents new lines and may close brackets."""

import random
import re
import time
from pathlib import Path
from typing import NamedTuple

from benchmarks.tools import Tool

_PAIRS = {"(": ")", "[": "]", "{": "}", '"': '"', "'": "'"}
_KEY = re.compile(r"\n[ \t]*|.")


class Task(NamedTuple):
    """`text` is to be typed between `before` and `after`."""

    file: Path
    before: str
    text: str
    after: str


class Typist:
    """Opens the task's file in the tool. The benchmark decides when to ask, wait and accept."""

    def __init__(
        self,
        tool: Tool,
        task: Task,
        *,
        closes_brackets: bool = True,
        typo_chance: float = 0.04,
        seed: int = 0,
    ) -> None:
        self._tool, self._task, self._random = tool, task, random.Random(seed)
        self._closes_brackets, self._typo_chance = closes_brackets, typo_chance
        self.done = 0
        """How many characters of the task have been typed."""
        self.typo = ""
        """A wrong letter, which the next key deletes."""
        self._closers = ""
        self.start_clock()
        tool.open(task.file, task.before + task.after, self._cursor)

    @property
    def remaining(self) -> str:
        return self._task.text[self.done :]

    @property
    def seconds_since_key(self) -> float:
        return time.perf_counter() - self._key_time

    def start_clock(self) -> None:
        self._key_time = time.perf_counter()

    def ask(self) -> None:
        _, before, text, after = self._task
        self._tool.ask(before + text[: self.done] + self.typo + self._closers + after, self._cursor)

    def read(self, within: float | None = None) -> str:
        """Raises `TimeoutError` if no reply comes `within` that many seconds of the last key."""
        return self._tool.suggestion(within and max(0.0, within - self.seconds_since_key))

    def rest(self, seconds: float) -> None:
        """Sleeps until that long after the last key."""
        time.sleep(max(0.0, seconds - self.seconds_since_key))

    def press(self) -> str:
        """Presses the next key, a wrong one or Backspace. Returns what it adds of the task."""
        key, cursor = _KEY.findall(self.remaining)[0], self._cursor
        if self.typo:
            self.typo = ""
            self._replace(cursor - 1, cursor, "")
        elif key.isalpha() and self._random.random() < self._typo_chance:
            self.typo = self._random.choice([letter for letter in "etaoinsr" if letter != key])
            self._replace(cursor, cursor, self.typo)
        else:
            return self.accept(key)
        return ""

    def accept(self, text: str) -> str:
        """Enters the start of what remains, with one key. Returns it."""
        cursor, old = self._cursor, self._closers
        for character in text:
            self.done += 1
            if self._closers.startswith(character):
                self._closers = self._closers[1:]
            elif self._editor_closes(character):
                self._closers = _PAIRS[character] + self._closers
        if not self.remaining:
            self._closers = ""
        new = text + self._closers
        while old and old[-1:] == new[-1:]:
            old, new = old[:-1], new[:-1]
        self._replace(cursor, cursor + len(old), new)
        return text

    @property
    def _cursor(self) -> int:
        return len(self._task.before) + self.done + len(self.typo)

    def _editor_closes(self, key: str) -> bool:
        """Editors close nothing inside a string, nor an apostrophe."""
        if not self._closes_brackets or key not in _PAIRS or self._closers[:1] in ("'", '"'):
            return False
        is_apostrophe = key == "'" and self._task.text[: self.done - 1][-2:].isalpha()
        return not is_apostrophe and _PAIRS[key] in self.remaining

    def _replace(self, start: int, end: int, text: str) -> None:
        self.start_clock()
        self._tool.replace(start, end, text)
