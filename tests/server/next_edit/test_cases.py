"""What is offered after an edit, case by case. `tests.support.refactoring` explains the marks."""

import random
import re
from contextlib import closing
from pathlib import Path

import pytest

from repofill.rewrite.settled import added_errors
from tests.support.projects import split_files
from tests.support.refactoring import User, at_first, check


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


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_no_offer_after_a_random_edit_adds_a_syntax_error(tmp_path, seed):
    rng, offers = random.Random(seed), 0
    for number, case in enumerate(rng.sample(CASES, 30)):
        texts = {path: at_first(text) for path, text in split_files(case.values[0]).items()}
        user = User(tmp_path / str(number), texts)
        with closing(user.project):
            for _ in range(6):
                path = rng.choice([path for path in texts if texts[path].strip()] or [*texts])
                user.type(path, *random_edit(rng, texts[path]), by_keys=False)
                if (offer := user.offer()) and not offer.reason:
                    new, names = offer.edit.applied_to(offer.text), user.project.index.names
                    assert added_errors(names, offer.path, offer.text, new) <= 0
                    offers += 1
    assert offers > 5


def random_edit(rng, text):
    """Deletes a line, adds a copy of one with another name, or changes a word."""
    line = rng.choice([*re.finditer(r".*\w.*\n?|\Z", text)])
    word = rng.choice([*re.finditer(r"\w+", line[0])] or [re.match("", "")])
    start, end = (line.start() + at for at in word.span())
    copy = line[0].replace(word[0], "extra")
    return rng.choice([(*line.span(), ""), (line.end(), line.end(), copy), (start, end, "extra")])
