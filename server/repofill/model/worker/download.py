"""Model files from the Hugging Face hub, kept in the cache that its other clients share."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import huggingface_hub
from huggingface_hub import constants
from huggingface_hub.utils.tqdm import tqdm

from repofill.errors import UserError
from repofill.model.source import HubModel

# Without a choice, the quantisations that keep the most quality for their speed come first.
_PREFERRED = ("q8_0", "q4_k_m")
_NOT_A_WHOLE_MODEL = re.compile(r"mmproj|-\d{5}-of-\d{5}")


def cached_file(model: HubModel) -> Path | None:
    """Looks on this machine only."""
    folder = Path(constants.HF_HUB_CACHE, f"models--{model.repository.replace('/', '--')}")
    files = (str(file) for file in folder.glob("snapshots/**/*.gguf") if file.is_file())
    name = _pick(files, model.quantisation)
    return Path(name) if name else None


def download(model: HubModel, on_progress: Callable[[int, int], None]) -> Path:
    """`on_progress` is given the bytes done and their total."""

    class Progress(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **{**options, "disable": True})  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            on_progress(int(self.n), int(self.total or 0))

    try:
        name = _pick(huggingface_hub.list_repo_files(model.repository), model.quantisation)
        if name is not None:
            return Path(
                huggingface_hub.hf_hub_download(model.repository, name, tqdm_class=Progress)
            )
    # The hub's client passes on the errors of whichever HTTP library it is built on.
    except Exception as error:
        cause = str(error).strip().split("\n")[0].rstrip(".") or type(error).__name__
        raise UserError(
            f"Could not download {model.repository} ({cause}). "
            "Check the connection and the disk, or set `model` to a GGUF file on this machine."
        ) from error
    kind = f"{model.quantisation} GGUF".strip()
    raise UserError(f"{model.repository} has no single-file {kind} model. Choose another `model`.")


def _pick(files: Iterable[str], quantisation: str) -> str | None:
    names = {file: Path(file).name.lower() for file in files}
    # From a word's start, since `BF16` is not `F16`, nor `IQ3_S` `Q3_S`.
    wanted = re.compile(rf"(?<![a-z0-9]){re.escape(quantisation.lower())}")
    usable = [
        file
        for file, name in names.items()
        if name.endswith(".gguf") and wanted.search(name) and not _NOT_A_WHOLE_MODEL.search(name)
    ]
    return min(usable, key=lambda f: ([q not in names[f] for q in _PREFERRED], f), default=None)
