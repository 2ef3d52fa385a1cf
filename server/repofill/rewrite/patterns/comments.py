"""Writes new tokens in the place of some lines, and keeps those lines' comments and spacing."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import accumulate
from typing import NamedTuple

from repofill_index.api.files import LineEdit
from repofill_index.api.syntax import CodeTokens, TokenLine


class SpacedToken(NamedTuple):
    gap: str
    """The white space before the token. For a line's first, a line break and the indentation."""
    text: str


@dataclass(slots=True)
class _NewLine:
    breaks: str
    margin: str
    tokens: list[SpacedToken] = field(default_factory=list)
    above: list[str] = field(default_factory=list)
    """The blank lines and whole-line comments above this line."""
    trail: str = ""

    @property
    def text(self) -> str:
        above = "".join(f"{line}\n" for line in self.above) or self.breaks[1:]
        return above + self.margin + joined(self.tokens).lstrip() + self.trail


def joined(tokens: Sequence[SpacedToken]) -> str:
    """The tokens as text, with a blank added wherever two words would merge."""
    text = ""
    for gap, word in tokens:
        text += (gap or " " * bool(re.fullmatch(r"\w\w", text[-1:] + word[0]))) + word
    return text


def with_comments(
    code: CodeTokens, lines: Sequence[TokenLine], tokens: Sequence[SpacedToken]
) -> LineEdit:
    """The edit that replaces lines with tokens, keeping the comments and the spacing.

    What stood between two tokens stays if they are still neighbours. Any other comment goes with
    its line, and gets a line of its own if that line is gone.
    """
    text, first, texts = code.text, lines[0].first, [token.text for token in tokens]
    matcher = SequenceMatcher(None, code.texts[first : lines[-1].last], texts, autojunk=False)
    moves = {
        first + a + n: b + n for a, b, size in matcher.get_matching_blocks() for n in range(size)
    }
    spaced = list(tokens)
    leads = [_restore_gaps(code, line, moves, spaced) for line in lines]
    rows = list(accumulate((int("\n" in token.gap) for token in tokens[1:]), initial=0))
    new: list[_NewLine] = []
    for row, token in zip(rows, spaced, strict=False):
        if row == len(new):
            margin = token.gap.lstrip("\n")
            new.append(_NewLine(token.gap.removesuffix(margin), margin))
        new[row].tokens.append(token)
    waiting: list[str] = []
    for number, (line, lead) in enumerate(zip(lines, leads, strict=True)):
        waiting += text[lines[number - 1].end + 1 : line.start].split("\n")[:-1] if number else []
        trail = text[code.offsets[line.last - 1][1] : line.end]
        shares = Counter(rows[moves[at]] for at in range(line.first, line.last) if at in moves)
        if not shares and len(new) != len(lines):
            comments = (lead + trail).strip()
            waiting += [code.margins[line.first] + comments] if comments else []
            continue
        successor = new[shares.most_common(1)[0][0] if shares else number]
        if successor.trail.strip() and trail.strip():
            # Two lines were joined, so the first one's comment moves above them.
            successor.above.append(successor.margin + successor.trail.strip())
        successor.trail = trail if trail.strip() else successor.trail or trail
        successor.above, waiting = successor.above + waiting, []
        successor.margin += lead
    written = [row for each in (*(line.text for line in new), *waiting) for row in each.split("\n")]
    start, end = lines[0].start, lines[-1].end
    return LineEdit.between(text.count("\n", 0, start), text[start:end].split("\n"), written)


def _restore_gaps(
    code: CodeTokens, line: TokenLine, moves: dict[int, int], tokens: list[SpacedToken]
) -> str:
    """Puts an old line's gaps back. Returns the comments that have no token left before them."""
    lead, last = code.text[line.start : code.offsets[line.first][0]].lstrip(), moves.get(line.first)
    for place in range(line.first + 1, line.last):
        gap, to = code.gap_before(place), moves.get(place)
        if to and moves.get(place - 1) == to - 1 and "\n" not in tokens[to].gap:
            tokens[to] = tokens[to]._replace(gap=gap)
        elif last is not None:
            tokens[last] = tokens[last]._replace(text=tokens[last].text + gap.rstrip())
        else:
            lead += gap.lstrip()
        last = last if to is None else to
    return lead
