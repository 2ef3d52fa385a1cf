"""Member names that the standard libraries have, whatever a repository also declares."""

import argparse
import builtins
import collections
import datetime
import io
import logging
import pathlib
import re
import threading
import unittest
from functools import cache


def is_standard_name(name: str, family: str) -> bool:
    """Whether values of `family`'s standard types commonly have a member so named."""
    if family == "python":
        return name.endswith("__") or name in _python_members()
    return name.replace("_", "").lower() in _COMMON_MEMBERS


@cache
def _python_members() -> frozenset[str]:
    builtin_types = [value for value in vars(builtins).values() if isinstance(value, type)]
    library_types = [
        argparse.ArgumentParser, collections.Counter, collections.deque, datetime.datetime,
        io.TextIOWrapper, logging.Logger, pathlib.Path, re.Match, re.Pattern, threading.Thread,
        unittest.TestCase,
    ]  # fmt: skip
    return frozenset(name for owner in (*builtin_types, *library_types) for name in dir(owner))


# The other languages mostly share these words, so they are kept once, without case or
# underscores: strings, collections, iterators, options, streams, errors, locks, tests, the DOM.
_COMMON_WORDS = """
    abs add addall addeventlistener addrange all andthen any append appendchild apply asbytes asmut
    asref asslice asstr assign at back begin bind borrow borrowmut build bytes call cancel capacity
    catch cause chain charat chars children clear clone cloned close cmp code collect compare
    compareto concat constructor contains containskey copy copyto count cstr current data debug
    default delete deref dispose done drain drop emit empty emplace emplaceback end endswith entries
    entry entryset enumerate eq equals erase err error errorf every exec exists exit expect extend
    fail fatal fatalf fill filter finally find findindex first firstordefault flatmap flatten flush
    fmt fold foreach format from fromstr front get getattribute getbytes getcause getclass
    getenumerator gethashcode getkey getmessage getmut getname getordefault gettype getvalue has
    hash hashcode hasnext hasvalue header height id includes index indexof info insert into intoiter
    invoke isempty isnone isok issome item iter iterator itermut join key keys keyset kind last
    lastindexof len length lines load lock log logf map marshal match matches max message min
    movenext name new next none now off ok on once open ordinal parent parentnode parse path peek
    poll pop popback position preventdefault print printf println prototype push pushback pushstr
    put read readline reduce reject release remove removeall removeattribute removechild
    removeeventlistener replace reserve reset resize resolve result retain reverse run second seek
    select send set setattribute shift size skip slice some sort splice split stack start startswith
    stat status stop stoppropagation store stream string style substr substring sum swap sync take
    target test text then toarray tojson tolist tolower tolowercase toowned tostring toupper
    touppercase tovec trim trunc truncate tryfrom trygetvalue type unlock unmarshal unshift unwrap
    url value valueof values wait warn where width write writeall writeline writestring writeto zip
"""
_COMMON_MEMBERS = frozenset(_COMMON_WORDS.split())
