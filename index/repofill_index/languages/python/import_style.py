"""How Python writes its imports."""

import builtins
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from posixpath import dirname, relpath, splitext
from typing import Any

from repofill_index.languages.facts import Definition
from repofill_index.languages.import_style import Import, ImportStyle, table_of, with_item
from repofill_index.languages.locating import ImportContext, folders_above

_STANDARD = """
    typing Annotated Any ClassVar Final Generic Literal NamedTuple NoReturn Optional Protocol
    typing TYPE_CHECKING TypeAlias TypedDict TypeVar Union cast overload
    abc ABC ABCMeta abstractmethod
    collections Counter OrderedDict defaultdict deque namedtuple
    concurrent.futures ProcessPoolExecutor ThreadPoolExecutor
    contextlib ExitStack asynccontextmanager contextmanager suppress
    copy deepcopy
    dataclasses asdict dataclass
    datetime datetime timedelta
    decimal Decimal
    enum Enum IntEnum StrEnum
    functools cached_property lru_cache partial wraps
    io BytesIO StringIO
    pathlib Path PurePath
    textwrap dedent
    unittest.mock MagicMock Mock
    urllib.parse urlencode urljoin urlparse
    uuid UUID uuid4
"""
# These have to be imported by their whole names.
_SUBMODULES = re.compile(
    r"(?:concurrent|http|urllib|wsgiref)\.\w+|xml\.\w+\.\w+|unittest\.mock"
    r"|importlib\.(?:metadata|resources|util)|logging\.(?:config|handlers)|collections\.abc"
)


class PythonImports(ImportStyle):
    builtins = frozenset({*dir(builtins), "self", "cls", "_"})
    standard = table_of(_STANDARD)
    header = re.compile(r"(?:(?:#.*\n)++\n+|#!.*\n)*(?:(?:#.*\n)*[rR]?(\"\"\"|''')(?s:.*?)\1.*\n)?")

    def specifiers(
        self, module: Definition, importer: str, project: ImportContext, examples: Sequence[str]
    ) -> Iterator[str]:
        path = splitext(module.file.path)[0].removesuffix("/__init__")
        roots = [f for f in folders_above(path) if not project.has_file(f"{f}/__init__.py")]
        # Of folders without `__init__.py`, those that other imports start with are packages too.
        tops = {example.partition(".")[0] for example in examples}
        absolute = [path.removeprefix(f"{root}/").replace("/", ".") for root in roots]
        yield from sorted(absolute, key=lambda name: name.partition(".")[0] not in tops)
        steps = relpath(f"/{path}", f"/{dirname(importer)}").split("/")
        if "" in tops or project.has_file(f"{dirname(importer)}/__init__.py"):
            names = [step for step in steps if step.strip(".")]
            yield "." * (1 + steps.count("..")) + ".".join(names)

    def statement(self, new: Import, others: Sequence[Import], text: str) -> str:
        if new.member:
            return f"from {new.module} import {new.item}"
        is_plain = new.module.partition(".")[0] == new.name
        return f"import {new.module}" + ("" if is_plain else f" as {new.name}")

    def merged(self, old: Import, new: Import) -> str | None:
        listed = re.match(r"from \S+ import (?:\((?s:(.*))\)|([\w, ]*\w)(?=\s*(?:#|$)))", old.text)
        if not (listed and new.member and old.module == new.module):
            return None
        return with_item(old.text, *listed.span(listed.lastindex or 0), new.item)

    def group_of(self, each: Import) -> int:
        if each.module == "__future__":
            return 0
        if each.module.startswith(".") or each.is_own:
            return 4 if each.module.startswith(".") else 3
        return 1 if each.module.partition(".")[0] in sys.stdlib_module_names else 2

    def sort_keys(self, each: Import) -> Sequence[Any]:
        name = each.module.lstrip(".")
        key = len(name) - len(each.module), name.casefold(), each.member.casefold()
        return (bool(each.member), key), key

    def form_of(self, specifier: str) -> object:
        return specifier.startswith(".")

    def standard_modules(self, name: str) -> Sequence[str]:
        return [name] if name in sys.stdlib_module_names and not name.startswith("_") else []

    def refined(self, found: Import, chains: Sequence[str]) -> Import | None:
        """`import a.b` binds `a`, and is right only where `a.b` is used."""
        if found.member or found.module != found.name:
            return found
        dotted = re.search(rf"import ({found.name}\.[\w.]+)", found.text)
        matches = (_SUBMODULES.match(chain) for chain in chains)
        if needed := next((match[0] for match in matches if match), None):
            return replace(found, module=needed)
        if dotted and any(f"{chain}.".startswith(f"{dotted[1]}.") for chain in chains):
            return replace(found, module=dotted[1])
        return None if dotted and found.name not in sys.stdlib_module_names else found

    def is_exported(self, definition: Definition) -> bool:
        return not definition.file.path.endswith(("conftest.py", "setup.py"))
