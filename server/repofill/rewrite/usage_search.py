"""The uses of one edited declaration, found file by file as the repository was before the edit."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import PurePosixPath

from repofill.rewrite.replacement import Replacement, line_start
from repofill.rewrite.signature import NewSignature
from repofill.rewrite.sites import UsageSite, validated
from repofill.rewrite.understand import Change, EditedDeclaration
from repofill_index.api.languages import code_patterns, detect_language, vocabulary
from repofill_index.api.syntax import Form, NameUse, UseKind, word_pattern
from repofill_index.api.view import IndexView


class UsageSearch:
    """Finds and remembers one declaration's uses, however it changes later. For one thread."""

    def __init__(self, index: IndexView, edited: EditedDeclaration) -> None:
        self._index, self._edited = index, edited
        self._queries, self._language = index.names, detect_language(edited.path)
        self.earlier = {edited.path: edited.text}
        """The earlier texts of the files that have changed since the declaration was edited."""
        self._found: dict[str, tuple[str, list[NameUse], int]] = {}
        """By path: the file's text, the uses in it, and how many of the words were searched for."""
        self._is_near: dict[str, bool] = {}
        self._words: list[str] = []
        self._owners = {name for each in edited.use.meaning.symbols for name in each.names[-2:-1]}
        declared, names = edited.declared, edited.declared.id.names
        self._is_constructor = edited.part == "parameters" and declared.form is Form.CONSTRUCTOR
        is_named_outside = declared.form is Form.PARAMETER and self._language.named_argument
        # A local class's method may override one that any file can call.
        is_local = edited.use.is_local and edited.use.kind is not UseKind.MEMBER
        self._is_private = is_local and not (is_named_outside and all(names))
        # A parameter's name is common, so a file must also name its function or its class.
        self._needs = list(names[-3:-1]) if declared.form is Form.PARAMETER else []
        self._add_word(names[-2] if self._is_constructor else edited.use.name)

    def paths(self, *, near: bool) -> list[str]:
        """The files that name the definition's class or module, or the others, nearest first."""
        return [path for path, is_near in self._is_near.items() if is_near == near]

    def is_read(self, path: str) -> bool:
        return path in self._found and self._found[path][2] == len(self._words)

    def text(self, path: str) -> str:
        """A file's text as it was before the declaration was edited."""
        if path in self._found:
            return self._found[path][0]
        return self.earlier.get(path) or self._index.text(path) or ""

    def sites(self, path: str, change: Change) -> list[UsageSite]:
        """A file's places to change, in order. Each replacement has passed the validator."""
        text, edited, is_own = self.text(path), self._edited, path == self._edited.path
        uses = [u for u in self._uses(path) if not (is_own and u.start == edited.use.start)]
        sites = list(change.sites(text, uses, is_near=self._is_near.get(path, False)))
        if isinstance(change, NewSignature):
            sites = list(self._with_removed_parameters(path, change, sites))
        elif is_own:
            sites += self._file_name()
        if owner := self._imported_owner:
            reason = f"`{owner}` is also imported, and this may mean the imported one"
            sites = [site if is_own else site.left_to_the_user(reason) for site in sites]
        # The user's own edit is validated along with the rest, since those may depend on it.
        own = [Replacement(*edited.span, change.new_text)] if is_own else []
        return validated(
            self._queries, path, text, sites, change.intent, done=own, earlier=self.earlier
        )

    @cached_property
    def _imported_owner(self) -> str:
        """The definition's outermost name, if that is only a fallback for an import. Else empty."""
        edited, name = self._edited, self._edited.declared.id.names[0]
        if edited.declared.form is Form.IMPORT or not name:
            return ""
        uses = self._queries.uses(edited.path, edited.text, [name], earlier=self.earlier)
        imports = (use for use in uses if use.declared and use.declared.form is Form.IMPORT)
        return name if any(not use.is_local for use in imports) else ""

    def _uses(self, path: str) -> list[NameUse]:
        while not self.is_read(path):
            text, count, words = self.text(path), len(self._words), {*self._words}
            if self._is_constructor:
                words |= {self._edited.use.name, *vocabulary.CONSTRUCTOR_KEYWORDS}
            uses = self._queries.uses(path, text, words, earlier=self.earlier)
            self._found[path] = text, uses, count
            for use in uses if self._edited.part == "parameters" else ():
                is_ours = use.meaning.symbols & self._edited.use.meaning.symbols
                for name in use.other_names if is_ours or self._is_constructor else ():
                    self._add_word(name)
        return self._found[path][1]

    def _file_name(self) -> Iterator[UsageSite]:
        """A place to look at, if the language requires the file to be named after its class."""
        edited, file = self._edited, PurePosixPath(self._edited.path)
        is_its_class = edited.declared.form is Form.CLASS and edited.declared.id.names == (
            file.stem,
        )
        if is_its_class and self._language.name_rules.names_file_after_class:
            before = edited.text[: edited.use.start].rstrip()
            span = len(before) - len(before.rsplit(None, 1)[-1]), len(before)
            yield UsageSite(span, span, None, f"the file `{file.name}` has to be renamed too")

    def _with_removed_parameters(
        self, path: str, change: NewSignature, sites: list[UsageSite]
    ) -> Iterator[UsageSite]:
        """Adds the uses of a removed parameter in function bodies, as places to change by hand."""
        text, edited = self.text(path), self._edited
        heads = {use.start: use.declared for use in self._uses(path) if use.declared}
        changed = [
            heads[site.name[0]] for site in sites if site.replacement and site.name[0] in heads
        ]
        for declared in [edited.declared, *changed] if path == edited.path else changed:
            own = declared.parameters.items if declared.parameters else ()
            gone = [p for n, p in enumerate(own[: len(change.old)]) if n not in change.sources]
            uses = self._queries.uses(path, text, [p.name for p in gone], earlier=self.earlier)
            symbols = {
                u.binding for u in uses for p in gone if p.start <= u.start < p.end and u.declared
            }
            replaced = [site.guard for site in sites if site.replacement]
            for use in uses:
                is_used = (
                    use.binding in symbols and use.kind is UseKind.VARIABLE and not use.declared
                )
                if is_used and not any(start < use.start < end for start, end in replaced):
                    span = use.start, use.end
                    yield UsageSite(span, span, None, f"`{use.name}` is no longer a parameter")
        yield from sites

    def _add_word(self, word: str) -> None:
        if word in self._words:
            return
        self._words.append(word)
        own = self._edited.path
        self._is_near[own] = True
        if self._is_private:
            return
        patterns = [
            re.compile(word_pattern(word)),
            re.compile("|".join(map(word_pattern, self._needs))),
        ]

        def is_near(path: str, text: str) -> bool | None:
            """None for a file that can't use the declaration."""
            text = self.earlier.get(path, text)
            is_kin = detect_language(path).family == self._language.family
            has_words = is_kin and all(pattern.search(text) for pattern in patterns)
            return self._names_owner(path, text) if has_words else None

        found = self._index.classify_files(self._needs or [word], own, is_near)
        edited = {path: is_near(path, text) for path, text in self.earlier.items()}
        for path, verdict in (found | edited).items():
            if verdict is not None:
                self._is_near.setdefault(path, verdict)

    def _names_owner(self, path: str, text: str) -> bool:
        """Whether a file names the definition's class, module or package, or is in that package."""
        own = PurePosixPath(self._edited.path)
        is_beside = self._language.has_folder_packages and PurePosixPath(path).parent == own.parent
        if is_beside or self._is_constructor:
            return True
        if any(re.search(word_pattern(word), text) for word in self._owners | {*self._words[1:]}):
            return True
        is_package = self._language.has_folder_packages or own.stem == self._language.package_file
        # A package's name counts too, since it may re-export the names of its modules.
        modules = [] if is_package else [own.stem]
        if is_package or not self._owners:
            modules.append(own.parent.name)
        module = "|".join(map(word_pattern, filter(None, modules))) or "(?!)"
        heads = (
            text[line_start(text, found.start()) : found.end() + 1]
            for found in re.finditer(module, text)
        )
        return any(map(code_patterns.UP_TO_MODULE_NAME.search, heads))
