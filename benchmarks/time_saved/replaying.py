"""Plays recorded typing. A suggestion is accepted where the user went on to type just that."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from rapidfuzz.distance import Prefix

from benchmarks.editor import Editor
from benchmarks.recordings import BREAK_SECONDS, RecordedChange, reopen
from benchmarks.time_saved.costs import Costs, Shown, Tally
from benchmarks.time_saved.reader import PAUSE_SECONDS, Reader
from benchmarks.tools import Offer, Repofill
from repofill.completion.suggestion import keys_for
from repofill.rewrite.replacement import Replacement, replaced
from repofill_index.api.files import changed_span

# The recordings have whole seconds, so a shorter rest may be no pause at all.
_MIN_PAUSE_SECONDS = 2
# The user may take this many more changes than a suggestion has characters, for slips.
_SPARE_CHANGES = 10
# What the editor adds by itself: the rest of a name from its menu, and closers.
_ADDED_BY_EDITOR = re.compile(r"""\w*[\s)\]}"'`]*""")
_PAIR = re.compile(r"""\(\)|\[\]|\{\}|""|''|``""")


def replay(
    editor: Editor,
    file: Path,
    changes: Sequence[RecordedChange],
    tally: Tally,
    costs: Costs,
    *,
    real_time: bool,
) -> None:
    """The file is open, with the text that the changes start from."""
    tool, uri = Repofill(editor), file.as_uri()
    tool.open(file, editor.texts[uri], 0)
    reader = Reader(tool, costs, tally, real_time=real_time)
    tally.keys += len(changes)
    tally.lines += sum(each.replacements[-1].text.startswith("\n") for each in changes)
    tally.seconds_by_hand += sum(_seconds_for(each, costs) for each in changes)
    done, offer, cursor = 0, Offer(), 0
    while done < len(changes):
        text, following = editor.texts[uri], changes[done : done + len(offer.text) + _SPARE_CHANGES]
        count, right_chars = _changes_saved_by(offer, text, cursor, following)
        head, tail = text[:cursor].rpartition("\n")[2], text[cursor:].partition("\n")[0]
        reader.read(Shown(head, offer.text, tail, bool(count)), right_chars)
        made = following[: count or 1]
        seconds, replacements = sum(_seconds_for(each, costs) for each in made), made[0][0]
        if count:
            # Slips that accepting would have avoided are not counted as saved.
            seconds = max(0, seconds - costs.key * keys_for(offer.text)) + costs.key
            *_, result = _texts_after(text, made)
            end = len(result) - (len(text) - cursor - offer.replaced_chars)
            replacements = [Replacement(cursor, cursor + offer.replaced_chars, result[cursor:end])]
        cursor_after = _cursor_after(text, replacements[-1])
        reader.spend(seconds, replaced(text, replacements)[cursor:cursor_after] or "\0")
        tool.replace_all(replacements)
        done, cursor = done + len(made), cursor_after
        tool.ask(editor.texts[uri], cursor)
        offer = reader.wait(PAUSE_SECONDS if made[-1].rest >= _MIN_PAUSE_SECONDS else costs.key)
        if made[-1].rest >= BREAK_SECONDS:
            reopen(editor, file)


def _changes_saved_by(
    offer: Offer, text: str, cursor: int, following: Sequence[RecordedChange]
) -> tuple[int, int]:
    """How many changes it takes until the text reads as offered, or 0, and what was right of it."""
    head, tail, right_chars = text[:cursor], text[cursor + offer.replaced_chars :], 0
    for count, later in enumerate(_texts_after(text, following) if offer.text else (), 1):
        if later.startswith(head) and later.endswith(tail):
            typed = later[cursor : len(later) - len(tail)]
            right_chars = max(right_chars, Prefix.similarity(typed, offer.text))
            if typed.startswith(offer.text) and _ADDED_BY_EDITOR.fullmatch(typed, len(offer.text)):
                return count, right_chars
    return 0, right_chars


def _texts_after(text: str, changes: Sequence[RecordedChange]) -> Iterator[str]:
    for change in changes:
        for start, end, new in change.replacements:
            text = text[:start] + new + text[end:]
        yield text


def _cursor_after(text: str, change: Replacement) -> int:
    """The recordings have no cursor, but an editor leaves it inside a pair that it has closed."""
    start, end, _ = changed_span(text[change.start : change.end], change.text)
    added = change.text[start:end]
    if _PAIR.fullmatch(added):
        return change.start + start + 1
    if added.isspace() and added.count("\n") == 2:
        return change.start + start + added.rindex("\n")
    return change.start + len(change.text)


def _seconds_for(change: RecordedChange, costs: Costs) -> float:
    """A change is one key. A whole name at once came from the editor's menu."""
    text = change.replacements[-1].text
    return costs.key + costs.menu * (len(text) > 1 and text.isidentifier())
