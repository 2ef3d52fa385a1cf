import math

import pytest

from benchmarks.report import (
    Estimate,
    difference,
    mean,
    median_and_p95,
    pooled_share,
    ratio,
    share,
    table_of_rows,
)


def test_the_interval_of_a_share_is_the_textbook_one():
    estimate = mean([True, False] * 200)
    margin = 1.96 * math.sqrt(0.25 / 400)
    assert estimate.value == 0.5
    assert (estimate.low, estimate.high) == pytest.approx((0.5 - margin, 0.5 + margin), abs=0.004)


def test_pairing_cancels_how_hard_each_case_is():
    baseline = [1, 50, 7, 90, 20]
    assert difference([value + 2 for value in baseline], baseline) == Estimate(2, 2, 2)
    assert ratio([value * 2 for value in baseline], baseline) == Estimate(2, 2, 2)


def test_a_baseline_that_is_rarely_right_leaves_the_ratio_open_ended():
    assert ratio([1, 1, 1, 1], [1, 0, 0, 0]).high == math.inf


def test_the_seed_decides_the_interval():
    values = [math.sqrt(number) for number in range(20)]
    assert mean(values) == mean(values) != mean(values, seed=1)


def test_series_that_cannot_be_compared_are_refused():
    with pytest.raises(ValueError, match="no cases"):
        mean([])
    with pytest.raises(ValueError, match="can't be paired"):
        ratio([1, 2], [1])


def test_an_estimate_is_formatted_with_its_interval():
    assert f"{Estimate(0.52, 0.47, 0.56):.0%}" == "52% (47% to 56%)"


def test_a_share_of_nothing_is_left_empty():
    assert pooled_share([0, 0], [0, 0]) == share(0, 0) == ""
    assert pooled_share([1, 2], [2, 4]) == "50.0% (50.0% to 50.0%)"


def test_a_row_that_lacks_a_column_has_an_empty_cell():
    rows = {"one": {"a": 1}, "two": {"a": share(1, 8), "b": median_and_p95([10, 30], "ms")}}
    assert table_of_rows("Name", rows).split("\n") == [
        "| Name | a | b |",
        "| --- | --- | --- |",
        "| one | 1 |  |",
        "| two | 12.5% | 20, 29 ms |",
    ]
