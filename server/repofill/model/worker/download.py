"""Model files from the Hugging Face hub, kept in the cache that its other clients share."""

import re
import time
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, suppress
from pathlib import Path

import filelock
import huggingface_hub
from huggingface_hub import RepoFile, constants

from repofill.errors import UserError
from repofill.model.source import HubModel
from repofill.model.worker import transfer

# The default quantisations, in order of the quality that they keep for their speed.
_PREFERRED = ("q8_0", "q4_k_m")
_NOT_A_WHOLE_MODEL = re.compile(r"mmproj|-\d{5}-of-\d{5}")
# Progress is reported at each whole percent, and this often while bytes arrive.
_REPORT_SECONDS = 0.5


def cached_file(model: HubModel) -> Path | None:
    """The model's file in the local cache, if it is there. Uses no network."""
    folder = _folder_of(model.repository)
    files = (str(file) for file in folder.glob("snapshots/**/*.gguf") if file.is_file())
    name = _pick(files, model.quantisation)
    return Path(name) if name else None


def download(model: HubModel, on_progress: Callable[[int, int], None]) -> Path:
    """Downloads a model, resuming any earlier partial download.

    `on_progress` is given the bytes done, which never go down, and their total.
    """
    try:
        listed = huggingface_hub.list_repo_tree(model.repository, recursive=True)
        files = {file.path: file for file in listed if isinstance(file, RepoFile)}
        if name := _pick(files, model.quantisation):
            return _download_file(model.repository, files[name], on_progress)
    # huggingface_hub raises the errors of whichever HTTP library it is built on.
    except Exception as error:
        cause = str(error).strip().split("\n")[0].rstrip(".") or type(error).__name__
        raise UserError(
            f"Could not download {model.repository} ({cause}). "
            "Check the connection and the disk, or set `model` to a GGUF file on this machine."
        ) from error
    kind = f"{model.quantisation} GGUF".strip()
    raise UserError(f"{model.repository} has no single-file {kind} model. Choose another `model`.")


class _ProgressThrottle:
    """Forwards progress at a limited rate, and never lets it go backwards."""

    def __init__(self, total: int, on_progress: Callable[[int, int], None]) -> None:
        self._total = total
        self._on_progress = on_progress
        self._done = 0
        self._due = 0.0

    def update(self, done: int) -> None:
        is_new_percent = 100 * done // self._total > 100 * self._done // self._total
        self._done = max(self._done, min(done, self._total))
        if is_new_percent or time.monotonic() >= self._due:
            self._due = time.monotonic() + _REPORT_SECONDS
            self._on_progress(self._done, self._total)


def _download_file(
    repository: str, file: RepoFile, on_progress: Callable[[int, int], None]
) -> Path:
    found = huggingface_hub.get_hf_file_metadata(huggingface_hub.hf_hub_url(repository, file.path))
    commit, etag, size = found.commit_hash or "", found.etag or "", found.size
    folder = _folder_of(repository)
    # The commit, etag and path come from the server, and must not lead out of the cache.
    target = folder / "snapshots" / commit / file.path
    is_inside = target.is_relative_to(folder) and ".." not in Path(file.path).parts
    if not (size and is_inside and all(re.fullmatch(r"[\w-]+", name) for name in (commit, etag))):
        raise ValueError("the server doesn't answer as the Hugging Face hub does")
    part = folder / "blobs" / f"{etag}.incomplete"
    part.parent.mkdir(parents=True, exist_ok=True)
    throttle = _ProgressThrottle(size, on_progress)
    with _acquire_lock(part, throttle):
        if target.is_file():
            return target
        _remove_abandoned_parts(part)
        throttle.update(transfer.size_of(part))
        url = huggingface_hub.hf_hub_url(repository, file.path, revision=commit)
        transfer.resume(url, part, size, throttle.update)
        if transfer.size_of(part) != size or (
            file.lfs and file.lfs.sha256 != transfer.sha256_of(part, lambda: throttle.update(size))
        ):
            part.unlink()
            raise ValueError("the file arrived damaged")
        for parent in (target.parent, folder / "refs"):
            parent.mkdir(parents=True, exist_ok=True)
        (folder / "refs" / "main").write_text(commit)
        # Move rather than link the blob, as huggingface_hub does where links aren't supported.
        return part.replace(target)


def _acquire_lock(part: Path, throttle: _ProgressThrottle) -> AbstractContextManager[object]:
    """Waits for the file's download lock, showing the progress of the process that has it."""
    lock, seen = _lock_of(part), 0
    while True:
        with suppress(filelock.Timeout):
            return lock.acquire(timeout=_REPORT_SECONDS)
        done = max(map(transfer.size_of, part.parent.glob(f"{part.stem}.*")), default=0)
        if done != seen:
            seen = done
            throttle.update(done)


def _remove_abandoned_parts(own: Path) -> None:
    """Deletes the repository's other partial downloads that no process is writing."""
    for part in set(own.parent.glob("*.incomplete")) - {own}:
        if part.name.startswith(f"{own.stem}."):
            part.unlink(missing_ok=True)
            continue
        with suppress(filelock.Timeout), _lock_of(part).acquire(blocking=False):
            part.unlink(missing_ok=True)


def _lock_of(part: Path) -> filelock.BaseFileLock:
    """The lock that huggingface_hub also holds while it downloads this file."""
    folder, etag = part.parent.parent, part.name.partition(".")[0]
    return filelock.FileLock(folder.parent / ".locks" / folder.name / f"{etag}.lock")


def _folder_of(repository: str) -> Path:
    return Path(constants.HF_HUB_CACHE, f"models--{repository.replace('/', '--')}")


def _pick(files: Iterable[str], quantisation: str) -> str | None:
    names = {file: Path(file).name.lower() for file in files}
    # Match from a word's start, so that `F16` doesn't select `BF16`, nor `Q3_S` `IQ3_S`.
    wanted = re.compile(rf"(?<![a-z0-9]){re.escape(quantisation.lower())}")
    usable = [
        file
        for file, name in names.items()
        if name.endswith(".gguf") and wanted.search(name) and not _NOT_A_WHOLE_MODEL.search(name)
    ]
    return min(usable, key=lambda f: ([q not in names[f] for q in _PREFERRED], f), default=None)
