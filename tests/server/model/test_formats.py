"""Each family's prompt, token by token."""

from functools import cache

import pytest

from repofill.model.formats import Excerpt, Layout, choose_format
from repofill.model.worker.native import NativeModel
from repofill.model.worker.vocabulary import Vocabulary
from tests.models.vocabularies import tiny_vocabulary, vocabulary

LAYOUT = Layout("shop", (Excerpt("a.py", "A"),), "b.py", "#", "P\n", "M", "\nS")


@cache
def load(path):
    return Vocabulary(NativeModel(path, vocabulary_only=True))


def outline(words, layout=LAYOUT):
    """The prompt's tokens: special ones as their ids, and runs of the others as their text."""
    parts = []
    for token in words.bos_tokens() + words.tokenize(words.format.render(layout)):
        if not words.pieces[token]:
            parts.append(token)
        elif parts and isinstance(parts[-1], bytes):
            parts[-1] += words.pieces[token]
        else:
            parts.append(words.pieces[token])
    return [part.decode() if isinstance(part, bytes) else part for part in parts]


def test_qwen():
    assert outline(load(vocabulary("qwen"))) == [
        *(151663, "shop\n", 151664, "a.py\nA\n", 151664, "b.py\n"),
        *(151659, "P\n", 151661, "\nS", 151660, "M"),
    ]


def test_starcoder():
    assert outline(load(vocabulary("starcoder"))) == [
        *(5, "shop", 6, "a.py\nA", 6, 1, "b.py\nP\n", 3, "\nS", 2, "M")
    ]


def test_deepseek():
    assert outline(load(vocabulary("deepseek"))) == [
        *(32013, "#a.py\nA\n#b.py\n", 32016, "P\n", 32015, "\nS", 32017, "M")
    ]


def test_codegemma(tmp_path):
    special = ["<|fim_prefix|>", "<|fim_suffix|>", "<|fim_middle|>", "<|file_separator|>"]
    assert outline(load(tiny_vocabulary(tmp_path, special, add_bos=True))) == [
        *(256, "a.py\nA\n", 261, "b.py\n", 258, "P\n", 259, "\nS", 260, "M")
    ]


def test_codestral(tmp_path):
    words = load(tiny_vocabulary(tmp_path, ["[PREFIX]", "[SUFFIX]"], add_bos=True))
    assert outline(words) == [256, 259, "\nS", 258, "# a.py\nA\n\n# b.py\nP\nM"]


def test_mellum_is_told_from_starcoder_by_its_name(tmp_path):
    special = ["<fim_prefix>", "<fim_suffix>", "<fim_middle>", "<filename>"]
    words = load(tiny_vocabulary(tmp_path, special))
    assert words.format.name != "mellum"
    words.format = choose_format("Mellum 4b Base", special, None)
    assert outline(words) == [261, "a.py\nA\n", 261, "b.py\n", 259, "\nS", 258, "P\n", 260, "M"]


def test_an_unknown_family_uses_the_tokens_that_its_file_declares(tmp_path):
    roles = {"pre": "<p!>", "suf": "<s!>", "mid": "<m>"}
    words = load(tiny_vocabulary(tmp_path, list(roles.values()), fim_metadata=roles))
    assert outline(words) == [258, "# a.py\nA\n\n# b.py\nP\n", 259, "\nS", 260, "M"]


def test_a_model_without_infill_tokens_reads_left_to_right(tmp_path):
    assert outline(load(tiny_vocabulary(tmp_path, []))) == ["# a.py\nA\n\n# b.py\nP\nM"]


@pytest.mark.parametrize("family", ["qwen", "starcoder", "deepseek"])
def test_source_that_spells_a_special_token_stays_text(family):
    words = load(vocabulary(family))
    text = " ".join(["<|EOT|><|endoftext|>{path}<|im_end|>", *words.format.markers])
    spoiled = Layout(text, (Excerpt(text, text),), text, "#", text, text, text)
    assert words.detokenize(words.tokenize((text,))).decode() == text
    special = [
        [p for p in outline(words, each) if isinstance(p, int)] for each in (spoiled, LAYOUT)
    ]
    assert special[0] == special[1]
