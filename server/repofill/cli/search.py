"""`repofill search`"""

import re
import sys
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import click

from repofill.cli.options import common_flags, root_or_enclosing, setting_flags
from repofill.cli.scanning import open_workspace, scan_with_references
from repofill.cli.terminal import note, progress_bar, show, show_code, show_json
from repofill.search.functions import (
    DEFAULT_LIMIT,
    MAX_LIMIT,
    SearchResult,
    find_functions,
    has_words,
)
from repofill_index.api.files import decode
from repofill_index.api.languages import PARSED_LANGUAGES, parsed_language
from repofill_index.api.repository import Repository

# Lines shown for each result: enough to recognize it, with ten results in a screen or two.
_SHOWN_LINES = 8
_FLAG = re.compile(r"--[a-z]\S*")


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("words", nargs=-1, required=True, metavar="QUERY")
@click.option(
    "--limit",
    type=click.IntRange(1, MAX_LIMIT),
    default=DEFAULT_LIMIT,
    help=f"How many functions to show. By default {DEFAULT_LIMIT}.",
)
@common_flags
@setting_flags("exclude", "embedding_model", "reference_roots")
def search(
    words: tuple[str, ...], limit: int, root: Path | None, as_json: bool, **flags: Any
) -> None:
    """Find functions from plain words or a piece of code. A QUERY of - is read from stdin."""
    # A query may start with a dash, but a mistyped flag beside one must not become part of it.
    if len(words) > 1 and (flag := next(filter(_FLAG.fullmatch, words), None)):
        raise click.NoSuchOption(flag)
    query = decode(sys.stdin.buffer.read()).text if words == ("-",) else " ".join(words)
    workspace = open_workspace(flags)
    repository = workspace.add_folder(root_or_enclosing(root)).repository
    results: list[SearchResult] = []
    if has_words(query):
        with progress_bar() as progress:
            scan_with_references(workspace, repository, progress, graph=False)
            embedding = partial(progress, "Reading functions")
            model = workspace.settings.embedding_model
            results = find_functions([repository], model, query, limit, embedding)
    if as_json:
        show_json([asdict(found.hit) for found in results])
    elif not results:
        note(_why_nothing(repository, query))
    else:
        for found in results:
            _show(found)


def _show(found: SearchResult) -> None:
    hit = found.hit
    show(f"{hit.path}:{hit.start_line}-{hit.end_line}  {hit.name}  {hit.score:.2f}", bold=True)
    lines = (found.repository.text(hit.path) or "").split("\n")[hit.start_line - 1 : hit.end_line]
    show_code(hit.path, lines[:_SHOWN_LINES], hit.start_line)
    show()


def _why_nothing(repository: Repository, query: str) -> str:
    if not has_words(query):
        return "The query has no words to look for."
    detail = repository.status().detail
    if not detail and not any(map(parsed_language, repository.paths())):
        names = ", ".join(dict.fromkeys(language.name for language in PARSED_LANGUAGES))
        detail = f"no file here is in a language that search reads ({names})"
    return f"No function was found: {detail}." if detail else "No function was found."
