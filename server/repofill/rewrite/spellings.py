"""One name in all its spellings: `max_size`, `maxSize`, `MAX_SIZE`, `max-size`, `getMaxSize`."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from rapidfuzz.distance import Postfix, Prefix

from repofill.rewrite.replacement import Replacement, Span, replaced

_PART = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+")
_JOINERS = "_- "


def parts_of(name: str) -> list[str]:
    return (_PART.findall(name) if name.isascii() else []) or [name]


def distinct_parts(names: Sequence[str]) -> list[str]:
    """The names without the first and last parts that all share: `Width` for `minWidth`."""
    parts = [parts_of(name) for name in names]
    spare = min(map(len, parts)) - 1
    head = min(spare, *(Prefix.similarity(parts[0], each) for each in parts))
    tail = min(spare - head, *(Postfix.similarity(parts[0], each) for each in parts))
    if not (head or tail):
        return list(names)
    joiner = "_" * any("_" in name for name in names)
    return [joiner.join(each[head : len(each) - tail]) for each in parts]


def spellings_in(text: str, name: str, start: int = 0, end: int | None = None) -> Iterator[Span]:
    """The spans of a name in any spelling, alone or as whole parts of a longer one."""
    for found in _pattern(name).finditer(text, start, len(text) if end is None else end):
        if _is_boundary(text, found.start()) and _is_boundary(text, found.end()):
            yield found.span()


def respellings(text: str, spans: list[Span], old: str, new: str) -> list[Replacement]:
    """Replaces the old name at each span by the new one, spelled in the same way."""
    return [Replacement(*span, _spelled_as(text, span, old, new)) for span in spans]


def respelled(text: str, old: str, new: str) -> str:
    return replaced(text, respellings(text, list(spellings_in(text, old)), old, new))


def without_spelling(text: str) -> str:
    """A form that is equal for texts that differ only in how names are spelled, and in layout."""
    return re.sub(r"[\s_-]", "", text).lower()


@lru_cache(256)
def _pattern(name: str) -> re.Pattern[str]:
    return re.compile(
        f"[{re.escape(_JOINERS)}]?".join(map(re.escape, parts_of(name))), re.IGNORECASE
    )


def _is_boundary(text: str, offset: int) -> bool:
    before, after = text[max(0, offset - 1) : offset], text[offset : offset + 1]
    if not (before.isalnum() and after.isalnum()):
        return True
    return after.isupper() and (not before.isupper() or text[offset + 1 : offset + 2].islower())


def _spelled_as(text: str, span: Span, old: str, new: str) -> str:
    found, (start, end) = text[slice(*span)], span
    around = text[max(0, start - 1) : start] + text[end : end + 1]
    head = text[max(0, start - 2) : start]
    is_part = bool(re.search(r"[^\W_]_?\Z", head) or re.match(r"_?[^\W_]", text[end : end + 2]))
    if found == old.strip("_") and not is_part and "-" not in head:
        return new.strip("_")
    parts = parts_of(new) if not new.isupper() else [each.lower() for each in parts_of(new)]
    joiner = next((each for each in _JOINERS if each in found), "")
    if len(parts_of(old)) == 1:
        is_quoted = bool(set(around) & set("\"'"))
        is_snake = ("_" in around and is_part) or (
            found.islower() and not is_part and (is_quoted or "_" in new.strip("_"))
        )
        joiner = "-" if re.search(r"[\w-]-\Z", head) else "_" * is_snake
    elif not joiner and found.islower():
        return "".join(parts).lower()
    is_initialism = is_part and not joiner and text[max(0, start - 1) : start].islower()
    if found.isupper() and len(found) > 1 and not is_initialism:
        return (joiner or "_").join(parts).upper()
    rest = [each.lower() if joiner else each[0].upper() + each[1:] for each in parts[1:]]
    first = parts[0][0].upper() + parts[0][1:] if found[0].isupper() else parts[0].lower()
    return joiner.join([first, *rest])
