"""Indexing a command's repository together with the user's reference folders."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from repofill.cli.options import checked_settings
from repofill.settings import Settings
from repofill_index.repository import Repository


def scan_with_references(
    repository: Repository,
    settings: Settings,
    flags: Mapping[str, Any],
    show_progress: Callable[[str, int, int], None],
    *,
    graph: bool = True,
) -> None:
    folders = settings.reference_folders() if repository.root else []
    references = [
        Repository(each, checked_settings(each, flags).settings.exclude) for each in folders
    ]
    repository.refer_to(references)
    repository.scan(partial(show_progress, "Indexing"), cached=True, graph=graph)
    for reference in references:
        reference.scan(
            partial(show_progress, f"Indexing {reference.name}"), cached=True, graph=False
        )
