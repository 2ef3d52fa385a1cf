"""One case under each way of retrieving."""

import random
from collections.abc import Sequence
from typing import Any

from benchmarks.fixes.cases import Case
from repofill.fix.patches import MAX_PATCHES, Patch, best_patches, carried_patches
from repofill.fix.precedents import (
    MIN_LIKENESS,
    Example,
    RetrievedFix,
    best_example,
    nearest,
    retrieve,
)
from repofill.fix.rewriting import can_rewrite, model_patches, rewrites
from repofill.fix.target import Target
from repofill.model.engine import Engine
from repofill_index.history.fix_table import FixTable


def is_sampled(case: Case, share: float) -> bool:
    return random.Random(f"sample {case.name}").random() < share


async def run_case(case: Case, engine: Engine | None) -> dict[str, Any]:
    """For each row, the place of the real fix among its patches, from 1; or 0."""
    target, rewriter = case.target, _Rewriter(engine, case.target)
    result: dict[str, Any] = {
        "case": case.name,
        "few": case.is_among_few,
        "one line": case.real.removed == len(case.real.lines) == 1,
        "places": {},
    }
    for row, precedents in _retrievals(case).items():
        carried = carried_patches(target, precedents, 0.0) if target.is_fixable else []
        example = best_example(target, precedents)
        patches = best_patches(target, carried + await rewriter.patches(example), 0.0)
        result["places"][row] = _place([case.is_fixed_by(patch.edit) for patch in patches])
        if row == "hybrid":
            result["places"]["hybrid, no model"] = _place(
                [case.is_fixed_by(p.edit) for p in carried]
            )
            offers = best_patches(target, carried + await rewriter.if_close(example), 0.0)
            result["first"] = [(patch.score, case.is_fixed_by(patch.edit)) for patch in offers[:1]]
    if engine is not None:
        alone = await rewrites(engine, target, None, MAX_PATCHES + 1) if can_rewrite(target) else []
        edits = dict.fromkeys(each.edit for each in sorted(alone, key=lambda r: -r.probability))
        sound = list(filter(target.stays_sound, edits))[:MAX_PATCHES]
        result["places"]["no retrieval"] = _place(list(map(case.is_fixed_by, sound)))
    if case.untouched and case.is_among_few:
        result["untouched"] = await _best_score(case.memory, case.untouched, engine)
    return result


class _Rewriter:
    """Rows that pick the same pair share the model's answers."""

    def __init__(self, engine: Engine | None, target: Target) -> None:
        self._engine = engine if can_rewrite(target) and target.is_fixable else None
        self._target = target
        self._answers: dict[Example, list[Patch]] = {}

    async def patches(self, example: Example | None) -> list[Patch]:
        if self._engine is None or example is None:
            return []
        if example not in self._answers:
            self._answers[example] = await model_patches(self._engine, self._target, example)
        return self._answers[example]

    async def if_close(self, example: Example | None) -> list[Patch]:
        return await self.patches(example) if example and example.likeness >= MIN_LIKENESS else []


def _retrievals(case: Case) -> dict[str, list[RetrievedFix]]:
    memory, target = case.memory, case.target
    scores = memory.scores("\n".join(target.selected))
    rows = memory.rows_for(target.path).tolist()
    drawn = random.Random(case.name).sample(rows, min(1, len(rows)))
    return {
        "random pair": [
            RetrievedFix(memory.fixes[row], 0, memory.ages[row], False, False) for row in drawn
        ],
        "BM25": nearest(memory, target, scores.lexical),
        "dense": nearest(memory, target, scores.dense),
        "hybrid": retrieve(memory, target),
    }


async def _best_score(memory: FixTable, target: Target, engine: Engine | None) -> float:
    precedents = retrieve(memory, target) if target.is_fixable else []
    written = await _Rewriter(engine, target).if_close(best_example(target, precedents))
    patches = best_patches(target, carried_patches(target, precedents, 0.0) + written, 0.0)
    return patches[0].score if patches else 0.0


def _place(verdicts: Sequence[bool]) -> int:
    return verdicts.index(True) + 1 if any(verdicts) else 0
