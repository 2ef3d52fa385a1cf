"""Finds the password in `user/password`, which is how Oracle's programs and scripts log in."""

import re
from collections.abc import Iterator

from repofill_index.redaction.names import Span


def login_passwords(lowered: bytes) -> Iterator[Span]:
    """Elsewhere the same spelling is a path, so only what comes before it can tell."""
    for pattern in _LOGINS:
        yield from (found.span(1) for found in pattern.finditer(lowered))


_LOGIN = rb"""[a-z][\w$#]{0,99}+/\\?["']?([^\s/@"'\\;]{1,100}+)(?!/)"""
# Options may come first, and a program's arguments may be a list of strings.
_ARGUMENTS = rb"""(?:\.exe)?["',]*+(?:[ ]++["']?(?:-\w++|target|catalog)["',]*+){0,4}[ ]++["']?"""
# Each starts with a literal, which makes the search quick.
_LOGINS = (
    *(
        re.compile(rb"%b(?<![\w-]%b)%b%b" % (name, name, _ARGUMENTS, _LOGIN))
        for name in (b"sqlplus", b"sqlldr", b"expdp", b"impdp", b"rman", b"dgmgrl")
    ),
    re.compile(rb"""userid=["']?""" + _LOGIN),
    # In prose, "connect input/output" goes on with more words.
    re.compile(rb"conn(?<![^\n]conn)(?:ect)? " + _LOGIN + rb"(?=@| as sys|;?\r?(?:\n|\Z))"),
)
