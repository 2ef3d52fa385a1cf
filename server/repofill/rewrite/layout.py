"""Writing other items between a list's brackets, in the layout that the list has."""

from collections.abc import Sequence

from repofill.rewrite.replacement import Replacement
from repofill_index.api.syntax import ItemList, ListItem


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
