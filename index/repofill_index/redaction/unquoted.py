"""Finds unquoted values after a credential's name, in settings, commands, markup and prose."""

import re
from collections.abc import Iterator

from repofill_index.redaction.mentions import Mention, Syntax
from repofill_index.redaction.names import Span, is_collection, is_env_variable
from repofill_index.redaction.statements import Relation, Value

# How many words after a name are checked in prose, as in "The password for the demo is …".
SENTENCE_WORDS = 6

# A shell or Spring variable with a default value, as in `${DB_PASSWORD:-secret}`.
EXPANSION = re.compile(r"\$\{(?:[A-Z0-9_]++-|[\w.-]++(?::[-=]?+|=))(?![?+])([^}\n]++)\}")


def element_text(mention: Mention) -> Value | None:
    """The text of an XML element whose tag, or `name` or `key` attribute, is the name."""
    if _IN_TAG.search(mention.head) and (found := mention.followed_by(_ELEMENT_TEXT)):
        return found.span(1), Relation.LISTED if mention.is_quoted else Relation.ASSIGNED
    return None


def block_lines(mention: Mention) -> Iterator[Value]:
    """The YAML lines indented below the name: a block string, a list, or a mapping's values."""
    opening = mention.followed_by(_BLOCK_START)
    if opening is None:
        return
    position, is_scalar = opening.end(), opening["scalar"] is not None
    while line := _BLOCK_LINE.match(mention.text, position, mention.limit):
        # A YAML list's dashes may have the same indentation as its key.
        is_below = len(line["indent"]) + bool(line["item"]) > len(mention.head)
        if not is_below or (line["key"] and not is_scalar and not is_collection(mention.name)):
            return
        position = line.end()
        is_value = is_scalar and not line["key"]
        yield line.span("value"), Relation.ASSIGNED if is_value else Relation.NEARBY


def next_words(mention: Mention) -> Iterator[Value]:
    """The words after a name in a sentence or a command."""
    is_text = mention.in_comment or mention.syntax in (Syntax.SETTINGS, Syntax.WORDS)
    if not is_text or mention.in_string or mention.head.endswith("${"):
        return
    position = mention.end
    for _ in range(0 if _EVERYDAY_WORD.fullmatch(mention.name) else SENTENCE_WORDS):
        if not (word := _NEXT_WORD.match(mention.text, position, mention.limit)):
            return
        position = word.end()
        if not _CODE.search(word[1]):
            yield word.span(1), Relation.NEARBY


def bare_value(mention: Mention) -> Value | None:
    """The unquoted literal after the name and an `=`, a `:` or a space, if there is one."""
    if mention.head.endswith("${"):
        default = EXPANSION.match(mention.text, mention.start - len("${"), mention.limit)
        return (default.span(1), Relation.ASSIGNED) if default else None
    found = mention.followed_by(_BARE_VALUE)
    if found is None:
        return None
    span, sign = found.span("value"), found["sign"]
    if found["value"].endswith("}") and "{" not in found["value"] and "{" in mention.head:
        span = span[0], span[1] - 1  # The end of a YAML flow mapping.
    if sign is None:
        return _argument(mention, span, found["gap"].strip())
    if mention.in_string:
        return _in_string(mention, span, sign)
    rest = _REST_OF_LINE.match(mention.text, span[0], mention.limit)
    if rest and _starts_line(mention) and not mention.in_comment:
        if mention.syntax is Syntax.SETTINGS:
            is_command = sign == "=" and _MORE_ARGUMENTS.search(rest[0])
            return span if is_command else rest.span(), Relation.ASSIGNED
        is_example = mention.syntax is Syntax.WORDS and sign in (": ", " = ")
        if is_example and _PASSPHRASE.fullmatch(rest[0]) and mention.name.islower():
            return rest.span(), Relation.LISTED
    read = _in_code if mention.syntax is Syntax.CODE else _in_words
    return (span, relation) if (relation := read(mention, span, sign)) else None


def _argument(mention: Mention, span: Span, gap: str) -> Value | None:
    """A value with no `=` or `:`: after a space, after SQL's `BY`, or as the next YAML item."""
    is_option = mention.text.startswith("-", mention.start)
    if gap:
        is_value = is_option if gap == "-" else mention.name.isupper()
        return (span, Relation.LISTED) if is_value else None
    ends_line = _ends_line(mention, span)
    if is_option or _DECLARATION.search(mention.head):
        is_help = mention.in_comment or _BEFORE_OPTION_IN_PROSE.search(mention.head)
        return span, Relation.NEARBY if is_help and not ends_line else Relation.LISTED
    is_directive = mention.syntax is Syntax.SETTINGS and not mention.in_comment and ends_line
    return (span, Relation.LISTED) if is_directive and _starts_line(mention) else None


def _in_string(mention: Mention, span: Span, sign: str) -> Value:
    """A value inside a string: in a connection string, a URL query, `NAME=value` or a header."""
    text, (start, end), limit = mention.text, span, mention.limit
    if sign != "=":
        return span, Relation.LISTED if "-" in mention.name and end == limit else Relation.NEARBY
    if ";" in mention.head and (field := _FIELD.match(text, start, limit)):
        end = max(end, field.end())
    is_whole_string = mention.head.endswith(('"', "'")) and is_env_variable(mention.name)
    if is_whole_string and not _MORE_ARGUMENTS.search(text, start, limit):
        end = limit
    return (start, end), Relation.ASSIGNED


def _in_code(mention: Mention, span: Span, sign: str) -> Relation | None:
    """An unquoted value's relation in code, where only comments and embedded scripts have any."""
    value, head = mention.text[slice(*span)], mention.head
    is_command = not head or mention.in_comment or _DECLARATION.search(head)
    if is_command and _sets_variable(mention, value, sign):
        return Relation.ASSIGNED
    is_text = mention.in_comment or (_ends_line(mention, span) and not _NAME.fullmatch(value))
    return Relation.NEARBY if is_text and not _CODE.search(value) else None


def _in_words(mention: Mention, span: Span, sign: str) -> Relation | None:
    value = mention.text[slice(*span)]
    if _sets_variable(mention, value, sign) or (sign == "=" and mention.name.startswith("-")):
        return Relation.ASSIGNED
    if _CODE.search(value):
        return None
    is_whole_line = _starts_line(mention) and _ends_line(mention, span)
    is_entry = sign in ("=", ":") or is_whole_line or mention.head.endswith(("{", "{ ", ", "))
    is_argument = mention.text.startswith((", ", ",\n", ")"), span[1])
    is_example_code = is_argument and mention.syntax is Syntax.WORDS
    return Relation.LISTED if is_entry and not is_example_code else Relation.NEARBY


def _sets_variable(mention: Mention, value: str, sign: str) -> bool:
    return sign == "=" and mention.name.isupper() and not value.endswith(")")


def _starts_line(mention: Mention) -> bool:
    return _LINE_START.fullmatch(mention.head) is not None


def _ends_line(mention: Mention, span: Span) -> bool:
    return _LINE_END.match(mention.text, span[1], mention.limit) is not None


_BARE_VALUE = re.compile(
    r"""(?: (?P<sign> [ \t]*+ (?:[:?]?=(?![=>~]) | :(?![:/])(?:\*\*)?) [ \t]*+ )
          | (?P<gap> \r?\n[ ]*+-[ ] | [ \t]++(?:BY[ ])? ) )
    # Not a string, a comment, or YAML's block, tag or anchor.
    (?! [bruBRUfNE@]{0,2}\\?["'`] | \#[ ] | [|>][+-]?\s | ![a-z!]++\s | [&*][a-z_-]++(?!\S) )
    # A separator belongs to the value, unless another field or nothing follows it.
    (?P<value> (?: \$\{[^}\n]*+\} | [^\s"'`;&,\\] | [;&,](?![\w. ]{1,30}=|[\s"'`&]|\Z)
                 | \\(?![\s"'nr]) )++ )""",
    re.VERBOSE,
)
_FIELD = re.compile(r"[^;\"'\n]++(?=;)")
_LINE_START = re.compile(r"[\s#;/*-]*+(?:[\"']|[\w./:\[\]-]*+)")
_LINE_END = re.compile(r"[ \t\r]*+(?:\\?\n|\Z|#)")
_REST_OF_LINE = re.compile(r"\S++(?:[ \t]++(?![#;]|\\$)\S++)*+", re.MULTILINE)
_PASSPHRASE = re.compile(r"(?!await |new |not )[\w!-]++(?: [\w!-]++){1,5}")
_MORE_ARGUMENTS = re.compile(r" (?:-|\w+=|&&|\./)")
_DECLARATION = re.compile(
    r"(?:\b(?:ENV|ARG|export|SetEnv|setenv|setx|set -\w+|config(?:ure)? set)|\s-e) +$"
)
_BEFORE_OPTION_IN_PROSE = re.compile(r"^\s*+$|(?i:\b(?:the|an?|with|use|using|via|and|or)) $")
# An identifier or a number, as opposed to a literal password.
_NAME = re.compile(r"[A-Za-z_]++(?:\d{1,2}[A-Za-z_]*+)?|\d++\w{0,3}|0x\w+")
# Signs that an unquoted value is code: an operator, a call, an index or a member access.
_CODE = re.compile(r"^[&*!(\[{}<$@-]|\):$|^[\w$]++[?!]?(?:[(\[<]|\.[A-Za-z_]|->|::)|[(\[{]$")
_EVERYDAY_WORD = re.compile(r"pass|connect(?:ion)?|tokens?|\S*(?<!api.)(?<!api)keys?", re.I)
_NEXT_WORD = re.compile(r"(?:[ \t:=*|(]|(?<= )/ )++[\"'`]?([^\s\"'`]+?)[\"'`*.,)]{0,4}+(?!\S)")
_IN_TAG = re.compile(r"<(?:\w+:)?$|<[^<>]*[\s:](?:name|key)=[\"']$")
_ELEMENT_TEXT = re.compile(r"[^<>\n]*+(?<!/)>\s*+(?:<!\[CDATA\[)?([^<]+?)(?<!\s)(?:\]\]>)?\s*+</")
_BLOCK_START = re.compile(r":[ ]*+(?P<scalar>[|>][+-]?)?[ \r]*+(?=\n)")
_BLOCK_LINE = re.compile(
    r"\n(?P<indent>[ ]*+)(?P<item>-[ ])?(?P<key>[\w.-]++:(?:[ ]|\r?$))?"
    r"[\"']?(?P<value>[^\n]*?)[\"']?\r?$",
    re.MULTILINE,
)
