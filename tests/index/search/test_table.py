import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rank_bm25 import BM25Okapi

from repofill_index.plain_data import from_bytes, to_bytes
from repofill_index.retrieval.bm25 import K1, B
from repofill_index.search.encoder import Passage, load_encoder
from repofill_index.search.table import PassageTable

WORDS = ["file", "read", "socket", "close", "zzqx", "total", "price"]
texts = st.lists(st.sampled_from(WORDS), max_size=12).map(" ".join)


class Reference(BM25Okapi):
    """With the inverse document frequency that never goes below zero."""

    def _calc_idf(self, with_term):
        rows = self.corpus_size
        self.idf = {w: math.log((rows + 1) / (with_term.get(w, 0) + 0.5)) for w in WORDS}


def table_of(rows):
    return PassageTable.of(load_encoder(), [Passage(row) for row in rows])


def scores(table, query):
    return table.scores(load_encoder(), Passage(query))


@settings(max_examples=30)
@given(st.lists(texts.filter(bool), min_size=1, max_size=8), texts.filter(bool))
def test_the_lexical_score_is_bm25_as_a_share_of_the_most_it_could_be(rows, query):
    reference = Reference([row.split() for row in rows], k1=K1, b=B)
    words = set(query.split())
    most = sum(reference.idf[word] for word in words) * (K1 + 1)
    found = scores(table_of(rows), query).lexical
    assert found == pytest.approx(reference.get_scores(words) / most)


@settings(max_examples=30)
@given(st.lists(texts, max_size=5), st.lists(texts, min_size=1, max_size=5), texts, st.data())
def test_a_table_that_was_stored_joined_and_cut_scores_as_a_new_one(first, second, query, data):
    rows = first + second
    kept = data.draw(st.lists(st.integers(0, len(rows) - 1), unique=True))
    stored = PassageTable.from_plain(from_bytes(to_bytes(table_of(first).to_plain())))
    changed = PassageTable.joined([stored, table_of(second)]).take(kept)
    new = table_of([rows[row] for row in kept])
    assert scores(changed, query).hybrid == pytest.approx(scores(new, query).hybrid)


def test_vectors_lose_little_by_being_kept_as_bytes():
    rows = ["def read(file): return file.read()", "socket.close()", ""]
    vectors = load_encoder().encode([Passage(row) for row in rows])
    assert scores(table_of(rows), rows[0]).dense == pytest.approx(vectors @ vectors[0], abs=0.01)
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([1, 1, 0])
