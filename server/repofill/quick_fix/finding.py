"""What can be offered for some lines of a document."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, replace

from repofill.model.engine import Engine, EngineError
from repofill.quick_fix.patches import Patch, best_patches, history_patches
from repofill.quick_fix.retrieval import MIN_LIKENESS, Example, best_example, retrieve
from repofill.quick_fix.rewriting import can_rewrite, model_patches
from repofill.rewrite.patterns.target import Target
from repofill.workspace.cursor import Cursor
from repofill.workspace.document import Document
from repofill_index.api.history import History
from repofill_index.api.syntax import NameQueries

# The least score of the model's patch. It is low, since the user has asked for a guess.
MIN_ASKED_SCORE = 0.05


@dataclass(frozen=True, slots=True)
class Findings:
    patches: tuple[Patch, ...] = ()
    """The past fixes that apply here, in this place's own names."""
    example: Example | None = None
    """A past fix that is similar enough to show to the model."""


def find_fixes(history: History, names: NameQueries, target: Target) -> Findings:
    """Finds the patches that need no model. Blocks for some hundredths of a second."""
    table = history.fix_table
    if table is None or not target.is_fixable:
        return Findings()
    precedents = retrieve(table, target)
    example = best_example(target, precedents) if can_rewrite(target) else None
    is_close = example is not None and example.likeness >= MIN_LIKENESS
    patches = best_patches(names, target, history_patches(target, precedents))
    return Findings(tuple(patches), example if is_close else None)


async def may_ask(engine: Engine, document: Document, example: Example) -> bool:
    cursor = Cursor(document.path, document.text, 0)
    # A fix's prompt uses the text as it is, so that is checked, with no diff hunk blanked.
    snapshot = replace(await document.snapshot(cursor), cursor=cursor)
    # These checks may run git.
    return await asyncio.to_thread(
        lambda: (
            not snapshot.reason_against(engine) and example.fix.path in snapshot.index_for(engine)
        )
    )


async def ask_model(
    engine: Engine, names: NameQueries, target: Target, example: Example
) -> list[Patch]:
    """The model's valid patches, the best first."""
    # The model's host reports its own failures.
    with suppress(EngineError):
        patches = await model_patches(engine, target, example)
        return await asyncio.to_thread(best_patches, names, target, patches, MIN_ASKED_SCORE)
    return []
