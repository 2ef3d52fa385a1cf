"""Packs candidates into a token budget, greedily: the parts with most value per token first."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import replace
from textwrap import dedent
from typing import NamedTuple

from repofill.model.tokenizing import estimate_tokens
from repofill.prompt.budget import TokenCounter
from repofill.prompt.candidate import Candidate, Snippet

# A part worth less than this for each of its tokens is left out even if there is room: it costs
# time to read, and misleads more often than it helps.
_MIN_WORTH_PER_TOKEN = 0.00008
# A plan uses estimated token counts, so it is checked with the tokenizer and made again.
_PLANNING_ROUNDS = 3
_CLOSE_ENOUGH_TOKENS = 8
_HEADER_TOKENS = 3
# A bid stops taking parts once more than this many in a row have failed to improve it.
_LOOKAHEAD_PARTS = 2
# A definition with at least this score is kept even if an excerpt shows the same lines.
_KEPT_SCORE = 0.6

# A candidate's index, and the number of its parts that are now taken.
_Pick = tuple[int, int]


class _Bid(NamedTuple):
    """An offer to extend a candidate to its first `parts` parts. The best bid sorts first."""

    negated_worth_per_token: float
    candidate: int
    parts: int
    tokens: int


def pack(candidates: Sequence[Candidate], budget: int, counter: TokenCounter) -> list[Snippet]:
    """Snippets whose tokens add up to `budget` at most, the best last."""
    costs = [_Costs(candidate) for candidate in candidates]
    best: list[Snippet] = []
    picks: list[_Pick] = []
    allowance = float(budget)
    for _ in range(_PLANNING_ROUNDS):
        picks, planned = _plan(candidates, costs, allowance)
        snippets = _assemble(candidates, picks, counter)
        used = _tokens(snippets)
        if _tokens(best) < used <= budget:
            best = snippets
        if not used or 0 <= budget - used <= _CLOSE_ENOUGH_TOKENS:
            break
        allowance = planned * (budget - _CLOSE_ENOUGH_TOKENS / 2) / used
    while not best and picks:
        picks.pop()
        snippets = _assemble(candidates, picks, counter)
        best = snippets if _tokens(snippets) <= budget else []
    return best


def worth(candidates: Sequence[Candidate], snippets: Sequence[Snippet]) -> float:
    """The total score of the candidates' parts that appear in the snippets, new or old."""
    shown: dict[str, str] = {}
    for snippet in snippets:
        shown[snippet.path] = shown.get(snippet.path, "") + snippet.text
    return sum(
        candidate.score * part.share
        for candidate in candidates
        if candidate.path in shown
        for part in candidate.parts
        if part.text.strip().partition("\n")[0] in shown[candidate.path]
    )


class _Costs:
    """Estimated tokens of a candidate's parts, worked out only as far as they are needed."""

    def __init__(self, candidate: Candidate) -> None:
        self._parts = candidate.parts
        self._placed: dict[int, int] = {}
        self._costs: list[int] = []
        self.header = estimate_tokens(candidate.path) + _HEADER_TOKENS

    def __getitem__(self, index: int) -> int:
        for part in self._parts[len(self._costs) : index + 1]:
            tokens = estimate_tokens("\n" + part.text)
            self._costs.append(max(1, tokens - self._placed.get(part.place, 0)))
            self._placed[part.place] = tokens
        return self._costs[index]


def _plan(
    candidates: Sequence[Candidate], costs: Sequence[_Costs], allowance: float
) -> tuple[list[_Pick], int]:
    """The picks in the order of their worth, and their estimated tokens."""
    taken = [0] * len(candidates)
    headed: set[str] = set()
    spent = 0

    def bid(index: int) -> _Bid | None:
        """The run of further parts that is worth the most for its tokens, and still fits."""
        candidate = candidates[index]
        shares_header = candidate.kind == "definition" and candidate.path in headed
        cost = 0 if taken[index] or shares_header else costs[index].header
        value = 0.0
        best, best_worth = None, 0.0
        for count in range(taken[index] + 1, len(candidate.parts) + 1):
            cost += costs[index][count - 1]
            value += candidate.score * candidate.parts[count - 1].share
            if spent + cost > allowance:
                break
            if count < candidate.min_parts:
                continue
            if best is None or value / cost > best_worth:
                best, best_worth = _Bid(-value / cost, index, count, cost), value / cost
            elif count > best.parts + _LOOKAHEAD_PARTS:
                break
        return best if best_worth >= _MIN_WORTH_PER_TOKEN else None

    bids = [found for index in range(len(candidates)) if (found := bid(index))]
    heapq.heapify(bids)
    picks: list[_Pick] = []
    while bids:
        made = heapq.heappop(bids)
        _, index, count, cost = made
        # A bid is out of date if its tokens no longer fit, or its header has been paid for.
        if made == bid(index):
            picks.append((index, count))
            taken[index] = count
            spent += cost
            if candidates[index].kind == "definition":
                headed.add(candidates[index].path)
        if found := bid(index):
            heapq.heappush(bids, found)
    return picks, spent


def _assemble(
    candidates: Sequence[Candidate], picks: list[_Pick], counter: TokenCounter
) -> list[Snippet]:
    pieces = [_piece(candidates[index], count) for index, count in dict(picks).items()]
    excerpts = [piece for piece in pieces if piece.kind != "definition"]
    definitions = [piece for piece in pieces if piece.kind == "definition"]
    excerpts = [excerpt for excerpt in excerpts if not _within(excerpt, definitions)]
    definitions = [p for p in definitions if p.score >= _KEPT_SCORE or not _within(p, excerpts)]
    snippets = sorted([*excerpts, *_merged_by_file(definitions)], key=lambda s: s.score)
    counts = counter.snippets([(snippet.path, snippet.text) for snippet in snippets])
    return [replace(s, tokens=tokens) for s, tokens in zip(snippets, counts, strict=True)]


def _piece(candidate: Candidate, count: int) -> Snippet:
    text = candidate.text(count)
    start, end = candidate.start_line, candidate.end_line
    if candidate.kind == "definition":
        text = dedent(text)
    else:
        written = [part.place for part in candidate.parts[:count] if part.text.strip()]
        first = min(part.place for part in candidate.parts[:count])
        start, end = min(written, default=first), max(written, default=first)
        text = "\n".join(text.split("\n")[start - first : end - first + 1])
    score = round(min(1.0, candidate.score), 3)
    return Snippet(candidate.path, candidate.kind, start, end, text, 0, score, candidate.reason)


def _within(piece: Snippet, others: list[Snippet]) -> bool:
    """Whether the other snippets already show every line of `piece`."""
    shown = "\n".join(other.text for other in others if other.path == piece.path)
    return all(line.strip().rstrip(";") in shown for line in piece.text.split("\n"))


def _merged_by_file(definitions: list[Snippet]) -> Iterator[Snippet]:
    for path in dict.fromkeys(piece.path for piece in definitions):
        pieces = sorted((p for p in definitions if p.path == path), key=lambda p: p.start_line)
        texts = list(dict.fromkeys(piece.text for piece in pieces))
        by_score = sorted(pieces, key=lambda piece: -piece.score)
        yield replace(
            by_score[0],
            start_line=pieces[0].start_line,
            end_line=max(piece.end_line for piece in pieces),
            text="\n".join(
                filter(None, (_without_repeated_classes(text, texts) for text in texts))
            ),
            reason="; ".join(dict.fromkeys(piece.reason for piece in by_score)),
        )


def _without_repeated_classes(text: str, texts: list[str]) -> str:
    """Drops a class from a module's listing if another text shows it with its members."""
    opened = {_declared(each.partition("\n")[0]) for each in texts if _has_members(each)}
    kept = (line for line in text.split("\n") if _declared(line) not in opened)
    return text if _has_members(text) else "\n".join(kept)


def _has_members(text: str) -> bool:
    return text.partition("\n")[2].startswith(" ")


def _declared(line: str) -> str:
    return line.partition(" // ")[0].rstrip("{}:. ")


def _tokens(snippets: Sequence[Snippet]) -> int:
    return sum(snippet.tokens for snippet in snippets)
