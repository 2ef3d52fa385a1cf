"""Takes imports out of real files, one at a time: `python -m benchmarks.imports REPOSITORY...`.

The imports are found by their text, and not by the resolver. The line of a name's first use then
counts, from that name on, as a suggestion that has just been accepted.
"""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import click

from benchmarks.options import EXISTING
from benchmarks.quality.sources import Source, read_sources, source_of
from repofill.context.cursor import Cursor
from repofill.suggest.imports import imports_needed
from repofill_index.repository import Repository

_FAMILIES = ("python", "script", "java", "go", "rust")
_TOKEN = re.compile(r"""["'][^"']*["']|//.*|#.*|[\w$]+|::|\S""")
_KEYWORDS = {"import", "from", "use", "const", "let", "var", "require", "static", "type"}


class Binding(NamedTuple):
    name: str
    origin: str
    """Its module and member, as they are spelled."""
    removed: tuple[int, int]


class Trial(NamedTuple):
    language: str
    outcome: str
    """`same`, `other` or `none`."""
    is_identical: bool
    """The file is again what it was, to the byte."""
    note: str


@click.command(help=__doc__)
@click.argument("repositories", type=EXISTING, nargs=-1, required=True)
@click.option("--count", default=150, help="From each repository.")
@click.option("--show", type=click.Choice(["other", "none"]), help="List those cases.")
def main(repositories: tuple[Path, ...], count: int, show: str | None) -> None:
    rows: dict[str, list[Trial]] = defaultdict(list)
    for root in repositories:
        for trial in _trials(root, count):
            rows[trial.language].append(trial)
            if trial.outcome == show:
                print(root.name, trial.note)
    rows["all"] = [trial for each in rows.values() for trial in each]
    print("| Language | Imports | Added | The original | The same file |\n" + "| --- " * 5 + "|")
    for language, trials in rows.items():
        tally = Counter(trial.outcome for trial in trials)
        added, identical = len(trials) - tally["none"], sum(t.is_identical for t in trials)
        shares = added / len(trials), tally["same"] / max(1, added), identical / max(1, added)
        print(f"| {language} | {len(trials)} | {' | '.join(f'{s:.1%}' for s in shares)} |")


def _trials(root: Path, count: int) -> Iterator[Trial]:
    sources = [s for s in read_sources(root) if s.grammar.family in _FAMILIES]
    found = [(s, each) for s in sources if s.grammar.language != "kotlin" for each in _bindings(s)]
    with closing(Repository(root)) as repository:
        repository.scan()
        trials = (_trial(repository, *each) for each in random.Random(0).sample(found, len(found)))
        for _, trial in zip(range(count), filter(None, trials), strict=False):
            yield trial


def _trial(repository: Repository, source: Source, binding: Binding) -> Trial | None:
    """None if the file's code never spells the name."""
    (start, end), code = binding.removed, source.code(without=("prose", "import"))
    use = re.compile(rf"(?<![\w$.])(?<!::){re.escape(binding.name)}(?![\w$])").search(code, end)
    if use is None or sum(each.name == binding.name for each in _bindings(source)) > 1:
        return None
    text, shift = source.text[:start] + source.text[end:], end - start
    span = use.start() - shift, (text + "\n").index("\n", use.end() - shift)
    edit = imports_needed(repository, Cursor(source.path, text, 0), *span)
    mended = edit.applied_to(text) if edit else text
    old, new = (
        {each[:2] for each in _bindings(source_of(source.path, version, source.grammar))}
        for version in (text, mended)
    )
    outcome = "none" if edit is None else "same" if new - old == {binding[:2]} else "other"
    note = f"{source.path}: {binding[:2]} -> {new - old or (edit and edit.lines)}"
    return Trial(source.grammar.language, outcome, mended == source.text, note)


def _bindings(source: Source) -> Iterator[Binding]:
    """Of the statements at the top level that import, and pass nothing on."""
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


if __name__ == "__main__":
    main()
