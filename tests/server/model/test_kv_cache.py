"""Recurrent, hybrid and sliding-window models, on real llama.cpp with tiny random weights."""

import itertools
import json
import random

import llama_cpp
import numpy as np
import pytest

from repofill.model.engine import Generation
from repofill.model.worker.decoding import Decoder
from repofill.model.worker.kv_cache import KVCache
from repofill.model.worker.native import NativeModel, can_offload
from repofill.model.worker.vocabulary import Vocabulary
from tests.models.tiny import ARCHITECTURES, SLIDING_WINDOW, tiny_model
from tests.support.processes import repofill
from tests.support.servers import answers, patched, start

# Logits spread over about 1. Batches of other sizes round differently, by far less than this.
TOLERANCE = 0.03
SOURCE = "".join(f"value_{n} = {n * n}\n" for n in range(40))


@pytest.fixture(scope="module", params=ARCHITECTURES)
def model(request, tmp_path_factory):
    path = tiny_model(tmp_path_factory.mktemp("tiny"), request.param)
    return NativeModel(path, offload=can_offload())


@pytest.fixture
def cache(model):
    return KVCache(model, threads=1)


@pytest.fixture(scope="module")
def check(model):
    """Asserts that a cache's logits are those of one that has read nothing else."""
    fresh = KVCache(model, threads=1)

    def check(cache, tokens):
        fresh._clear()
        read(fresh, tokens, most=512)
        assert np.abs(cache.logits_after(tokens) - fresh.logits_after(tokens)).max() < TOLERANCE

    return check


def noise(seed, count):
    return random.Random(seed).choices(range(256), k=count)


def read(cache, tokens, most=64):
    """As the decoder reads a prompt. Returns how many tokens that took."""
    count = 0
    while cache.logits_after(tokens) is None:
        count += cache.read(tokens, most=most, outputs=1)
        cache.checkpoint()
    return count


def abort(cache, tokens, nodes):
    """Starts on the tokens, and stops after some nodes of the graph, as a newer request does."""
    calls, usual = itertools.count(), cache._abort_check
    cache._abort_check = llama_cpp.ggml_abort_callback(lambda _: next(calls) >= nodes)
    count = cache.read(tokens, most=64, outputs=1)
    cache._abort_check = usual
    return count


def test_the_models_depend_on_what_they_read_long_ago(cache):
    tokens = noise(0, 60)
    read(cache, tokens)
    before = cache.logits_after(tokens)
    changed = noise(1, 30) + tokens[30:]
    read(cache, changed)
    assert np.abs(cache.logits_after(changed) - before).max() > 3 * TOLERANCE


@pytest.mark.skipif(can_offload(), reason="A GPU finishes its batch.")
@pytest.mark.parametrize("nodes", [0, 10, 25])
def test_an_aborted_read_is_rolled_back_and_loses_nothing_else(cache, check, nodes):
    tokens = noise(0, 200)
    read(cache, tokens)
    assert abort(cache, tokens + noise(1, 64), nodes) == 0
    tokens += noise(2, 5)
    assert read(cache, tokens) == 5
    check(cache, tokens)


@pytest.mark.parametrize("back", [1, 5, SLIDING_WINDOW + 8])
def test_a_restore_and_then_a_rewind(cache, check, back):
    tokens = noise(0, 300)
    cache.switch("a", tokens)
    read(cache, tokens)
    cache.switch("b", noise(1, 100))
    read(cache, noise(1, 100))
    tokens = tokens[:-back] + noise(2, 3)
    cache.switch("a", tokens)
    assert read(cache, tokens) < 64
    check(cache, tokens)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_any_mix_of_edits_aborts_and_files_gives_the_logits_of_a_fresh_read(cache, check, seed):
    chance = random.Random(seed)
    files = {name: noise(name, 100) for name in "abc"}
    name = "a"
    for _ in range(40):
        name = chance.choice([name, name, *files])
        kept = files[name][: max(1, len(files[name]) - chance.choice([0, 0, 1, 3, 10, 50, 90]))]
        tokens = files[name] = kept + noise(chance.random(), chance.choice([0, 1, 2, 30, 70]))
        cache.switch(name, tokens)
        if chance.random() < 0.3:
            abort(cache, kept + noise(chance.random(), 64), chance.randrange(40))
        read(cache, tokens)
        check(cache, tokens)
        # An answer, which the next request may or may not go on from.
        for token in noise(chance.random(), chance.choice([0, 3, 60])):
            tokens = [*tokens, token]
            cache.read(tokens, most=512, outputs=1)
        check(cache, tokens)
        if chance.random() < 0.3:
            files[name] = tokens[:-1] or tokens


@pytest.mark.slow
def test_a_key_reads_only_what_is_near_the_cursor(model, cache):
    decoder = Decoder(Vocabulary(model), cache)

    def evaluated(text):
        return sum(step.evaluated for step in decoder.run(Generation((text,), 60)))

    line = "total = max(value_1, value_2)"
    assert evaluated(SOURCE) > 500
    assert max(evaluated(SOURCE + line[:end]) for end in range(1, len(line) + 1)) <= 3
    assert evaluated(SOURCE + line) <= 1
    deleting = [evaluated(SOURCE + line[:-end]) for end in range(1, len(line))]
    assert max(deleting) < len(SOURCE) / 3


def test_a_hybrid_model_is_kept_running_through_typing(tmp_path):
    with start(tmp_path, tiny_model(tmp_path, "qwen35"), {"max_tokens": 8}) as editor:
        for end in range(1, 9):
            answers(editor, tmp_path / "a.py", SOURCE + "total = "[:end], manual=True)
        status = editor.status()
        assert (status["model"]["state"], editor.messages()) == ("ready", [])
        assert status["last"]["prompt_tokens"] > 400
        assert status["model"]["evaluated_tokens"] < 4 * status["last"]["prompt_tokens"]
        assert "cache" not in status["model"]["detail"]


@pytest.mark.slow
def test_a_model_whose_state_is_too_large_to_keep_is_called_slow_by_name(tmp_path, monkeypatch):
    path = tiny_model(tmp_path, "mamba")
    code = "from repofill.model.worker import checkpoints; checkpoints.MAX_CHECKPOINT_BYTES = 100"
    for name, value in patched(tmp_path / "patch", code, "repofill.model.worker").items():
        monkeypatch.setenv(name, value)
    said = "Tiny mamba is slow: it can't reuse its cache"
    with start(tmp_path, path) as editor:
        model = editor.status()["model"]
        assert (model["state"], model["slow"]) == ("ready", True)
        assert said in model["detail"]
    checks = json.loads(repofill("doctor", "--json", "--model", path, cwd=tmp_path).stdout)
    assert said in next(check["problem"] for check in checks if check["name"] == "speed")
