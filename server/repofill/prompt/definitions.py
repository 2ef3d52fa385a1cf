"""Turns the graph's outlines into prompt candidates, scoring each outline and each member."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from repofill.prompt.candidate import Candidate, Part
from repofill.prompt.query import Query
from repofill.prompt.window import Window
from repofill.workspace.cursor import last_word
from repofill_index.api.languages import detect_language, vocabulary
from repofill_index.api.view import Entry, Fragment, Outline, Role

# Fixed scores for the roles that follow from the cursor's place. Members share their role's score.
_DIRECT_SCORES = {
    Role.RECEIVER: 2.5,
    Role.EXPECTED: 0.9,
    Role.CALLEE: 0.6,
    Role.OWN: 0.3,
    Role.COMPATIBLE: 0.25,
    Role.OVERRIDDEN: 0.25,
}
# Outlines in the other roles share one score. Each role has two weights: when nothing nearby
# mentions the definition, and when the cursor's line does.
_COMPETING_WEIGHTS = {
    Role.IN_SCOPE: (0.15, 0.5),
    Role.IMPORTED: (0.06, 0.3),
    Role.NEARBY: (0.04, 0.04),
    Role.RELATED: (0.02, 0.1),
}
_SHARED_SCORE = 1.2
_SHARED_SCORE_WITH_RECEIVER = 0.6
# The weight of the case that the user needs none of the competing outlines.
_NONE_NEEDED_WEIGHT = 0.2
# An import that nothing uses yet is probably about to be used, so its weight is multiplied.
_UNUSED_IMPORT_FACTOR = 3
# Large classes are needed more often, so an outline's weight grows with its size to this power.
_SIZE_EXPONENT = 0.2
# The weight of inherited members for each step of inheritance. They are used less than own ones.
_DEPTH_DECAY = 0.8
# The model knows nothing of the project, something of a package, and most of the standard library.
_ORIGIN_FACTORS = {"project": 1.0, "package": 0.3, "standard library": 0.05}

# Factors for a member's weight: if the lines above contain all the words of its name, if the best
# similar code uses it, if it is a method, and if the user has typed its start.
_WORDS_FACTOR = 10
_SIMILAR_CODE_FACTOR = 4
_METHOD_FACTOR = 2
_TYPED_FACTOR = 20
# Except after a dot, a name's weight grows with how often the file uses it.
_IN_FILE_FACTOR, _UNUSED_COUNT, _COUNT_EXPONENT = 2, 0.3, 0.8
# Factors that lower a member's weight: if it is private, special, or already visible in the prompt.
_PRIVATE_FACTOR = 0.4
_SPECIAL_FACTOR = 0.05
_SHOWN_FACTOR = 0.3
# The share of a member's score that goes to its types, defaults and documentation.
_DETAIL_SHARE = 0.1
# In a type with more members than this, each bare name gets this share of its member's score.
_FEW_MEMBERS, _NAME_SHARE = 8, 0.7
# How far from the prompt's part of the file the uses of a name are counted.
_NEARBY_CHARS = 15_000
# Boosts the current file's own names: most names that the prompt lacks are elsewhere in that file.
_OWN_NAMES_FACTOR = 4
_MARGIN = "    "

_WORD = re.compile(r"\w+")


def definition_candidates(
    outlines: Sequence[Outline], window: Window, query: Query, matches: Sequence[Fragment]
) -> Iterator[Candidate]:
    signals = _MemberSignals(window, query, matches)
    groups: defaultdict[object, list[Outline]] = defaultdict(list)
    for number, outline in enumerate(outlines):
        groups[(outline.role, outline.via[:1]) if outline.entries else number].append(outline)
    scores = _scores(list(groups.values()), window, query)
    for group, score in zip(groups.values(), scores, strict=True):
        yield from _group_candidates(group, score, window, signals)


def _group_candidates(
    group: list[Outline], score: float, window: Window, signals: "_MemberSignals"
) -> Iterator[Candidate]:
    """The candidates for a type and its bases, which divide one score by their members' weights."""
    seen: set[str] = set()
    weighed: list[dict[Entry, float]] = []
    for outline in group:
        is_own = outline.path == window.cursor.path
        entries = (e for e in outline.entries if not (is_own and e.name in signals.shown))
        factor = _DEPTH_DECAY**outline.depth
        weights = {
            e: factor * signals.weigh(e, outline.role) for e in entries if e.name not in seen
        }
        seen.update(entry.name for entry in weights)
        weighed.append(weights)
    totals: defaultdict[str, float] = defaultdict(float)
    for outline, weights in zip(group, weighed, strict=True):
        totals[outline.origin] += sum(weights.values())
    for outline, weights in zip(group, weighed, strict=True):
        is_shown = outline.path == window.cursor.path and outline.start_line in signals.shown_lines
        if not weights and (outline.entries or not outline.head or is_shown):
            continue
        # Shares are per origin, so that a library's many members take nothing from the project's.
        share = _ORIGIN_FACTORS[outline.origin]
        share *= (
            sum(weights.values()) / totals[outline.origin]
            if weights
            else _DEPTH_DECAY**outline.depth
        )
        frame = _frame(outline, share=0.0 if weights else 1.0)
        margin = _MARGIN if outline.head else ""
        yield Candidate(
            outline.path,
            "definition",
            outline.start_line,
            outline.end_line,
            outline.reason,
            score * share,
            (*frame, *_members(weights, _OWN_NAMES_FACTOR if outline.role is Role.OWN else 1)),
            min_parts=len(frame) + bool(weights),
            source=outline.source,
            names_lead=f"{margin}{detect_language(outline.source).line_comment} also: ",
        )


def _scores(groups: Sequence[Sequence[Outline]], window: Window, query: Query) -> list[float]:
    weights = [_competing_weight(group, window, query) for group in groups]
    has_receiver = any(group[0].role is Role.RECEIVER for group in groups)
    shared = _SHARED_SCORE_WITH_RECEIVER if has_receiver else _SHARED_SCORE
    total = sum(weights) + _NONE_NEEDED_WEIGHT
    return [
        _DIRECT_SCORES.get(group[0].role, min(1.0, shared * weight / total))
        for group, weight in zip(groups, weights, strict=True)
    ]


def _competing_weight(group: Sequence[Outline], window: Window, query: Query) -> float:
    outline = group[0]
    if outline.role not in _COMPETING_WEIGHTS:
        return 0.0
    unmentioned, mentioned = _COMPETING_WEIGHTS[outline.role]
    mention = max(map(query.mentions, outline.via), default=0.0)
    weight = unmentioned + (mentioned - unmentioned) * mention
    text = window.cursor.text
    if outline.role is Role.IMPORTED and all(text.count(name) <= 1 for name in outline.via):
        weight *= _UNUSED_IMPORT_FACTOR
    return weight * math.pow(1 + sum(len(each.entries) for each in group), _SIZE_EXPONENT)


class _MemberSignals:
    """The evidence around the cursor for which member is written next."""

    def __init__(self, window: Window, query: Query, matches: Sequence[Fragment]) -> None:
        self.query = query
        self.shown = set(_WORD.findall(window.text))
        text = window.cursor.text
        around = text[max(0, window.start - _NEARBY_CHARS) : window.end + _NEARBY_CHARS]
        self.in_file = Counter(_WORD.findall(around))
        self.shown_lines = window.lines
        self.drafted = set(_WORD.findall(query.draft))
        self.typed = last_word(query.head)
        self.in_similar_code: dict[str, float] = {}
        best = max((match.score for match in matches), default=0.0)
        for match in matches:
            strength = match.score / best if best else 0.0
            for word in _WORD.findall(match.text):
                self.in_similar_code.setdefault(word, strength)

    def weigh(self, entry: Entry, role: Role) -> float:
        name = entry.name
        by_words = 1 + _WORDS_FACTOR * self.query.explains(name)
        in_similar_code = self.in_similar_code.get(name, 0.0)
        if role is Role.OWN:
            weight = by_words * (1 + _SIMILAR_CODE_FACTOR / 2 * in_similar_code)
            return weight * math.pow(_UNUSED_COUNT + self.in_file[name], _COUNT_EXPONENT)
        weight = (1 + math.log1p(entry.uses)) * by_words
        weight *= 1 + _SIMILAR_CODE_FACTOR * in_similar_code
        if role is not Role.RECEIVER:
            weight *= 1 + _IN_FILE_FACTOR * math.log1p(self.in_file[name])
        weight *= _METHOD_FACTOR if "(" in entry.brief else 1
        if name.startswith(vocabulary.SPECIAL_AFFIX) and name.endswith(vocabulary.SPECIAL_AFFIX):
            is_constructor = name == vocabulary.INITIALIZER and role is Role.IMPORTED
            weight *= 1 if is_constructor else _SPECIAL_FACTOR
        elif name.startswith("_"):
            weight *= _PRIVATE_FACTOR
        if name in self.drafted or (self.typed and name.startswith(self.typed)):
            return weight * _TYPED_FACTOR
        return weight * _SHOWN_FACTOR if name in self.shown else weight


def _frame(outline: Outline, share: float) -> list[Part]:
    frame = [Part(-1, outline.head, share), Part(len(outline.entries), outline.tail, 0.0)]
    return [part for part in frame if part.text]


def _members(weights: dict[Entry, float], names_factor: float) -> list[Part]:
    """The members' forms, best value first: bare name in a large type, then brief, then full."""
    total, has_names = sum(weights.values()), len(weights) > _FEW_MEMBERS
    ranked: list[tuple[float, Part]] = []
    for place, (entry, weight) in enumerate(weights.items()):
        name_share = 1.0 if not entry.brief else _NAME_SHARE if has_names else 0.0
        detail_share = _DETAIL_SHARE if entry.text != entry.brief else 0.0
        forms = (
            (entry.name, name_share * names_factor, True),
            (entry.brief, 1 - name_share - detail_share, False),
            (entry.text, detail_share, False),
        )
        # Rank each form by its score per added character, but never above a shorter form.
        density, length = math.inf, -len(", ")
        for text, portion, is_name in forms:
            if share := portion * weight / total:
                density, length = min(density, share / max(1, len(text) - length)), len(text)
                ranked.append((density, Part(place, text, share, is_name)))
    return [part for _, part in sorted(ranked, key=lambda pair: -pair[0])]
