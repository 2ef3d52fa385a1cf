"""`repofill index`"""

import time
from pathlib import Path
from typing import Any

import click

from repofill.cli.options import common_flags, setting_flags
from repofill.cli.scanning import scanned_repository
from repofill.cli.terminal import show, show_json

_EXAMPLES_FOR_EACH_REASON = 3


@click.command()
@click.argument(
    "folder",
    required=False,
    metavar="[DIR]",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
)
@common_flags
@setting_flags("exclude")
def index(folder: Path | None, root: Path | None, as_json: bool, **flags: Any) -> None:
    """Index a repository, and report what was skipped and why."""
    started = time.perf_counter()
    repository = scanned_repository(folder or root, flags)
    seconds = round(time.perf_counter() - started, 2)
    status, skipped = repository.status(), dict(sorted(repository.skipped().items()))
    if as_json:
        counts = {"files": status.files, "seconds": seconds, "skipped": status.skipped}
        listed = {"skipped_paths": skipped, "not_unicode_paths": repository.not_unicode()}
        show_json(counts | listed | {"detail": status.detail})
        return
    show(f"Indexed {status.files:,} files of {repository.folder} in {seconds} s.")
    for reason, count in sorted(status.skipped.items()):
        paths = [path for path in skipped if skipped[path] is reason][:_EXAMPLES_FOR_EACH_REASON]
        show(f"Skipped {count:,} as {reason}: {', '.join(paths)}{', …' * (count > len(paths))}")
    if status.detail:
        show(f"Note: {status.detail}.")
