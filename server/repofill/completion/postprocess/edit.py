"""Fits a suggestion to the rest of the cursor's line, so that nothing is doubled or lost."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from repofill.completion.postprocess.brackets import Imbalance, ScannedText, imbalance
from repofill.completion.postprocess.position import Position
from repofill.prompt.window import closers_after
from repofill_index.api.languages import RegionKind, Stack, splits_word
from repofill_index.api.syntax import margin_of

# A rest of the line that has only closers. A suggestion that ends with it may be closing its own.
_CLOSERS = re.compile(r"""(?:</[\w.:-]*>|/>|[\s)\]}>"'`;,:])*+""")
_SEPARATORS = ";,:"
# How many ways to join a suggestion to its line are compared. Each needs a scan of the nearby code.
_MAX_CHOICES = 12


@dataclass(frozen=True, slots=True)
class Edit:
    text: str
    replaces: str = ""
    """The characters after the cursor that are replaced. `text` contains each of them again."""

    def rest_of_line(self, position: Position) -> str:
        return self.text + position.cursor.tail[len(self.replaces) :]


def fit_to_line(position: Position, text: str) -> Edit:
    """The edit that inserts a suggestion. Empty if it would merge with the following word."""
    edit = _best_join(position, text)
    return Edit("") if splits_word(edit.rest_of_line(position), len(edit.text)) else edit


def errors_with(position: Position, text: str) -> int:
    """How many brackets nearby are unmatched once the suggestion is fitted to the line."""
    return imbalance(position, fit_to_line(position, text).rest_of_line(position)).errors


def _best_join(position: Position, text: str) -> Edit:
    """The way to join a suggestion to the rest of the line that balances the brackets best."""
    tail = position.cursor.tail.rstrip()
    if not tail or not text:
        return Edit(text)
    text = text.partition("\n")[0]
    if text.rstrip().endswith(tail.lstrip()) and not _CLOSERS.fullmatch(tail):
        return _inserted(text.rstrip().removesuffix(tail.lstrip()), tail)
    scanned = ScannedText(position, text)
    ways = _edits_over_closers if position.cursor.tail_only_closes else _edits_before_code
    edits = list(dict.fromkeys(ways(scanned, tail)))[:_MAX_CHOICES]
    if len(edits) == 1:
        return edits[0]
    best = min(edits, key=lambda edit: imbalance(position, edit.rest_of_line(position)))
    doubles = best.text == edits[0].text + closers_after(position.cursor).rstrip()
    return edits[0] if doubles and not _balances_line_better(position, best, edits[0]) else best


def _balances_line_better(position: Position, edit: Edit, other: Edit) -> bool:
    """Whether `edit` balances its line better than `other`, ignoring other lines' brackets."""
    outer = tuple(f for f in position.open_above if f.region.kind is not RegionKind.BRACKET)

    def gain(open_above: Stack) -> Imbalance:
        alone = replace(position, open_above=open_above, following="")
        ours, theirs = (imbalance(alone, each.rest_of_line(alone)) for each in (edit, other))
        return Imbalance(theirs.errors - ours.errors, theirs.in_text - ours.in_text)

    in_text = position.literal and position.cursor.tail_only_closes
    least = Imbalance(0, 1) if in_text else Imbalance(1, -len(edit.text))
    return gain(outer) >= least and gain(()).errors >= 0


def _edits_over_closers(scanned: ScannedText, tail: str) -> Iterator[Edit]:
    """The possible edits where the editor has inserted closers that the suggestion may repeat."""
    text = scanned.text
    sizes = _replaceable_sizes(text, tail)
    at_end = [size for size in sizes[:0:-1] if text.rstrip().endswith(tail[size - 1])]
    for size in at_end + [n for n in sizes if not n or tail[n - 1] not in _SEPARATORS]:
        replaces, rest = tail[:size], tail[size:]
        kept = _followed_by(scanned, rest) if rest else text.rstrip()
        if size not in _replaceable_sizes(kept, replaces):
            continue
        # Prefer a plain insertion where it gives the same line, since editors display that best.
        yield Edit(kept.removesuffix(replaces)) if kept.endswith(replaces) else Edit(kept, replaces)
    yield from (_inserted(text[: closer.start], tail) for closer in scanned.outer_closers)


def _replaceable_sizes(text: str, tail: str) -> list[int]:
    """The lengths of the tail's prefixes whose characters all occur in the text, in order."""
    sizes, characters = [0], iter(text)
    for size, character in enumerate(tail, 1):
        if not character.isspace():
            if character not in characters:
                break
            sizes.append(size)
    return sizes


def _edits_before_code(scanned: ScannedText, tail: str) -> Iterator[Edit]:
    """The possible edits where code follows the cursor: cuts where the text runs into it."""
    text, code = scanned.text, tail.lstrip()
    repeats = [
        start
        for start in range(min(len(text), scanned.comment_start + 1))
        if (text.startswith(code, start) or code.startswith(text[start:].rstrip() or "\n"))
        and not splits_word(text, start)
    ]
    # A repeat that ends the text is likelier than one in its middle.
    repeats.sort(key=lambda start: len(text[start:].rstrip()) != len(code))
    yield from (_inserted(text[:start], tail) for start in repeats)
    reopened = {frame.closer for frame in scanned.left_open()}
    cuts = [
        (_inserted(text[: c.start], tail), text[c.start : c.end]) for c in scanned.outer_closers
    ]
    yield from (edit for edit, closer in cuts if closer not in reopened)
    yield Edit(_followed_by(scanned, tail))
    yield from (edit for edit, _ in cuts)


def _inserted(text: str, tail: str) -> Edit:
    """An insertion of the text. Its trailing space is kept, unless the tail starts with one."""
    space = margin_of(tail)
    return Edit(text.removesuffix(space) if text.endswith(space) else text.rstrip())


def _followed_by(scanned: ScannedText, rest: str) -> str:
    """The text without a comment that would swallow `rest`, or a `;` that `rest` can't follow."""
    text = scanned.text
    if scanned.comment_start < len(text):
        text = text[: scanned.comment_start].rstrip()
    return text.removesuffix(";") if rest.lstrip()[0] in ")];," else text
