"""Adds a name to an import's list of names, or removes one, and keeps the list's layout."""

import re
from collections.abc import Callable
from typing import Any

_LIST_TOKEN = re.compile(r"#.*|//.*|/\*(?s:.*?)\*/|[{},]|[^\s{},#/]+")
# The common sort orders for imported names: constants, classes and then the rest, as in isort;
# ignoring case; the reverse of isort's groups, as in rustfmt; and by code point.
_ORDERS: tuple[Callable[[str], Any], ...] = (
    lambda name: (not name.isupper(), not name[:1].isupper(), name.casefold()),
    lambda name: name.removeprefix("type ").casefold(),
    lambda name: (name != "self", not name[:1].islower(), name.isupper(), name),
    str,
)


def with_item(text: str, start: int, end: int, item: str) -> str | None:
    """Adds an item to the list between the offsets, keeping the list's order and layout."""
    spans, has_trailing_comma = _items(text, start, end)
    if not spans:
        return None
    names = [text[first:last] for first, last in spans]
    orders = (order for order in _ORDERS if names == sorted(names, key=order))
    key = next(orders, None)
    place = next((n for n, name in enumerate(names) if key and key(name) > key(item)), len(names))
    first = spans[min(place, len(spans) - 1)][0]
    margin = text[text.rfind("\n", 0, first) + 1 : first]
    is_column = all(not text[text.rfind("\n", 0, at) + 1 : at].strip() for at, _ in spans)
    gap = f"\n{margin}" if is_column else " "
    if place < len(spans):
        return f"{text[:first]}{item},{gap}{text[first:]}"
    last = spans[-1][1]
    if is_column and has_trailing_comma and (line_end := text.find("\n", last, end)) >= 0:
        return f"{text[:line_end]}{gap}{item},{text[line_end:]}"
    return f"{text[:last]},{gap}{item}{text[last:]}"


def without_item(text: str, start: int, end: int, name: str) -> str:
    """Removes the item that binds a name from the list. Empty if the list has no other."""
    spans, _ = _items(text, start, end)
    place = next((n for n, (a, b) in enumerate(spans) if text[a:b].split()[-1] == name), None)
    if place is None or len(spans) == 1:
        return text if place is None else ""
    first, last = spans[place]
    line_start, line_end = text.rfind("\n", 0, first) + 1, text.find("\n", last) + 1
    if line_end and _items(text, line_start, line_end)[0] == [spans[place]]:
        first, last = line_start, line_end
    elif place + 1 < len(spans):
        last = spans[place + 1][0]
    else:
        first = spans[place - 1][1]
    return text[:first] + text[last:]


def _items(text: str, start: int, end: int) -> tuple[list[tuple[int, int]], bool]:
    """The spans of a list's items, without comments, and whether a comma follows the last."""
    spans: list[tuple[int, int]] = []
    depth, is_in_item = 0, False
    for token in _LIST_TOKEN.finditer(text, start, end):
        if token[0] == "," and not depth:
            is_in_item = False
        elif token[0][0] not in "#/":
            depth += (token[0] == "{") - (token[0] == "}")
            item_start = spans.pop()[0] if is_in_item else token.start()
            spans.append((item_start, token.end()))
            is_in_item = True
    return spans, not is_in_item
