"""Which names exist, judged without a resolver, so that invented ones can be counted."""

import importlib
import importlib.util
import re
import sys
import warnings
from collections.abc import Collection
from functools import cache
from pathlib import Path

from benchmarks.quality.cases import Case
from benchmarks.quality.grammars import grammar_for
from benchmarks.quality.metrics import first_identifier
from benchmarks.quality.sources import Source, read_sources
from benchmarks.quality.standard_names import is_standard_name
from repofill_index.files.text import UnreadableFile, read_text

_PYTHON_DEFINITION = re.compile(
    r"\b(?:def|class)[ \t]+(\w+)|^[ \t]*(?:self\.)?(\w+)[ \t]*(?:=(?!=)|:[ \t]*\w)", re.MULTILINE
)
# Importing these opens a browser or prints a poem.
_JOKE_MODULES = frozenset({"antigravity", "this"})


def defined_names(root: Path) -> frozenset[str]:
    """The names that are defined in the repository, or in what it imports.

    - Every word of its code outside comments and strings, and of its source files' paths. Code
      that exists is taken to work, so a name that it uses is defined somewhere.
    - For Python, the built-in names, those of the standard modules that it imports, and those
      defined in the source of each package that it imports and this interpreter has installed.
      No package is run.

    Of a package that is not installed, and of any library in the other languages, only the names
    that the repository itself uses are known. A real name that it never uses counts as invented,
    so the share of invented names is overstated there. Nor does this know which type has which
    member: a real name on the wrong receiver is not counted.
    """
    sources = read_sources(root, own_only=False)
    names: set[str] = set()
    for source in sources:
        names.update(re.findall(r"\w+", f"{source.path} {source.code(without=('prose',))}"))
        # This adds the members that are accessed inside interpolated strings.
        names.update(map(source.at, source.spans("access")))
    python = [source for source in sources if source.grammar.family == "python"]
    for module in set().union(*map(_imported_modules, python)):
        is_standard = module.partition(".")[0] in sys.stdlib_module_names
        names |= _standard_names(module) if is_standard else _package_names(module.split(".")[0])
    return frozenset(names)


def is_invented(case: Case, prediction: str, defined: Collection[str]) -> bool:
    """Whether the prediction's first name is neither in `defined` nor a common standard member.

    A prediction with no name invents nothing.
    """
    name = first_identifier(prediction)
    if name is None or name in defined:
        return False
    grammar = grammar_for(case.path)
    return not (grammar and is_standard_name(name, grammar.family))


def _imported_modules(source: Source) -> set[str]:
    modules = {"builtins"}
    for statement in map(source.at, source.spans("import")):
        modules.update(re.findall(r"^from\s+(\w[\w.]*)", statement))
        if statement.startswith("import"):
            modules.update(re.findall(r"(?:^import|,)\s*(\w[\w.]*)", statement))
    return modules


@cache
def _standard_names(module_name: str) -> frozenset[str]:
    """Much of the standard library is written in C, so it is imported and asked."""
    if module_name in _JOKE_MODULES or module_name.endswith("__main__"):
        return frozenset()
    try:
        with warnings.catch_warnings(action="ignore"):
            module = importlib.import_module(module_name)
    except ImportError:
        return frozenset()
    owners = [value for value in vars(module).values() if isinstance(value, type | type(module))]
    return frozenset(name for owner in (module, *owners) for name in dir(owner))


@cache
def _package_names(package: str) -> frozenset[str]:
    specification = importlib.util.find_spec(package)
    if specification is None or specification.origin is None:
        return frozenset()
    origin = Path(specification.origin)
    # The benchmark's own `tests` and `benchmarks` are importable, and are not what was meant.
    if not {"site-packages", "dist-packages"} & set(origin.parts):
        return frozenset()
    files = origin.parent.rglob("*.py*") if specification.submodule_search_locations else [origin]
    names: set[str] = set()
    for file in files:
        if file.suffix not in (".py", ".pyi"):
            continue
        try:
            definitions = _PYTHON_DEFINITION.findall(read_text(file))
        except UnreadableFile:
            continue
        names.update([file.stem, file.parent.name], map("".join, definitions))
    return frozenset(names)
