import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lsprotocol import types

from repofill.lsp.buffer import Buffer, plain_text

CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
TEXT = st.text("ab \t\n\r\f\x85\u2028é日🦊\ufeff", max_size=12)


def position_of(text, offset, encoding):
    codec, unit = CODECS[encoding]
    lines = re.split(r"\r\n|\r|\n", text[:offset])
    return types.Position(len(lines) - 1, len(lines[-1].encode(codec)) // unit)


def place_in(text, share):
    offset = int(share * len(text))
    return offset - (text[max(0, offset - 1) : offset + 1] == "\r\n")


@settings(max_examples=400)
@given(
    TEXT,
    st.lists(st.tuples(st.floats(0, 1), st.floats(0, 1), TEXT), max_size=10),
    st.sampled_from(sorted(CODECS)),
)
def test_after_any_edits_the_text_equals_the_editors(text, edits, encoding):
    buffer = Buffer(text, encoding)
    for first, second, typed in edits:
        start, end = sorted(place_in(text, share) for share in (first, second))
        span = types.Range(position_of(text, start, encoding), position_of(text, end, encoding))
        assert buffer.moved(span.end, 0) == span.end
        buffer.apply(types.TextDocumentContentChangePartial(span, typed))
        text = text[:start] + typed + text[end:]
        assert (buffer.raw, buffer.text) == (text, plain_text(text))
        cursor = place_in(text, first)
        assert buffer.offset(position_of(text, cursor, encoding)) == len(plain_text(text[:cursor]))


def test_positions_past_an_end_mean_that_end():
    buffer = Buffer("ab\r\ncd", "utf-16")
    assert buffer.offset(types.Position(0, 99)) == 2
    assert buffer.offset(types.Position(9, 0)) == 5


def test_half_a_surrogate_pair_is_one_unit_and_no_text():
    buffer = Buffer("\ud83dx", "utf-16")
    assert (buffer.text, buffer.offset(types.Position(0, 1))) == ("\ufffdx", 1)


@pytest.mark.parametrize(
    ("edits", "becomes"),
    [
        ([(2, 3, "\ude01")], "a😁b"),
        ([(1, 2, "\ud83e")], "a\U0001fa00b"),
        ([(2, 3, ""), (2, 2, "\ude01")], "a😁b"),
        ([(2, 2, "\ude01\ud83d"), (5, 6, "c")], "a😁😀c"),
    ],
)
def test_an_edit_may_fall_between_the_halves_of_an_emoji(edits, becomes):
    buffer = Buffer("a😀b", "utf-16")
    for start, end, typed in edits:
        span = types.Range(types.Position(0, start), types.Position(0, end))
        buffer.apply(types.TextDocumentContentChangePartial(span, typed))
    assert buffer.text == becomes
