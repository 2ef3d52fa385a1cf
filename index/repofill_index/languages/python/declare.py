"""Renders Python's declarations compactly."""

import re

from repofill_index.languages.declarations import shorten_defaults, split_value, without_types
from repofill_index.languages.facts import CALLABLE_FORMS, Definition, Form
from repofill_index.languages.outline_style import INDENT, OutlineStyle

_DOCSTRING = re.compile(rb""":\s*\n\s*[rRuU]?(?:\"\"\"|''')\s*([^\n]*)""")


def declare(definition: Definition, head: str) -> tuple[str, str]:
    if definition.form is Form.CLASS:
        return head.rstrip(": "), f"class {definition.name}"
    if definition.form is Form.PROPERTY:
        returned = head.rstrip(": ").partition("->")[2].strip()
        return f"@property\n{head.rstrip(': ')}", f"{definition.name}: {returned or '...'}"
    if definition.form in CALLABLE_FORMS:
        brief = without_types(re.sub(r"^@\w+ ", "", head))
        whole = re.sub(r"^(@\w+) ", "\\1\n", shorten_defaults(head.rstrip(": ")))
        return whole, brief
    target, value = split_value(head)
    whole = f"{target} = {value}" if value else target
    return whole, target if ":" in target else min(whole, f"{target} = ...", key=len)


def _docstring(definition: Definition) -> str:
    if definition.form is Form.VARIABLE:
        return ""
    head = re.sub(r"^@\w+ ", "", definition.head)
    match = _DOCSTRING.match(definition.file.source, definition.start + len(head.encode()))
    return re.split("\"\"\"|'''", match[1].decode(errors="ignore"))[0] if match else ""


def _member(definition: Definition, whole: str, brief: str, doc: str) -> tuple[str, str]:
    if definition.form is Form.CLASS or definition.form in CALLABLE_FORMS:
        whole = _frame(whole, doc)[0] if doc else f"{whole}: ..."
    return whole, brief


def _frame(head: str, doc: str) -> tuple[str, str]:
    return f'{head}:\n{INDENT}"""{doc}"""' if doc else f"{head}:", ""


OUTLINE_STYLE = OutlineStyle(_docstring, _member, _frame)
