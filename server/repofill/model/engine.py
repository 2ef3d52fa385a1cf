"""The `Engine` interface, through which the rest of repofill uses a model."""

from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from repofill.model.formats import Format, Prompt

KEPT_SLOTS = 5


class Engine(Protocol):
    """A loaded model. If a generation is abandoned, the tokens read so far stay cached."""

    @property
    def info(self) -> "ModelInfo": ...

    def count_tokens(self, prompts: Sequence[Prompt]) -> list[int]:
        """Counts each prompt's tokens. Blocks, but never waits for a generation. Thread-safe."""
        ...

    def generate(self, generation: "Generation") -> AsyncGenerator["Step", None]:
        """Generates lazily: each step that is awaited does one short slice of work."""
        ...


class EngineError(Exception):
    """The model cannot answer. The message is one line for the user."""

    retry_seconds = 0.0
    """How long a server has asked to be left alone."""


class EngineUnavailable(EngineError):
    """llama.cpp itself is missing or can't run here, whatever the model."""


@dataclass(frozen=True, slots=True)
class ModelInfo:
    name: str
    format: Format
    window: int
    """The context window: how many tokens of prompt and answer fit together."""
    offloaded: bool
    seconds_per_token: float
    """The measured time to process one prompt token. Updated only after a large change."""
    steers: bool = True
    """Whether the engine supports `Generation.steering`."""
    remote: bool = False
    """Whether prompts leave this machine."""
    is_metered: bool = False
    """Whether each request may cost money, so that nothing is asked for in advance."""
    reuses_cache: bool = True
    """Whether a keystroke costs less than reading the whole prompt again."""


@dataclass(frozen=True, slots=True)
class Steering:
    """Texts, such as member names, that the answer should start with, up to a word boundary."""

    endings: frozenset[str]
    strict: bool
    """Whether only the `endings` are allowed, rather than merely favoured."""
    last_resorts: frozenset[str] = frozenset()
    """The `endings` that the model is never steered to, but may choose by itself."""


class NextWord(NamedTuple):
    text: str
    probability: float


@dataclass(frozen=True, slots=True)
class Hint:
    """The n-gram model's predictions of what follows the answer so far."""

    next_words: tuple[NextWord, ...] = ()
    """Alternatives for the next word, which are mixed into the model's probabilities."""
    draft: tuple[NextWord, ...] = ()
    """A sequence of words that the model may verify in one batch (speculative decoding)."""


@dataclass(frozen=True, slots=True)
class Generation:
    prompt: Prompt
    max_tokens: int
    """The most tokens to generate. With 0, the prompt is only read into the KV cache."""
    cache: str = ""
    """The key of the KV cache slot to use. The last `KEPT_SLOTS` slots are kept."""
    steering: Steering | None = None
    avoid: str | None = None
    """Text that the answer's first piece must not be, to get an alternative suggestion."""
    hint_for: Callable[[str], Awaitable[Hint]] | None = None
    """Called before each step with the text generated so far, to get that step's hint."""


@dataclass(frozen=True, slots=True)
class Piece:
    """What one token adds to the answer: whole characters, and possibly none."""

    text: str
    probability: float
    """The token's probability given the text before it. Steering never raises it."""
    starts: tuple[float, ...] = ()
    """The probability of each prefix of `text`, from one character on. Empty if unknown."""


@dataclass(frozen=True, slots=True)
class Step:
    """One slice of work: part of the prompt read, or one token chosen."""

    prompt_tokens: int
    evaluated: int = 0
    """Prompt tokens that this step had to run through the model."""
    piece: Piece | None = None
    ended: bool = False
    """The model itself ended the text with this piece."""
