"""A person who retypes known text, in an editor that indents new lines and closes brackets."""

import random
import re
import time
from pathlib import Path
from typing import NamedTuple

from benchmarks.tools import Offer, Tool

_PAIRS = {"(": ")", "[": "]", "{": "}"}
_BRACKET_OR_STRING = re.compile(r"""[()\[\]{}]|(?<!\w\w)'(?:\\.|[^'\n])*'|"(?:\\.|[^"\n])*\"""")
_KEY = re.compile(r"\n[ \t]*|.")


class Task(NamedTuple):
    """`text` is to be typed between `before` and `after`."""

    file: Path
    before: str
    text: str
    after: str


def key_at(text: str, offset: int) -> str:
    """What one key types there: a character, or a line break with its indentation."""
    found = _KEY.match(text, offset)
    return found[0] if found else ""


class Typist:
    """Opens the task's file in the tool. The benchmark decides when to ask, wait and accept."""

    def __init__(self, tool: Tool, task: Task, *, typo_chance: float = 0.04, seed: int = 0) -> None:
        self._tool, self._task, self._random = tool, task, random.Random(seed)
        self._typo_chance = typo_chance
        self.done = 0
        """How many characters of the task have been typed."""
        self.typo = ""
        """A wrong letter, which the next key deletes."""
        self._closer_of = _pairs_in(task.text)
        self._closed: list[int] = []
        """The offsets of the openers that the editor has closed."""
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
        typed = before + text[: self.done] + self.typo
        self._tool.ask(typed + self._closers(self.done) + after, self._cursor)

    def read(self, within: float | None = None) -> Offer:
        """Raises `TimeoutError` if no reply comes `within` that many seconds of the last key."""
        return self._tool.suggestion(within and max(0.0, within - self.seconds_since_key))

    def rest(self, seconds: float) -> None:
        """Sleeps until that long after the last key."""
        time.sleep(max(0.0, seconds - self.seconds_since_key))

    def gained_by(self, offer: Offer) -> str:
        """The part of the task that accepting would type. Empty if it would leave anything else."""
        after, closers = self._task.after, self._closers(self.done)
        size = len(offer.text) - max(0, offer.replaced_chars - len(closers))
        wanted = self.remaining[:size] + self._closers(self.done + size) + after
        result = offer.text + (closers + after)[offer.replaced_chars :]
        return self.remaining[:size] if result == wanted else ""

    def press(self) -> None:
        """Presses the next key, a wrong one or Backspace."""
        key, cursor = key_at(self._task.text, self.done), self._cursor
        if self.typo:
            self.typo = ""
            self._replace(cursor - 1, cursor, "")
        elif key.isalpha() and self._random.random() < self._typo_chance:
            self.typo = self._random.choice([letter for letter in "etaoinsr" if letter != key])
            self._replace(cursor, cursor, self.typo)
        else:
            # Editors close nothing in front of a word.
            following = self._closers(self.done) + self._task.after[:1]
            if self.done in self._closer_of and not re.match(r"\w", following):
                self._closed.append(self.done)
            self.enter(key)

    def enter(self, text: str) -> None:
        """Enters the start of what remains, as one change. The editor closes none of it."""
        cursor, old = self._cursor, self._closers(self.done)
        self.done += len(text)
        new = text + self._closers(self.done)
        if new == old:
            old = new = ""
        while old and old[-1:] == new[-1:] and len(new) > len(text):
            old, new = old[:-1], new[:-1]
        self._replace(cursor, cursor + len(old), new)

    @property
    def _cursor(self) -> int:
        return len(self._task.before) + self.done + len(self.typo)

    def _closers(self, done: int) -> str:
        """What the editor has put after the cursor, once `done` characters are typed."""
        text, found = self._task.text, ""
        for opener in (each for each in self._closed if each < done):
            closer = self._closer_of[opener]
            lead = text[text.rfind("\n", 0, closer) : closer]
            # Enter after an opener moves its closer to a line of its own.
            has_own_line = lead.isspace() and "\n" in text[opener:done]
            start = closer - len(lead) * has_own_line
            found = text[max(start, done) : closer + 1] + found
        return found

    def _replace(self, start: int, end: int, text: str) -> None:
        self.start_clock()
        self._tool.replace(start, end, text)


def _pairs_in(text: str) -> dict[int, int]:
    """The offset of each opening bracket's or quote's closer. Those in strings don't count."""
    pairs: dict[int, int] = {}
    openers: list[int] = []
    for found in _BRACKET_OR_STRING.finditer(text):
        if len(found[0]) > 1:
            pairs[found.start()] = found.end() - 1
        elif found[0] in _PAIRS:
            openers.append(found.start())
        elif openers and _PAIRS[text[openers[-1]]] == found[0]:
            pairs[openers.pop()] = found.start()
    return pairs
