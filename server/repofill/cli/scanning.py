"""Indexing a command's repository together with the user's reference folders."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from repofill.cli.options import checked_settings
from repofill.cli.terminal import ShowProgress
from repofill.settings import Settings
from repofill_index.repository import Repository


def scan_with_references(
    repository: Repository,
    settings: Settings,
    flags: Mapping[str, Any],
    show_progress: ShowProgress,
    *,
    graph: bool = True,
) -> None:
    references = [
        Repository(folder, checked_settings(folder, flags).settings.exclude)
        for folder in (settings.reference_folders() if repository.root else [])
    ]
    repository.refer_to(references)
    repository.scan(partial(show_progress, "Indexing"), cached=True, graph=graph)
    for reference in references:
        title = f"Indexing {reference.name}"
        reference.scan(partial(show_progress, title), cached=True, graph=False)
