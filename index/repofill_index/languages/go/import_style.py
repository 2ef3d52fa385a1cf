"""How Go writes its imports."""

import re
from collections.abc import Iterator, Sequence
from posixpath import dirname, join

from tree_sitter import Node

from repofill_index.languages.facts import Definition
from repofill_index.languages.go import standard
from repofill_index.languages.go.imports import import_paths, is_required, locate, package_name
from repofill_index.languages.import_style import Import, ImportStyle, Load, Loaded, ModuleOf
from repofill_index.languages.locating import ImportContext, is_installed
from repofill_index.languages.nodes import ancestors, child_of_type, descendants, first, text_of

_INTERNAL = re.compile(r"(.*/)internal/")
_PACKAGE_CLAUSE = re.compile(r"(?m)^package (\w+)")


class GoImports(ImportStyle):
    # cgo's `import "C"` works only right below its C code, so it is never added or merged.
    builtins = fixed_modules = frozenset({"C"})
    standard_members = standard.MEMBERS
    imports_modules_alone = nests_statements = True

    def must_come_first(self, node: Node) -> bool:
        is_cgo = node.type == "import_declaration" and text_of(first(node)) == '"C"'
        return is_cgo or node.type == "package_clause"

    def loads(self, root: Node, source: bytes) -> Iterator[Load]:
        """A file's imports. Empty for programs and external tests, since nothing imports those."""
        if _is_importable(text_of(first(child_of_type(root, "package_clause")))):
            for node in descendants(root, lambda outer: outer == root or "import" in outer.type):
                if node.type == "import_spec":
                    yield Load(text_of(node.child_by_field_name("path"))[1:-1])

    def loaded_by(self, load: Load, importer: str, project: ImportContext) -> Iterator[Loaded]:
        package = locate(load.specifier, importer, project)
        if package and not is_installed(package.name):
            yield Loaded(package)
            yield from map(Loaded, _files_in(package.name, project, are_tests=False))

    def loaded_for_tests(self, load: Load, importer: str, project: ImportContext) -> list[str]:
        """The imported package's own test files, which are compiled into it."""
        package = locate(load.specifier, importer, project)
        if package is None or is_installed(package.name) or importer.endswith("_test.go"):
            return []
        return _files_in(package.name, project, are_tests=True)

    def may_see(
        self, found: Import, module: Definition | None, importer: str, project: ImportContext
    ) -> bool:
        """Applies Go's rule that only code under the parent of `internal` may import from it."""
        if module is None:
            parent = _INTERNAL.match(f"/{found.module}/")
            own = import_paths(dirname(importer), importer, project)
            return not parent or any(f"/{each}/".startswith(parent[1]) for each in own)
        parent = _INTERNAL.match(f"/{module.namespace}/")
        files = _files_in(module.namespace or "", project, are_tests=False)
        declared = (project.config(path, _declared_package) or "" for path in files)
        name = next(filter(_is_importable, declared), None)
        is_named = name == found.name or (name is not None and bool(found.text))
        return is_named and (not parent or f"/{importer}".startswith(parent[1]))

    def specifiers(
        self, module: Definition, importer: str, project: ImportContext, examples: Sequence[str]
    ) -> Iterator[str]:
        return import_paths(module.namespace or "", importer, project)

    def may_use(self, specifier: str, importer: str, project: ImportContext) -> bool:
        return "." not in specifier.partition("/")[0] or is_required(specifier, importer, project)

    def may_name(
        self, specifier: str, importer: str, project: ImportContext, named: ModuleOf
    ) -> bool:
        return is_required(specifier, importer, project)

    def statement(self, new: Import, others: Sequence[Import], text: str) -> str:
        is_listed = others and not others[0].text.startswith("import")
        has_alias = new.name != package_name(new.module) or f'{new.name} "' in new.text
        return f'{"" if is_listed else "import "}{f"{new.name} " * has_alias}"{new.module}"'

    def merged(self, old: Import, new: Import) -> str | None:
        """Turns a single-line import into a group of two."""
        lone = re.fullmatch(r'import ((?:\w+ )?"[^"]+")', old.text)
        if lone is None:
            return None
        specs = {old: lone[1], new: self.statement(new, (), "").removeprefix("import ")}
        ordered = sorted(specs, key=lambda each: (self.group_of(each), each.module))
        gap = "\n" * (1 + (self.group_of(old) != self.group_of(new)))
        return "import (\n" + gap.join(f"\t{specs[each]}" for each in ordered) + "\n)"

    def without(self, old: Import) -> str:
        return "" if old.text.count('"') == 2 else old.text

    def removed_with(self, statement: Node) -> Node | None:
        """Also removes a group that would become empty."""
        around = (each for each in ancestors(statement) if each.type == "import_declaration")
        whole = next(around, None)
        return whole if whole and text_of(whole).count('"') == 2 else statement

    def group_of(self, each: Import) -> int:
        return 2 if each.is_own else int("." in each.module.partition("/")[0])

    def standard_modules(self, name: str) -> Sequence[str]:
        return [path for path in standard.PACKAGES if package_name(path) == name]


def _files_in(folder: str, project: ImportContext, are_tests: bool) -> list[str]:
    names = (name for name in sorted(project.folder_entries(folder)) if name.endswith(".go"))
    return [join(folder, name) for name in names if name.endswith("_test.go") == are_tests]


def _declared_package(text: str) -> str:
    return found[1] if (found := _PACKAGE_CLAUSE.search(text)) else ""


def _is_importable(package: str) -> bool:
    return package not in ("", "main") and not package.endswith("_test")
