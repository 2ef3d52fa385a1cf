"""The models that LM Studio has downloaded, in its own folders. Its server is never asked."""

import json
import re
from contextlib import suppress
from pathlib import Path

_PART_NUMBER = re.compile(r"-\d{5}-of-\d{5}$")


def downloaded_models() -> list[tuple[str, list[Path]]]:
    """Each model's name and files. llama.cpp is given the first file, and finds any others."""
    models: dict[Path, list[Path]] = {}
    with suppress(OSError, RuntimeError, ValueError):
        for file in filter(Path.is_file, sorted(_models_folder().glob("*/*/*.gguf"))):
            models.setdefault(file.parent / _PART_NUMBER.sub("", file.stem), []).append(file)
    return [(f"{model.parts[-3]}/{model.name}", files) for model, files in models.items()]


def _models_folder() -> Path:
    """LM Studio's models folder. The user can move both it and LM Studio's home folder."""
    home = Path.home() / ".lmstudio"
    with suppress(OSError, ValueError):
        home = Path((Path.home() / ".lmstudio-home-pointer").read_text("utf-8").strip() or home)
    folder = home / "models"
    with suppress(OSError, ValueError, LookupError, TypeError):
        settings = json.loads((home / "settings.json").read_bytes())
        folder = Path(settings["downloadsFolder"] or folder)
    return folder
