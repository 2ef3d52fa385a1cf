"""Joins a context to a model: its tokenizer, its format and its size."""

import math
from collections.abc import Sequence
from dataclasses import replace

from rapidfuzz.distance import Prefix

from repofill.model.engine import Engine, ModelInfo
from repofill.model.formats import LEFT_TO_RIGHT, Excerpt, Format, Layout, Prompt, spell
from repofill.model.tokenizing import estimate_tokens
from repofill.prompt.budget import Budget
from repofill.prompt.sticky import Context
from repofill.settings import Settings

# Pairs of a model's seconds for each prompt token, and the factor on its `auto` budget. Each keeps
# a whole prompt to about ten seconds on a CPU, and about one with offload.
_SCALES = ((0.0003, 4.0), (0.0008, 2.0), (0.014, 1.0), (0.028, 0.5), (math.inf, 0.25))
# The tokens reserved for the repository's name, the file's path and the format's markers.
_FRAME_TOKENS = 96
# So many token counts are remembered, since most texts don't change between keys.
_MAX_REMEMBERED = 256


def slow_reason(info: ModelInfo, settings: Settings) -> str | None:
    """Why the model is slow and what would help, for the user. None if it is not slow."""
    if not info.reuses_cache:
        return (
            f"{info.name} is slow: it can't reuse its cache, so each key reads the whole prompt. "
            "Another `model` would be quicker."
        )
    if settings.context_tokens == "auto" and _auto_scale(info) < 1:
        return (
            f"{info.name} is slow here, so it is given less context. Choose a smaller `model` or "
            "a server's URL, or check `threads` and what else is running."
        )
    return None


def full_budget(info: ModelInfo | None, settings: Settings) -> Budget:
    budget = Budget()
    if info and settings.context_tokens == "auto":
        budget = budget.scaled(_auto_scale(info))
    if not (info and info.format.reads_suffix):
        budget = replace(budget, suffix=0)
    if settings.context_tokens != "auto":
        budget = replace(budget, snippets=settings.context_tokens)
    if info is None:
        return budget
    return budget.within(max(info.window // 2, info.window - settings.max_tokens) - _FRAME_TOKENS)


class Prompter:
    """Renders prompts and counts tokens for one file and model. With no model, it estimates."""

    def __init__(self, engine: Engine | None, repository: str, comment: str) -> None:
        self.engine = engine
        self.format: Format = engine.info.format if engine else LEFT_TO_RIGHT
        self._repository = repository
        self._comment = comment
        self._counts: dict[Prompt, int] = {}

    def budget_for(self, seconds: float, full: Budget) -> Budget:
        """The share of a budget that the model reads in that time."""
        assert self.engine is not None
        tokens = seconds / self.engine.info.seconds_per_token
        return replace(
            full.scaled(min(1.0, tokens / (full.total - full.middle))), middle=full.middle
        )

    def seconds_to_read(self, context: Context, after: Context | None) -> float:
        """The estimated time to read a context's prompt, if the model has read `after` before."""
        assert self.engine is not None
        text = spell(self.prompt(context))
        known = spell(self.prompt(after)) if after else ""
        return (
            estimate_tokens(text[Prefix.similarity(text, known) :])
            * self.engine.info.seconds_per_token
        )

    def prompt(self, context: Context, written: str = "") -> Prompt:
        """The prompt for a context, ending with `written`, the answer so far."""
        window = context.window
        layout = Layout(
            self._repository,
            tuple(Excerpt(snippet.path, snippet.text) for snippet in context.snippets),
            window.cursor.path,
            self._comment,
            window.prefix,
            window.middle + written,
            window.suffix,
        )
        return self.format.render(layout)

    def text(self, text: str) -> int:
        return self._count([(text,)])[0]

    def snippets(self, snippets: Sequence[tuple[str, str]]) -> list[int]:
        render = self.format.render_excerpt
        return self._count([render(Excerpt(path, text), self._comment) for path, text in snippets])

    def _count(self, prompts: list[Prompt]) -> list[int]:
        if self.engine is None:
            return [estimate_tokens(spell(prompt)) for prompt in prompts]
        if len(self._counts) > _MAX_REMEMBERED:
            self._counts = {}
        counts = self._counts
        if unknown := [prompt for prompt in prompts if prompt not in counts]:
            counts.update(zip(unknown, self.engine.count_tokens(unknown), strict=True))
        return [counts[prompt] for prompt in prompts]


def _auto_scale(info: ModelInfo) -> float:
    return next(scale for most, scale in _SCALES if info.seconds_per_token <= most)
