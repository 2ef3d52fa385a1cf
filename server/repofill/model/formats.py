"""The prompt format of each model family. A new family is one record in `FORMATS`."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Marker:
    """A special token. Only a format makes one, so users' text can never turn into it."""

    spelling: str


Prompt = tuple[Marker | str, ...]


@dataclass(frozen=True, slots=True)
class Excerpt:
    path: str
    text: str


@dataclass(frozen=True, slots=True)
class Layout:
    """The parts of a prompt. In the file, their order is prefix, middle, cursor, suffix."""

    repository: str
    excerpts: tuple[Excerpt, ...]
    path: str
    comment: str
    """How a comment starts in the file's language."""
    prefix: str
    middle: str
    suffix: str


@dataclass(frozen=True, slots=True)
class Format:
    """Templates over the fields of `Layout`, in which `markers` are special tokens."""

    name: str
    markers: tuple[str, ...]
    opening: str
    excerpt: str
    closing: str
    model_name: str = ""
    """A word that the model's name must contain, if its tokens don't identify the family."""

    @property
    def reads_suffix(self) -> bool:
        return "{suffix}" in self.opening + self.closing

    def render(self, layout: Layout) -> Prompt:
        fields = {
            "repository": _one_line(layout.repository),
            "path": _one_line(layout.path),
            "comment": layout.comment,
            "prefix": layout.prefix,
            "middle": layout.middle,
            "suffix": layout.suffix,
        }
        parts = self._fill(self.opening, fields)
        for excerpt in layout.excerpts:
            parts += self.render_excerpt(excerpt, layout.comment)
        return joined(parts + self._fill(self.closing, fields))

    def render_excerpt(self, excerpt: Excerpt, comment: str) -> Prompt:
        fields = {"path": _one_line(excerpt.path), "text": excerpt.text, "comment": comment}
        return self._fill(self.excerpt, fields)

    def _fill(self, template: str, fields: dict[str, str]) -> Prompt:
        pattern = "|".join(map(re.escape, self.markers))
        parts = re.split(f"({pattern})", template) if pattern else [template]
        return tuple(
            Marker(part) if part in self.markers else part.format_map(fields)
            for part in parts
            if part
        )


_COMMENTED_EXCERPT = "{comment} {path}\n{text}\n\n"

FORMATS = (
    Format(
        "qwen",
        ("<|repo_name|>", "<|file_sep|>", "<|fim_prefix|>", "<|fim_suffix|>", "<|fim_middle|>"),
        opening="<|repo_name|>{repository}\n",
        excerpt="<|file_sep|>{path}\n{text}\n",
        closing="<|file_sep|>{path}\n<|fim_prefix|>{prefix}<|fim_suffix|>{suffix}<|fim_middle|>{middle}",
    ),
    Format(
        "mellum",
        ("<filename>", "<fim_suffix>", "<fim_prefix>", "<fim_middle>"),
        opening="",
        excerpt="<filename>{path}\n{text}\n",
        closing="<filename>{path}\n<fim_suffix>{suffix}<fim_prefix>{prefix}<fim_middle>{middle}",
        model_name="mellum",
    ),
    Format(
        "starcoder2",
        ("<repo_name>", "<file_sep>", "<fim_prefix>", "<fim_suffix>", "<fim_middle>"),
        opening="<repo_name>{repository}",
        excerpt="<file_sep>{path}\n{text}",
        closing="<file_sep><fim_prefix>{path}\n{prefix}<fim_suffix>{suffix}<fim_middle>{middle}",
    ),
    Format(
        "deepseek",
        ("<｜fim▁begin｜>", "<｜fim▁hole｜>", "<｜fim▁end｜>"),
        opening="",
        excerpt="#{path}\n{text}\n",
        closing="#{path}\n<｜fim▁begin｜>{prefix}<｜fim▁hole｜>{suffix}<｜fim▁end｜>{middle}",
    ),
    Format(
        "codegemma",
        ("<|file_separator|>", "<|fim_prefix|>", "<|fim_suffix|>", "<|fim_middle|>"),
        opening="",
        excerpt="{path}\n{text}\n<|file_separator|>",
        closing="{path}\n<|fim_prefix|>{prefix}<|fim_suffix|>{suffix}<|fim_middle|>{middle}",
    ),
    Format(
        "codestral",
        ("[SUFFIX]", "[PREFIX]"),
        opening="[SUFFIX]{suffix}[PREFIX]",
        excerpt=_COMMENTED_EXCERPT,
        closing="{comment} {path}\n{prefix}{middle}",
    ),
)

LEFT_TO_RIGHT = Format(
    "left-to-right",
    (),
    opening="",
    excerpt=_COMMENTED_EXCERPT,
    closing="{comment} {path}\n{prefix}{middle}",
)

# For a service that takes the text below the cursor in a field of its own, and lays out the rest.
SUFFIX_FIELD = Format(
    "suffix",
    ("<suffix>",),
    opening="",
    excerpt=_COMMENTED_EXCERPT,
    closing="{comment} {path}\n{prefix}{middle}<suffix>{suffix}",
)


def is_named_for_code(model_name: str) -> bool:
    return re.search(r"(?<!en)(?<!de)code|mellum", model_name, re.IGNORECASE) is not None


def choose_format(
    model_name: str, special_tokens: Collection[str], infill: tuple[str, str, str] | None
) -> Format:
    """Picks a model's format. `infill` has its declared prefix, suffix and middle tokens."""
    for family in FORMATS:
        if family.model_name in model_name.lower() and set(family.markers) <= set(special_tokens):
            return family
    if infill is None:
        return LEFT_TO_RIGHT
    before, after, between = infill
    return Format(
        "infill",
        infill,
        opening=before,
        excerpt=_COMMENTED_EXCERPT,
        closing=f"{{comment}} {{path}}\n{{prefix}}{after}{{suffix}}{between}{{middle}}",
    )


def spell(prompt: Prompt) -> str:
    """The prompt as text. Never tokenize it unless user text was escaped: it may spell a marker."""
    return "".join(part.spelling if isinstance(part, Marker) else part for part in prompt)


def joined(parts: Iterable[Marker | str]) -> Prompt:
    """Merges adjacent strings, because a token may span them."""
    merged: list[Marker | str] = []
    for part in parts:
        if isinstance(part, str) and merged and isinstance(merged[-1], str):
            merged[-1] += part
        elif part:
            merged.append(part)
    return tuple(merged)


def _one_line(name: str) -> str:
    return re.sub(r"[\x00-\x1f]", "?", name)
