import random

import numpy as np
import pytest

from benchmarks.search.comparing import Row, static_rows
from benchmarks.search.pools import Pool
from benchmarks.search.recipes import Recipe
from benchmarks.search.samples import is_own_code, samples_in
from benchmarks.search.transforms import renamed, truncated, with_dead_code
from benchmarks.search.trees import FORMS, Tree, coverage, ngrams
from repofill_index.search.encoder import load_encoder

SAME_FUNCTION = {
    "a.py": 'def f(xs):\n  """Shows every item. More."""\n  for x in xs:  # note\n    g(x, 1)\n',
    "a.js": "/** Shows every item. More. */\n"
    "function f(xs) {\n for (const x of xs) // note\n g(x, 1) }",
    "A.java": "class A {\n/**\n * Shows every item.\n * @param xs more\n */\n"
    "public void f(int[] xs) {\n for (int x : xs) // note\n g(x, 1); } }",
    "a.rs": "/// Shows every item.\n///\n/// More.\n"
    "pub fn f(xs: u8) {\n for x in xs { // note\n g(x, 1); } }",
    "a.go": "package a\n// f Shows every item. More.\n"
    "func f(xs) {\n for x := range xs { // note\n g(x, 1) } }",
}


def sample_of(path):
    [sample] = samples_in("project", path, SAME_FUNCTION[path])
    return sample


@pytest.mark.parametrize("path", SAME_FUNCTION)
def test_every_language_gives_the_same_description_and_tree_and_no_comment(path):
    sample = sample_of(path)
    assert sample.description == "Shows every item"
    assert "note" not in sample.code and "item" not in sample.code
    labels = ["function", "f", "parameters", "xs", "loop", "x", "xs", "call", "g", "x", "literal"]
    # A docstring is a literal like any other.
    assert list(sample.tree.labels) == labels[:4] + ["literal"] * (path == "a.py") + labels[4:]


def test_the_serialisations_of_a_small_tree():
    tree = Tree(["a", "b", "c", "d", "e"], [-1, 0, 1, 1, 0])
    assert sorted(FORMS["root-paths"](tree)) == [[0, 1, 2], [0, 1, 3], [0, 4]]
    assert set(map(tuple, FORMS["leaf-paths"](tree))) == {(2, 1, 3), (2, 1, 0, 4), (3, 1, 0, 4)}
    assert FORMS["structure-based"](tree) == [[0, 1, 2, ~2, 3, ~3, ~1, 4, ~4, ~0]]
    assert FORMS["left-child-right-sibling"](tree) == [[2, 3, 1, 4, 0]]
    assert set(ngrams(tree, FORMS["root-paths"])) == {"a>b", "b>c", "b>d", "a>e", "a>b>c", "a>b>d"}
    assert coverage(tree, FORMS["root-paths"]) == (1, 1)
    assert coverage(tree, FORMS["left-child-right-sibling"]) == (0.5, 1)


def test_renaming_leaves_calls_members_and_strings():
    text = 'def f(x):\n  "Gives the sum back"\n  y = g(x.y, "x")\n  return y\n'
    [sample] = samples_in("project", "a.py", text)
    chance = random.Random(0)
    assert renamed(sample, ["n"], chance).code == 'def n(n):\n  n = g(n.y, "x")\n  return n'
    start = truncated(sample, chance).code
    assert sample.code.startswith(start) and 0 < len(start) < len(sample.code)
    assert with_dead_code(sample, ["n"], chance).code.count("\n") == 3


def test_tests_and_other_projects_code_are_left_out():
    paths = ["a/b.go", "a/b_test.go", "vendor/b.go", "src/test/A.java", "contest/latest.py", "a.md"]
    assert list(filter(is_own_code, paths)) == ["a/b.go", "contest/latest.py"]


def test_ties_count_against_the_right_function():
    pool = Pool("python", [sample_of("a.py")] * 2, ["show items"] * 2, ["def f("] * 2)
    assert static_rows(load_encoder(), Recipe(), [pool])["hybrid"].described == {"python": [2, 2]}
    row = Row()
    row.add(pool, np.array([[1.0, 0.0], [3.0, 2.0]]), np.eye(2))
    assert (row.described, row.from_fragment) == ({"python": [1, 2]}, {"python": [1, 1]})
