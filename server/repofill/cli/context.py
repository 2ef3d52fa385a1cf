"""`repofill context`"""

import asyncio
from dataclasses import asdict
from pathlib import Path
from textwrap import indent
from typing import Any

import click

from repofill.cli.opening import OpenedFile, completer_for, open_file
from repofill.cli.options import common_flags, setting_flags
from repofill.cli.terminal import show, show_json
from repofill.completion.completer import Explanation


@click.command()
@click.argument("place", metavar="FILE:LINE[:COLUMN]")
@click.option("--prompt", "whole", is_flag=True, help="Print the whole prompt instead.")
@common_flags
@setting_flags()
def context(place: str, whole: bool, root: Path | None, as_json: bool, **flags: Any) -> None:
    """Show what the model would see at a place, and why."""
    explanation = asyncio.run(_explain(open_file(place, root, flags)))
    if as_json:
        show_json(asdict(explanation))
        return
    if whole:
        show(explanation.prompt)
        return
    for snippet in explanation.snippets:
        show(f"{snippet.path}:{snippet.start_line}-{snippet.end_line}", bold=True)
        show(f"{snippet.kind}, score {snippet.score:.2f}: {snippet.reason}", dim=True)
        show(indent(snippet.text, "    ") + "\n")
    tokens = sum(snippet.tokens for snippet in explanation.snippets)
    show(f"Snippets: {len(explanation.snippets)}. Tokens: {tokens}.")


async def _explain(file: OpenedFile) -> Explanation:
    async with completer_for(file) as completer:
        return await completer.explain(file.document, file.cursor)
