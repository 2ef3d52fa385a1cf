import subprocess
import sys
from pathlib import Path

import llama_cpp
import numpy as np
import pytest

from tests.models.shape import build_shape_model
from tests.models.smol import build_test_model
from tests.models.vocabularies import tiny_vocabulary, vocabulary


def load(path, **options):
    return llama_cpp.Llama(str(path), n_ctx=64, n_threads=1, verbose=False, **options)


def fim_ids(model):
    vocab = llama_cpp.llama_model_get_vocab(model.model)
    roles = ("pre", "suf", "mid")
    return [getattr(llama_cpp, f"llama_vocab_fim_{role}")(vocab) for role in roles]


@pytest.mark.model
def test_the_command_prints_only_the_path():
    command = [sys.executable, "-m", "tests.models", "test"]
    printed = subprocess.check_output(command, cwd=Path(__file__).parents[2], text=True)
    assert printed == f"{build_test_model()}\n"


@pytest.mark.model
def test_the_test_model_continues_code():
    prompt = "def add(a, b):\n    return a + b\n\ndef multiply(a, b):\n    return"
    reply = load(build_test_model(), n_threads_batch=1)(prompt, temperature=0, stop="\n")
    assert reply["choices"][0]["text"] == " a * b"


@pytest.mark.model
def test_the_shape_model_has_the_default_models_size_and_fim_tokens_and_finite_logits():
    model = load(build_shape_model(), n_threads_batch=1, logits_all=True)
    model.eval([151_659, *model.tokenize(b"x = "), 151_661, 151_660])
    logits = model.scores[: model.n_tokens]
    assert np.isfinite(logits).all() and logits.std() > 0
    assert llama_cpp.llama_model_n_params(model.model) == 494_032_768
    assert fim_ids(model) == [151_659, 151_661, 151_660]


@pytest.mark.parametrize(
    ("name", "spelling"),
    [("qwen", "<|file_sep|>"), ("starcoder", "<fim_prefix>"), ("deepseek", "<｜fim▁hole｜>")],
)
def test_real_vocabularies_have_their_special_tokens(name, spelling):
    model = load(vocabulary(name), vocab_only=True)
    assert len(model.tokenize(spelling.encode(), add_bos=False, special=True)) == 1


def test_a_tiny_vocabulary_spells_text_in_bytes(tmp_path):
    roles = {"pre": "[P]", "suf": "[S]", "mid": "[M]"}
    path = tiny_vocabulary(tmp_path, ["[P]", "[S]", "[M]"], fim_metadata=roles, add_bos=True)
    model = load(path, vocab_only=True)
    text = "é = 1\n".encode()
    assert model.tokenize(b"[S]" + text, special=True) == [256, 259, *text]
    assert fim_ids(model) == [258, 259, 260]
