"""Every query of a view leaves out the files that its use may not see."""

from dataclasses import astuple

import pytest

from repofill_index.files.policy import Use, UserRules
from repofill_index.ngram.features import Activity
from repofill_index.repository import Repository
from repofill_index.retrieval.index import OpenFile
from repofill_index.view import IndexView
from tests.support.projects import write_files

PROJECT = """
    --- rates.py
    def quote_freight(parcel):
        return lookup_tariff(parcel.weight, surcharge_table)
    --- main.py
    from rates import quote_freight

    def other(parcel):
        quote_freight(parcel)
        return lookup_tariff(parcel.weight, ‸
"""
QUERIES = {
    "contains": lambda index, cursor: "rates.py" in index,
    "text": lambda index, cursor: index.text("rates.py"),
    "paths": lambda index, cursor: "rates.py" in index.paths(),
    "beside": lambda index, cursor: list(index.paths_beside("main.py", bool)),
    "containing": lambda index, cursor: list(
        index.files_containing(["surcharge_table"], "main.py", lambda path, text: True)
    ),
    "fragments": lambda index, cursor: [
        each
        for each in index.fragments_like(cursor.text, 5, OpenFile("main.py", "", range(0)))
        if each.path == "rates.py"
    ],
    "outlines": lambda index, cursor: [
        each for each in index.outlines_at(*astuple(cursor)) if each.path == "rates.py"
    ],
    "words": lambda index, cursor: [
        word
        for word in index.word_predictor(*astuple(cursor), [], Activity(), None).next_words("")
        if word.path == "rates.py"
    ],
}


@pytest.mark.parametrize("query", QUERIES.values(), ids=QUERIES)
def test_a_file_that_was_excluded_after_indexing_is_left_out(tmp_path, query):
    cursor, repository = write_files(tmp_path, PROJECT), Repository(tmp_path)
    repository.scan()
    index = IndexView(repository, Use.SUGGEST)
    version = index.version("rates.py")
    assert query(index, cursor)
    repository.policy.set_user_rules(UserRules(exclude=("rates.py",)))
    assert not query(index, cursor)
    assert index.version("rates.py") != version
