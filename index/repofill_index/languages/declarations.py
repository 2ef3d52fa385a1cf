"""Functions that shorten declarations, for the languages' `declare` functions."""

import re

# The longest variable value that is shown: enough for a number or a constructor's name.
MAX_VALUE_CHARS = 40
# The longest default value that is shown. A longer one costs more tokens than it is worth.
MAX_DEFAULT_CHARS = 16

_ASSIGNMENT = re.compile(r"(?<![=!<>])=(?![=>])")
_PUNCTUATION = re.compile(r"[()\[\]{},]|(?<![=!<>])=(?![=>])")
_NESTING = re.compile(r"""->|=>|"[^"]*"|'[^']*'|[()\[\]{}<>,]""")


def split_value(declaration: str) -> tuple[str, str]:
    """Splits `int a = 1` into `int a` and `1`. A long value is cut to its callee, or to `...`."""
    target, *rest = _ASSIGNMENT.split(declaration.rstrip(";, "), maxsplit=1)
    value = rest[0].strip() if rest else ""
    if len(value) > MAX_VALUE_CHARS:
        callee = re.match(r"(?:new |await )?[\w.:]+(?=\()", value)
        value = f"{callee[0]}(...)" if callee else "..."
    return target.strip(), value


def shorten_defaults(signature: str) -> str:
    """Replaces each long default value in a parameter list with `...`."""
    pieces, copied, depth, value_start = [], 0, 0, None
    for mark in _PUNCTUATION.finditer(signature):
        if mark[0] in "([{":
            depth += 1
            continue
        if depth == 1 and mark[0] == "=" and value_start is None:
            value_start = mark.end() + signature.startswith(" ", mark.end())
        elif depth == 1 and mark[0] != "=" and value_start is not None:
            if mark.start() - value_start > MAX_DEFAULT_CHARS:
                pieces += [signature[copied:value_start], "..."]
                copied = mark.start()
            value_start = None
        depth -= mark[0] in ")]}"
    return "".join(pieces) + signature[copied:]


def without_types(signature: str) -> str:
    """Reduces parameters written `name: Type = default` to names, and drops the return type."""
    names, depth, start = [], 0, signature.find("(") + 1
    for mark in _NESTING.finditer(signature, start) if start else ():
        depth += (mark[0] in "([{<") - (mark[0] in ")]}>")
        if depth < 0 or (depth == 0 and mark[0] == ","):
            names.append(re.split(r"[:=]", signature[start : mark.start()])[0].strip())
            start = mark.end()
        if depth < 0:
            return f"{signature.partition('(')[0]}({', '.join(filter(None, names))})"
    return signature


def fewer_parameters(signature: str, limit: int) -> str:
    """Replaces a signature's last parameters with `...`, until it has about `limit` characters."""
    depth, end = 0, 0
    for mark in _NESTING.finditer(signature, 0, limit):
        depth += (mark[0] in "([{<") - (mark[0] in ")]}>")
        end = mark.end() if depth == 1 and mark[0] in "(," else end
    if depth and signature[end - 1 : end] in ("(", ","):
        return f"{signature[:end]}{' ' * (signature[end - 1] == ',')}...)"
    return signature[:limit].rpartition(" ")[0] + "..."


def declare_variable(declaration: str, end: str = ";") -> tuple[str, str]:
    target, value = split_value(declaration)
    return (f"{target} = {value}" if value else target) + end, target + end
