"""How TypeScript and JavaScript write their imports."""

import re
from collections.abc import Iterable, Iterator, Sequence
from posixpath import dirname, join, normpath, relpath, splitext
from typing import Any

from tree_sitter import Node

from repofill_index.languages.facts import DEFAULT_EXPORT, Definition, FileFacts
from repofill_index.languages.import_lists import with_item, without_item
from repofill_index.languages.import_style import (
    Import,
    ImportStyle,
    Load,
    Loaded,
    ModuleOf,
    TreeOf,
)
from repofill_index.languages.locating import ImportContext, folders_above, is_installed, table_in
from repofill_index.languages.nodes import child_of_type, text_of
from repofill_index.languages.typescript import loading
from repofill_index.languages.typescript.imports import SUFFIXES, locate
from repofill_index.languages.typescript.packages import manifest_in, package_around, split_package
from repofill_index.languages.typescript.tsconfig import keeps_imports

_GLOBALS = """
    AbortController AbortSignal Array ArrayBuffer Attr Audio Awaited BigInt Blob Boolean Buffer
    Comment CustomEvent DataView Date Document DOMException Element Error Event EventTarget Exclude
    Extract File FileReader FormData Function Headers Image Infinity Intl Iterable Iterator JSON JSX
    Location Map Math MouseEvent NaN Node NodeJS NonNullable Notification Number Object Omit Option
    Parameters Partial Pick Promise Proxy Range RangeError Readonly ReadableStream Record Reflect
    RegExp Request Required Response ReturnType Selection Set Storage String Symbol Text TextDecoder
    TextEncoder TypeError URL URLSearchParams Uint8Array WeakMap WeakSet WebSocket Window Worker
    __dirname __filename alert arguments atob btoa clearInterval clearTimeout close confirm console
    crypto defineEmits defineExpose defineProps document event exports fetch global globalThis
    history isNaN localStorage location module name navigator open parent parseFloat parseInt
    performance process require self setInterval setTimeout status top undefined window
"""
_NODE_MODULES = frozenset(
    """assert buffer child_process crypto events fs http https module net os path process readline
    stream url util vm zlib""".split()  # noqa: SIM905
)
_QUOTE = re.compile("[\"']")
# Comments that tools read only above a file's first statement.
_FILE_COMMENT = re.compile(
    r"^///\s*<|^/\*!|^/\*\s*(?:eslint|global)\b(?!.*-line)"
    r"|@(?:ts-nocheck|ts-check|flow|jsx\w*|\w+-environment|license|file\w*|format|refresh)\b"
)
_NEXT_LINE_COMMENT = re.compile(r"next-line|@ts-expect-error|-ignore\b")
_LISTED = re.compile(r"\s*(?:import|const|let|var)\b[^\"'{=]*\{([^}]*)\}")
_TYPE_IMPORT = re.compile(r"(\s*import) type\b(?! from\b)")


class TypeScriptImports(ImportStyle):
    builtins = frozenset(_GLOBALS.split())
    separates_groups = False
    erases_types = has_live_bindings = True
    loads = staticmethod(loading.loads)
    must_mark_types = staticmethod(keeps_imports)

    def must_come_first(self, node: Node) -> bool:
        if node.type == "comment":
            return bool(_FILE_COMMENT.search(text_of(node)))
        is_directive = node.type == "expression_statement" and child_of_type(node, "string")
        return bool(is_directive) or node.type == "hash_bang_line"

    def belongs_to_next(self, node: Node) -> bool:
        return node.type == "comment" and bool(_NEXT_LINE_COMMENT.search(text_of(node)))

    def required_setup(
        self, new: Import, statements: Sequence[Node], use: int, tree_of: TreeOf
    ) -> Iterable[Node]:
        return () if new.is_type else loading.setup_statements(statements, use)

    def loaded_by(self, load: Load, importer: str, project: ImportContext) -> Iterator[Loaded]:
        path = locate(load.specifier, importer, project)
        if path and not is_installed(path) and not path.endswith(".d.ts"):
            yield Loaded(path, load.members)

    def is_evaluated(self, use: Node, file: FileFacts) -> bool:
        return file.path.endswith(("js", "jsx")) or loading.is_evaluated(use)

    def is_only_a_type(self, definition: Definition) -> bool:
        """Whether every definition of this name is a type. A value may share a type's name."""
        same_name = definition.parent.named(definition.name) if definition.parent else []
        heads = (each.head for each in same_name or [definition])
        return all(re.match(r"(?:declare )?(?:interface|type) ", head) for head in heads)

    def is_marked_as_type(self, found: Import) -> bool:
        return bool(re.search(rf"import type |\btype {re.escape(found.member)}\b", found.text))

    def as_value(self, old: Import) -> str | None:
        """Removes `type` from this name's import, and keeps it on the statement's other names."""
        text, listed = old.text, _LISTED.match(old.text)
        if _TYPE_IMPORT.match(text) and listed:
            marked = re.sub(r"(?m)((?:^|,)\s*)(?=[\w$])", r"\1type ", listed[1])
            text = text[: listed.start(1)] + marked + text[listed.end(1) :]
        item = re.compile(rf"\btype (?={re.escape(old.item)}\s*(?:[,}}]|/[/*]))")
        return item.sub("", _TYPE_IMPORT.sub(r"\1", text, 1), 1)

    def without(self, old: Import) -> str:
        listed = _LISTED.match(old.text)
        if default := re.match(rf"\s*import ({re.escape(old.name)}, *)", old.text):
            return old.text[: default.start(1)] + old.text[default.end(1) :]
        rest = without_item(old.text, *listed.span(1), old.name) if listed else ""
        has_default = "," in old.text[: listed.start(1) if listed else old.text.find("*") + 1]
        others = r",\s*(?:\{[^}]*\}|\* as [\w$]+)"
        return re.sub(others, "", old.text, count=1) if has_default and not rest else rest

    def other_specifiers(self, text: str) -> list[str]:
        return re.findall(r"""\b(?:from |import ?\(?|require\()['"]([^'"\n]+)['"]""", text)

    def is_needed_unnamed(self, name: str, path: str, last_use: str) -> bool:
        """JSX may be compiled to calls of these."""
        return name in ("React", "h", "jsx", "Fragment") and not path.endswith(".ts")

    def specifiers(
        self, module: Definition, importer: str, project: ImportContext, examples: Sequence[str]
    ) -> Iterator[str]:
        path = module.file.path
        stem, suffix = splitext(path)
        stem = stem.removesuffix(".d")
        compiled = re.sub("ts(?=x?$)", "js", suffix).replace("jsx", "js")
        is_component = suffix in (".vue", ".svelte")
        # Components and `.cjs` and `.mjs` files can't be imported without their suffix.
        is_spelled = is_component or suffix in (".cjs", ".mjs")
        ends = [path] if is_spelled else [stem.removesuffix("/index"), stem + compiled, path]
        # Node needs the suffix in every import of an ES module.
        ends = ends[1:] if importer.endswith((".mjs", ".mts")) and not is_spelled else ends
        for target in dict.fromkeys(ends):
            relative = relpath(f"/{target}", f"/{dirname(importer)}")
            yield relative if re.match(r"\.\.?(?:/|$)", relative) else f"./{relative}"
        aliases = {each.partition("/")[0] for each in examples if "/" in each.lstrip("./")}
        for names in (target.rpartition("src/")[2].split("/") for target in dict.fromkeys(ends)):
            for alias in sorted(aliases - {".", ".."}):
                yield from ("/".join([alias, *names[skip:]]) for skip in range(len(names)))

    def package_of(self, module: Definition, importer: str, project: ImportContext) -> str:
        folder = package_around(module.file.path, project)
        is_other = not importer.startswith(f"{folder}/".lstrip("/"))
        return str(manifest_in(folder, project).get("name", "")) if is_other else ""

    def may_use(self, specifier: str, importer: str, project: ImportContext) -> bool:
        name = split_package(specifier)[0]
        manifests = list(filter(None, (manifest_in(f, project) for f in folders_above(importer))))
        tables = (table_in(each, key) for each in manifests for key in each if "ependencies" in key)
        is_package = re.fullmatch(r"(?:@[\w.-]+/)?\w[\w.-]*", name) and name not in _NODE_MODULES
        is_listed = (name in table or f"@types/{name}" in table for table in tables)
        return not (is_package and manifests) or any(is_listed)

    def may_see(
        self, found: Import, module: Definition | None, importer: str, project: ImportContext
    ) -> bool:
        """Rejects a package's import of itself by name in its own entry file."""
        folder = package_around(importer, project)
        manifest = manifest_in(folder, project)
        entry = normpath(join(folder, str(manifest.get("main", "index.js"))))
        return (found.module, importer) != (manifest.get("name"), entry)

    def may_name(
        self, specifier: str, importer: str, project: ImportContext, named: ModuleOf
    ) -> bool:
        """Rejects a relative path into another package, which has to be imported by its name."""
        module = named(specifier) if self.is_relative(specifier) else None
        return module is None or not self.package_of(module, importer, project)

    def statement(self, new: Import, others: Sequence[Import], text: str) -> str:
        models = [each.text for each in (*others, new) if each.text] or [text]
        model = models[0].strip()
        quote = found[0] if (found := _QUOTE.search(model)) else '"'
        end = ";" if re.search(r"(?m);\s*(?://.*)?$", model) or not model else ""
        listed = next((each for each in models if re.search(r"\{ ?\w", each)), "{ ")
        pad = " " if re.search(r"\{ ", listed) or "\n" in listed else ""
        source = f"{quote}{_with_matching_prefix(new.module, others)}{quote}"
        is_required = "require(" in model or (not others and "module.exports" in text)
        if is_required:
            item = new.name if new.name == new.member else f"{new.member}: {new.name}"
            target = f"{{{pad}{item}{pad}}}" if new.member not in ("", DEFAULT_EXPORT) else new.name
            keyword = "var" if model.startswith("var ") else "const"
            return f"{keyword} {target} = require({source}){end}"
        if new.member:
            target = new.name if new.member == DEFAULT_EXPORT else f"{{{pad}{new.item}{pad}}}"
        else:
            target = new.name if "require(" in new.text else f"* as {new.name}"
        marks_types = new.must_be_marked or any(re.search(r"\btype [{\w]", each) for each in models)
        return f"import {'type ' * (new.is_type and marks_types)}{target} from {source}{end}"

    def merged(self, old: Import, new: Import) -> str | None:
        if old.module != new.module or new.member in ("", DEFAULT_EXPORT):
            return None
        is_type_only, item = old.text.lstrip().startswith("import type "), new.item
        if is_type_only and not new.is_type:
            return None
        marks_types = new.must_be_marked or re.search(r"\btype [{\w]", new.text + old.text)
        if new.is_type and not is_type_only and marks_types:
            if not re.search(r"[{,]\s*type \w", new.text + old.text):
                return None
            item = f"type {item}"
        if listed := _LISTED.match(old.text):
            item = item.replace(" as ", ": ") if "require(" in old.text else item
            return with_item(old.text, *listed.span(1), item)
        default = re.match(r"\s*import [\w$]+(?= from)", old.text)
        return default and f"{default[0]}, {{ {item} }}{old.text[default.end() :]}"

    def group_of(self, each: Import) -> int:
        if each.module.startswith("."):
            return 3
        return 2 if each.is_own else int(not each.module.startswith("node:"))

    def sort_keys(self, each: Import) -> Sequence[Any]:
        name = each.module.lstrip("./")
        return (len(name) - len(each.module), name.casefold()), each.name.casefold()

    def canonical(self, specifier: str) -> str:
        return specifier.removeprefix("node:")

    def form_of(self, specifier: str) -> object:
        suffix = splitext(specifier)[1]
        return specifier.startswith("."), suffix[-2:] if suffix in SUFFIXES else ""

    def is_exported(self, definition: Definition) -> bool:
        """Whether a name is exported, by `export` or, in a file without any, by CommonJS."""
        source, name = definition.file.source, re.escape(definition.name.encode())
        if re.search(rb"(?m)^export\b", source):
            return not definition.is_private and not definition.file.path.endswith(".d.ts")
        return bool(re.search(rb"exports(?:\.|\s*=\s*\{[^}]*\b)%s\b" % name, source))


def _with_matching_prefix(module: str, others: Sequence[Import]) -> str:
    """Adds or removes `node:` on one of Node's modules, to match the file's other imports."""
    known = [e.module for e in others if e.module.removeprefix("node:") in _NODE_MODULES]
    if known and (name := module.removeprefix("node:")) in _NODE_MODULES:
        return "node:" * known[0].startswith("node:") + name
    return module
