"""Ranks tests below other code, since their plain-word names would otherwise match best."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from repofill_index.retrieval.bm25 import Floats, Postings
from repofill_index.retrieval.tokens import hashes_of
from repofill_index.search.encoder import Passage

TEST_WEIGHT = 0.6
# A test that mentions one of this many best functions is also ranked just below it.
_BEST_FUNCTIONS = 20
_JUST_BENEATH = 0.99


def asks_for_tests(query: Passage) -> bool:
    return not query.counts.keys().isdisjoint({"test", "tests", "spec", "specs"})


def with_tests_demoted(
    scores: Floats, is_test: NDArray[np.bool_], names: Sequence[str], postings: Postings
) -> Floats:
    """The scores with those of tests lowered. Each argument has an entry for every row."""
    scores, is_free = np.where(is_test, TEST_WEIGHT * scores, scores), is_test.copy()
    code = np.flatnonzero(~is_test & (scores > 0))
    for row in code[np.argsort(-scores[code])[:_BEST_FUNCTIONS]]:
        naming = postings.rows_with_all(hashes_of([names[row].rpartition(".")[2].lower()]))
        tests = naming[is_free[naming]]
        scores[tests] = np.minimum(scores[tests], _JUST_BENEATH * scores[row])
        is_free[tests] = False
    return scores
