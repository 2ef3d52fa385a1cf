"""The statements, keys and arms that exist only for the sake of a deleted definition."""

import re

from repofill.rewrite.layout import without_entry
from repofill.rewrite.replacement import Replacement, line_tail
from repofill_index.api.languages import code_patterns
from repofill_index.api.syntax import (
    Entry,
    Form,
    NameUse,
    ParsedText,
    UseKind,
    assignment_to,
    calls_in,
    entries_around,
)


def removal_for(file: ParsedText, use: NameUse, form: Form) -> Replacement | None:
    """Removes the entry around a use of a deleted definition, if it does nothing else."""
    entries = entries_around(file, use.start, use.end)
    entry = next((each for each in entries if each.is_statement or each.is_keyed), None)
    if entry is None or form is Form.IMPORT:
        return None
    if form is Form.PARAMETER:
        is_dead = use.kind is UseKind.VARIABLE and _stores(entry, use)
    elif entry.is_arm:
        is_dead = _is_pattern(file, entry, use)
    else:
        is_dead = _sets(file, entry, use) or (form is Form.VARIABLE and _calls(file, entry, use))
    return without_entry(file.text, entry) if is_dead else None


def _stores(entry: Entry, use: NameUse) -> bool:
    """Whether a statement only copies the parameter to a field."""
    return bool(re.fullmatch(rf"\w+\.[\w#]+ = {re.escape(use.name)};?", entry.text))


def _is_pattern(file: ParsedText, arm: Entry, use: NameUse) -> bool:
    head = file.text[arm.span[0] : use.start]
    tail = line_tail(file.text, use.end)
    is_whole_arm = bool(code_patterns.LONE_PATTERN.match(head + tail)) and "\n" not in head
    # In a `switch`, the case above may fall through to this one's statements.
    above = file.text[: arm.span[0]].rstrip()
    return is_whole_arm and not (above.endswith(":") and arm.span[0] > arm.all_entries()[0].span[0])


def _sets(file: ParsedText, entry: Entry, use: NameUse) -> bool:
    """Whether the entry is a key, or an assignment whose value comes from no call."""
    if use.is_shorthand:
        return entry.is_keyed
    assigned, (start, end) = assignment_to(file, use.start, use.end), entry.span
    is_whole = assigned and assigned.span == (start, end - file.text.endswith(";", 0, end))
    return bool(is_whole) and (entry.is_keyed or not any(calls_in(file, start, end)))


def _calls(file: ParsedText, entry: Entry, use: NameUse) -> bool:
    """Whether a statement is just one call of one of the variable's methods."""
    start, end = entry.span
    calls = list(calls_in(file, start, end))
    is_receiver = re.fullmatch(
        r"(?:\w+\.)?", file.text[start : use.start]
    ) and file.text.startswith(".", use.end)
    is_result = file.language.results.returns_last_expression and not entry.text.endswith(";")
    is_whole = calls == [(start, end - file.text.endswith(";", 0, end))]
    return bool(is_receiver) and is_whole and entry.is_statement and not is_result
