"""Blanks the keys, tokens and passwords that are written in ordinary source."""

import re
from collections.abc import Iterator

from repofill_index.changes import changed_span
from repofill_index.redaction.names import Span
from repofill_index.redaction.records import named_literals
from repofill_index.redaction.shapes import secrets_by_format
from repofill_index.redaction.values import likelihood, may_become

# Takes one byte in a `str`, makes no search term, and means nothing in any language.
FILLER = "¤"

# Blanking a quote or a key can change how its neighbours read, so the result is judged again until
# it holds. Random text held after two passes; the limit keeps hostile text linear.
MAX_PASSES = 4
# How far an edit can change what is blanked: a record and a long value, or a whole PEM block.
REACH_CHARS, PEM_REACH_CHARS = 2_100, 17_000


def redact(text: str, path: str = "") -> str:
    """The text with `FILLER` for each character of a secret, so offsets and lines hold.

    `path` tells whether `password = word` holds a password, as in settings, or names a variable.
    """
    for _ in range(MAX_PASSES):
        before, text = text, blank(text, sorted(_secrets(text, path)))
        if text == before:
            break
    return text


def redact_edited(text: str, path: str, old: str, old_redacted: str) -> str:
    """As `redact`, given the result for an earlier version. Judges only what is near the change."""
    start, end, old_end = changed_span(old, text)
    if start == end == old_end:
        return old_redacted
    near = max(0, start - PEM_REACH_CHARS), max(end, old_end) + PEM_REACH_CHARS
    has_pem = any(each.find("PRIVATE KEY", *near) >= 0 for each in (old, text))
    reach = PEM_REACH_CHARS if has_pem else REACH_CHARS
    first, last = max(0, start - reach), min(len(text), end + reach)
    # What is judged again needs as much context of its own.
    lead = min(first, reach)
    new = redact(text[first - lead : last + reach], path)[lead : lead + last - first]
    before, after = old_redacted[:first], old_redacted[last - end + old_end :]
    top, bottom = (new[: reach // 2] if before else ""), (new[-reach // 2 :] if after else "")
    if not (old_redacted.startswith(top, first) and old_redacted.endswith(bottom + after)):
        # The change has carried further than expected, as along one very long word.
        return redact(text, path)
    return before + new + after


def has_filler(text: str) -> bool:
    """Whether the text holds a part of a blanked secret, and so is not worth suggesting."""
    return FILLER in text


def unfinished_credential(text: str, path: str, offset: int) -> Span | None:
    """The literal being typed at the offset, if it will be a credential once it is whole."""
    for start, end, _, minimum in named_literals(text, path):
        if start < offset <= end and may_become(text[start:end], minimum):
            return start, end
    return None


def _secrets(text: str, path: str) -> Iterator[Span]:
    yield from secrets_by_format(text)
    for start, end, name, minimum in named_literals(text, path):
        if likelihood(text[start:end], name) >= minimum:
            yield start, end


def blank(text: str, spans: list[Span]) -> str:
    """The spans are sorted, and may overlap."""
    pieces, copied = [], 0
    for start, end in spans:
        if end > copied:
            start = max(start, copied)
            pieces += [text[copied:start], re.sub(r"[^\r\n]", FILLER, text[start:end])]
            copied = end
    return "".join([*pieces, text[copied:]]) if pieces else text
