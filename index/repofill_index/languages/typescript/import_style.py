"""How TypeScript and JavaScript write their imports."""

import re
from collections.abc import Callable, Iterator, Sequence
from posixpath import dirname, relpath, splitext
from typing import Any

from repofill_index.languages.facts import DEFAULT_EXPORT, Definition
from repofill_index.languages.import_style import Import, ImportStyle, with_item
from repofill_index.languages.locating import ImportContext, folders_above, table_in
from repofill_index.languages.typescript.imports import SUFFIXES
from repofill_index.languages.typescript.packages import (
    manifest_in,
    package_around,
    split_package,
)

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
_COMMENTS = r"(?:(?:(?://.*\n)++|/\*(?s:.*?)\*/[ \t]*\n)\n+|#!.*\n|///.*\n|// *@ts-.*\n)*"


class TypeScriptImports(ImportStyle):
    builtins = frozenset(_GLOBALS.split())
    header = re.compile(rf"{_COMMENTS}(?:\s*[\"']use [\w ]+[\"'];?\n)*")
    separates_groups = False

    def specifiers(
        self, module: Definition, importer: str, project: ImportContext, examples: Sequence[str]
    ) -> Iterator[str]:
        path = module.file.path
        stem, suffix = splitext(path)
        stem = stem.removesuffix(".d")
        compiled = re.sub("ts(?=x?$)", "js", suffix).replace("jsx", "js")
        is_component = suffix in (".vue", ".svelte")
        # These are never found without their suffix.
        is_spelled = is_component or suffix in (".cjs", ".mjs")
        ends = [path] if is_spelled else [stem.removesuffix("/index"), stem + compiled, path]
        # Node finds no ES module without its suffix.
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
        return not (is_package and manifests) or any(
            name in t or f"@types/{name}" in t for t in tables
        )

    def may_name(
        self,
        specifier: str,
        importer: str,
        project: ImportContext,
        named: Callable[[str], Definition | None],
    ) -> bool:
        """Another package of a workspace is reached by its name."""
        module = named(specifier) if self.is_relative(specifier) else None
        return module is None or not self.package_of(module, importer, project)

    def statement(self, new: Import, others: Sequence[Import], text: str) -> str:
        models = [each.text for each in (*others, new) if each.text] or [text]
        model = models[0].strip()
        quote = found[0] if (found := _QUOTE.search(model)) else '"'
        end = ";" if re.search(r"(?m);\s*(?://.*)?$", model) or not model else ""
        listed = next((each for each in models if re.search(r"\{ ?\w", each)), "{ ")
        pad = " " if re.search(r"\{ ", listed) or "\n" in listed else ""
        source = f"{quote}{_as_others(new.module, others)}{quote}"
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
        marks_types = any(re.search(r"\btype [{\w]", each) for each in models)
        return f"import {'type ' * (new.is_type and marks_types)}{target} from {source}{end}"

    def merged(self, old: Import, new: Import) -> str | None:
        if old.module != new.module or new.member in ("", DEFAULT_EXPORT):
            return None
        is_type_only, item = old.text.lstrip().startswith("import type "), new.item
        if is_type_only and not new.is_type:
            return None
        if new.is_type and not is_type_only and re.search(r"\btype [{\w]", new.text + old.text):
            if not re.search(r"[{,]\s*type \w", new.text + old.text):
                return None
            item = f"type {item}"
        if listed := re.match(r"\s*(?:import|const|let|var)\b[^\"'{=]*\{([^}]*)\}", old.text):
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

    def form_of(self, specifier: str) -> object:
        suffix = splitext(specifier)[1]
        return specifier.startswith("."), suffix[-2:] if suffix in SUFFIXES else ""

    def is_exported(self, definition: Definition) -> bool:
        """In a file without `export`, names are private unless CommonJS passes them on."""
        source, name = definition.file.source, re.escape(definition.name.encode())
        if re.search(rb"(?m)^export\b", source):
            return not definition.is_private and not definition.file.path.endswith(".d.ts")
        return bool(re.search(rb"exports(?:\.|\s*=\s*\{[^}]*\b)%s\b" % name, source))


def _as_others(module: str, others: Sequence[Import]) -> str:
    """One of Node's own has `node:` where the file's others do."""
    known = [e.module for e in others if e.module.removeprefix("node:") in _NODE_MODULES]
    if known and (name := module.removeprefix("node:")) in _NODE_MODULES:
        return "node:" * known[0].startswith("node:") + name
    return module
