"""What is offered to the user, the keys that it saves, and what it cost."""

import re
from dataclasses import dataclass
from typing import Literal

from repofill.completion.postprocess.edit import Edit

Source = Literal["model", "repository"]

_INDENTATION = re.compile(r"\n[ \t]+")


def keys_for(text: str) -> int:
    """The keys needed to type the text by hand, in an editor that indents new lines."""
    return len(_INDENTATION.sub("\n", text))


def keys_saved_by(text: str) -> int:
    """The keys that accepting the text saves, after the one key for accepting."""
    return max(0, keys_for(text) - 1)


@dataclass(frozen=True, slots=True)
class Answer:
    """The part of a continuation that is to be shown."""

    text: str
    confidence: float
    source: Source
    ends_line: bool
    """The answer reaches the end of its line."""


NO_ANSWER = Answer("", 0.0, "repository", ends_line=False)


@dataclass(frozen=True, slots=True)
class Suggestion:
    """An answer, or the rest of one, as an edit at the cursor."""

    edit: Edit
    source: Source
    confidence: float


@dataclass(slots=True)
class Usage:
    """What one request has cost, since the keystroke that it follows."""

    prompt_tokens: int = 0
    evaluated_tokens: int = 0
    generated_tokens: int = 0
    milliseconds: float = 0.0
    source: Source = "repository"
