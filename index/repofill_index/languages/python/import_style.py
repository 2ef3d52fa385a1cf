"""How Python writes its imports."""

import abc
import builtins
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from posixpath import commonpath, dirname, join, relpath, splitext
from types import MappingProxyType
from typing import Any

from tree_sitter import Node

from repofill_index.languages.facts import Definition, FileFacts
from repofill_index.languages.import_lists import with_item, without_item
from repofill_index.languages.import_style import Import, ImportStyle, Load, table_of
from repofill_index.languages.locating import ImportContext, folders_above
from repofill_index.languages.nodes import parts, text_of
from repofill_index.languages.python import loading
from repofill_index.languages.python.setup_code import required_setup

_STANDARD = """
    typing Annotated Any ClassVar Final Generic Literal NamedTuple NoReturn Optional Protocol
    typing TYPE_CHECKING TypeAlias TypedDict TypeVar Union cast overload
    abc ABC ABCMeta abstractmethod
    collections Counter OrderedDict defaultdict deque namedtuple
    collections.abc AsyncGenerator AsyncIterator Awaitable Callable Iterable Iterator Mapping
    collections.abc MutableMapping Sequence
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
    urllib.parse parse_qs parse_qsl quote_plus unquote urlencode urljoin urlparse urlsplit
    uuid UUID uuid4
"""
# Comments that must stay at the top: a shebang, the encoding, and tools' settings for the whole
# file.
_FILE_COMMENT = re.compile(
    r"#!|#.*coding[:=]|# *(?:type: *ignore|(?:flake8|ruff|mypy|pyright|isort|cython):)"
    r"|# *pylint: *(?!disable-next)|# ///$"
)
# How many files of a folder without `__init__.py` are read to tell whether it is a package.
_MAX_NEIGHBOURS = 20
_LISTED = re.compile(r"\s*(?:from \S+ )?import (?:\((?s:(.*))\)|([\w., ]*\w)(?=\s*(?:#|$)))")


class PythonImports(ImportStyle):
    builtins = frozenset({*dir(builtins), "self", "cls", "_"})
    standard = table_of(_STANDARD)
    # The stub of `abc` is never read, so list its members to tell it from `collections.abc`.
    standard_members = MappingProxyType({"abc": frozenset(dir(abc))})
    required_setup = staticmethod(required_setup)
    loaded_by = staticmethod(loading.loaded_by)

    def must_come_first(self, node: Node) -> bool:
        if node.type == "comment":
            return bool(_FILE_COMMENT.match(text_of(node)))
        while node.type in ("expression_statement", "parenthesized_expression") and parts(node):
            node = parts(node)[0]
        return node.type in ("future_import_statement", "string", "concatenated_string")

    def loads(self, root: Node, source: bytes) -> Iterator[Load]:
        return loading.loads(root)

    def started_before(self, path: str, project: ImportContext) -> Sequence[str]:
        return [each for each in loading.packages_around(path, project) if each != path]

    def is_evaluated(self, use: Node, file: FileFacts) -> bool:
        return not file.path.endswith(".pyi") and loading.is_evaluated(use, file.source)

    def without(self, old: Import) -> str:
        listed = _LISTED.match(old.text)
        if listed is None:
            return old.text
        name = old.name if old.member or f" as {old.name}" in old.text else old.module
        return without_item(old.text, *listed.span(listed.lastindex or 0), name)

    def other_specifiers(self, text: str) -> list[str]:
        return re.findall(r"(?m)^\s*(?:from|import) ([\w.]+)", text)

    def is_needed_unnamed(self, name: str, path: str, last_use: str) -> bool:
        """A package's imports are its exports."""
        return path.rpartition("/")[2].startswith("__init__.")

    def passes_on(self, name: str, path: str, other_path: str, other_text: str) -> bool:
        module = re.escape(splitext(path)[0].rpartition("/")[2])
        imported = rf" import (?:\*|(?:\([^)]*|.*)\b{name}\b)"
        return bool(re.search(rf"\b{module}(?:{imported}|\.{name}\b)", other_text))

    def removed_with(self, statement: Node) -> Node | None:
        """Also removes the `if` around the statement, where its block would become empty."""
        block = statement.parent
        if block is None or block.parent is None or len(parts(block)) > 1:
            return statement
        is_alone = block.parent.type == "if_statement" and parts(block.parent)[-1] == block
        return self.removed_with(block.parent) if is_alone else None

    def may_change_specifier(self, found: Import) -> bool:
        return bool(found.member)

    def may_use(self, specifier: str, importer: str, project: ImportContext) -> bool:
        """Allows `_typeshed` only in stubs, since it doesn't exist at run time."""
        return not specifier.startswith("_typeshed") or importer.endswith(".pyi")

    def specifiers(
        self, module: Definition, importer: str, project: ImportContext, examples: Sequence[str]
    ) -> Iterator[str]:
        path = splitext(module.file.path)[0].removesuffix("/__init__")
        roots = [f for f in folders_above(path) if not project.has_file(f"{f}/__init__.py")]
        # A folder without `__init__.py` counts as a package if other imports start with its name.
        tops = {example.partition(".")[0] for example in examples}
        absolute = [path.removeprefix(f"{root}/").replace("/", ".") for root in roots]
        yield from sorted(absolute, key=lambda name: name.partition(".")[0] not in tops)
        steps = relpath(f"/{path}", f"/{dirname(importer)}").split("/")
        if _share_a_package(path, importer, project):
            names = [step for step in steps if step.strip(".")]
            yield "." * (1 + steps.count("..")) + ".".join(names)

    def statement(self, new: Import, others: Sequence[Import], text: str) -> str:
        if new.member:
            return f"from {new.module} import {new.item}"
        is_plain = new.module.partition(".")[0] == new.name
        return f"import {new.module}" + ("" if is_plain else f" as {new.name}")

    def merged(self, old: Import, new: Import) -> str | None:
        listed = _LISTED.match(old.text)
        if not (listed and old.member and new.member and old.module == new.module):
            return None
        return with_item(old.text, *listed.span(listed.lastindex or 0), new.item)

    def group_of(self, each: Import) -> int:
        if each.module.startswith(".") or each.is_own:
            return 4 if each.module.startswith(".") else 3
        return 1 if each.module.partition(".")[0] in sys.stdlib_module_names else 2

    def sort_keys(self, each: Import) -> Sequence[Any]:
        name = each.module.lstrip(".")
        key = len(name) - len(each.module), name.casefold(), each.member.casefold()
        return (bool(each.member), key), key

    def canonical(self, specifier: str) -> str:
        return "typing" if specifier == "collections.abc" else specifier

    def form_of(self, specifier: str) -> object:
        return specifier.startswith(".")

    def standard_modules(self, name: str) -> Sequence[str]:
        return [name] if name in sys.stdlib_module_names and not name.startswith("_") else []

    def refined(self, found: Import, chains: Sequence[str]) -> Import | None:
        """Keeps `import a.b`, which binds `a`, only if this file uses `a.b`."""
        if found.member or found.module != found.name:
            return found
        dotted = re.search(rf"import ({found.name}\.[\w.]+)", found.text)
        if dotted and any(f"{chain}.".startswith(f"{dotted[1]}.") for chain in chains):
            return replace(found, module=dotted[1])
        return None if dotted and found.name not in sys.stdlib_module_names else found

    def is_exported(self, definition: Definition) -> bool:
        return not definition.file.path.endswith(("conftest.py", "setup.py"))


def _share_a_package(module: str, importer: str, project: ImportContext) -> bool:
    """Whether a relative import can work: it fails in a script, and above the top package."""
    folder = dirname(importer)
    shared = commonpath([module, folder]) if folder else ""
    if loading.packages_around(join(shared, "a.py"), project):
        return True
    names = sorted(name for name in project.folder_entries(folder) if name.endswith(".py"))
    neighbours = (join(folder, name) for name in names[:_MAX_NEIGHBOURS])
    levels = max((project.config(each, _most_dots) or 0 for each in neighbours), default=0)
    return bool(shared) and folder.removeprefix(shared).count("/") < levels


def _most_dots(text: str) -> int:
    return max(map(len, re.findall(r"(?m)^from (\.+)", text)), default=0)
