import pytest

from repofill_index.retrieval.tokens import terms


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("total", "total"),
        ("Total", "total"),
        ("cart.add_item(x)", "cart add_item add item x"),
        ("parseHTTPResponse", "parsehttpresponse parse http response"),
        ("MAX_SIZE", "max_size max size"),
        ("__init__", "__init__ init"),
        ("utf8Reader sha256 0xFF", "utf8reader utf8 reader sha256 0xff"),
        ("größeÄnderung — getX", "größeänderung größe änderung getx get x"),
        ("получитьИмя", "получитьимя получить имя"),
        ("# 计算总价order", "计算 算总 总价 order"),
        ("a\ud83db", "a b"),
        ("key = " + "A1b2" * 50, "key"),
        ("+-*/ ()", ""),
    ],
    ids=ascii,
)
def test_terms(text, expected):
    assert terms(text) == expected.split()


@pytest.mark.parametrize("word", ["addItem", "größe", "नमस्ते", "ที่อยู่", "cafe\u0301"], ids=ascii)
def test_a_word_alone_has_the_terms_that_it_has_in_a_text(word):
    assert terms(word) == terms(f"({word})")
