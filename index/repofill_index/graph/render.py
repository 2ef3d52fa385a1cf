"""Renders definitions as compact source: declarations without bodies."""

import re

from repofill_index.graph.repair import PLACEHOLDER
from repofill_index.languages import code_patterns
from repofill_index.languages.declarations import fewer_parameters
from repofill_index.languages.facts import CALLABLE_FORMS, MODULE_FORMS, Definition, Form
from repofill_index.languages.lexicon import Region, RegionKind
from repofill_index.languages.locating import is_installed
from repofill_index.languages.registry import detect_language
from repofill_index.languages.scanner import replace_literals

# How much of a member's documentation is shown. More would crowd out other members.
MAX_DOC_CHARS = 80
# The longest declaration that is shown. Hand-written signatures are shorter.
MAX_DECLARATION_CHARS = 500
# A lower limit for libraries, whose forty-keyword functions would crowd out the project's code.
MAX_LIBRARY_CHARS = 280

# A string that is safe to show: a short plain word, such as a mode. Any other could be a secret.
_HARMLESS_STRING = re.compile(r"""(["'`])(?:[A-Za-z_ ./,:-]{0,16}|utf-?8)\1""")
# A string that is safe to show where it is a value of a literal type.
_PLAIN_STRING = re.compile(r"""(["'])[\w ./:+-]{0,32}\1""")
_SECRET_NAME = re.compile(r"(?i)pass|pwd|secret|token|key|credential|auth|salt|dsn")
_QUOTED_TYPE_POSITION = re.compile(r"(?:->|[:\[|,])\s*\Z")


def declaration(definition: Definition) -> tuple[str, str]:
    """A definition's full declaration with documentation, and its brief one, both unindented."""
    if definition.rendering is None:
        if definition.form is Form.NAMESPACE:
            return definition.head, definition.head
        style = detect_language(definition.file.path).outline_style
        whole, brief = style.member(definition, *_declare(definition), _documentation(definition))
        definition.rendering = whole.replace(PLACEHOLDER, ""), brief.replace(PLACEHOLDER, "")
    return definition.rendering


def frame(owner: Definition) -> tuple[str, str]:
    """The head and the tail that go around the members of a class or module."""
    if owner.form is Form.MODULE or not owner.head:
        return "", ""
    head = _one_line_head(owner) if owner.form in MODULE_FORMS else _declare(owner)[0]
    return detect_language(owner.file.path).outline_style.frame(head, _documentation(owner))


def with_strings(definition: Definition) -> str:
    """The declaration of a type that lists its values, with as many of them as fit."""
    head = _one_line_head(definition).removeprefix(code_patterns.EXPORT_PREFIX)
    cut = max(head.rfind(mark, 0, MAX_DECLARATION_CHARS) for mark in "|,")
    return head if len(head) <= MAX_DECLARATION_CHARS else f"{head[: cut + 1]} ..."


def _declare(definition: Definition) -> tuple[str, str]:
    if definition.form is Form.IMPORT:
        return _one_line_head(definition), _one_line_head(definition)
    path = definition.file.path
    whole, brief = detect_language(path).declare(definition, _one_line_head(definition))
    limit = MAX_LIBRARY_CHARS if is_installed(path) else MAX_DECLARATION_CHARS
    if len(brief) > limit:
        brief = fewer_parameters(brief, limit)
    return whole if len(whole) <= limit else brief, brief


def _one_line_head(definition: Definition) -> str:
    """A definition's head on one line, without comments or strings that could be secrets."""
    head, language = definition.head.replace(PLACEHOLDER, ""), detect_language(definition.file.path)
    is_signature = definition.form in CALLABLE_FORMS and language.types_are_values

    def shown(start: int, end: int, region: Region) -> str:
        literal = head[start:end]
        if region.kind is RegionKind.COMMENT:
            return " "
        if _HARMLESS_STRING.fullmatch(literal) and not _SECRET_NAME.search(head):
            return literal
        if _PLAIN_STRING.fullmatch(literal) and _is_in_type(definition, head[:start]):
            return literal
        is_type = code_patterns.QUOTED_TYPE.fullmatch(literal) and (
            is_signature or "=" not in head[:start]
        )
        return literal if is_type and _QUOTED_TYPE_POSITION.search(head, 0, start) else '"..."'

    flat = " ".join(replace_literals(language.script or language, head, shown).split())
    return code_patterns.BRACKET_PADDING.sub("", flat) if "\n" in head else flat


def _is_in_type(definition: Definition, before: str) -> bool:
    return definition.form is Form.ALIAS or bool(code_patterns.BEFORE_LITERAL_TYPE.search(before))


def _documentation(definition: Definition) -> str:
    line = detect_language(definition.file.path).outline_style.documentation(definition)
    sentence = line.partition(". ")[0].replace("\\", "").strip('" ')
    return _cut(sentence, MAX_DOC_CHARS)


def _cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[:limit].rpartition(" ")[0] + "..."
