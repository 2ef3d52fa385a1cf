"""Predicts the next tokens at one cursor."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from repofill_index.ngram.corpus import CONTEXT, WIDE_CONTEXT, Corpus, Places, WordStart
from repofill_index.ngram.evidence import Examples, Floats, weigh
from repofill_index.ngram.features import (
    RECENT_TOKENS,
    Activity,
    Nearby,
    WordCounts,
    token_features,
)
from repofill_index.ngram.scorer import load_scorer
from repofill_index.ngram.surroundings import Surroundings
from repofill_index.ngram.word_parts import (
    BLANK_LINE,
    CASE_MASK,
    FORM_BITS,
    FORM_MASK,
    SAME_INDENT,
    SEPARATORS,
    TITLE,
    UPPER,
    Tokens,
    can_grow,
    split,
    word_and_form,
)

# How many places are compared: in the open file, in nearby ones, and in the whole repository.
_MOST_PLACES = (160, 100, 160)
# What would follow a word is not looked up if the word is less likely than this to have ended.
_MIN_END_CHANCE = 0.03
# About how often a word that was not predicted has the next character of one that was.
_SAME_CHAR_CHANCE = 0.2
_SAMPLED_CHARS = 2_000
# The scorer was fitted on real repositories. Below this size, raw votes outweigh it.
_TINY_PROJECT_TOKENS = 1_000
_IDLE = Activity()
_WIDE_PADDING = np.zeros(WIDE_CONTEXT, np.int32)


class Prediction(NamedTuple):
    text: str
    """A word part with its leading space or underscore, a symbol, or a line break and indent."""
    probability: float
    path: str
    """The other file that the text is copied from, or empty."""


@dataclass(frozen=True, slots=True)
class Options:
    texts: list[str]
    """The text that each candidate adds. Empty means that the word being typed ends here."""
    paths: list[str]
    features: Floats
    votes: list[float]


class Predictor:
    """For one thread at a time. Each prediction takes under a millisecond, and is cached."""

    def __init__(
        self, surroundings: Surroundings, text: str, offset: int, activity: Activity = _IDLE
    ) -> None:
        self.surroundings = around = surroundings
        self._others, corpus = around.others, around.others.view.corpus
        self._vocabulary = vocabulary = around.others.view.vocabulary
        parts = split(("" if around.anchor else "\n") + text[around.anchor : offset])
        line = around.above.text[around.above.text.rfind("\n") + 1 :]
        # The last word part may be half typed, so it is kept out of the searched tokens.
        self._typed = parts.pop()
        since_anchor = vocabulary.encode(parts, len(_margin(line)))
        self._line = (line + "".join(parts)).rpartition("\n")[2]
        self._left_at_margin = self._typed.endswith("\n") and bool(_margin(self._line))
        """The cursor is in column 0, below a line that is indented."""
        self._before = np.concatenate([_WIDE_PADDING, around.above.tokens, since_anchor])
        sample = text[max(0, offset - _SAMPLED_CHARS) : offset + _SAMPLED_CHARS]
        self._unit = "\t" if "\n\t" in sample else " "
        self._file = Corpus({"above": self._before[WIDE_CONTEXT:], "below": around.below.tokens})
        self._cursor_place = len(self._before) - WIDE_CONTEXT + CONTEXT
        self._text_before = text[max(0, offset - _SAMPLED_CHARS) : offset]
        tail, _, below = text[offset : offset + _SAMPLED_CHARS].partition("\n")
        self._nearby = Nearby(activity, "", below.lstrip().partition("\n")[0].rstrip(), tail)
        total = len(corpus.tokens) + len(self._file.tokens)
        self._counts = WordCounts(corpus.word_counts, np.bincount(self._file.words), total)
        size = total + len(self._others.nearby.tokens)
        # Don't count the padding before each file, and after each of the three corpora.
        size -= CONTEXT * (len(corpus.paths) + len(self._others.nearby.paths) + 5)
        self._scorer_share = size**2 / (size**2 + _TINY_PROJECT_TOKENS**2)
        self._known: dict[tuple[str, bool], list[Prediction]] = {}

    def predict(self, written: str = "", *, is_whole: bool = False) -> list[Prediction]:
        """What follows `written`, most probable first. With `is_whole`, its last word has ended."""
        if (written, is_whole) not in self._known:
            options = self.options(written, is_whole=is_whole)
            scored = load_scorer().probabilities(options.features) if options.texts else []
            pairs = zip(scored, options.votes, strict=True)
            chances = [votes + self._scorer_share * (chance - votes) for chance, votes in pairs]
            found = []
            for text, chance, path in zip(options.texts, chances, options.paths, strict=True):
                if text:
                    found.append(Prediction(text, chance, path))
                elif chance > _MIN_END_CHANCE:
                    after = self.predict(written, is_whole=True)
                    found += [Prediction(t, chance * p, origin) for t, p, origin in after]
            self._known[written, is_whole] = sorted(found, key=lambda each: -each.probability)
        return self._known[written, is_whole]

    def options(self, written: str = "", *, is_whole: bool = False) -> Options:
        vocabulary, parts = self._vocabulary, split(self._typed + written)
        typed = "" if is_whole or not can_grow(parts[-1]) else parts.pop()
        added = vocabulary.encode(parts, len(_margin(self._line)))
        recent = np.concatenate([self._before[-RECENT_TOKENS:], added])
        context = recent[-CONTEXT:]
        word, form = word_and_form(typed) if typed.strip(" \t_") else ("", 0)
        start = WordStart(word, vocabulary.heads()) if word else None
        places = self._places(context >> FORM_BITS, start)
        examples = self._examples(places, typed)
        following = examples.windows[:, -1]
        if start:
            following[:] = _in_form(following, form, len(word))
        elif typed:
            # Only a space or an underscore is typed: keep the tokens that start with it.
            is_led = following & FORM_MASK & ~CASE_MASK == SEPARATORS.get(typed, -1)
            is_word = following >> FORM_BITS > BLANK_LINE
            following *= is_word & (is_led | (following == vocabulary[typed]))
        elif self._left_at_margin and not written:
            # Keep only lines that dedented. Others would be copied without their indentation.
            breaks = examples.windows[:, -2]
            following *= (breaks >> FORM_BITS <= BLANK_LINE) & (breaks & FORM_MASK < SAME_INDENT)
        kept = np.flatnonzero(following)
        if not len(kept):
            return Options([], [], np.empty((0, 0), np.float32), [])
        rarities = self._counts.rarities(context >> FORM_BITS)
        evidence = weigh(examples.take(kept), recent[-WIDE_CONTEXT:], rarities, vocabulary)
        line = (self._line + "".join(parts)).rpartition("\n")[2]
        texts = [vocabulary.decode(t, _margin(line), self._unit) for t in evidence.tokens.tolist()]
        above = (self._text_before + written).rpartition("\n")[0].rstrip().rpartition("\n")[2]
        nearby = self._nearby._replace(above=above.lstrip())
        own = token_features(evidence.tokens, texts, line, typed, recent, self._counts, nearby)
        fits = [row for row, text in enumerate(texts) if text.startswith(typed)]
        paths = self._paths(places, kept[evidence.examples[fits]])
        features = np.concatenate([evidence.features, own], axis=1)[fits]
        added_texts = [texts[row][len(typed) :] for row in fits]
        return Options(added_texts, paths, features, evidence.votes[fits].tolist())

    def _places(self, words: Tokens, start: WordStart | None) -> tuple[Places, Places, Places]:
        corpus, (own, near, far) = self._others.view.corpus, _MOST_PLACES
        found = corpus.find(words, start, far)
        return (
            self._file.find(words, start, own, self._cursor_place),
            self._others.nearby.find(words, start, near),
            found[self._others.is_current[corpus.file_numbers(found)]],
        )

    def _examples(self, places: tuple[Places, Places, Places], typed: str) -> Examples:
        (own, near, far), others = places, self._others
        windows = [
            self._file.windows(own),
            others.nearby.windows(near),
            others.view.corpus.windows(far),
        ]
        distances = [
            np.log1p(np.abs(own - self._cursor_place) / 20),
            3 + np.log1p(others.nearby.file_numbers(near)),
            np.full(len(far), 7.0),
        ]
        if typed.strip():
            # The word may be whole already, even if no example has it.
            windows.append(np.array([[*_WIDE_PADDING, self._vocabulary[typed]]], np.int32))
            distances.append(np.array([9.0]))
        sources = np.arange(len(windows)).repeat(list(map(len, windows))).clip(max=2)
        return Examples(np.concatenate(windows), sources, np.concatenate(distances))

    def _paths(self, places: tuple[Places, Places, Places], rows: Places) -> list[str]:
        (own, near, far), paths = places, [""] * len(rows)
        rows = rows - len(own)
        for corpus, found in ((self._others.nearby, near), (self._others.view.corpus, far)):
            inside = np.flatnonzero((rows >= 0) & (rows < len(found)))
            for row, number in zip(inside, corpus.file_numbers(found[rows[inside]]), strict=True):
                paths[row] = corpus.paths[number]
            rows = rows - len(found)
        return paths


def prefix_probabilities(word: str, predictions: Sequence[Prediction]) -> tuple[float, ...]:
    """For each start of a predicted word, the probability that the true word starts so."""
    unforeseen = max(0, 1 - sum(each.probability for each in predictions))
    return tuple(
        sum(each.probability for each in predictions if each.text.startswith(word[:size]))
        + unforeseen * _SAME_CHAR_CHANCE**size * (size < len(word))
        for size in range(1, len(word) + 1)
    )


def _margin(line: str) -> str:
    return line.removesuffix(line.lstrip(" \t"))


def _in_form(tokens: Tokens, form: int, letters: int) -> Tokens:
    """The tokens in the typed word's case and separator. One capital may start all capitals."""
    is_open = form & CASE_MASK == TITLE and letters == 1
    upper = is_open & (tokens & CASE_MASK == UPPER)
    spelled: Tokens = tokens & ~FORM_MASK | form + upper.astype(np.int32)
    return spelled
