"""Models laid out in a home folder as Ollama and LM Studio keep them."""

import hashlib
import json


def pull(home, name, file):
    """`name` is HOST/OWNER/NAME/TAG."""
    folder = home / ".ollama" / "models"
    digest = hashlib.sha256(name.encode()).hexdigest()
    layers = [
        {"mediaType": "application/vnd.ollama.image.template", "digest": f"sha256:{'0' * 64}"},
        {"mediaType": "application/vnd.ollama.image.model", "digest": f"sha256:{digest}"},
    ]
    manifest = _with_folder(folder / "manifests" / name)
    manifest.write_text(json.dumps({"schemaVersion": 2, "layers": layers}))
    _with_folder(folder / "blobs" / f"sha256-{digest}").symlink_to(file)
    return manifest


def download(home, name, file):
    """`name` is PUBLISHER/MODEL/FILE."""
    path = _with_folder(home / ".lmstudio" / "models" / name)
    path.symlink_to(file)
    return path


def _with_folder(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    return path
