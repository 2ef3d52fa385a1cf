"""Changing the items of a list or the entries of a block, in the layout that it has."""

import re
from collections.abc import Sequence

from repofill.rewrite.replacement import Replacement, line_span
from repofill_index.api.syntax import Entry, ItemList, ListItem

# What may follow an entry on its last line, for the entry to end that line.
_LINE_TAIL = re.compile(r"[ \t]*[,;]?[ \t]*(?:(?://|#).*|/\*.*\*/)?")


def with_items(text: str, listed: ItemList, wanted: Sequence[ListItem]) -> Replacement | None:
    """Replaces a list's items, which keep their comments. None if a comment would hide code."""
    old = listed.items
    ends = [item.start for item in old[1:]] + [listed.end]
    gaps = [
        text[item.end : end].replace(item.comment, "", 1)
        for item, end in zip(old, ends, strict=False)
    ]
    lead = text[listed.start : old[0].start if old else listed.end]
    if not wanted:
        return Replacement(listed.start, listed.end, "") if not lead.strip() else None
    tail = gaps.pop() if gaps else ""
    # A list that starts on a line of its own has one item a line.
    usual = "," + lead[lead.rfind("\n") :] if "\n" in lead else ", "
    spare = next((gap for gap in reversed(gaps) if gap.strip() == ","), usual)
    gaps = [*(gaps + [spare] * len(wanted))[: len(wanted) - 1], tail]
    pieces = [lead]
    for item, gap in zip(wanted, gaps, strict=True):
        comma, line_break, indentation = gap.partition("\n")
        if item.comment and not line_break:
            return None
        pieces += [item.text, comma, item.comment, line_break, indentation]
    return Replacement(listed.start, listed.end, "".join(pieces))


def with_entry_after(text: str, entry: Entry, new: str) -> Replacement:
    """Adds an entry after another, which keeps the comment at the end of its line."""
    (start, end), separator = entry.span, entry.separator
    first, last = line_span(text, start, end)
    spans = [each.span for each in entry.all_entries()]
    at = spans.index(entry.span)
    neighbours = spans[at - 1 : at + 1] if at else spans[:2]
    gap = text[neighbours[0][1] : neighbours[1][0]] if neighbours[1:] else ""
    if entry.is_in_chain:
        is_bare = gap.strip() == separator
        return Replacement(end, end, (gap if is_bare else f" {separator} ") + new)
    margin = text[first:start]
    if margin.strip():
        return Replacement(end, end, f"{separator} {new}")
    has_gaps = re.search(r"\n[ \t]*\n", gap) and ("\n" in new or not entry.is_statement)
    is_definition = not neighbours[1:] and "\n" in new and entry.is_statement
    blank = "\n" * bool(has_gaps or is_definition)
    if not _LINE_TAIL.fullmatch(text, end, last) or entry.punctuation not in ("", separator):
        return Replacement(end, end, f"{separator}\n{blank}{margin}{new}")
    has_comma = bool(entry.punctuation)
    needs_comma = not has_comma and not (entry.is_arm and entry.text.endswith("}"))
    line = f"\n{blank}{margin}{new}{separator * has_comma}"
    if separator and needs_comma:
        return Replacement(end, last, separator + text[end:last] + line)
    return Replacement(last, last, line)


def without_entry(text: str, entry: Entry) -> Replacement:
    """Removes an entry, with its lines if it has them to itself."""
    start, end = entry.span
    first, last = line_span(text, start, end)
    spans = [each.span for each in entry.all_entries()]
    at = spans.index(entry.span)
    if not text[first:start].strip() and _LINE_TAIL.fullmatch(text, end, last):
        return Replacement(first, min(last + 1, len(text)), "")
    if spans[at + 1 :]:
        return Replacement(start, spans[at + 1][0], "")
    return Replacement(
        spans[at - 1][1] if at else start, end + (not at) * len(entry.punctuation), ""
    )
