import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from repofill_index.files.policy import UserRules
from repofill_index.repository import Repository
from repofill_index.search.encoder import PACKAGED_MODEL, load_encoder
from repofill_index.search.functions import MAX_COMMENT_BYTES, MAX_FUNCTION_BYTES
from tests.support.library import LIBRARY
from tests.support.projects import write_files


def scanned(root, project=LIBRARY, exclude=()):
    write_files(root, project)
    repository = Repository(root, UserRules(tuple(exclude)))
    repository.scan()
    return repository


def hits(repository, query):
    return list(repository.functions_like(load_encoder(), query))


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("delete a directory", "purge_tree"),
        ("compute the average", "Mean"),
        ("retry on failure", "Client.withBackoff"),
        ("hash of some bytes", "checksum"),
        ("quux", "Client.withBackoff"),
        ("def f(folder):\n    for entry in os.listdir(folder):\n        os.rem", "purge_tree"),
    ],
)
def test_functions_are_found_by_meaning_by_their_comments_and_by_code(tmp_path, query, name):
    assert hits(scanned(tmp_path), query)[0].name == name


@pytest.mark.parametrize(
    "query", ["zzqxv wwkjh", "purple monkey dishwasher", "how to grow tomatoes in the winter"]
)
def test_nonsense_finds_nothing(tmp_path, query):
    assert hits(scanned(tmp_path), query) == []


SLUGS = """
--- src/slug.ts
export function slugify(title: string) {
  return title.trim().toLowerCase().replace(/ +/g, "-");
}
--- src/slug.test.ts
it("turns a title into a slug", () => {
  expect(slugify("A title")).toBe("a-title");
});
--- src/price.rs
fn round_price(cents: f64) -> f64 {
    cents.round()
}

#[test]
fn rounds_a_price_to_whole_cents() {
    assert_eq!(round_price(1.2), 1.0);
}
"""


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("turn a title into a slug", ["slugify", 'it("turns a title into a slug")']),
        ("test that a title becomes a slug", ['it("turns a title into a slug")', "slugify"]),
        ("round a price to cents", ["round_price", "rounds_a_price_to_whole_cents"]),
    ],
)
def test_code_ranks_above_its_tests_unless_those_are_asked_for(tmp_path, query, names):
    assert [hit.name for hit in hits(scanned(tmp_path, SLUGS), query)[:2]] == names


OUTSIDE = """
--- settings.py
import cors

# Sites that may call us.
ALLOWED_ORIGINS = [
    "localhost",
]

class Invoice:
    vat_rate: float

    def send(self):
        post(self)

configure_logging(verbose=True)
--- about.py
'''What to import.'''
--- theme.ts
import { cors } from "./cors";

export const palette = { background: "black" };

export const paint = () => {
  draw();
};
--- limits.go
package limits

import "cors"

const MaxUploadBytes = 100
"""


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("sites that are allowed", ("ALLOWED_ORIGINS", 3, 6)),
        ("vat rate", ("Invoice", 8, 9)),
        ("set up logging", ("(statements)", 14, 14)),
        ("background colour", ("palette", 3, 3)),
        ("largest upload", ("MaxUploadBytes", 5, 5)),
    ],
)
def test_code_outside_functions_is_found(tmp_path, query, found):
    best = hits(scanned(tmp_path, OUTSIDE), query)[0]
    assert (best.name, best.start_line, best.end_line) == found


def test_imports_and_docstrings_are_not_found_and_no_function_is_found_twice(tmp_path):
    repository = scanned(tmp_path, OUTSIDE)
    assert hits(repository, "import") == []
    assert [hit.name for hit in hits(repository, "paint")].count("paint") == 1


def test_a_secret_in_a_function_cannot_be_searched_for(tmp_path):
    key = "ghp_" + "a1B2c3D4" * 4
    repository = scanned(tmp_path, f"def login():\n    return connect('{key}')\n")
    assert hits(repository, "login")
    assert hits(repository, key) == []


def test_the_packaged_model_is_small_and_says_what_it_learned_from():
    assert sum(file.stat().st_size for file in PACKAGED_MODEL.iterdir()) < 10_000_000
    assert "python3-django" in (PACKAGED_MODEL / "corpus.tsv").read_text()


bodies = st.sampled_from(["", "def f(): read(file)", "def f(): close(file)\ndef g(): read(x)"])


@settings(max_examples=15)
@given(st.lists(st.tuples(st.sampled_from(["a.py", "b.py", "c.py"]), st.none() | bodies)))
def test_results_after_any_edits_are_those_of_a_new_index(edits):
    with tempfile.TemporaryDirectory() as folder:
        edited, new = (scanned(Path(folder), "--- b.py\ndef f(): read(file)") for _ in range(2))
        for path, text in edits:
            edited.drop_buffer(path) if text is None else edited.set_buffer(path, text)
            hits(edited, "read file")
        for path, text in dict(edits).items():
            if text is not None:
                new.set_buffer(path, text)
        assert hits(edited, "read file") == hits(new, "read file")


def test_only_the_start_of_a_huge_function_and_the_end_of_its_comment_are_read(tmp_path):
    comment = "# zzfar\n" + "# filler\n" * (MAX_COMMENT_BYTES // 9) + "# zznear\n"
    body = "    zzfirst()\n" + "    filler()\n" * (MAX_FUNCTION_BYTES // 13) + "    zzlast()\n"
    repository = scanned(tmp_path, f"{comment}def f():\n{body}")
    words = ["zzfar", "zznear", "zzfirst", "zzlast"]
    assert [word for word in words if hits(repository, word)] == ["zznear", "zzfirst"]
