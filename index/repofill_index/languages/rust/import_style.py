"""How Rust writes its `use` declarations."""

import re
from collections.abc import Iterator, Sequence
from posixpath import dirname, relpath
from typing import Any

from tree_sitter import Node

from repofill_index.languages.expressions import Expression, Imported, Name, dotted
from repofill_index.languages.facts import Definition, Form, Inline
from repofill_index.languages.import_lists import with_item, without_item
from repofill_index.languages.import_style import Import, ImportStyle, ModuleOf, table_of
from repofill_index.languages.locating import ImportContext
from repofill_index.languages.nodes import ancestors
from repofill_index.languages.rust.cargo import STANDARD_CRATES, crate_name, depends_on
from repofill_index.languages.rust.imports import own_root

_PRELUDE = """
    AsMut AsRef Box Clone Copy Debug Default Drop Eq Err Extend Fn FnMut FnOnce From FromIterator
    Hash Into IntoIterator Iterator None Ok Option Ord PartialEq PartialOrd Result Self Send Sized
    Some String Sync ToOwned ToString TryFrom TryInto Vec alloc assert assert_eq bool char core
    crate drop eprintln f32 f64 format i16 i32 i64 i8 isize matches panic println self std str super
    u16 u32 u64 u8 usize vec write writeln
"""
_STANDARD = """
    std::borrow Cow
    std::cell Cell RefCell
    std::collections BTreeMap BTreeSet BinaryHeap HashMap HashSet VecDeque
    std::ffi CStr CString OsStr OsString
    std::io BufReader BufWriter
    std::marker PhantomData
    std::ops Deref DerefMut
    std::path Path PathBuf
    std::rc Rc
    std::str FromStr
    std::sync Arc LazyLock Mutex OnceLock RwLock
    std::sync::atomic AtomicBool AtomicU64 AtomicUsize
    std::time Duration Instant SystemTime
"""
_OWN = ("crate", "self", "super")


class RustImports(ImportStyle):
    builtins = frozenset(_PRELUDE.split())
    standard = table_of(_STANDARD)
    separator = "::"

    def must_come_first(self, node: Node) -> bool:
        is_inner_doc = node.child_by_field_name("inner") is not None
        return is_inner_doc or node.type in ("inner_attribute_item", "shebang")

    def belongs_to_next(self, node: Node) -> bool:
        return node.type == "attribute_item" or node.child_by_field_name("outer") is not None

    def specifiers(
        self, module: Definition, importer: str, project: ImportContext, examples: Sequence[str]
    ) -> Iterator[str]:
        inner: list[str] = []
        while module.parent:
            inner, module = [module.name, *inner], module.parent
        path, root = module.file.path, own_root(module.file.path, project)
        outer = relpath(f"/{path}", f"/{dirname(root)}").removesuffix(".rs").removesuffix("/mod")
        names = [*(outer.split("/") if path != root else ()), *inner]
        is_own = root == own_root(importer, project)
        yield "::".join(["crate" if is_own else crate_name(path, project), *names])
        for start in range(len(names) + 1) if is_own else ():
            yield "::".join(["super", *names[start:]])

    def statement(self, new: Import, others: Sequence[Import], text: str) -> str:
        return f"use {self.separator.join(filter(None, [new.module, _item(new)]))};"

    def merged(self, old: Import, new: Import) -> str | None:
        listed = re.match(r"\s*use ([\w:]+)::\{((?s:.*))\};", old.text)
        if listed and f"{new.module}::".startswith(f"{listed[1]}::") and new.member:
            rest = new.module.removeprefix(listed[1]).lstrip(":")
            if rest and (inner := re.search(rf"[{{,]\s*{rest}::\{{([^{{}}]*)\}}", old.text)):
                return with_item(old.text, *inner.span(1), _item(new))
            if not rest or "::" in listed[2]:
                return with_item(old.text, *listed.span(2), f"{rest}::{_item(new)}".lstrip(":"))
        lone = re.match(rf"(\s*use {re.escape(new.module)}::)(\w+(?: as \w+)?);", old.text)
        if not (lone and new.member):
            return None
        braced = f"{lone[1]}{{{lone[2]}}}{old.text[lone.end(2) :]}"
        return with_item(braced, lone.end(1) + 1, lone.end(2) + 1, _item(new))

    def without(self, old: Import) -> str:
        text = old.text
        found = re.search(rf"\b{old.name}\b(?=\s*[,}};])", text)
        if found is None or (brace := _opening_brace(text, found.start())) < 0:
            return "" if found else text
        end = next(at for at in range(found.end(), len(text)) if _closes(text, brace, at))
        listed = re.sub(rf"[\w:]*::(?={old.name}\b\s*(?:,|$))", "", text[brace + 1 : end])
        rest = without_item(
            f"{text[: brace + 1]}{listed}{text[end:]}", brace + 1, brace + 1 + len(listed), old.name
        )
        # An inner list that would become empty is left to the user, and rustfmt unwraps `{a}`.
        if not rest:
            return "" if text.count("{") == 1 else text
        return re.sub(r"\{\s*((?!self\b)[\w:]+(?: as \w+)?),?\s*\}", r"\1", rest)

    def removed_with(self, statement: Node) -> Node | None:
        """Leaves a declaration under an attribute, which would then apply to the next one."""
        around = (each for each in (statement, *ancestors(statement)))
        whole = next((each for each in around if each.type == "use_declaration"), None)
        above = whole and whole.prev_named_sibling
        return None if above and self.belongs_to_next(above) else whole

    def is_needed_unnamed(self, name: str, path: str, last_use: str) -> bool:
        """A trait has to be in scope for its methods, so one that was used as a trait stays."""
        as_trait = rf"\b(?:impl(?:<.*>)?|dyn|as|[A-Z]\w*:|\+) +{name}\b|derive\(|\b{name}::from_\w+"
        return bool(re.search(as_trait, last_use))

    def passes_on(self, name: str, path: str, other_path: str, other_text: str) -> bool:
        """A module's imports are visible in the modules inside it."""
        is_inside = f"/{other_path}".startswith(_module_folder(path))
        return is_inside and bool(
            re.search(rf"\b(?:super|crate)::(?:\*|(?:\{{[^;]*)?\b{name}\b)", other_text)
        )

    def group_of(self, each: Import) -> int:
        top = each.module.partition("::")[0]
        return 0 if top in STANDARD_CRATES else 2 if top in _OWN else 1

    def sort_keys(self, each: Import) -> Sequence[Any]:
        return ([(name[:1].isupper(), name) for name in [*each.module.split("::"), each.member]],)

    def form_of(self, specifier: str) -> object:
        top = specifier.partition("::")[0]
        return top if top in _OWN else ""

    def is_relative(self, specifier: str) -> bool:
        return specifier.partition("::")[0] in _OWN

    def may_use(self, specifier: str, importer: str, project: ImportContext) -> bool:
        top = specifier.partition("::")[0]
        return top in (*STANDARD_CRATES, *_OWN) or depends_on(top, importer, project)

    def may_name(
        self, specifier: str, importer: str, project: ImportContext, named: ModuleOf
    ) -> bool:
        """Applies Rust's rule that a module without `pub` is seen only inside its parent."""
        names, is_own = specifier.split("::"), self.is_relative(specifier)
        for end in range(1, len(names)):
            outer = named("::".join(names[:end]))
            for inner in outer.named(names[end])[:1] if outer and names[end] != "super" else ():
                is_public = inner.file.source.startswith(b"pub" if is_own else b"pub ", inner.start)
                is_inside = _module_folder(importer).startswith(_module_folder(inner.file.path))
                if not (is_public or (is_own and is_inside)):
                    return False
        return True

    def module_named(self, specifier: str, scope: Definition) -> Expression:
        top, *rest = specifier.split("::")
        outer = scope.parent.enclosing((Form.MODULE,)) if scope.parent else None
        if top == "self" or (top == "super" and outer):
            return dotted(Inline(outer if top == "super" and outer else scope), rest)
        return dotted(Imported(top) if top in _OWN else Name(top), rest)

    def declares_module(self, imported: Definition) -> bool:
        return imported.head.startswith("mod ")

    def is_exported(self, definition: Definition) -> bool:
        return definition.file.source.startswith((b"pub", b"mod "), definition.start)


def _opening_brace(text: str, offset: int) -> int:
    """The offset of the innermost brace that is open at an offset, or -1."""
    opened = [-1]
    for at, character in enumerate(text[:offset]):
        opened = [*opened, at] if character == "{" else opened[:-1] if character == "}" else opened
    return opened[-1]


def _closes(text: str, brace: int, offset: int) -> bool:
    return text[offset] == "}" and _opening_brace(text, offset) == brace


def _module_folder(path: str) -> str:
    """The folder of a file's child modules, with a slash at each end."""
    return re.sub(r"(?:/(?:lib|main|mod))?\.rs$", "/", f"/{path}")


def _item(new: Import) -> str:
    alias = "" if new.name == (new.member or new.module) else f" as {new.name}"
    return new.member + alias
