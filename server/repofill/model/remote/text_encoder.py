"""Prompts for servers that take text, and would find special tokens anywhere in it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from repofill.model.formats import SUFFIX_FIELD, Format, Marker, Prompt, joined, spell
from repofill.model.remote.api import Healed
from repofill.model.tokenizing import estimate_tokens

# A zero-width space. It goes into a special token's spelling in users' text, and out of answers.
SEPARATOR = "\u200b"
# The places inside anything that is spelled like the special tokens of a known model.
INSIDE_ANY_SPECIAL = re.compile(
    r"""(?<=<)(?= [|｜\[] | /?(?: \w{1,40}[_▁][\w▁]{2,40} | fim-\w+ | PRE|SUF|MID|EOT | unused\d+
        | s|unk|pad|[be]os|mask|sep|cls|think|filename|reponame )> )
      | (?<=\[)(?= /?[A-Z][A-Z_]{2,}\] | control_\d+\] )""",
    re.VERBOSE,
)
# Where tokenizers are likely to cut the text before the cursor: a part of a word with the blank or
# the marks before it, or else just marks, or a line break with its indentation, or blanks.
_LAST_TOKENS = re.compile(
    r"""(?: (?P<marks> [ ]?[!-/:-@\[-`{-~]{1,4} )? (?P<word> [ \t]?(?:[A-Z]?[a-z]+|[A-Z]+) )
        | [ ]?[!-/:-@\[-`{-~]{1,4} | \n+[ \t]* | [ \t] )\Z""",
    re.VERBOSE,
)
_MAX_HEALED_CHARS = 64


class Text(NamedTuple):
    prompt: str
    suffix: str | None
    """The text after the cursor, for a server that takes that apart from the prompt."""


class TextEncoder:
    def __init__(self, prompt_format: Format, inside_special: re.Pattern[str]) -> None:
        self.format, self._inside_special = prompt_format, inside_special

    def count(self, prompts: Sequence[Prompt]) -> list[int]:
        return [
            sum(1 if isinstance(part, Marker) else estimate_tokens(part) for part in prompt)
            for prompt in prompts
        ]

    def encode(self, prompt: Prompt) -> Healed[Prompt]:
        [size], last = self.count([prompt]), prompt[-1]
        # A service that takes a suffix is made for cursors inside a token.
        if isinstance(last, Marker) or self.format is SUFFIX_FIELD:
            return Healed(prompt, (), size)
        # At least one character stays, since servers take an empty prompt for something else.
        found = _LAST_TOKENS.search(last, max(len(prompt) == 1, len(last) - _MAX_HEALED_CHARS))
        if found is None:
            return Healed(prompt, (), size)
        pending = [found["marks"], found["word"]] if found["marks"] else [found[0]]
        return Healed((*prompt[:-1], last[: found.start()]), pending, size)

    def extend(self, prompt: Prompt, text: str) -> Prompt:
        before, after = self._at_cursor(prompt)
        return (*before, text, *after)

    def spell(self, prompt: Prompt) -> Text:
        before, after = self._at_cursor(prompt)
        return Text(self._spelled(before), self._spelled(after[1:]) if after else None)

    def _at_cursor(self, prompt: Prompt) -> tuple[Prompt, Prompt]:
        divider = Marker(*SUFFIX_FIELD.markers)
        place = prompt.index(divider) if self.format is SUFFIX_FIELD and divider in prompt else None
        return (prompt, ()) if place is None else (prompt[:place], prompt[place:])

    def _spelled(self, prompt: Prompt) -> str:
        # Adjacent texts are joined first, since a spelling may span them.
        escaped = tuple(
            part if isinstance(part, Marker) else self._inside_special.sub(SEPARATOR, part)
            for part in joined(prompt)
        )
        return spell(escaped).encode(errors="replace").decode()
