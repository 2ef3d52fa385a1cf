"""The edits that keep a project's imports working when its files or folders are renamed."""

import re
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from repofill.rewrite.consequences.subject import Subject
from repofill.rewrite.rename import Rename
from repofill.rewrite.replacement import Replacement, line_head, line_span, line_start, line_tail
from repofill.rewrite.sites import UsageSite, validated
from repofill.rewrite.understand import EditedDeclaration
from repofill.rewrite.usage_search import UsageSearch
from repofill.rewrite.validator import Intent
from repofill_index.api.languages import PACKAGE_FILE_STEMS, code_patterns, detect_language
from repofill_index.api.syntax import (
    Form,
    ParsedText,
    UseKind,
    is_commented_out,
    is_in_string,
    moved,
    word_pattern,
)
from repofill_index.api.view import IndexView

# A rename that concerns more files is refused, since the editor waits for the answer.
MAX_FILES = 400


class TooManyFiles(Exception):
    pass


def edits_for_renames(index: IndexView, renames: Mapping[str, str]) -> dict[str, list[Replacement]]:
    """The replacements in each file, by its old path. `renames` maps old paths to new ones."""
    moving = [path for path in index.paths() if moved(path, renames) != path]
    words = {_module_word(path) for path in renames}
    naming = index.classify_files(sorted(words), next(iter(renames)), _has_imports)
    paths = [path for path in dict.fromkeys([*moving, *naming]) if _has_imports(path, "")]
    if len(paths) > MAX_FILES:
        raise TooManyFiles
    found: dict[str, list[Replacement]] = {}
    for path in paths:
        if file := index.names.parse(path, index.text(path) or ""):
            edits = [
                *_specifier_edits(index, file, renames),
                *_package_edits(file, moving, renames),
            ]
            sites = [UsageSite(each[:2], each[:2], each) for each in edits]
            intent = Intent(
                may_lack=frozenset(re.findall(r"\w+", " ".join(e.text for e in edits))),
                may_strand=True,
                may_orphan_import=True,
                writes_imports=True,
            )
            judged = validated(index.names, path, file.text, sites, intent)
            found[path] = [each.replacement for each in judged if each.replacement]
    for old, new in renames.items():
        for path, edit in _renamed_with_file(index, PurePosixPath(old), PurePosixPath(new)):
            if not any(
                edit.start < each.end and each.start < edit.end for each in found.get(path, ())
            ):
                found.setdefault(path, []).append(edit)
    return {path: sorted(edits) for path, edits in found.items() if edits}


def _has_imports(path: str, _: str) -> bool | None:
    return True if detect_language(path).import_style else None


def _module_word(path: str) -> str:
    """The word by which imports name a file or a folder."""
    file = PurePosixPath(path)
    stem = file.name.partition(".")[0]
    return file.parent.name if stem in PACKAGE_FILE_STEMS and file.parent.name else stem


def _specifier_edits(
    index: IndexView, file: ParsedText, renames: Mapping[str, str]
) -> Iterator[Replacement]:
    changes = index.respecified(file.path, file.text, renames)
    whole = {each.old for each in changes if not each.member}
    for old, new, member in changes:
        if not member:
            yield from _written_specifiers(index, file, old, new)
        elif old not in whole or not new.endswith(f".{member}"):
            yield from _submodule_edits(index, file, old, member, new)


def _written_specifiers(
    index: IndexView, file: ParsedText, old: str, new: str
) -> Iterator[Replacement]:
    """Rewrites a specifier in the imports and, if it is a dotted name, where that is used."""
    text, is_bound = file.text, False
    places = [
        each.span() for each in re.finditer(rf"(?<![\w./@-]){re.escape(old)}(?![\w/-])", text)
    ]
    for start, end in places:
        head = line_head(text, start)
        is_whole = not text.startswith(".", end) and not is_commented_out(file, start)
        if is_whole and code_patterns.BEFORE_SPECIFIER.search(head):
            tail = line_tail(text, end)
            is_bound |= bool(code_patterns.BINDS_SPECIFIER.fullmatch(f"{head}\0{tail}"))
            yield Replacement(start, end, new)
    uses = index.names.uses(file.path, text, [old.partition(".")[0]]) if is_bound else []
    starts = {u.start for u in uses if u.kind is UseKind.VARIABLE and not u.is_local}
    for start, end in places:
        is_import = code_patterns.IMPORT_START.match(text, line_start(text, start))
        if start in starts and not is_import and not is_in_string(file, start, end):
            yield Replacement(start, end, new)


def _submodule_edits(
    index: IndexView, file: ParsedText, package: str, name: str, new: str
) -> Iterator[Replacement]:
    """Follows a module that is imported from its package, if it stays there or is named alone."""
    text, new_name = file.text, new.rpartition(".")[2]
    new_package = new.removesuffix(new_name)
    new_package = new_package if not new_package.strip(".") else new_package[:-1]
    uses = index.names.uses(file.path, text, [name])
    for imported in (use for use in uses if use.kind is UseKind.IMPORT):
        first, last = line_span(text, imported.start, imported.end)
        if new_package != package:
            at = text.find(f" {package} ", first, imported.start) + 1
            if not (new_package and at) or "," in text[first:last]:
                continue
            yield Replacement(at, at + len(package), new_package)
        if new_name == name:
            continue
        is_taken = imported.declared and re.search(word_pattern(new_name), text)
        yield Replacement(
            imported.start,
            imported.end,
            code_patterns.ALIASED.format(new_name, name) if is_taken else new_name,
        )
        for use in uses if imported.declared and not is_taken else ():
            if use.kind is UseKind.VARIABLE and use.binding == imported.binding:
                yield Replacement(use.start, use.end, new_name)


def _package_edits(
    file: ParsedText, moving: list[str], renames: Mapping[str, str]
) -> Iterator[Replacement]:
    """Where a file's folder is its package, rewrites that in the file and in its qualified name."""
    language = file.language
    for path in moving if language.name_rules.names_file_after_class else ():
        old, new = PurePosixPath(path), PurePosixPath(moved(path, renames))
        packages = [
            code_patterns.SOURCE_ROOT.sub("", f"{each.parent}/").strip("./").replace("/", ".")
            for each in (old, new)
        ]
        if not all(packages) or packages[0] == packages[1] or old.suffix not in language.suffixes:
            continue
        name = re.escape(packages[0])
        own = [code_patterns.PACKAGE_NAMED.format(name)] if path == file.path else []
        for found in re.finditer(
            "|".join([*own, rf"(?<![\w.]){name}(?=\.{re.escape(old.stem)}\b)"]), file.text
        ):
            yield Replacement(*found.span(), packages[1])


def _renamed_with_file(
    index: IndexView, old: PurePosixPath, new: PurePosixPath
) -> Iterator[tuple[str, Replacement]]:
    """Renames the class or the module declaration that has to be named after the file."""
    language = detect_language(str(old))
    if old.stem == new.stem or not new.stem.isidentifier() or old.suffix != new.suffix:
        return
    holders = [str(old)] if language.name_rules.names_file_after_class else []
    if language.has_bare_modules and old.parent == new.parent:
        holders = [*index.paths_beside(str(old), lambda _: True), f"{old.parent}{old.suffix}"]
    for path in holders:
        text = index.text(path) or ""
        file = index.names.parse(path, text)
        for use in index.names.uses(path, text, [old.stem]) if file else ():
            head = line_head(text, use.start)
            is_class = use.declared and use.declared.form is Form.CLASS and path == str(old)
            if (
                file
                and use.declared
                and (is_class or code_patterns.BEFORE_MODULE_NAME.fullmatch(head))
            ):
                declaration = Subject(index, file, use).use
                search = UsageSearch(
                    index, EditedDeclaration(path, text, declaration, use.declared, "name")
                )
                yield path, Replacement(use.start, use.end, new.stem)
                for other in search.paths(near=True) + search.paths(near=False):
                    sites = search.sites(other, Rename(declaration, use.declared, new.stem))
                    yield from ((other, site.replacement) for site in sites if site.replacement)
                return
