"""Finds the literals that are assigned to a credential's name.

A "record" is a statement, a command, or a small object, block or element. Each literal in it
belongs to the nearest key before it, and a key such as `value` or `default` stands for the record's
name. The clearer the name and the assignment, the less a literal must look like a secret to be one.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from repofill_index.redaction.commands import option_values
from repofill_index.redaction.logins import login_passwords
from repofill_index.redaction.mentions import (
    RECORD_CHARS,
    VALUE_CHARS,
    Mention,
    Syntax,
    mention_at,
    syntax_of,
)
from repofill_index.redaction.names import (
    Span,
    candidate_names,
    is_env_variable,
    is_issued_token,
    min_likelihood,
    password_argument_index,
)
from repofill_index.redaction.statements import (
    VALUE_KEY,
    Relation,
    Value,
    nth_string,
    quoted_values,
)
from repofill_index.redaction.unquoted import (
    EXPANSION,
    bare_value,
    block_lines,
    element_text,
    next_words,
)
from repofill_index.redaction.values import Likelihood


class NamedLiteral(NamedTuple):
    """A literal assigned to `name`. It is a secret if its `Likelihood` is at least `minimum`."""

    start: int
    end: int
    name: str
    minimum: Likelihood


def named_literals(text: str, path: str) -> Iterator[NamedLiteral]:
    syntax, lowered = syntax_of(path), text.encode("ascii", "replace").lower()
    for start, end in candidate_names(lowered):
        name = text[start:end]
        minimum = min_likelihood(name)
        if minimum is None or not _may_have_value(text, (start, end), minimum, syntax):
            continue
        for span, relation in _values(mention_at(text, (start, end), syntax, name)):
            default = EXPANSION.fullmatch(text, *span)
            needed = _threshold(name, minimum, relation, syntax)
            yield NamedLiteral(*(default.span(1) if default else span), name, needed)
    for span in (*option_values(text, lowered), *login_passwords(lowered)):
        yield NamedLiteral(*span, "", Likelihood.LABEL)


def _threshold(name: str, minimum: Likelihood, relation: Relation, syntax: Syntax) -> Likelihood:
    """Adjusts a name's `minimum` likelihood for the file type and the literal's relation to it."""
    is_country = relation is Relation.LISTED and "PW" in name.split("-")  # Palau's code
    if relation is Relation.NEARBY or syntax is Syntax.TRANSLATIONS or is_country:
        return max(minimum, Likelihood.OPAQUE)
    if relation is Relation.POSITIONAL:
        return Likelihood.LABEL
    is_setting = is_env_variable(name) or syntax is Syntax.SETTINGS
    if minimum is Likelihood.OPAQUE and is_issued_token(name):
        if syntax is not Syntax.CODE and is_env_variable(name):
            return Likelihood.WORD
        is_assigned = relation is Relation.ASSIGNED and name != "token"
        return Likelihood.LONG if is_setting or is_assigned else minimum
    if minimum is Likelihood.LABEL and syntax is not Syntax.CODE and is_env_variable(name):
        return Likelihood.NAME
    may_be_label = relation is Relation.LISTED and not is_setting
    return max(minimum, Likelihood.WORD) if may_be_label else minimum


def _may_have_value(text: str, span: Span, minimum: Likelihood, syntax: Syntax) -> bool:
    """A cheap check for a literal after the name. It rules out nine names in ten."""
    start, end = span
    limit = end + RECORD_CHARS
    if minimum is Likelihood.KEY:
        return _KEY_AHEAD.match(text, end, limit) is not None
    if syntax is Syntax.TRANSLATIONS:
        return _MIXED_WORD_AHEAD.match(text, end, limit) is not None
    if minimum is Likelihood.OPAQUE:
        is_given = syntax is not Syntax.CODE and text.startswith((":", "=", " ="), end)
        return is_given or _TOKEN_AHEAD.match(text, end, limit) is not None
    if syntax is not Syntax.CODE or _PASSWORD_AHEAD.match(text, end, limit):
        return True
    head = text[max(0, start - RECORD_CHARS) : start].rpartition("\n")[2]
    return '"' in head or "'" in head


def _values(mention: Mention) -> Iterator[Value]:
    if parallel := _parallel_value(mention):
        yield parallel, Relation.ASSIGNED
        return
    if argument := _password_argument(mention):
        yield argument, Relation.POSITIONAL
    yield from _own_values(mention)
    if key := _value_key(mention):
        yield from _own_values(mention_at(mention.text, key, mention.syntax, mention.name))
    yield from _neighbours(mention)


def _own_values(mention: Mention) -> Iterator[Value]:
    """The literals that directly follow a key, quoted or not."""
    if element := element_text(mention):
        yield element
        return
    if mention.syntax is not Syntax.CODE:
        yield from block_lines(mention)
    yield from next_words(mention)
    if bare := bare_value(mention):
        yield bare
        if bare[1] is not Relation.NEARBY and not _EXPRESSION.match(mention.text, *bare[0]):
            return
    yield from quoted_values(mention)


def _parallel_value(mention: Mention) -> Span | None:
    """The name's value in a tuple assignment or a SQL INSERT, found by its position."""
    sign = mention.followed_by(_AFTER_TARGETS)
    targets = sign and _TARGETS.fullmatch(mention.head)
    if not sign or not targets or "," not in targets[1] + sign[0]:
        return None
    return nth_string(mention.text, (sign.end(), mention.limit), targets[1].count(","))


def _password_argument(mention: Mention) -> Span | None:
    place = password_argument_index(mention.name)
    if place is None or not (opening := mention.followed_by(_OPENS_ARGUMENTS)):
        return None
    return nth_string(mention.text, (opening.end(), mention.limit), place)


def _value_key(mention: Mention) -> Span | None:
    """The `value` or `default` key of a record, if the name is its header or its `name` field."""
    text, start, end, head = mention.text, mention.start, mention.end, mention.head
    is_head = _OPENS_RECORD.match(text, end, end + RECORD_CHARS) is not None
    if not is_head and not _NAME_KEY.search(head):
        return None
    least_indent = len(head) - len(head.lstrip()) + is_head
    for part in _RECORD_PART.finditer(text, end, end + RECORD_CHARS):
        if part.lastgroup == "value":
            return part.span("value")
        is_outdented = part.lastgroup == "indent" and len(part["indent"]) < least_indent
        if is_outdented or part.lastgroup in ("name", "edge"):
            break
    key = None
    for part in () if is_head else _RECORD_PART.finditer(text, max(0, start - RECORD_CHARS), start):
        if part.lastgroup in ("value", "edge"):
            key = part.span("value") if part.lastgroup == "value" else None
    return key


def _neighbours(mention: Mention) -> Iterator[Value]:
    """The string just before the name, and the one just after a longer string that holds it."""
    if before := _STRING_BEFORE.search(mention.head):
        start, end = (mention.start - len(mention.head) + place for place in before.span(2))
        yield (start, end), Relation.LISTED if before["pipe"] else Relation.NEARBY
    after = _STRING_AFTER.match(mention.text, mention.limit, mention.end + VALUE_CHARS)
    if after and mention.in_string:
        yield after.span(2), Relation.NEARBY


# What may be a key: three digits close together on this line or the next, or "my secret…".
_KEY_AHEAD = re.compile(
    r"(?:[^\n0-9]*+\n)?(?:[^\n0-9]*+[0-9])+?(?:[A-Za-z+/-]{0,9}+[0-9]){2}"
    r"|[\"'\] :=?]{3,9}+(?i:this|my|super)"
)
_MIXED_WORD_AHEAD = re.compile(r"[^\n0-9]*+(?:[0-9]++[A-Za-z]|(?<=[A-Za-z])[0-9])")
# A quote or a digit on this line, or on the next if this one is unfinished.
_LITERAL_AHEAD = r"""(?:[^\r\n"'`0-9]*+(?<=[(\[{=,:|>])\r?\n)?[^\n"'`0-9]*+["'`0-9]"""
_TOKEN_AHEAD = re.compile(
    rf"""["'\]]*+[ ]*+(?:[:=,(\[<]|\|\||\)[ ]*+[|?o.]){_LITERAL_AHEAD}
    | [ ]["'-] | [^\n0-9]*+[0-9]  # an argument
    | ["']?[ ]*+(?:\{{|\r?\n[ ]*+[a-z]++[ ]*+[:=])  # more keys of its record""",
    re.VERBOSE,
)
_PASSWORD_AHEAD = re.compile(rf"{_LITERAL_AHEAD}|[=<>]|:-| BY |[ )]*+\s*+(?:\|\||[?.'])")
_EXPRESSION = re.compile(r"[$<{\[]|[\w.]++[(\[]")
_TARGETS = re.compile(
    r"""(?:(?i:.*\binto [^(]++)\(|\s*+(?:var |let |local )?)((?:[\w.`"]++, ?)*+)[`"]?"""
)
_AFTER_TARGETS = re.compile(r"""(?:, ?[\w.`"]++)*+(?: :?= |\)\s*+(?i:values)\s*+\()""")
_OPENS_ARGUMENTS = re.compile(r"(?:::new)?[ =:>]*+[(\[]| (?=[\"'])")
_OPENS_RECORD = re.compile(r"[ :=]*+\{|:[ \r]*+\n")
_NAME_KEY = re.compile(
    r"(?:(?i:name|key|env|variable|id)[\"']?\s*+(?:=>|[:=>])|--name|secret set)\s*+[\"']?[\w/:]*+$"
)
# The parts of a record that `_value_key` needs: value and name keys, boundaries and indentation.
_RECORD_PART = re.compile(
    rf"""(?<![\w/.-])(?<!\s:)  # Vue's `:value` holds code.
      (?: (?P<value> {VALUE_KEY.pattern}(?=["']?[ ]*+[:=>]) | --{VALUE_KEY.pattern}(?=[ =])
                   | (?<=<)string(?=>) )
        | (?P<name> (?i:name|key) ) (?=["']?[ ]*+[:=>]) )
    | \$\{{[^}}\n]*+\}}  # A variable's brace closes no record.
    | (?P<edge> \}} | /> | \n[ \t\r]*+(?:\n|-[ ]) )
    | \n(?P<indent>[ \t]*+)""",
    re.VERBOSE,
)
# A string before the name: in a comparison or annotation, before a comment, or piped to a command.
_STRING_BEFORE = re.compile(
    r"""(["'])([^"'\s]++)\1
    (?: [ ]?[=!]==?[ ]? | \.equals\( | \)\]?[ ][\w ]++
      | [,;)]*+[ ]++(?:\#|//)[\w ]{0,30} | (?P<pipe>[ ]\|[\w -]*+) )$
    """,
    re.VERBOSE,
)
_STRING_AFTER = re.compile(r"""["'](?:, ?|\)\)?\.\w+\()(["'])([^"'\s]++)\1""")
