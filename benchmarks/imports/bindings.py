"""The names that a file imports, found by their text and not by the resolver."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from benchmarks.quality.sources import Source

_TOKEN = re.compile(r"""["'][^"']*["']|//.*|#.*|[\w$]+|::|\S""")
_KEYWORDS = {"import", "from", "use", "const", "let", "var", "require", "static", "type"}


class Binding(NamedTuple):
    name: str
    origin: str
    """The module and member that the name comes from, as they are spelled."""
    removed: tuple[int, int]


def bindings_in(source: Source) -> Iterator[Binding]:
    """The names bound by top-level imports, without re-exports."""
    text = source.text
    for start, end in source.spans("import"):
        first, last = text.rfind("\n", 0, start) + 1, text.find("\n", end) + 1 or len(text)
        lead = text[first:start]
        if text.startswith(("export", "pub", "package", "extern", "from __future__"), start):
            continue
        if lead not in ("", "const ", "var ", "let ") and source.grammar.family != "go":
            continue
        items = list(_items(source, start, end))
        for place, (name, origin, (left, right)) in enumerate(items):
            if len(items) == 1:
                left, right = first, last
            elif comma := re.compile(r"\s*,\s*").match(text, right):
                is_last = place == len(items) - 1 and "\n" in comma[0]
                left = len(text[:left].rstrip()) if is_last else left
                right = right + comma[0].index(",") + 1 if is_last else comma.end()
            else:
                left = len(text[:left].rstrip().removesuffix(","))
            yield Binding(name, origin, (left, right))


def _items(source: Source, start: int, end: int) -> Iterator[tuple[str, str, tuple[int, int]]]:
    """Each name that a statement binds, where it comes from, and where its entry is."""
    text, family = source.text, source.grammar.family
    statement = text[start:end]
    quoted = re.search(r"""["']([^"']*)["']""", statement)
    if family == "go" and quoted:
        package = re.sub(r"/v\d+$", "", quoted[1]).rpartition("/")[2]
        yield statement.partition('"')[0].strip() or package, quoted[1], (start, end)
        return
    if member := re.fullmatch(r"(\w+) = require\(.*\)\.\1", statement):
        yield member[1], f"{quoted and quoted[1]}{{ {member[1]}", (start, end)
        return
    module = re.match(r"from (\S+) import", statement)
    prefixes = [module[1] if module else quoted[1] if quoted else ""]
    words: list[re.Match[str]] = []
    tokens = _TOKEN.finditer(text, start + (module.end() if module else 0), end)
    for token in (*(each for each in tokens if each[0][0] not in "/#\"'"), None):
        mark = token[0] if token else ";"
        if token and mark not in "{}(),;=" and mark not in _KEYWORDS:
            words.append(token)
        elif mark == "{":
            prefixes.append(
                prefixes[-1] + "{" * (family == "script") + "".join(w[0] for w in words)
            )
            words = []
        elif words:
            original, _, alias = re.sub(
                r"(?<!:):(?!:)", " as ", " ".join(w[0] for w in words)
            ).partition(" as ")
            path = original.replace(" ", "")
            name = alias.strip() or re.split(r"\W+", path)[0 if family == "python" else -1]
            marked = text.endswith("type ", 0, words[0].start()) * len("type ")
            if name not in ("", "self", "_") and not text.endswith((")", "."), 0, words[0].start()):
                yield (
                    name,
                    f"{prefixes[-1]} {path}".replace(":: ", "::").strip(),
                    (words[0].start() - marked, words[-1].end()),
                )
            words = []
        if mark == "}" and len(prefixes) > 1:
            prefixes.pop()
        if mark == "=":
            return
