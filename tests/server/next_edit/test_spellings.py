import random

import pytest

from repofill.rewrite.spellings import distinct_parts, respelled

STYLES = [
    "_".join,
    lambda parts: "_".join(parts).upper(),
    lambda parts: parts[0] + "".join(map(str.title, parts[1:])),
    lambda parts: "get" + "".join(map(str.title, parts)),
    lambda parts: "--" + "-".join(parts),
    lambda parts: "_".join(["is", *parts, "set"]),
]
WORDS = ["max", "page", "size", "user", "name", "retry", "delay", "port"]


def test_a_name_of_several_parts_keeps_its_style():
    rng = random.Random(0)
    for _ in range(300):
        old, new, style = (
            rng.sample(WORDS, 2),
            rng.sample(WORDS, rng.randint(1, 3)),
            rng.choice(STYLES),
        )
        assert respelled(f"({style(old)})", "_".join(old), "_".join(new)) == f"({style(new)})"


@pytest.mark.parametrize("text", ["rename", "names", "name2", "NAMESPACE", "surName2"])
def test_a_part_of_a_word_is_not_the_name(text):
    assert respelled(text, "name", "title") == text


def test_names_are_told_apart_by_the_parts_that_differ():
    assert distinct_parts(["minWidthPx", "minHeightPx"]) == ["Width", "Height"]
    assert distinct_parts(["size", "max_size"]) == ["size", "max_size"]
