"""Finds the password in `user/password`, which is how Oracle's programs and scripts log in."""

import re
from collections.abc import Iterator

from repofill_index.redaction.names import Span


def login_passwords(lowered: bytes) -> Iterator[Span]:
    """Passwords after an Oracle command. Anywhere else, `user/password` would be a path."""
    for pattern in _LOGINS:
        yield from (found.span(1) for found in pattern.finditer(lowered))


_LOGIN = rb"""[a-z][\w$#]{0,99}+/\\?["']?([^\s/@"'\\;]{1,100}+)(?!/)"""
# What may come between the program and its login: options, and the quotes of an argument list.
_ARGUMENTS = rb"""(?:\.exe)?["',]*+(?:[ ]++["']?(?:-\w++|target|catalog)["',]*+){0,4}[ ]++["']?"""
# Each pattern starts with a literal, which makes the search fast.
_LOGINS = (
    *(
        re.compile(rb"%b(?<![\w-]%b)%b%b" % (name, name, _ARGUMENTS, _LOGIN))
        for name in (b"sqlplus", b"sqlldr", b"expdp", b"impdp", b"rman", b"dgmgrl")
    ),
    re.compile(rb"""userid=["']?""" + _LOGIN),
    # SQL's `connect` must end its line, which prose such as "connect input/output" doesn't.
    re.compile(rb"conn(?<![^\n]conn)(?:ect)? " + _LOGIN + rb"(?=@| as sys|;?\r?(?:\n|\Z))"),
)
