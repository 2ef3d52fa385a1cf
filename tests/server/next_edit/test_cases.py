"""What is offered after an edit, case by case. `tests.support.refactoring` explains the marks."""

import re
from pathlib import Path

import pytest

from tests.support.refactoring import check


def cases_in(name):
    parts = re.split(r"(?m)^=== (.*)\n", Path(__file__).with_name(name).read_text("utf-8"))
    return [
        pytest.param(text, id=title) for title, text in zip(parts[1::2], parts[2::2], strict=True)
    ]


@pytest.mark.parametrize(
    "by_keys",
    [pytest.param(False, id="whole"), pytest.param(True, id="typed", marks=pytest.mark.slow)],
)
@pytest.mark.parametrize(
    "project", [*cases_in("renames.txt"), *cases_in("signatures.txt"), *cases_in("repeats.txt")]
)
def test_every_place_is_offered_or_pointed_at_and_no_other(tmp_path, project, by_keys):
    check(tmp_path, project, by_keys=by_keys)
