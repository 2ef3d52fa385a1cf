"""Puts comments and spacing back into code that was patched without them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from repofill_index.api.history import CLOSERS, SourceLine, margin_of, tokenize

# The index of a line, and of a token in it.
_Position = tuple[int, int]


@dataclass(slots=True)
class _Line:
    margin: str
    tokens: list[str]
    gaps: list[str]
    """The white space and comments before each token, and after the last."""
    above: list[str] = field(default_factory=list)
    """Comments on lines of their own."""

    @staticmethod
    def of(parts: Sequence[str]) -> "_Line":
        """Code and comments alternate in the parts."""
        tokens, gaps = [], [""]
        for number, part in enumerate(parts):
            if number % 2:
                gaps[-1] += part
                continue
            found = tokenize([part])
            gaps[-1] += margin_of(part)
            for place in range(1, len(found.texts) - 1):
                tokens.append(found.texts[place])
                gaps.append(found.gap_before(place + 1))
        margin = margin_of(gaps[0]) if tokens else ""
        gaps[0] = gaps[0].removeprefix(margin)
        return _Line(margin, tokens, gaps)

    @property
    def text(self) -> str:
        pairs = zip(self.gaps, [*self.tokens, ""], strict=True)
        return self.margin + "".join(gap + token for gap, token in pairs)


def restore(source: Sequence[SourceLine], patched: Sequence[str]) -> list[str]:
    """The lines that replace `source`, whose code has become `patched`.

    What stood between two tokens stays if they are still neighbours. Any other comment goes with
    its line or the token beside it, and gets a line of its own if that line is gone.
    """
    old = [_Line.of(line.parts) for line in source if not line.is_comment]
    new = [_Line.of([line]) for line in patched]
    successors, moves = _aligned(old, new)
    waiting: list[str] = []
    number = -1
    for line in source:
        if line.is_comment:
            waiting.append(line.text)
            continue
        number += 1
        if number not in successors:
            waiting += [old[number].margin + comment for comment in line.comments]
            continue
        successor = new[successors[number]]
        kept = {place: to for (row, place), to in moves.items() if row == number}
        _restore_inside(old[number], kept, successor, new)
        _restore_end(old[number].gaps[-1], new[successors[number] :])
        successor.above += waiting
        waiting = []
    texts = [*(text for line in new for text in (*line.above, line.text)), *waiting]
    return [line for text in texts for line in text.split("\n")]


def _aligned(
    old: Sequence[_Line], new: Sequence[_Line]
) -> tuple[dict[int, int], dict[_Position, _Position]]:
    """Which new line each old one has become, and where its tokens are. Some are gone."""
    successors: dict[int, int] = {}
    moves: dict[_Position, _Position] = {}
    free = list(range(len(new)))
    # Unchanged lines come first, since they may have been reordered.
    for number, line in enumerate(old):
        same = next((other for other in free if new[other].tokens == line.tokens), None)
        if same is not None:
            free.remove(same)
            successors[number] = same
            moves |= {(number, place): (same, place) for place in range(len(line.tokens))}
    changed = [number for number, line in enumerate(old) if number not in successors]
    before = [(number, place) for number in changed for place in range(len(old[number].tokens))]
    after = [(number, place) for number in free for place in range(len(new[number].tokens))]
    matcher = SequenceMatcher(
        a=[old[number].tokens[place] for number, place in before],
        b=[new[number].tokens[place] for number, place in after],
        autojunk=False,
    )
    for start, other, size in matcher.get_matching_blocks():
        moves |= zip(before[start : start + size], after[other : other + size], strict=True)
    for number in changed:
        places = range(len(old[number].tokens))
        shares = Counter(moves[number, place][0] for place in places if (number, place) in moves)
        if shares:
            successors[number] = shares.most_common(1)[0][0]
    # A line may also be replaced by one that has nothing in common with it.
    replaced = (number for number in changed if old[number].tokens and number not in successors)
    added = [number for number in free if new[number].tokens and number not in successors.values()]
    return successors | dict(zip(replaced, added, strict=False)), moves


def _restore_inside(
    old: _Line, kept: dict[int, _Position], successor: _Line, new: Sequence[_Line]
) -> None:
    """`kept` says where the old line's tokens are now."""
    if old.tokens:
        successor.gaps[0] += old.gaps[0]
    for place in range(1, len(old.tokens)):
        gap, left, right = old.gaps[place], kept.get(place - 1), kept.get(place)
        if left and right == (left[0], left[1] + 1):
            new[left[0]].gaps[left[1] + 1] = gap
        elif not gap.strip():
            continue
        elif right and not left:
            _insert(gap, new[right[0]], right[1])
        elif earlier := [other for other in kept if other < place]:
            number, last = kept[max(earlier)]
            _insert(gap, new[number], last + 1)
        else:
            _insert(gap, successor, 0)


def _insert(gap: str, line: _Line, place: int) -> None:
    """Adds a gap with comments in it to the one before that token."""
    own = line.gaps[place]
    if place == 0:
        line.gaps[0] = own + gap.lstrip()
    elif place == len(line.tokens) or line.tokens[place] in {*CLOSERS, ",", ";"}:
        line.gaps[place] = own.rstrip() + gap.rstrip()
    else:
        line.gaps[place] = own.rstrip() + gap if own else gap.lstrip()


def _restore_end(gap: str, lines: Sequence[_Line]) -> None:
    """On the first of the lines, or further down if a backslash continues that one."""
    line = next((line for line in lines if line.tokens[-1:] != ["\\"]), lines[-1])
    own = line.gaps[-1].strip()
    if own and gap.strip():
        # Lines were joined, and one comment would swallow the next.
        line.above.append(line.margin + own)
    if gap.strip() or not own:
        line.gaps[-1] = gap
