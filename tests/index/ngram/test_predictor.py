import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from repofill_index.ngram import index
from repofill_index.ngram.corpus import CONTEXT, Corpus, SortedCorpus
from repofill_index.ngram.index import NgramIndex
from repofill_index.ngram.predictor import Predictor
from repofill_index.ngram.surroundings import choose_files, surroundings_at
from repofill_index.ngram.word_parts import FORM_BITS, WordParts, split
from tests.support.projects import SAMPLES

TEXT = st.text("aB_1 \t\n(.é计¤\r\ud800", max_size=30)
RELAY = "relay = connect_relay(RELAY_HOST, RELAY_PORT, retries={})\n"
TYPED = RELAY.partition("{")[0]


def indexed(files, *, is_sorted=True):
    ngrams = NgramIndex()
    for path, text in files.items():
        ngrams.put(path, text)
    ngrams.commit()
    if is_sorted:
        ngrams.rebuild()
    return ngrams


def predict(ngrams, text, path="main.py", withheld=(), after=""):
    others = choose_files(ngrams.view, path, (), {}, withheld, None)
    whole = text + after
    return Predictor(surroundings_at(others, whole, len(text), None), whole, len(text)).predict()


@given(TEXT)
def test_splitting_loses_nothing(text):
    assert "".join(split(text)) == text


@pytest.mark.parametrize("path", SAMPLES)
def test_a_token_spells_its_part_again(path):
    vocabulary = WordParts()
    parts = [part for part in split(SAMPLES[path]) if part[0] != "\n"]
    assert [vocabulary.decode(token) for token in vocabulary.encode(parts).tolist()] == parts


@given(TEXT, TEXT, TEXT)
def test_any_text_gets_a_distribution(other, before, after):
    found = predict(indexed({"a.py": other + before + after}), before, after=after)
    assert all(each.text and 0 <= each.probability <= 1 for each in found)
    assert sum(each.probability for each in found) < 1.001


@given(st.integers(0, 10_000))
def test_the_sorted_corpus_finds_a_place_by_its_context(seed):
    chance = np.random.default_rng(seed)
    files = {
        str(n): (chance.zipf(1.5, 700) % 90 + 3).astype(np.int32) << FORM_BITS for n in range(4)
    }
    corpus = SortedCorpus(files)
    place = CONTEXT + int(chance.integers(CONTEXT, 700))
    assert place in corpus.find(Corpus(files).words[place - CONTEXT : place], None, 160)


@pytest.mark.parametrize("is_sorted", [False, True])
def test_it_follows_changes_and_forgets_what_is_gone_or_withheld(is_sorted):
    ngrams = indexed({"a.py": RELAY.format(3)}, is_sorted=is_sorted)
    assert predict(ngrams, TYPED)[0][::2] == ("3", "a.py")
    for without in ({"withheld": {"a.py"}}, {"path": "a.py"}):
        assert "3" not in {each.text for each in predict(ngrams, TYPED, **without)}
    for text, expected in ((RELAY.format(7), {"7"}), (None, set())):
        ngrams.put("a.py", text)
        ngrams.commit()
        assert {each.text for each in predict(ngrams, TYPED)} & {"3", "7"} == expected


def test_a_change_during_a_rebuild_is_not_lost():
    ngrams = indexed({"a.py": RELAY.format(3), "b.py": "x\n"}, is_sorted=False)
    steps = iter([lambda: None, lambda: ngrams.put("a.py", RELAY.format(7))])
    ngrams.rebuild(lambda: next(steps)() or ngrams.commit())
    assert {each.text for each in predict(ngrams, TYPED)} & {"3", "7"} == {"7"}


def test_past_the_limit_nearby_files_still_count(monkeypatch):
    monkeypatch.setattr(index, "MAX_SORTED_TOKENS", 5)
    ngrams = indexed({"far.go": "x = 1\n" * 9, "a.py": RELAY.format(3)})
    assert ngrams.view.corpus.paths == ["far.go"]
    assert predict(ngrams, TYPED)[0].text == "3"


def test_a_copied_line_may_take_the_variable_of_the_cursors_line():
    lines = "".join(f"    self.{name} = check({name})\n" for name in ("width", "height", "depth"))
    ngrams = indexed(SAMPLES)
    assert predict(ngrams, f"{lines}    self.weight = check(")[0].text == "weight"
    assert predict(ngrams, f"{lines}    self.max_load = check(")[0].text == "max"


def test_typing_reuses_the_surroundings_and_gets_the_same():
    ngrams, text, around = indexed(SAMPLES), SAMPLES["stock.py"], None
    others = choose_files(ngrams.view, "new.py", (), {}, (), None)
    for offset in range(len(text) - 120, len(text)):
        around = surroundings_at(others, text[:offset], offset, around)
        found, fresh = (
            Predictor(around, text[:offset], offset).predict(),
            predict(ngrams, text[:offset], "new.py"),
        )
        assert [each.text for each in found[:1]] == [each.text for each in fresh[:1]]
        assert math.isclose(sum(p for _, p, _ in found), sum(p for _, p, _ in fresh), abs_tol=1e-4)
