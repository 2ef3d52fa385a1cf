"""Blanks the keys, tokens and passwords that are written in ordinary source."""

import re
from collections.abc import Iterator

from repofill_index.changes import changed_span
from repofill_index.redaction.names import Span
from repofill_index.redaction.records import named_literals
from repofill_index.redaction.shapes import secrets_by_format
from repofill_index.redaction.values import likelihood, may_become

# Replaces each character of a secret. It is one byte in a `str`, and not a word in any language.
FILLER = "¤"

# Redaction can change how nearby text is parsed, so it repeats until nothing changes. Random text
# needed two passes; the limit keeps the time linear for hostile text.
MAX_PASSES = 4
# How far from an edit the redaction can change: a record and a long value, or a whole PEM block.
REACH_CHARS, PEM_REACH_CHARS = 2_100, 17_000


def redact(text: str, path: str = "") -> str:
    """The text with `FILLER` for each character of a secret, so offsets and lines are unchanged.

    `path` tells whether `password = word` holds a password, as in settings, or names a variable.
    """
    for _ in range(MAX_PASSES):
        before, text = text, blank(text, sorted(_secrets(text, path)))
        if text == before:
            break
    return text


def redact_edited(text: str, path: str, old: str, old_redacted: str) -> str:
    """Like `redact`, but reuses the result for an older text, and rescans only near the change."""
    start, end, old_end = changed_span(old, text)
    if start == end == old_end:
        return old_redacted
    near = max(0, start - PEM_REACH_CHARS), max(end, old_end) + PEM_REACH_CHARS
    has_pem = any(each.find("PRIVATE KEY", *near) >= 0 for each in (old, text))
    reach = PEM_REACH_CHARS if has_pem else REACH_CHARS
    first, last = max(0, start - reach), min(len(text), end + reach)
    # The rescanned range itself needs `reach` characters of context on either side.
    lead = min(first, reach)
    new = redact(text[first - lead : last + reach], path)[lead : lead + last - first]
    before, after = old_redacted[:first], old_redacted[last - end + old_end :]
    top, bottom = (new[: reach // 2] if before else ""), (new[-reach // 2 :] if after else "")
    if not (old_redacted.startswith(top, first) and old_redacted.endswith(bottom + after)):
        # The edit's effect reached further than expected, as along one very long word.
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
    """Replaces the spans with `FILLER`, keeping line ends. They must be sorted, and may overlap."""
    pieces, copied = [], 0
    for start, end in spans:
        if end > copied:
            start = max(start, copied)
            pieces += [text[copied:start], re.sub(r"[^\r\n]", FILLER, text[start:end])]
            copied = end
    return "".join([*pieces, text[copied:]]) if pieces else text
