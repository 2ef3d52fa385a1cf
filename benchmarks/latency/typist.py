"""A person retyping known text in an editor that closes brackets and indents new lines."""

import random
from dataclasses import dataclass

_PAIRS = {"(": ")", "[": "]", "{": "}", '"': '"', "'": "'"}


@dataclass(frozen=True, slots=True)
class Edit:
    start: int
    end: int
    text: str


class Typist:
    """The file is `before`, what has been typed of `target`, the editor's closers, and `after`."""

    def __init__(
        self, before: str, target: str, after: str, seed: int, typo_chance: float = 0.04
    ) -> None:
        self._before, self._target, self._after = before, target, after
        self._random = random.Random(seed)
        self._typo_chance = typo_chance
        self.done = 0
        self.keys = 0
        self._typo = ""
        self._closers = ""

    @property
    def text(self) -> str:
        typed = self._target[: self.done] + self._typo
        return self._before + typed + self._closers + self._after

    @property
    def cursor(self) -> int:
        return len(self._before) + self.done + len(self._typo)

    @property
    def remaining(self) -> str:
        return self._target[self.done :]

    @property
    def mistyped(self) -> bool:
        return bool(self._typo)

    def press(self) -> Edit:
        """One key: the next character, a wrong one, Backspace or Enter."""
        old, at = self.text, self.cursor
        key = self.remaining[0]
        if self._typo:
            self._typo = ""
            return Edit(at - 1, at, "")
        if key.isalpha() and self._random.random() < self._typo_chance:
            self.keys += 1
            self._typo = self._random.choice([c for c in "etaoinsr" if c != key])
            return Edit(at, at, self._typo)
        if key == "\n":
            self.done += 1 + len(self.remaining[1:]) - len(self.remaining[1:].lstrip(" \t"))
        else:
            self._type(key)
        return self._edit_from(old, at)

    def accept(self, characters: int) -> Edit:
        """Takes that many characters of the target from a suggestion."""
        old, at = self.text, self.cursor
        for key in self.remaining[:characters]:
            self._type(key)
        return self._edit_from(old, at)

    def _type(self, key: str) -> None:
        self.done += 1
        if self._closers.startswith(key):
            self._closers = self._closers[1:]
        elif key in _PAIRS and self._will_close(key):
            self._closers = _PAIRS[key] + self._closers

    def _will_close(self, key: str) -> bool:
        """Editors close nothing inside a string, nor an apostrophe."""
        in_string = self._closers[:1] in ("'", '"')
        apostrophe = key == "'" and self._target[: self.done - 1][-2:].isalpha()
        return not in_string and not apostrophe and _PAIRS[key] in self.remaining

    def _edit_from(self, old: str, at: int) -> Edit:
        self.keys += 1
        if not self.remaining:
            self._closers = ""
        new = self.text
        kept = 0
        while kept < min(len(old), len(new)) - at and old[-1 - kept] == new[-1 - kept]:
            kept += 1
        return Edit(at, len(old) - kept, new[at : len(new) - kept])
