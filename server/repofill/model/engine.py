"""What the rest of repofill may ask of a model."""

from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from repofill.model.formats import Format, Prompt

KEPT_SLOTS = 5


class Engine(Protocol):
    """A loaded model. Abandoning a call part-way keeps the work that it has done."""

    @property
    def info(self) -> "ModelInfo": ...

    def count_tokens(self, prompts: Sequence[Prompt]) -> list[int]:
        """Blocks, but never behind a generation. Safe from any thread."""
        ...

    def generate(self, generation: "Generation") -> AsyncGenerator["Step", None]:
        """Does one short slice of work for each step that is asked for."""
        ...


class EngineError(Exception):
    """The model cannot answer. The text is one line for the user."""


class EngineUnavailable(EngineError):
    """llama.cpp itself is missing or can't run here, whatever the model."""


@dataclass(frozen=True, slots=True)
class ModelInfo:
    name: str
    format: Format
    window: int
    """Tokens of prompt and answer that fit together."""
    offloaded: bool
    seconds_per_token: float
    """To read a prompt, as measured. It is updated only when it has changed a lot."""
    steers: bool = True
    """Whether it heeds `Generation.steering` and `Generation.hint_for`."""
    remote: bool = False
    """Whether prompts leave this machine."""
    reuses_cache: bool = True
    """Whether a keystroke costs less than reading the whole prompt again."""


@dataclass(frozen=True, slots=True)
class Steering:
    """Ways to go on from the end of the prompt. Each must be followed by a word's end."""

    endings: frozenset[str]
    strict: bool
    """Allow nothing else, rather than merely favouring these."""
    last_resorts: frozenset[str] = frozenset()
    """Those of the endings that the model is never led to, but may choose by itself."""


class NextWord(NamedTuple):
    text: str
    probability: float


@dataclass(frozen=True, slots=True)
class Hint:
    """What the repository expects after the answer so far."""

    next_words: tuple[NextWord, ...] = ()
    """Alternatives, which are mixed into the model's probabilities."""
    draft: tuple[NextWord, ...] = ()
    """One word after another, which the model may check in one batch."""


@dataclass(frozen=True, slots=True)
class Generation:
    prompt: Prompt
    max_tokens: int
    """With 0 the prompt is only read, ready for later."""
    cache: str = ""
    """Key of the KV-cache slot. The last `KEPT_SLOTS` are kept."""
    steering: Steering | None = None
    avoid: str | None = None
    """The answer's first piece is to be anything but this, which gives an alternative."""
    hint_for: Callable[[str], Awaitable[Hint]] | None = None
    """Called before each step, with what this generation has written."""


@dataclass(frozen=True, slots=True)
class Piece:
    """What one token adds to the answer: whole characters, and possibly none."""

    text: str
    probability: float
    """Given the text before it. Steering never raises it."""
    starts: tuple[float, ...] = ()
    """If known: for each start of the text, from one character on, the probability of that."""


@dataclass(frozen=True, slots=True)
class Step:
    """One slice of work: part of the prompt read, or one token chosen."""

    prompt_tokens: int
    evaluated: int = 0
    """Prompt tokens that this step had to run through the model."""
    piece: Piece | None = None
    ended: bool = False
    """The model itself ended the text with this piece."""
