"""Finds the literals that are given to names such as `password` and `api_key`."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

# Anything shorter is a placeholder or a flag.
MIN_PASSWORD_CHARS = 4
# A token in a lexer is a short word; one that opens a door is longer.
MIN_TOKEN_CHARS = 8
# `key` names far more look-ups than secrets, so its value must be as long as a 128-bit key.
MIN_KEY_CHARS = 22
# How far before its last word a name, and the command that sets it, are read.
NAME_CHARS = 60
# How far back quotes are counted.
LINE_CHARS = 200

WORD_PIECE = re.compile(rb"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")


def named_values(source: bytes, lowered: bytes, path: str) -> Iterator[Span]:
    """`source` has one ASCII byte for each character of the text, and `lowered` its lower case."""
    is_settings = bool(_SETTINGS_FILE.search(path))
    for pattern in _ASSIGNMENTS:
        position = 0
        while found := pattern.search(lowered, position):
            is_secret = _gives_a_secret(found, source, is_settings)
            if is_secret:
                yield found.span(found.lastindex or 0)
            # A harmless value may hold an assignment of its own, as a connection string does.
            position = found.end() if is_secret else found.end("word")


def _gives_a_secret(found: re.Match[bytes], source: bytes, is_settings: bool) -> bool:
    value = source[slice(*found.span(found.lastindex or 0))].strip()
    if len(value) < MIN_PASSWORD_CHARS or _STANDS_FOR_SOMETHING.search(value):
        return False
    before = source[max(0, found.start() - NAME_CHARS) : found.end("word")].rpartition(b"\n")[2]
    name = before[len(before.rstrip(_NAME_BYTES)) :]
    words = b"_".join(WORD_PIECE.findall(name)).lower()
    if _repeats_the_name(value, words):
        return False
    if found.lastgroup in ("double", "single") and _follows_a_string(source, found):
        return False
    is_loose = found.lastgroup == "spaced" or found["loose"] is not None
    is_command = _COMMAND.search(before) is not None
    if found.lastgroup == "spaced" and (not is_command or value.startswith(b"(")):
        return False
    if found.lastgroup == "bare" and not (is_settings or is_command):
        is_in_string = found["sign"] == b"=" and _IN_A_STRING.search(before) is not None
        if not is_in_string and (_CODE.match(value) or not _is_mixed(value)):
            return False
    if _PASSWORD_NAME.search(words):
        return not is_loose or is_command or _is_mixed(value)
    if _TOKEN_NAME.search(words):
        return _is_mixed(value) or (name.isupper() and _LONG_PHRASE.fullmatch(value) is not None)
    return bool(_KEY_NAME.search(words) and _is_mixed(value) and _KEY_MATERIAL.fullmatch(value))


def _repeats_the_name(value: bytes, words: bytes) -> bool:
    """As the name of a field or a variable does, and a label such as `Enter your password`."""
    value_words = [word.lower() for word in WORD_PIECE.findall(value)]
    if b" " in value:
        return words.rpartition(b"_")[2] in value_words
    extra = [word for word in value_words if word not in words.split(b"_")]
    return len(extra) < len(value_words) and len(b"".join(extra)) < 2


def _follows_a_string(source: bytes, found: re.Match[bytes]) -> bool:
    """Whether the value's opening quote is really a closing one, as in `ask("Password: "), x`."""
    start = found.start(found.lastindex or 0)
    line = source[max(0, found.start() - LINE_CHARS) : start].rpartition(b"\n")[2]
    return line.count(line[-1:]) % 2 == 0 and source[start] in b" )]},;+%.:"


def _is_mixed(value: bytes) -> bool:
    return len(value) >= MIN_TOKEN_CHARS and _LETTERS_AND_DIGITS.match(value) is not None


_NAME_BYTES = bytes(byte for byte in range(128) if re.match(rb"[\w.-]", bytes([byte])))
_SETTINGS_FILE = re.compile(
    r"(?:\.(?:ya?ml|ini|cfg|cnf|conf|properties|sh|bash|zsh|service)|(?:docker|container)file)"
    r"(?:\.(?:dist|example|in|j2|sample|template|dev|prod))?$|(?:^|/)\.\w+rc$",
    re.IGNORECASE,
)
_ASSIGNMENT = rb"""
    (?P<word>%b[\w-]{0,30}+)
    (?:
      (?: ["'\]]{0,2}+ (?:\[\d*+\])? [ \t]{0,40}+
          (?: (?::\ ?[\w&'\[\].|\ ]{1,30}?|string)\ ?=\  | [:?]?=>? | : )
          (?:\ \(?\n)?
        | ["']?\s{1,40}+value(?::\ |=)
        | (?P<loose> ["'],|\(|\ [=!]==?|[ \t] ) )
      [ \t]{0,40}+ (?:[bru@]|[bru]{2})?
      (?: (?:\"\"\"|\\?")(?P<double>(?:[^"\\\n]|\\[^"\n]){1,500}+)
        | (?:'''|')(?P<single>(?:[^'\\\n]|\\.){1,500}+) )
    | (?: ["']?[ \t]{0,40}+(?P<sign>[:?]?=|:(?=\ )) | \s{1,40}+value: ) [ \t]{0,40}+
      (?P<bare>[^\s"'`;,&=>][^\s"'`;,&]{3,500}+)
    | >(?P<element>[^<\s]{4,500}+)(?=</)
    | \ (?P<spaced>[^\s"'`=-][^\s"'`]{3,500}+)
    )"""
_ASSIGNMENTS = tuple(
    re.compile(_ASSIGNMENT % word, re.VERBOSE)
    for word in (b"pass", b"pwd", b"secret", b"token", b"key", b"credential")
)
_PASSWORD_NAME = re.compile(
    rb"(?:password|passwd|pass_?phrase|(?:db|user|admin|root|smtp|mail|ftp)_(?:pass|pwd)|secret"
    rb"|(?:api|secret|access|private|signing|encryption|account|master)_?key(?:_base)?"
    rb"|(?:api|auth|access|refresh|bearer|bot|secret)_?token)(?:_\d+)?$"
)
_TOKEN_NAME = re.compile(
    rb"(?:^|_)(?:token|pass|pwd|credentials?)$|password|secret|api_?key|(?:api|auth|access)_token"
)
_KEY_NAME = re.compile(rb"(?:^|_)(?:key|token)(?:_|$)")
_KEY_MATERIAL = re.compile(rb"(?=[\w+/=-]{%d})(?:[A-Za-z0-9+/]+=*|[0-9a-fA-F-]+)" % MIN_KEY_CHARS)
_LONG_PHRASE = re.compile(rb"[A-Za-z][A-Za-z_-]{19,}")
_LETTERS_AND_DIGITS = re.compile(rb"(?=\S*?[0-9])(?=\S*?[A-Za-z])\S+$")
_COMMAND = re.compile(rb"(?:\b(?:ENV|ARG|export|define) +[A-Z0-9_]+|(?:^|\s)--[\w-]+)$")
_IN_A_STRING = re.compile(rb"(?:[;?&][\w-]+|^[A-Z0-9_]+)$")
_CODE = re.compile(rb"[&*!(\[{-]|0x|[\w$]++(?:[(\[<.]|->|::)|[a-z_]+\d{1,2}\b|[A-Za-z]+\d*_t\b")
# A reference, a template, a path, the name of a variable, or a word that settings use.
_STANDS_FOR_SOMETHING = re.compile(
    rb"^(?:\$[A-Za-z_]+$|\$[({]|\{+[\w .]+[\[(,]|[%<\[]\S*[>\]s]$"
    rb"|~?\.{0,2}/[a-z]+[/.]|\w+://|[\W_]+$)|\{[\w. ]*\}"
    rb"|^[A-Z]+(?:_[A-Z]+)+$|^(?i:true|false|null|none|string|required|optional|write|read)$"
)
