"""The ways of training that are compared. The default is the packaged model's."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from benchmarks.search.samples import Sample
from benchmarks.search.transforms import renamed, truncated, with_dead_code
from benchmarks.search.trees import FORMS, ngrams
from repofill_index.search.encoder import Passage
from repofill_index.search.functions import passage_of

_CALL = re.compile(r"\b(\w+)!?\(")


@dataclass(frozen=True)
class WiderPassage(Passage):
    """A passage with a field for structure, whose n-grams have vectors of their own."""

    WEIGHTS = (*Passage.WEIGHTS, 0.25)

    structure: str = ""

    def fields(self) -> tuple[str, ...]:
        return *super().fields(), self.structure


@dataclass(frozen=True, slots=True)
class Recipe:
    tree: str | None = None
    calls: bool = False
    truncation: bool = True
    renaming: bool = True
    dead_code: bool = True

    def function(self, sample: Sample) -> WiderPassage:
        plain = passage_of(sample.owner, sample.name, sample.code)
        tree = ngrams(sample.tree, FORMS[self.tree]) if self.tree else []
        return self._passage(plain.text, plain.name, tree)

    def query(self, text: str) -> WiderPassage:
        """A query is words or unfinished code, so it has no syntax tree."""
        return self._passage(text, "", [])

    def code_pair(
        self, sample: Sample, names: Sequence[str], rng: random.Random
    ) -> tuple[WiderPassage, WiderPassage]:
        """The start of a function, and another way of writing all of it."""
        start = truncated(sample, rng) if self.truncation else sample
        other = renamed(sample, names, rng) if self.renaming else sample
        other = with_dead_code(other, names, rng) if self.dead_code else other
        # No tree here either: its leaves have the old names, and would give the answer away.
        return self.query(start.code), self._passage(other.code, other.name, [])

    def _passage(self, text: str, name: str, tree: list[str]) -> WiderPassage:
        calls = [f"{called.lower()}()" for called in _CALL.findall(text)] if self.calls else []
        sequence = dict.fromkeys([*calls, *map(">".join, pairwise(calls))])
        return WiderPassage(text, name, " ".join([*sequence, *tree]))


RECIPES = {
    "default": Recipe(),
    "api-sequence": Recipe(calls=True),
    **{form: Recipe(tree=form) for form in FORMS},
    "no-truncation": Recipe(truncation=False),
    "no-renaming": Recipe(renaming=False),
    "no-dead-code": Recipe(dead_code=False),
}
