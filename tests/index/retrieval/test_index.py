import math
import random
from itertools import combinations

import pytest
from rank_bm25 import BM25Okapi

from repofill_index.retrieval.fragments import MAX_FRAGMENT_LINES
from repofill_index.retrieval.index import OpenFile, SimilarIndex
from repofill_index.retrieval.tokens import term_hashes, terms

WORDS = [f"word{number}" for number in range(120)]
ZIPF = [1 / rank for rank in range(1, len(WORDS) + 1)]


def index_of(files):
    index = SimilarIndex()
    for path, text in files.items():
        index.put(path, text)
    index.commit()
    return index


def numbered(count, **lines):
    """`count` lines unlike any other, but for those given as `line12="text"`."""
    return "".join(lines.get(f"line{n}", f"filler{n}") + "\n" for n in range(1, count + 1))


def random_text(chance, lines, widest=6):
    words = (chance.choices(WORDS, ZIPF, k=chance.randint(0, widest)) for _ in range(lines))
    return "\n".join(map(" ".join, words))


def test_parts_of_an_identifier_match_across_naming_styles():
    index = index_of({"a.js": "getUserName()", "b.js": "other()"})
    assert [match.path for match in index.search("user_name", limit=5)] == ["a.js"]


@pytest.mark.parametrize("line", [1, 9, 10, 11, 20, 21, 40, 55, 59])
def test_the_fragment_holds_what_follows_the_match(line):
    text = numbered(60, **{f"line{line}": "open_ledger()", f"line{line + 1}": "the answer"})
    [match] = index_of({"a.py": text}).search("open_ledger()\n", limit=5)
    assert "open_ledger()\nthe answer" in match.text
    assert match.end_line >= min(60, line + 10)
    assert match.text.split("\n") == text.split("\n")[match.start_line - 1 : match.end_line]
    assert "open_ledger" in match.matched


def test_lines_nearer_the_cursor_weigh_more():
    index = index_of({"a.py": "apples", "b.py": "bananas"})
    assert index.search("apples\nbananas", limit=1)[0].path == "b.py"
    assert index.search("bananas\napples", limit=1)[0].path == "a.py"


@pytest.mark.parametrize("query", ["", " \n", "()", "unheard"])
def test_nothing_to_find(query):
    assert index_of({"a.py": "x = ()", "empty.py": ""}).search(query, limit=5) == []
    assert SimilarIndex().search(query, limit=5, current=OpenFile("a.py", "", range(1, 2))) == []


def test_query_syntax_is_only_text():
    index = index_of({"a.py": "total"})
    assert index.search('-total AND NOT terms:"[* TO ^2~(', limit=5)[0].path == "a.py"


def test_ties_go_by_path_however_many_there_are():
    paths = [f"{number:03}.py" for number in range(400)]
    index = index_of(dict.fromkeys(reversed(paths), "same text"))
    assert [match.path for match in index.search("same", limit=3)] == paths[:3]


def test_overlapping_fragments_are_one_with_the_best_score():
    index = index_of({"a.py": numbered(90, line25="alpha", line42="beta")})
    [best] = index.search("alpha beta", limit=1)
    [merged] = index.search("alpha beta", limit=5)
    assert merged.start_line < 25 < 42 < merged.end_line
    assert merged.score == best.score


def test_the_open_file_is_searched_as_it_is_now():
    index = index_of({"a.py": numbered(90, line5="stale_name")})
    current = OpenFile("a.py", numbered(90, line5="fresh_word"), held=range(70, 91))
    assert index.search("stale_name", limit=5, current=current) == []
    assert "fresh_word" in index.search("fresh_word", limit=5, current=current)[0].text


def test_what_the_prompt_holds_neither_matches_nor_is_shown():
    current = OpenFile("a.py", numbered(60, line3="needle", line30="needle"), held=range(6, 41))
    [match] = SimilarIndex().search("needle", limit=5, current=current)
    assert (match.start_line, match.end_line) == (1, 5)


def test_rarity_forgets_removed_files():
    index = index_of({"a": "common rare", "b": "common", "c": "rare"})
    index.remove("c")
    index.commit()
    assert index.rarity("rare") == pytest.approx(math.log(2))
    assert index.rarity("unheard") > index.rarity("rare") > index.rarity("common") > 0


@pytest.mark.parametrize("seed", range(10))
def test_fragments_are_real_bounded_apart_and_clear_of_the_prompt(seed):
    chance = random.Random(seed)
    files = {f"{n}.py": random_text(chance, chance.randint(1, 300)) for n in range(3)}
    index = index_of(files)
    for _ in range(20):
        start = chance.randint(1, 200)
        held = range(start, start + chance.randint(0, 50))
        current = OpenFile("0.py", files["0.py"], held)
        matches = index.search(random_text(chance, 20), limit=12, current=current)
        assert 0 < len(matches) <= 12
        assert [m.score for m in matches] == sorted((m.score for m in matches), reverse=True)
        spans = [{(m.path, n) for n in range(m.start_line, m.end_line + 1)} for m in matches]
        assert all(0 < len(span) <= MAX_FRAGMENT_LINES for span in spans)
        assert all(
            a.isdisjoint(b) for a, b in combinations([*spans, {("0.py", n) for n in held}], 2)
        )
        for m in matches:
            assert m.text.split("\n") == files[m.path].split("\n")[m.start_line - 1 : m.end_line]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(5))
def test_after_any_updates_results_equal_those_of_a_fresh_index(seed, monkeypatch):
    monkeypatch.setattr("repofill_index.retrieval.index.BATCH_TERMS", 1_000)
    monkeypatch.setattr("repofill_index.retrieval.segments.MAX_SEGMENT_POSTINGS", 3_000)
    chance = random.Random(seed)
    index, files = SimilarIndex(), {}
    for _ in range(12):
        widest = chance.choice([1, 3, 30])
        for _ in range(30):
            path = f"{chance.randrange(40)}.py"
            if chance.random() < 0.25:
                files.pop(path, None)
                index.remove(path)
            else:
                files[path] = random_text(chance, chance.randint(0, 250), widest)
                index.put(path, files[path])
        index.commit()
        fresh = index_of(files)
        for limit in (1, 3, 10):
            query = random_text(chance, 10)
            assert index.search(query, limit=limit) == fresh.search(query, limit=limit)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(5))
def test_after_any_edits_the_open_file_is_searched_as_if_indexed_without_its_held_lines(seed):
    chance = random.Random(seed)
    text, other = random_text(chance, 60), random_text(chance, 60)
    index = index_of({"a.py": text, "b.py": other})
    for _ in range(40):
        start = chance.choice([0, len(text), *[chance.randint(0, len(text))] * 4])
        typed = chance.choice(["", "\n", "1", " é😀 ", random_text(chance, chance.randint(1, 25))])
        text = text[:start] + typed + text[start + chance.choice([0, 1, 9, 300]) :]
        held = range(first := chance.randint(-5, 60), first + chance.choice([0, 3, 30]))
        lines = [" " if n in held else line for n, line in enumerate(text.split("\n"), 1)]
        blanked = "\n".join([*lines[:-1], ""] if text.endswith("\n") else lines)
        query, current = random_text(chance, 8), OpenFile("a.py", text, held)
        fresh = index_of({"a.py": blanked, "b.py": other})
        best, expected = index.search(query, limit=1, current=current), fresh.search(query, limit=1)
        assert [(m.path, m.score) for m in best] == [(m.path, m.score) for m in expected]
        found = index.search(query, limit=9, current=current)
        assert found == index_of({"b.py": other}).search(query, limit=9, current=current)


def test_an_edit_tokenizes_only_its_own_lines(monkeypatch):
    index, tokenized = SimilarIndex(), []
    index.search("needle", limit=1, current=OpenFile("a.py", numbered(900), range(0)))
    monkeypatch.setattr(
        "repofill_index.retrieval.windows.term_hashes",
        lambda text: tokenized.append(text) or term_hashes(text),
    )
    current = OpenFile("a.py", numbered(900, line400="a\nneedle"), range(0))
    for _ in range(2):
        assert "needle" in index.search("needle", limit=1, current=current)[0].text
    assert tokenized == ["a\nneedle"]


@pytest.mark.parametrize("seed", range(5))
def test_the_open_file_scores_as_if_it_were_indexed(seed):
    chance = random.Random(seed)
    files = {f"{n}.py": random_text(chance, 150) for n in range(8)}
    current = OpenFile("0.py", random_text(chance, 333), held=range(0))
    stale, fresh = index_of(files), index_of({**files, "0.py": current.text})
    for _ in range(10):
        query = random_text(chance, 20)
        assert stale.search(query, limit=8, current=current) == fresh.search(query, limit=8)


class BM25WithLucenesIdf(BM25Okapi):
    def _calc_idf(self, nd):
        for word, count in nd.items():
            self.idf[word] = math.log(1 + (self.corpus_size - count + 0.5) / (count + 0.5))


# Lengths over 40 terms are rounded down by up to an eighth, which moves a score a little.
@pytest.mark.parametrize(("lines", "tolerance"), [(6, 1e-9), (20, 0.05)])
def test_ranking_agrees_with_rank_bm25(lines, tolerance):
    chance = random.Random(0)
    files = {f"{n:03}.py": "start " + random_text(chance, lines) for n in range(500)}
    index = index_of(files)
    reference = BM25WithLucenesIdf([terms(text) for text in files.values()], k1=1.2, b=0.75)
    for _ in range(25):
        query = chance.sample(WORDS, 6)
        expected = dict(zip(files, reference.get_scores(query), strict=True))
        matches = index.search(" ".join(query), limit=10)
        scores = pytest.approx([match.score for match in matches], rel=tolerance)
        assert [expected[match.path] for match in matches] == scores
        assert sorted(expected.values(), reverse=True)[:10] == scores
