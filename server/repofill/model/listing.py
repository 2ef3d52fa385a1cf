"""The models to choose from: those that Ollama and LM Studio hold, and the presets."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from repofill.model import lm_studio, ollama
from repofill.model.formats import choose_format, is_named_for_code
from repofill.model.gguf_header import read_metadata
from repofill.model.source import PRESETS, HubModel, locate
from repofill.model.worker.download import cached_file

# How llama.cpp finds a model's infill tokens: by a key, or else by their spelling.
_INFILL_KEYS = {"tokenizer.ggml.fim_pre_token_id", "tokenizer.ggml.prefix_token_id"}
_INFILL_SPELLINGS = {"<|fim_prefix|>", "<fim_prefix>", "<fim-prefix>", "<PRE>", "▁<PRE>"}
_FOR_CHAT = "It was made for chat, and may fill in the middle badly."
_NO_INFILL = "It has no infill tokens, so it can't see below the cursor."


@dataclass(frozen=True, slots=True)
class ListedModel:
    model: str
    """The value that selects this model in the `model` setting."""
    label: str
    source: str
    infill: bool
    bytes: int
    downloaded: bool
    detail: str


def list_models() -> list[ListedModel]:
    """All models: infill models first, and in each group those that need no download first."""
    models = [*_installed(), *_presets()]
    return sorted(models, key=lambda each: (not each.infill, not each.downloaded))


def _presets() -> Iterator[ListedModel]:
    for preset in PRESETS:
        source = locate(preset.setting, offloaded=False)
        downloaded = isinstance(source, HubModel) and cached_file(source) is not None
        size, detail = preset.size_mb * 10**6, f"{preset.description} Licence: {preset.licence}."
        yield ListedModel(
            preset.setting, preset.name, "Hugging Face", True, size, downloaded, detail
        )


def _installed() -> Iterator[ListedModel]:
    for name, blob in ollama.pulled_models().items():
        yield from _described(ollama.PREFIX + name, name, "Ollama", [blob])
    for name, files in lm_studio.downloaded_models():
        yield from _described(str(files[0]), name, "LM Studio", files)


def _described(setting: str, label: str, source: str, files: list[Path]) -> Iterator[ListedModel]:
    """Yields the model's entry, unless it is an embedding model, a projector or damaged."""
    metadata = read_metadata(files[0])
    embeds = any(value for key, value in metadata.items() if key.endswith(".pooling_type"))
    if isinstance(metadata.get("tokenizer.ggml.tokens"), list) and not embeds:
        # Some families give every model infill tokens, though only their code models can use them.
        name = f"{label} {metadata.get('general.name')}"
        is_for_chat = "tokenizer.chat_template" in metadata and not is_named_for_code(name)
        drawback = _FOR_CHAT * is_for_chat if _has_infill(metadata) else _NO_INFILL
        size = sum(file.stat().st_size for file in files)
        yield ListedModel(setting, label, source, not drawback, size, True, drawback)


def _has_infill(metadata: Mapping[str, Any]) -> bool:
    tokens = metadata["tokenizer.ggml.tokens"]
    special = {token.decode(errors="replace") for token in tokens if token.endswith((b">", b"]"))}
    declared = _INFILL_KEYS & metadata.keys() or _INFILL_SPELLINGS & special
    return bool(declared) or choose_format("", special, None).reads_suffix
