"""How Go writes its imports."""

import re
from collections.abc import Iterator, Sequence
from posixpath import basename

from repofill_index.languages.facts import Definition
from repofill_index.languages.go.imports import modules_near, package_name
from repofill_index.languages.import_style import Import, ImportStyle
from repofill_index.languages.locating import ImportContext

_PACKAGES = """
    bufio bytes cmp compress/gzip context crypto/rand crypto/sha256 crypto/tls database/sql
    encoding/base64 encoding/binary encoding/csv encoding/hex encoding/json encoding/xml errors flag
    fmt html/template io io/fs log log/slog maps math math/big math/bits math/rand mime net net/http
    net/http/httptest net/url os os/exec os/signal path path/filepath reflect regexp runtime slices
    sort strconv strings sync sync/atomic syscall testing text/template time unicode unicode/utf8
    unsafe
"""


class GoImports(ImportStyle):
    builtins = frozenset()
    header = re.compile(r"(?s:.*?)^package \w+.*\n", re.MULTILINE)
    imports_modules_alone = True

    def specifiers(
        self, module: Definition, importer: str, project: ImportContext, examples: Sequence[str]
    ) -> Iterator[str]:
        package = f"/{module.namespace}/".replace("//", "/")
        for folder, declared in modules_near(f"{module.namespace}/a.go", project).items():
            if package.startswith(start := f"/{folder}/".replace("//", "/")):
                yield f"{declared.path}/{package.removeprefix(start)}".rstrip("/")

    def statement(self, new: Import, others: Sequence[Import], text: str) -> str:
        is_listed = others and not others[0].text.startswith("import")
        has_alias = new.name != package_name(new.module) or f'{new.name} "' in new.text
        return f'{"" if is_listed else "import "}{f"{new.name} " * has_alias}"{new.module}"'

    def merged(self, old: Import, new: Import) -> str | None:
        """A lone import becomes a list."""
        lone = re.fullmatch(r'import ((?:\w+ )?"[^"]+")', old.text)
        if lone is None or old.module == "C":
            return None
        specs = {old: lone[1], new: self.statement(new, (), "").removeprefix("import ")}
        ordered = sorted(specs, key=lambda each: (self.group_of(each), each.module))
        gap = "\n" * (1 + (self.group_of(old) != self.group_of(new)))
        return "import (\n" + gap.join(f"\t{specs[each]}" for each in ordered) + "\n)"

    def group_of(self, each: Import) -> int:
        return 2 if each.is_own else int("." in each.module.partition("/")[0])

    def standard_modules(self, name: str) -> Sequence[str]:
        return [path for path in _PACKAGES.split() if basename(path) == name]
