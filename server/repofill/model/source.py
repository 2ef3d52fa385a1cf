"""Parses the `model` setting: a preset, a Hugging Face or Ollama model, a file or a server."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from repofill.errors import UserError
from repofill.model import ollama

_PREFIXES = ("hf:", ollama.PREFIX)
_HOST_AND_PORT = re.compile(r"([^\s/\\@]+@)?([\w.-]+|\[[\da-fA-F:]+\]):\d{2,5}([/?].*)?")


@dataclass(frozen=True, slots=True)
class HubModel:
    repository: str
    quantisation: str = ""


CPU_DEFAULT = HubModel("ggml-org/Qwen2.5-Coder-0.5B-Q8_0-GGUF")
OFFLOAD_DEFAULT = HubModel("ggml-org/Qwen2.5-Coder-1.5B-Q8_0-GGUF")


@dataclass(frozen=True, slots=True)
class Preset:
    name: str
    setting: str
    size_mb: int
    licence: str
    description: str


PRESETS = (
    Preset(
        "qwen2.5-coder-0.5b",
        f"hf:{CPU_DEFAULT.repository}",
        531,
        "Apache-2.0",
        "The default on a CPU.",
    ),
    Preset(
        "qwen2.5-coder-1.5b",
        f"hf:{OFFLOAD_DEFAULT.repository}",
        1_647,
        "Apache-2.0",
        "The default with a GPU or Metal.",
    ),
    Preset(
        "qwen2.5-coder-3b",
        "hf:ggml-org/Qwen2.5-Coder-3B-Q8_0-GGUF",
        3_285,
        "Qwen Research",
        "For a GPU. Its licence is not an open one: read it first.",
    ),
    Preset(
        "mellum-4b",
        "hf:JetBrains/Mellum-4b-base-gguf",
        4_270,
        "Apache-2.0",
        "JetBrains' model for code completion, for a GPU.",
    ),
    Preset(
        "qwen2.5-coder-7b",
        "hf:ggml-org/Qwen2.5-Coder-7B-Q8_0-GGUF",
        8_099,
        "Apache-2.0",
        "For a large GPU, or a team's server.",
    ),
)


def server_url(setting: str) -> str | None:
    """The URL if the setting names a server. A bare HOST:PORT means plain HTTP, as in curl."""
    if setting.lower().startswith(("http://", "https://")):
        return setting
    is_address = _HOST_AND_PORT.fullmatch(setting) and not setting.startswith(_PREFIXES)
    return f"http://{setting}" if is_address else None


def is_remote(setting: str) -> bool:
    return server_url(setting) is not None


def is_path(setting: str) -> bool:
    is_name = setting in ("", "auto", "none") or expand_preset(setting).startswith(_PREFIXES)
    return not (is_name or is_remote(setting))


def without_secrets(setting: str) -> str:
    """The setting for display, with a URL's user, password and query removed."""
    scheme, slashes, rest = (server_url(setting) or setting).partition("://")
    before, _, place = rest.rpartition("@")
    # An `@` after a `?` may be inside a key in the query, so then hide everything after the scheme.
    return scheme + slashes + ("…" if "?" in before else re.split(r"[?#]", place)[0])


def locate(setting: str, *, offloaded: bool) -> HubModel | Path:
    setting = expand_preset(setting)
    if setting == "auto":
        return OFFLOAD_DEFAULT if offloaded else CPU_DEFAULT
    if setting.startswith("hf:"):
        named = re.fullmatch(r"hf:([\w.-]+/[\w.-]+)(?::([\w.-]+))?", setting)
        if named is None:
            raise UserError(f"`model` is {setting!r}, but should look like hf:OWNER/REPO[:QUANT].")
        return HubModel(named[1], named[2] or "")
    if setting.startswith(ollama.PREFIX):
        return ollama.find_pulled(setting.removeprefix(ollama.PREFIX))
    path = Path(os.path.expanduser(setting)).absolute()  # noqa: PTH111 (pathlib's can raise)
    if not path.is_file():
        raise UserError(
            f"There is no model file at {without_secrets(setting) if '://' in setting else path}. "
            "Set `model` to auto, none, a preset, a GGUF file, hf:OWNER/REPO[:QUANT], "
            "ollama:NAME[:TAG] or a server's address."
        )
    return path


def expand_preset(setting: str) -> str:
    """Replaces a preset's name with its `hf:` setting. Any other setting is unchanged."""
    return next((preset.setting for preset in PRESETS if preset.name == setting.lower()), setting)
