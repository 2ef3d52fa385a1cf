"""The models that Ollama has pulled, in its own folders. Its server is never asked."""

import json
import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from repofill.errors import UserError
from repofill.remedies import command

PREFIX = "ollama:"
_FOLDERS = ("~/.ollama/models", "/usr/share/ollama/.ollama/models")
# Where the desktop app keeps its settings, on the systems that have it.
_APP_DATABASES = {
    "darwin": "$HOME/Library/Application Support/Ollama/db.sqlite",
    "win32": "$LOCALAPPDATA/Ollama/db.sqlite",
}
_MODEL_LAYER = "application/vnd.ollama.image.model"


def pulled_models() -> dict[str, Path]:
    """The GGUF file of each pulled model, keyed by the name that `ollama list` shows."""
    chosen = os.environ.get("OLLAMA_MODELS")
    models: dict[str, Path] = {}
    for name in [*_app_folders(), *([chosen] if chosen else _FOLDERS)]:
        folder = Path(os.path.expanduser(name)).absolute()  # noqa: PTH111 (pathlib's can raise)
        for manifest in _manifests(folder):
            *place, tag = manifest.parts[-4:]
            if blob := _blob_of(manifest, folder):
                models.setdefault(_short(f"{'/'.join(place)}:{tag}"), blob)
    return models


def find_pulled(name: str) -> Path:
    """The file of the pulled model NAME[:TAG], matched case-insensitively as Ollama does."""
    models = pulled_models()
    wanted = _short(name if ":" in name.rpartition("/")[2] else f"{name}:latest")
    for pulled, blob in models.items():
        if pulled.lower() == wanted.lower():
            return blob
    if not models:
        raise UserError(
            "Found no Ollama models on this machine. "
            "Pull one, or set OLLAMA_MODELS to the folder that it keeps them in."
        )
    raise UserError(f"Ollama has no model {wanted!r}. {command('model')} lists those that it has.")


def is_blob(path: Path) -> bool:
    return path.parent.name == "blobs" and path.name.startswith("sha256-")


def _app_folders() -> list[str]:
    """The folder that was chosen in the desktop app, which only its own server is told of."""
    file = Path(os.path.expandvars(_APP_DATABASES.get(sys.platform, "$HOME/.ollama/db.sqlite")))
    try:
        with closing(sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro", uri=True)) as database:
            return [
                folder for (folder,) in database.execute("SELECT models FROM settings") if folder
            ]
    except sqlite3.Error:
        return []


def _short(name: str) -> str:
    return name.removeprefix("registry.ollama.ai/").removeprefix("library/")


def _manifests(folder: Path) -> list[Path]:
    try:
        return sorted(folder.glob("manifests/*/*/*/*"))
    except OSError:
        # The system service's folder may not be readable by this user.
        return []


def _blob_of(manifest: Path, folder: Path) -> Path | None:
    """The GGUF file that a manifest names. None if it is damaged, or for a cloud model."""
    try:
        layers = json.loads(manifest.read_bytes())["layers"]
        digest = next(layer["digest"] for layer in layers if layer["mediaType"] == _MODEL_LAYER)
        blob = folder / "blobs" / Path(digest.replace(":", "-")).name
        return blob if blob.is_file() else None
    except (OSError, ValueError, LookupError, TypeError, AttributeError, StopIteration):
        return None
