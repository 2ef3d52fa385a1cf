"""Scans a statement from a name onwards, and finds the strings that are assigned to that name."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from repofill_index.redaction.mentions import RECORD_CHARS, Mention, Syntax
from repofill_index.redaction.names import Span, is_collection, is_env_variable
from repofill_index.redaction.values import words_of

# How many tokens after a name are scanned. A value is at most a call or two away.
MAX_TOKENS = 40


class Relation(Enum):
    """How a literal relates to a credential's name."""

    ASSIGNED = auto()  # `password = "…"`, and fallbacks and defaults
    LISTED = auto()  # `"password": "…"`, which is also how labels are written
    POSITIONAL = auto()  # `auth=("me", "…")`, where the argument's position marks it
    NEARBY = auto()  # `password = decode("…")`, where it may be any argument


Value = tuple[Span, Relation]


@dataclass(slots=True)
class _Bracket:
    """An open bracket, with the relation of its current item. None if that has another key."""

    relation: Relation | None
    later_items: Relation | None


def quoted_values(mention: Mention) -> Iterator[Value]:
    # No literal is assigned to an enum variant, a template binding or a conditional's branch.
    is_variant = mention.head.endswith("::") and mention.followed_by(_MATCH_ARM)
    is_binding = mention.head.endswith(" :") and mention.text.startswith("=", mention.end)
    if not is_variant and not is_binding and not mention.head.endswith(('? "', "? '")):
        yield from _Statement(mention).read(mention.end, mention.limit)


def nth_string(text: str, span: Span, place: int) -> Span | None:
    """The list item at 0-based index `place`, if it is a string. `span` starts at the list."""
    position, end = span
    for _ in range(place):
        if not (item := _ITEM.match(text, position, end)):
            return None
        position = item.end()
    found = _STRING_ITEM.match(text, position, end)
    return found.span(2) if found else None


def _next_item_relation(mention: Mention) -> Relation | None:
    """If a comma follows the name, how the next list item relates to the name."""
    if not mention.text.startswith(",", mention.end):
        return None
    before = mention.text[max(0, mention.start - RECORD_CHARS) : mention.start]
    is_key = mention.name.startswith(("--", "X-", "x-")) or is_env_variable(mention.name)
    if is_key or before.endswith(("{", "set :")):
        return Relation.LISTED
    call, bracket, arguments = before.rpartition("(")
    callee = re.split(r"[\s.(]", call.rstrip())[-1]
    is_argument = bracket and ")" not in arguments and "[" not in arguments
    is_accessor_key = is_argument and _ACCESSORS.intersection(words_of(callee))
    return Relation.LISTED if is_accessor_key else Relation.NEARBY


class _Statement:
    def __init__(self, mention: Mention) -> None:
        self._text, self._name, self._is_quoted = mention.text, mention.name, mention.is_quoted
        self._is_prose = mention.in_comment or mention.syntax is not Syntax.CODE
        next_item = _next_item_relation(mention)
        self._brackets = [_Bracket(Relation.ASSIGNED, next_item)]
        self._is_argument = next_item is not None
        self._is_assigned = False
        # The last two tokens. The name itself is stored as "", and strings start with `"`.
        self._previous = self._earlier = ""

    def read(self, position: int, end: int) -> Iterator[Value]:
        for _ in range(MAX_TOKENS):
            token = _TOKEN.match(self._text, position, end)
            if token is None or (kind := token.lastgroup) is None:
                return
            position, spelling = token.end(), token[kind]
            if kind == "newline":
                if not self._continues(position, end):
                    return
                continue
            if kind in _STRING_KINDS:
                is_key = self._previous != "?" and _AFTER_KEY.match(self._text, position, end)
                if not is_key and (relation := self._string_relation(kind)):
                    yield token.span(kind), relation
                spelling = spelling if is_key and spelling else '"' + spelling
            elif kind == "word":
                if spelling in _CONDITIONS and not self._is_assigned:
                    return
            elif not self._read_operator(spelling, position, end):
                return
            self._earlier, self._previous = self._previous, spelling

    def _string_relation(self, kind: str) -> Relation | None:
        bracket, previous = self._brackets[-1], self._previous
        if bracket.relation is None:
            return None
        is_markup = kind == "back" and self._is_prose and previous not in ("is", ":")
        if is_markup or (previous == "+" and not self._earlier.startswith('"')):
            return Relation.NEARBY
        is_closure = previous == "|" and len(self._brackets) > 1
        is_given = previous in _VALUE_PREFIXES or previous[0] == '"' or is_closure
        return bracket.relation if is_given else Relation.NEARBY

    def _continues(self, position: int, end: int) -> bool:
        """Whether the statement goes on after a line break."""
        if self._previous in _UNFINISHED or len(self._brackets) > 1:
            return True
        follows_name = not self._earlier and self._previous in ("", ":")
        if follows_name and _STRING_NEXT.match(self._text, position, end):
            return self._previous == ":" or not self._is_quoted
        return _CONTINUATION.match(self._text, position, end) is not None

    def _read_operator(self, sign: str, position: int, end: int) -> bool:
        """Handles one operator or bracket. False if the name's part of the statement ends."""
        bracket, is_outermost = self._brackets[-1], len(self._brackets) == 1
        if is_outermost and _ENDS_STATEMENT.match(self._text, position - 1, end):
            return False
        if sign in "([{":
            if sign == "{" and self._previous == "$ENV":
                sign = "["  # Perl's `$ENV{NAME}`
            is_body = sign == "{" and (self._previous == ")" or self._previous.isidentifier())
            if is_body and not _SHORT_BODY.match(self._text, position, end):
                return False
            self._brackets.append(self._opened(sign))
        elif sign in ")]}":
            if is_outermost:
                bracket.later_items = None
                return sign == "]" or (sign == ")" and self._is_quoted)
            self._brackets.pop()
        elif sign == ",":
            bracket.relation = bracket.later_items
            if is_outermost:
                # Only the item right after the name is its value, unless a later key says so.
                bracket.later_items = None
                self._is_assigned = True
                return self._is_argument
        elif sign in _ASSIGNMENTS:
            self._read_assignment(sign, position - len(sign))
        elif sign in (";", "&&") or (sign == "?" and not self._is_assigned):
            is_optional_type = sign == "?" and self._text.startswith((" =", "."), position)
            return is_optional_type or not is_outermost
        elif sign == "?" and is_outermost:
            bracket.relation = Relation.LISTED
        return True

    def _read_assignment(self, sign: str, start: int) -> None:
        bracket = self._brackets[-1]
        if len(self._brackets) == 1 and not self._is_assigned and not self._is_key(sign, start):
            # A colon may start a type annotation, with the assignment still to come.
            self._is_assigned = sign != ":"
            bracket.relation = Relation.ASSIGNED if sign in ("=", ":=") else Relation.LISTED
        elif sign == ":" and not self._previous.isidentifier() and self._previous[:1] == '"':
            return  # The second branch of a conditional.
        elif sign == "=>" and self._previous == ")":
            return  # An arrow function's result.
        elif VALUE_KEY.fullmatch(self._previous):
            bracket.relation = Relation.ASSIGNED
        elif not (sign == ":" and self._earlier == "?"):
            bracket.relation = Relation.NEARBY if is_collection(self._name) else None

    def _is_key(self, sign: str, start: int) -> bool:
        """Whether the word before the first `=` or `:` is another key, not the name's type."""
        if not self._previous.isidentifier() or self._earlier == ":":
            return False
        return self._is_quoted or sign not in ("=", ":=") or self._text[start - 1] != " "

    def _opened(self, sign: str) -> _Bracket:
        relation, callee = self._brackets[-1].relation, self._previous or self._name
        is_applied = not self._previous or callee.replace("$", "_").isidentifier() or callee in ")]"
        if relation is None or (sign == "[" and is_applied and callee not in _VALUE_PREFIXES):
            return _Bracket(None, None)
        if sign == "{" and is_applied:
            return _Bracket(Relation.LISTED, Relation.NEARBY)
        is_getter = not self._previous and _GETTER.search(callee)
        if sign != "(" or is_getter:
            return _Bracket(Relation.NEARBY, Relation.NEARBY)
        is_call = self._previous and is_applied and callee not in _VALUE_PREFIXES
        if not is_call or _WRAPPER.fullmatch(callee):
            return _Bracket(relation, Relation.NEARBY)
        later_items = relation if _LOOK_UP.search(callee) else Relation.NEARBY
        return _Bracket(Relation.NEARBY, later_items)


# Keys that hold a record's value, as `value` does in `{name: "DB_PASSWORD", value: "…"}`.
VALUE_KEY = re.compile(
    r"(?i:(?:param(?:eter)?|env|string|secret|default|env-entry)?[_-]?(?:value|default|fallback)"
    r"|default_va[lr]"
    r"|secret[_-]?(?:string|data)|(?<=--)body)"
)
_TOKEN = re.compile(
    r"""[ \t\r]*+(?:
      (?:[bruBRUfLNE@]|br|rb|r\#)?
      (?: (?:\"\"\"|''')\s*+(?P<long>(?s:.)*?)\s*(?:\"\"\"|'''|\Z)
        | \\"(?P<escaped>[^"\\\n]*+)(?:\\")?
        | "(?P<double>(?:[^"\\\n]|\\.)*+)"?
        | (?<![&<])'(?P<single>(?:[^'\\\n]|\\.|'')*+)'?
        | (?<!`)`(?!`)(?P<back>[^`\n]*+)`? )
    | (?P<word>[\w$]++)
    | (?P<newline>(?:(?:\#|//)[ ](?!["'])[^\n]*+)?\n\s*+)
    | (?P<sign>[=!]==?|=>|:=|::|<-|->|\?[?:]|\|\||//|&&|\S)
    )""",
    re.VERBOSE,
)
_ITEM = re.compile(
    r"""(?: "[^"\n]*+" | '[^'\n]*+' | \([^()]*+\) | \[[^\[\]]*+\] | \{[^{}]*+\}
          | [^,;"'()\[\]{}] )++ ,""",
    re.VERBOSE,
)
_STRING_ITEM = re.compile(r"""\s*+(?:[\w.\[\]]++\()?[bN]?(["'])((?:\\.|(?!\1).)*+)\1(?!:| =>)""")
_STRING_KINDS = frozenset({"long", "escaped", "double", "single", "back"})
_MATCH_ARM = re.compile(r" (?:=>|\|) ")
# The end of a sentence, or a template's next attribute.
_ENDS_STATEMENT = re.compile(r"\.(?<=\w\.) |(?<= )[:@][\w.-]++=")
_AFTER_KEY = re.compile(r":(?!:)| *=>")
_STRING_NEXT = re.compile(r"[\"'](?![\"'])")
_CONTINUATION = re.compile(r"\|\||\?|\.\w|\+ |or ")
# The start of a `{` block that may hold the value: a getter's body, or an array's items.
_SHORT_BODY = re.compile(r"\s*+(?:return\b|get\b|[\"'])")
_ASSIGNMENTS = frozenset({"=", ":=", ":", "=>", "<-", "==", "===", "!=", "!=="})
_CONDITIONS = frozenset({"and", "in", "not", "if", "then"})
_FALLBACKS = frozenset({"||", "??", "?:", "//", "or"})
_UNFINISHED = frozenset({"=", ":=", "=>", "\\", "+", ",", "?", *_FALLBACKS})
# A string after one of these tokens is the value itself, not an operand of something else.
_VALUE_PREFIXES = frozenset({
    "", "(", "[", "{", ",", "?", "\\", "+", "->", "else", "is", "return", "by", "BY", "TO",
    "default", "DEFAULT", *_ASSIGNMENTS, *_FALLBACKS,
})  # fmt: skip
# Functions that just wrap or convert their first argument, such as `str` or `Some`.
_WRAPPER = re.compile(
    r"(?:str|string|from|some|of|new|bytes?|text|f|_t|password|encode|get_?bytes|secure_?string"
    r"|(?:(?:get)?or_?else|unwrap_or|value_or|secret|hash)\w*|\w*(?:default|plain_?text))",
    re.IGNORECASE,
)
# Functions that return a credential, so their arguments are not one.
_GETTER = re.compile(r"(?i:(?:^|[._])(?:get|make|create|build|find|read|load|fetch|parse)\w*$)")
# Lookup functions that take a key and then a default value, such as `getenv`.
_LOOK_UP = re.compile(r"(?i:^(?:get|fetch|config|coalesce|or$)|env)")
# Functions that take a setting's name and then its value, such as `setenv`.
_ACCESSORS = frozenset({
    "get", "set", "put", "add", "env", "getenv", "setenv", "putenv", "define", "default",
    "setdefault", "strcpy", "strncpy", "fetch", "config", "property", "option", "string", "str",
    "insert", "of",
})  # fmt: skip
