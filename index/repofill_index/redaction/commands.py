"""Finds passwords given as options to known programs, as in `mysql -pSECRET` or `curl -u a:b`."""

import re
from collections.abc import Iterator

from repofill_index.redaction.names import Span

# How far before an option its program is looked for, and how long its argument may be.
COMMAND_CHARS = 300


def option_values(text: str, lowered: bytes) -> Iterator[Span]:
    for option in _OPTION.finditer(lowered):
        start, end = option.span()
        letter = "u" if end - start > len("-u") else text[start + 1]
        argument = _ARGUMENT.match(text, end, end + COMMAND_CHARS)
        if argument is None or letter not in _PROGRAMS:
            continue
        before = text[max(0, start - COMMAND_CHARS) : start]
        command = _SEPARATOR.split(before)[-1]
        span = argument.span(argument.lastindex or 0)
        if not _PROGRAMS[letter].search(command):
            continue
        if letter in "uU":
            if login := _LOGIN.fullmatch(text, *span):
                yield login.span(1)
        elif not (_PORT.fullmatch(text, *span) or (argument["gap"] and _PROMPTS.search(command))):
            yield span


_OPTION = re.compile(rb"-(?<=[ \t\"']-)(?:[puawkn]|-(?:proxy-)?user\b|-auth\b)")
_ARGUMENT = re.compile(
    r"""(?P<gap>["'],[ ]*+|[ ]++|=)?
    (?:"([^"\n]++)"|'([^'\n]++)'|([^\s"'`-][^\s"'`]*+))""",
    re.VERBOSE,
)
_SEPARATOR = re.compile(r"(?<!\\)(?<!\\\r)\n|&&|\| |; ")
_LOGIN = re.compile(r"[^:%,]*+[:%,](.+)")
_PORT = re.compile(r"[\d.:]{1,5}(?::[\d.:]++)?(?:/\w+)?|[\d.]+:[\d:]+")
# Programs that prompt for the password after a bare `-p`. The next word is a database's name.
_PROMPTS = re.compile(r"\b(?:mysql|mariadb)\w*+(?!.*\blogin\b)")
# For each option letter, the programs for which it takes a password, or a user and a password.
_PROGRAMS = {
    "p": re.compile(
        r"\b(?:(?:mysql|mariadb)(?:dump|admin|import|check|sh)?|mongo(?:sh|dump|restore|export|import)?"
        r"|login|cqlsh|cypher-shell|rabbitmqadmin|7z|unrar)[ \"']"
        r"|(?:\bsshpass| (?:-u|--user(?:name)?) \S+)[\"', ]+$"
    ),
    "P": re.compile(r"\b(?:sqlcmd|bcp|isql|mosquitto_[ps]ub|ipmitool|zip|unzip)\b"),
    "a": re.compile(r"\b(?:redis|valkey)-(?:cli|benchmark)\b"),
    "w": re.compile(r"\bldap[a-z]+\b"),
    "k": re.compile(r"\bopenssl (?:enc|aes)"),
    "N": re.compile(r"\bssh-keygen\b"),
    "u": re.compile(r"\b(?:curl|https?|etcdctl|lftp)[ \"'.]"),
    "U": re.compile(r"\b(?:curl|smbclient|rpcclient)\b"),
}
