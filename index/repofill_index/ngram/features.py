"""The features of each candidate token by itself, and of the line that it would join."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from repofill_index.ngram.evidence import PLACE_FEATURES, Floats
from repofill_index.ngram.word_parts import FORM_BITS, Tokens

# A use of a word counts as recent within this many tokens before the cursor.
RECENT_TOKENS = 1_500
_JUST_USED_TOKENS = 200
# A word counts as rare if its negative log frequency is above this.
_COMMON = 4.5
_COMMENT_STARTS = ("#", "//", "*", "/*", "--")
_CLOSER_OF = {"(": ")", "[": "]", "{": "}"}


class Activity(NamedTuple):
    """What the user's last edits have added and removed. It only ranks words, and supplies none."""

    added: str = ""
    removed: str = ""


class Nearby(NamedTuple):
    """The texts that a candidate is compared with."""

    activity: Activity
    above: str = ""
    below: str = ""
    """`above` and `below` are the nearest lines with text, without their indentation."""
    tail: str = ""
    """What follows the cursor in its line."""


class WordCounts:
    def __init__(self, repository: NDArray[np.int64], file: NDArray[np.int64], total: int) -> None:
        self._repository, self._file, self._total = repository, file, total

    def in_file(self, words: Tokens) -> NDArray[np.int64]:
        return _look_up(self._file, words)

    def rarities(self, words: Tokens) -> Floats:
        seen = _look_up(self._repository, words) + self.in_file(words) + 1
        return (np.maximum(np.log(self._total / seen) - _COMMON, 0) / 2).astype(np.float32)


def feature_names() -> list[str]:
    """The scorer's inputs, in order. Running the functions below on a dummy gives their keys."""
    token, once = np.zeros(1, np.int32), np.ones(1, np.int64)
    usage = _usage_features(token, token, WordCounts(once, once, 1))
    nearby = Nearby(Activity())
    own = [*_text_features(" ", "", "", ""), *_nearby_features("", "", nearby)]
    return [*PLACE_FEATURES, *own, *_line_features("", "", "", nearby), *usage]


def token_features(
    tokens: Tokens,
    texts: Sequence[str],
    line: str,
    typed: str,
    recent: Tokens,
    counts: WordCounts,
    nearby: Nearby,
) -> Floats:
    """`line` is the cursor's, up to the word of which `typed` is the start."""
    code = line.lstrip()
    closers = _missing_closers(code)
    shared = _line_features(line, typed, closers, nearby).values()
    rows = (
        _text_features(t, code, typed, closers) | _nearby_features(t, code, nearby) for t in texts
    )
    own = [[*row.values(), *shared] for row in rows]
    usage = _usage_features(tokens, recent, counts).values()
    return np.column_stack([np.array(own, np.float32), *usage]).astype(np.float32)


def _text_features(text: str, code: str, typed: str, closers: str) -> dict[str, float]:
    first, last = text[0], text[-1]
    return {
        "is_typed_already": text == typed,
        "ends_in_letter": last.isalpha(),
        "ends_in_digit": last.isdigit(),
        "is_line_break": first == "\n",
        "starts_with_space": first == " ",
        "is_closing_bracket": last in ")]}",
        "is_quote": last in "\"'",
        "is_separator": last in ",;",
        "is_expected_closer": last == closers[-1:],
        "is_opener_or_dot": last in "([.",
        "starts_like_name": first.isalpha() or first == "_",
        "is_capitalized": text.lstrip(" _")[:1].isupper(),
        "runs_into_last_word": last.isalpha() and code[-1:].isalpha() and first.islower(),
        "text_length": math.log1p(len(text)) / 2,
    }


def _nearby_features(text: str, code: str, nearby: Nearby) -> dict[str, float]:
    added, removed = nearby.activity
    text = text.rstrip(" \t") or text
    short, long, line = code[-4:] + text, code[-12:] + text, code + text
    return {
        "word_was_added": text in added,
        "pair_was_added": short in added,
        "phrase_was_added": long in added,
        "word_was_removed": text in removed,
        "pair_was_removed": short in removed,
        "phrase_was_removed": long in removed,
        "goes_on_like_above": f"{nearby.above}\n".startswith(line),
        "goes_on_like_below": f"{nearby.below}\n".startswith(line),
        "starts_tail": nearby.tail.startswith(text),
    }


def _line_features(line: str, typed: str, closers: str, nearby: Nearby) -> dict[str, float]:
    code = line.lstrip()
    return {
        "bias": 1,
        "is_in_word": bool(typed),
        "typed_length": math.log1p(len(typed.strip(" _"))),
        "follows_letter": code[-1:].isalpha(),
        "follows_dot": code[-1:] == ".",
        "is_line_start": not code,
        "code_length": math.log1p(len(code)) / 4,
        "column": len(line) / 80,
        "is_enclosed": bool(closers),
        "is_nested": len(closers) > 1,
        "is_in_string": closers[-1:] in ('"', "'"),
        "is_in_comment": code.startswith(_COMMENT_STARTS),
        "is_like_above": nearby.above.startswith(code),
        "is_like_below": nearby.below.startswith(code),
        "is_before_code": bool(nearby.tail.strip(" )]}\"'`;,:")),
        "added_length": math.log1p(len(nearby.activity.added)) / 8,
        "removed_length": math.log1p(len(nearby.activity.removed)) / 8,
        "follows_opener": code[-1:] in "([",
        "follows_comma_or_equals": code[-1:] in ",=",
        "follows_brace_or_colon": code[-1:] in "{:",
    }


def _usage_features(tokens: Tokens, recent: Tokens, counts: WordCounts) -> dict[str, Floats]:
    words = tokens >> FORM_BITS
    uses = (recent >> FORM_BITS)[::-1] == words[:, None]
    back = np.where(uses.any(axis=1), uses.argmax(axis=1), 2 * RECENT_TOKENS)
    return {
        "tokens_since_last_use": np.log1p(back) / 4,
        "recent_uses": np.log1p(uses[:, :_JUST_USED_TOKENS].sum(axis=1)) / 2,
        "uses_in_file": np.log1p(counts.in_file(words)) / 4,
        "rarity": counts.rarities(words) / 2,
    }


def _missing_closers(code: str) -> str:
    """The closing brackets and quotes that a line lacks, the innermost last. A heuristic."""
    closers = ""
    for character in code[-160:]:
        if character == closers[-1:]:
            closers = closers[:-1]
        elif character in "([{\"'" and closers[-1:] not in ('"', "'"):
            closers += _CLOSER_OF.get(character, character)
    return closers


def _look_up(counts: NDArray[np.int64], words: Tokens) -> NDArray[np.int64]:
    return np.where(words < len(counts), counts.take(words, mode="clip"), 0)
