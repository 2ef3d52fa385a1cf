"""The worker's decoding, on real llama.cpp and the test model."""

import math
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from repofill.model.engine import Generation, Hint, NextWord, Steering
from repofill.model.worker.constraint import heal
from repofill.model.worker.decoding import Decoder
from repofill.model.worker.drafts import Drafter
from repofill.model.worker.kv_cache import KVCache
from repofill.model.worker.native import NativeModel
from repofill.model.worker.vocabulary import Vocabulary
from tests.models.vocabularies import vocabulary

CODE = "import os\n\ndef list_files(folder):\n    return os."
LONG = "".join(f"value_{n} = {n}\n" for n in range(20))


@pytest.fixture(scope="module")
def decoder(test_model):
    model = NativeModel(test_model)
    return Decoder(Vocabulary(model), KVCache(model, threads=1))


def run(decoder, text, tokens=4, **options):
    steps = list(decoder.run(Generation((text,), tokens, **options)))
    pieces = [step.piece for step in steps if step.piece]
    confidence = math.prod(piece.probability for piece in pieces)
    return "".join(p.text for p in pieces), sum(step.evaluated for step in steps), confidence


def test_the_model_is_never_led_to_a_special_member_but_may_choose_one(decoder):
    special = frozenset({"__init__", "__getattribute__"})
    steering = Steering(special | {"zq_list"}, True, special)
    assert run(decoder, CODE, steering=steering)[0].startswith("zq_list")
    calling = "class A(B):\n    def __init__(self):\n        super()."
    assert run(decoder, calling, steering=steering)[0].startswith("__init__")


@pytest.mark.parametrize("typed", ["", "l", "lis", "listd", "listdir", "listdir(f"])
def test_a_cursor_inside_a_token_gets_the_same_line(decoder, typed):
    assert (typed + run(decoder, CODE + typed, 6)[0]).startswith("listdir(folder)")


def test_healing_goes_back_over_several_tokens():
    words = Vocabulary(NativeModel(vocabulary("qwen"), vocabulary_only=True))
    for text, healed in [("x = cart.tota", b".tota"), ("x = f()", b"()"), ("x = 1", b"")]:
        assert words.detokenize(heal(words, words.tokenize((text,)))[1]) == healed


def test_characters_that_span_tokens_stay_whole(decoder):
    line = 'print("鬱蒼 🦊")\n'
    assert run(decoder, line * 3 + 'print("', 14)[0].startswith(line[7:])


def test_typing_reads_only_what_is_new(decoder):
    assert run(decoder, LONG + "total = ")[1] > 100
    assert run(decoder, LONG + "total = max(")[1] <= 3


def test_abandoned_reading_is_kept(decoder):
    generation = Generation(("# Again.\n" + LONG,), 1)
    steps = decoder.run(generation)
    read = next(steps).evaluated
    rest = [step for step in decoder.run(generation) if step.evaluated]
    assert read + sum(step.evaluated for step in rest) <= rest[0].prompt_tokens


def test_a_slot_survives_work_in_another(decoder):
    first = run(decoder, LONG + CODE, cache="a")
    run(decoder, "Something else entirely", cache="b")
    again = run(decoder, LONG + CODE, cache="a")
    assert (again[0], again[1]) == (first[0], 1)


def test_strict_steering_holds_to_the_names_and_does_not_add_confidence(decoder):
    steering = Steering(frozenset({"zq_list", "zq_listing_of"}), strict=True)
    text, _, confidence = run(decoder, CODE, 8, steering=steering)
    assert text.partition("(")[0].split()[0] in steering.endings
    assert confidence < 1e-4


def test_mild_steering_tips_a_close_choice_but_not_a_clear_one(decoder):
    close = "import os\n\nprint(os."
    assert not run(decoder, close)[0].startswith("getcwd")
    assert run(decoder, close, steering=Steering(frozenset({"getcwd"}), False))[0].startswith(
        "getcwd"
    )
    assert run(decoder, CODE, steering=Steering(frozenset({"zq"}), False))[0].startswith("listdir")


def test_an_alternative_starts_differently(decoder):
    assert not run(decoder, CODE, avoid="listdir")[0].startswith("listdir")


def test_drafts_give_the_same_text_in_fewer_batches(decoder, monkeypatch):
    line = "result = client.fetch_orders(region, status, limit=25, newest_first=True)\n"
    batches = []
    read = KVCache.read
    monkeypatch.setattr(KVCache, "read", lambda *a, **k: batches.append(1) or read(*a, **k))
    # The choice to draft rests on measured times, which a busy machine would upset.
    monkeypatch.setattr(Drafter, "observe_batch", lambda *_: None)
    decoder = Decoder(decoder._vocabulary, decoder._cache)
    results = []
    for draft in (lambda *_: [], Drafter.draft):
        monkeypatch.setattr(Drafter, "draft", draft)
        run(decoder, line * 4 + "other", 1)
        batches.clear()
        results.append((run(decoder, line * 4 + "result = client", 16)[0], len(batches)))
    assert results[0][0] == results[1][0]
    assert results[1][1] < results[0][1] / 2


@pytest.mark.parametrize("useful", [True, False])
def test_a_waiting_request_aborts_only_reading_that_it_has_no_use_for(decoder, useful):
    reading = Generation((f"# {useful}\n{LONG}",), 0)
    waiting = Generation((f"# {useful}\n{LONG}more" if useful else CODE,), 1)
    with ThreadPoolExecutor() as pool:
        step = pool.submit(next, decoder.run(reading))
        while not step.done():
            decoder.preempt(waiting)
            time.sleep(0.001)
    assert bool(step.result().evaluated) == useful
    assert run(decoder, CODE)[0].startswith("listdir")


def test_a_line_that_the_editor_has_indented_is_not_indented_again(decoder):
    text, _, confidence = run(decoder, "def add(a, b):\n    total = a + b\n    ", 2)
    assert (text, confidence > 0.5) == ("return total", True)


def guided(decoder, text, hints, tokens):
    pieces = []
    decoder.hint = hints("")
    for step in decoder.run(Generation((text,), tokens)):
        pieces += [step.piece] if step.piece else []
        decoder.hint = hints("".join(piece.text for piece in pieces))
    decoder.hint = None
    return pieces


@pytest.mark.parametrize("typed", ["", "l", "lis"])
def test_the_repositorys_guess_is_mixed_in_however_the_model_spells_it(decoder, typed):
    def chance_with(*guesses):
        pieces = guided(decoder, CODE + typed, lambda done: Hint(() if done else guesses), 1)
        assert "listdir".startswith(typed + "".join(piece.text for piece in pieces))
        return math.prod(piece.probability for piece in pieces)

    agrees, differs = (NextWord(name.removeprefix(typed), 0.9) for name in ("listdir", "lisp"))
    assert chance_with(differs) <= chance_with() < chance_with(agrees)


def test_a_sure_guess_overrules_the_model(decoder):
    pieces = guided(decoder, CODE, lambda _: Hint((NextWord("walk", 0.99),)), 1)
    assert "".join(piece.text for piece in pieces) == "walk"


def test_each_start_of_a_piece_is_at_least_as_likely_as_all_of_it(decoder):
    pieces = guided(decoder, CODE, lambda _: Hint((NextWord("(", 0.3), NextWord("\n", 0.2))), 8)
    for piece in filter(lambda piece: piece.text, pieces):
        chances = [1.001, *piece.starts, piece.probability - 1e-4]
        assert (len(piece.starts), chances) == (len(piece.text), sorted(chances, reverse=True))


def test_a_draft_from_the_repository_saves_batches_and_changes_no_text(decoder, monkeypatch):
    batches, read = [], KVCache.read
    monkeypatch.setattr(KVCache, "read", lambda *a, **k: batches.append(1) or read(*a, **k))
    monkeypatch.setattr(Drafter, "observe_batch", lambda *_: None)
    decoder = Decoder(decoder._vocabulary, decoder._cache)

    def write(draft):
        run(decoder, "other", 1)
        batches.clear()
        pieces = guided(
            decoder, CODE, lambda done: Hint((), (NextWord(draft[len(done) :], 0.95),)), 5
        )
        return "".join(piece.text for piece in pieces), len(batches)

    text, plain = write("")
    again, drafted = write(text)
    assert again == text
    assert drafted < plain / 2
    assert write("walk(folder, 1)")[0] == text


def test_the_repository_stops_drafting_for_a_model_that_never_follows_it(decoder):
    drafter, hint = Drafter(decoder._vocabulary), Hint((), (NextWord(" total = 0", 0.95),))
    assert drafter.draft([1], 7, b"", hint)
    [other] = decoder._vocabulary.tokenize(("x",))
    for _ in range(10):
        drafter.observe_token([1], b"", hint, other)
    assert not drafter.draft([1], 7, b"", hint)


def test_a_token_that_spans_two_guessed_words_is_favoured(decoder):
    def first_piece(*draft):
        hint = Hint((NextWord("(", 0.9),), (NextWord("(", 0.9), *draft))
        return guided(decoder, CODE + "listdir", lambda _: hint, 1)[-1].text

    assert (first_piece(), first_piece(NextWord(")", 0.99))) == ("(", "()")
