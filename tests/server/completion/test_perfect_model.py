"""A model that says the true text is never spoiled, whatever the language."""

import random
from collections import Counter

import pytest

from benchmarks.holes.cases import KINDS, cut_hole
from benchmarks.holes.running import MODES, fill, judge
from tests.support import clock
from tests.support.projects import SAMPLES

pytestmark = pytest.mark.slow

DRAWS = 30


@pytest.mark.parametrize("path", SAMPLES)
def test_what_is_accepted_is_the_truth_or_a_start_of_it(path):
    rng = random.Random(path)
    holes = {cut_hole(path, SAMPLES[path], kind, rng) for kind in KINDS for _ in range(DRAWS)}
    outcomes, spoiled = Counter(), []
    for hole in holes - {None}:
        for mode in MODES:
            filled = clock.run(fill(hole, mode))
            outcomes[judge(hole, filled)] += 1
            if judge(hole, filled) == "spoiled":
                cursor = hole.cursor
                line = filled[cursor.line_start :].partition("\n")[0]
                spoiled.append((mode, f"{cursor.head}‸{hole.truth}‸{cursor.tail}", line))
    assert not spoiled
    assert outcomes["whole"] > 0.75 * (outcomes.total() - outcomes["too short"])
