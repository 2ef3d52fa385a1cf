import math

import numpy as np
import pytest
from click.testing import CliRunner

from benchmarks.fixes.cases import draw_cases
from benchmarks.training import fixes, ngram
from benchmarks.training.regression import Row, fit
from repofill.quick_fix.evidence import PATCH_WEIGHTS, WEIGHTS, chances
from repofill.quick_fix.patches import history_patches
from repofill.quick_fix.retrieval import retrieve
from repofill_index.ngram.features import feature_names
from repofill_index.ngram.scorer import WEIGHTS_FILE, load_scorer
from repofill_index.search.encoder import load_encoder
from tests.support.history import FIXED_ORDERS, commit, commit_missing_await


def test_the_regression_finds_the_weights_that_made_the_labels():
    rng, truth = np.random.default_rng(0), np.array([1.5, -0.7, 0.0])
    features, offsets = rng.normal(size=(20_000, 3)), rng.normal(size=20_000)
    labels = rng.random(20_000) < 1 / (1 + np.exp(-features @ truth - offsets))
    rows = [Row(x, y, offset=z) for x, y, z in zip(features, labels, offsets, strict=True)]
    assert fit(rows) == pytest.approx(truth, abs=0.06)


def test_a_fix_is_fitted_by_the_formula_that_scores_it(tmp_path):
    commit_missing_await(tmp_path)
    commit(tmp_path, {"orders.py": FIXED_ORDERS})
    [case] = draw_cases(tmp_path, load_encoder("auto"), 1)
    weights = (*WEIGHTS, *PATCH_WEIGHTS)
    [row] = fixes.rows_of([fixes.candidates_for(case)], weights)
    [patch] = history_patches(case.target, retrieve(case.memory, case.target))
    assert row.is_right
    log_odds = np.dot(row.features, weights) + row.offset
    assert 1 / (1 + math.exp(-log_odds)) == pytest.approx(patch.score)


@pytest.mark.slow
def test_the_fix_weights_are_found_again_from_labels_that_they_made(monkeypatch):
    # The ridge penalty would pull the weights of so small a sample towards zero.
    monkeypatch.setattr("benchmarks.training.regression._RIDGE", 0.1)
    rng, truth = np.random.default_rng(0), (*WEIGHTS, *PATCH_WEIGHTS)

    def case():
        sizes = rng.integers(1, 6, size=rng.integers(1, 4))
        matches = [rng.normal(0, 0.6, (size, len(WEIGHTS))).tolist() for size in sizes]
        scores = chances([(np.array(each) @ WEIGHTS).tolist() for each in matches])
        return [
            fixes.Candidate([(features, 0) for features in each], True, rng.random() < score)
            for each, score in zip(matches, scores, strict=True)
        ]

    assert fixes.fit_in_rounds([case() for _ in range(3_000)]) == pytest.approx(truth, abs=0.3)


@pytest.mark.slow
def test_a_refitted_ngram_scorer_loads(tmp_path):
    lines = [f"total_{n} = add(total_{n - 1}, price_of(item_{n}))\n" for n in range(1, 40)]
    for count in range(3, 40, 3):
        commit(tmp_path, {"sums.py": "".join(lines[:count])})
    out = tmp_path / "scorer.npz"
    result = CliRunner().invoke(ngram.main, [str(tmp_path), f"--out={out}"], catch_exceptions=False)
    assert "Packaged: " in result.output
    assert len(load_scorer(out).first) == len(set(feature_names())) == len(load_scorer().first)


def test_an_ngram_scorer_for_other_features_is_refused(tmp_path):
    with np.load(WEIGHTS_FILE) as weights:
        np.savez(tmp_path / "other.npz", **{**weights, "features": feature_names()[::-1]})
    with pytest.raises(ValueError, match="other features"):
        load_scorer(tmp_path / "other.npz")
