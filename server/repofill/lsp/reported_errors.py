"""Reads the errors that an editor passes on from the language's own server."""

from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from repofill.lsp.buffer import Buffer, plain_text
from repofill.next_edit.errors import ReportedError
from repofill.rewrite.replacement import Replacement, replaced

ERRORS = "repofill/errors"

# A file with more is broken as a whole, and a tour of its errors wouldn't help.
_MAX_ERRORS = 200


def read_errors(
    converter: Any, params: Any, buffer: Buffer, *, has_fixes: bool
) -> list[ReportedError]:
    """Without `has_fixes`, the fixes are for another version of the file, and are left out."""
    try:
        return [
            ReportedError(
                _span(buffer, converter.structure(each["range"], types.Range)),
                str(each["message"]),
                _fix(buffer, converter.structure(each["fix"], list[types.TextEdit]))
                if has_fixes and each.get("fix")
                else None,
            )
            for each in params["errors"][:_MAX_ERRORS]
        ]
    except Exception as error:
        raise JsonRpcInvalidParams("Each of `errors` needs a `range` and a `message`.") from error


def _span(buffer: Buffer, span: types.Range) -> tuple[int, int]:
    return buffer.offset(span.start), buffer.offset(span.end)


def _fix(buffer: Buffer, edits: list[types.TextEdit]) -> Replacement:
    """All of a fix's edits as one."""
    parts = [Replacement(*_span(buffer, each.range), plain_text(each.new_text)) for each in edits]
    parts.sort(key=lambda each: each[:2])
    start, end = parts[0].start, max(each.end for each in parts)
    return Replacement(
        start, end, replaced(buffer.text[start:end], [e.shifted(-start) for e in parts])
    )
