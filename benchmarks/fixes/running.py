"""One case under each way of retrieving."""

import random
from collections.abc import Sequence
from functools import cache
from typing import Any

from benchmarks.fixes.cases import Case
from repofill.model.engine import Engine
from repofill.quick_fix.patches import MAX_PATCHES, Patch, best_patches, history_patches
from repofill.quick_fix.retrieval import (
    MIN_LIKENESS,
    Example,
    RetrievedFix,
    best_example,
    nearest,
    retrieve,
)
from repofill.quick_fix.rewriting import can_rewrite, model_patches, rewrites
from repofill.rewrite.patterns.target import Target
from repofill_index.files.policy import Policy
from repofill_index.graph.graph import Graph


def is_sampled(case: Case, share: float) -> bool:
    return random.Random(f"sample {case.name}").random() < share


async def run_case(case: Case, engine: Engine | None, compares: bool) -> dict[str, Any]:
    """For each row, the place of the real fix among its patches, from 1; or 0."""
    target, rewriter = case.target, _Rewriter(engine, case.target)
    # As for `repofill fix`, the validator knows only the file at hand.
    names = Graph(Policy(None), lambda path: None).names
    is_right = cache(case.is_fixed_by)

    def verdicts(patches: Sequence[Patch]) -> list[tuple[float, bool]]:
        return [(p.score, is_right(p.edit)) for p in best_patches(names, target, patches, 0.0)]

    places: dict[str, int] = {}
    result: dict[str, Any] = {
        "case": case.name,
        "few": case.is_among_few,
        "one line": case.real.removed == len(case.real.lines) == 1,
        "places": places,
    }
    rows = _other_retrievals(case) if compares else {}
    for row, precedents in {**rows, "hybrid": retrieve(case.memory, target)}.items():
        carried = _carried(target, precedents)
        example = rewriter.example_among(precedents)
        found = verdicts(carried + await rewriter.patches(example))
        places[row] = _place(found)
    if engine is not None:
        places["hybrid, no model"] = _place(verdicts(carried))
        found = verdicts(carried + await rewriter.if_close(example))
        alone = await rewrites(engine, target, None, MAX_PATCHES + 1) if can_rewrite(target) else []
        unused = case.memory.fixes[0]
        patches = [Patch(r.edit, unused, r.probability, "model", r.intent) for r in alone]
        places["no retrieval"] = _place(verdicts(patches))
    result["first"] = found[:1]
    if (untouched := case.untouched) and case.is_among_few:
        precedents, rewriter = retrieve(case.memory, untouched), _Rewriter(engine, untouched)
        written = await rewriter.if_close(rewriter.example_among(precedents))
        patches = best_patches(names, untouched, _carried(untouched, precedents) + written, 0.0)
        result["untouched"] = patches[0].score if patches else 0.0
    return result


class _Rewriter:
    """Rows that pick the same pair share the model's answers."""

    def __init__(self, engine: Engine | None, target: Target) -> None:
        self._engine = engine if can_rewrite(target) else None
        self._target = target
        self._answers: dict[Example, list[Patch]] = {}

    def example_among(self, precedents: Sequence[RetrievedFix]) -> Example | None:
        return best_example(self._target, precedents) if self._engine else None

    async def patches(self, example: Example | None) -> list[Patch]:
        if self._engine is None or example is None:
            return []
        if example not in self._answers:
            self._answers[example] = await model_patches(self._engine, self._target, example)
        return self._answers[example]

    async def if_close(self, example: Example | None) -> list[Patch]:
        return await self.patches(example) if example and example.likeness >= MIN_LIKENESS else []


def _other_retrievals(case: Case) -> dict[str, list[RetrievedFix]]:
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
    }


def _carried(target: Target, precedents: Sequence[RetrievedFix]) -> list[Patch]:
    return list(history_patches(target, precedents)) if target.is_fixable else []


def _place(verdicts: Sequence[tuple[float, bool]]) -> int:
    return next((place for place, (_, is_right) in enumerate(verdicts, 1) if is_right), 0)
