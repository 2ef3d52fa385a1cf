"""What is offered after an edit, case by case. `tests.support.refactoring` explains the marks."""

import re
from pathlib import Path

import pytest

from tests.support.refactoring import check


def cases_in(file):
    parts = re.split(r"(?m)^=== (.*)\n", file.read_text("utf-8"))
    return [
        pytest.param(text, id=title) for title, text in zip(parts[1::2], parts[2::2], strict=True)
    ]


CASES = [case for file in sorted(Path(__file__).parent.glob("*.txt")) for case in cases_in(file)]


@pytest.mark.parametrize(
    "by_keys",
    [pytest.param(False, id="whole"), pytest.param(True, id="typed", marks=pytest.mark.slow)],
)
@pytest.mark.parametrize("project", CASES)
def test_every_place_is_offered_or_pointed_at_and_no_other(tmp_path, project, by_keys):
    check(tmp_path, project, by_keys=by_keys)
