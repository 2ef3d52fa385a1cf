"""`repofill fix`"""

import asyncio
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from repofill.cli.diffs import saved_text, show_diff, unified_diff
from repofill.cli.opening import OpenedFile, note_withheld, open_file, running_model
from repofill.cli.options import common_flags, setting_flags
from repofill.cli.terminal import note, progress_bar, show, show_json
from repofill.errors import UserError
from repofill.quick_fix.finding import ask_model, find_fixes, may_ask
from repofill.quick_fix.patches import Patch, best_patches
from repofill.quick_fix.retrieval import Example
from repofill.quick_fix.rewriting import highest_score
from repofill.rewrite.patterns.target import Target
from repofill_index.api.files import UnreadableFile, UnwritableFile, edit_file


@click.command()
@click.argument("place", metavar="FILE:LINE")
@click.option("--apply", is_flag=True, help="Write the best patch to the file.")
@common_flags
@setting_flags()
def fix(place: str, apply: bool, root: Path | None, as_json: bool, **flags: Any) -> None:
    """Print patches that fix a line the way earlier changes fixed others."""
    file = open_file(place, root, flags)
    cursor = file.cursor
    target = Target(cursor.path, cursor.text, cursor.line, cursor.line)
    with closing(file.document.project):
        patches = _find(file, target)
    saved = saved_text(file.path, target.text)
    if apply and patches:
        try:
            edit_file(file.path, target.text, patches[0].edit)
        except (UnreadableFile, UnwritableFile) as error:
            raise UserError(str(error)) from error
    if as_json:
        show_json([_as_json(target.path, saved, patch) for patch in patches])
        return
    for patch in patches[: 1 if apply else None]:
        past = patch.fix
        origin = "The model, after" if patch.source == "model" else "As in"
        name = f"{past.commit[:7]} {past.subject}".strip()
        show(f"# {origin} {name} (score {patch.score:.2f})", bold=True)
        show_diff(unified_diff(target.path, saved, patch.edit))
    if apply and patches:
        note(f"Changed {target.path}.")


def _find(file: OpenedFile, target: Target) -> list[Patch]:
    history = file.document.project.history
    with progress_bar() as show_progress:
        show_progress("Reading the history", 0, 0)
        history.refresh(hurry=True).result()
    status = history.status
    if status.state == "failed":
        raise UserError(f"{status.detail.removesuffix('.')}.")
    names = file.document.project.repository.graph.names
    found = find_fixes(history, names, target)
    patches = list(found.patches)
    # The model may take long to load, so it is asked only if its patch could come first.
    if found.example and highest_score(found.example) > max((p.score for p in patches), default=0):
        patches += asyncio.run(_ask(file, target, found.example))
        patches = best_patches(names, target, patches)
    if not patches:
        searched = f"none of the {status.fixes:,} small changes in the history fits this line"
        cause = searched if status.fixes else "the history has no small change to learn from"
        note(f"There is no fix here: {status.detail or cause}.")
    return patches


async def _ask(file: OpenedFile, target: Target, example: Example) -> list[Patch]:
    if refusal := await file.document.withheld_reason():
        note_withheld(target.path, refusal)
        return []
    async with running_model(file.loaded.settings) as host:
        engine = host.engine
        if engine is None or not await may_ask(engine, file.document, example):
            return []
        names = file.document.project.repository.graph.names
        return await ask_model(engine, names, target, example)


def _as_json(path: str, saved: str, patch: Patch) -> Mapping[str, Any]:
    return {
        "diff": unified_diff(path, saved, patch.edit),
        "commit": patch.fix.commit or None,
        "score": round(patch.score, 4),
    }
