"""The tokens around a cursor, and of the files near it. Typing reuses nearly all of them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from repofill_index.ngram.corpus import Corpus
from repofill_index.ngram.index import NgramView
from repofill_index.ngram.word_parts import Tokens, WordParts, split

# About 1,500 lines on each side.
_REACH_CHARS = 60_000
# The text after `Surroundings.anchor` is tokenized at every key. Past this much, the anchor moves.
_MAX_TYPED_CHARS = 2_000
# Nearby files are scanned for each predicted token. This many take a tenth of a millisecond.
_NEARBY_TOKENS = 100_000
_NEARBY_TOKENS_A_FILE = _NEARBY_TOKENS // 4
_CHARS_A_TOKEN = 5


@dataclass(frozen=True, slots=True)
class Side:
    start: int
    text: str
    tokens: Tokens


@dataclass(frozen=True, slots=True)
class OtherFiles:
    view: NgramView
    chosen_by: object
    nearby: Corpus
    texts: Mapping[str, str]
    """The nearby files' texts, by path."""
    is_current: NDArray[np.bool_]


@dataclass(frozen=True, slots=True)
class Surroundings:
    others: OtherFiles
    above: Side
    """The text above the cursor. It ends at the anchor: a line's end, or within a long line."""
    below: Side

    @property
    def anchor(self) -> int:
        return self.above.start + len(self.above.text)


def choose_files(
    view: NgramView,
    path: str,
    recent: Sequence[str],
    borrowed: Mapping[str, str],
    withheld: Collection[str],
    previous: OtherFiles | None,
) -> OtherFiles:
    """`borrowed` are texts from outside the index. `previous` is reused if still valid."""
    chosen_by = (path, recent, borrowed, withheld)
    if previous and previous.view is view and previous.chosen_by == chosen_by:
        return previous
    known = dict(view.sorted_files)
    wanted = {**borrowed, **{other: view.texts[other] for other in view.nearby(path, recent)}}
    if previous and previous.view.vocabulary is view.vocabulary:
        known |= {p: t for p, t in previous.nearby.files() if previous.texts[p] is wanted.get(p)}
    files, room = {}, _NEARBY_TOKENS
    for other, text in wanted.items():
        if room > 0 and other != path and other not in withheld:
            if other not in known:
                start = text[: _CHARS_A_TOKEN * _NEARBY_TOKENS_A_FILE]
                known[other] = view.vocabulary.encode_file(start)
            files[other] = known[other][:_NEARBY_TOKENS_A_FILE]
            room -= len(files[other])
    return OtherFiles(view, chosen_by, Corpus(files), wanted, view.is_current({path, *withheld}))


def surroundings_at(
    others: OtherFiles, text: str, offset: int, old: Surroundings | None
) -> Surroundings:
    """The tokens of `old` are reused where its text is unchanged."""
    vocabulary = others.view.vocabulary
    if old and old.others.view.vocabulary is not vocabulary:
        old = None
    end = text.find("\n", offset)
    rest = text[end : end + _REACH_CHARS] if end >= 0 else ""
    below = old.below if old and old.below.text == rest else _side(vocabulary, end, rest)
    if (
        old
        and 0 < offset - old.anchor < _MAX_TYPED_CHARS
        and text.startswith(old.above.text + "\n", old.above.start)
    ):
        return Surroundings(others, old.above, below)
    end = max(0, text.rfind("\n", 0, offset), offset - _MAX_TYPED_CHARS // 2)
    start = max(0, end - _REACH_CHARS)
    return Surroundings(others, _side(vocabulary, start, text[start:end].rstrip()), below)


def _side(vocabulary: WordParts, start: int, text: str) -> Side:
    return Side(start, text, vocabulary.encode(split(text)))
