"""Decides how a file should write an import: from which module, and with which specifier."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from heapq import nsmallest
from math import inf
from posixpath import dirname
from typing import NamedTuple

from tree_sitter import Node

from repofill_index.graph.resolver import Resolver
from repofill_index.graph.values import Environment, Found
from repofill_index.imports.cycles import Cycles
from repofill_index.imports.header import FileHeader
from repofill_index.imports.members import MemberCheck
from repofill_index.imports.section import ImportSection, import_of, statements_in
from repofill_index.imports.unbound import Need
from repofill_index.languages.expressions import Attribute, Expression, Imported
from repofill_index.languages.facts import DEFAULT_EXPORT, Definition, Form
from repofill_index.languages.import_style import Import, ImportStyle, Load
from repofill_index.languages.locating import distance, is_installed

# The factors on another file's weight for each folder up, and each folder down, on the way to it.
_UP_WEIGHT, _DOWN_WEIGHT = 0.4, 0.7
# As an example of style, this file's own import counts this many times as much as a neighbour's.
_OWN_STYLE_FACTOR = 4.0
# How many of the nearest files serve as examples of style.
_NEIGHBOURS = 4
# The vote of a module that re-exports the name, if this file already imports from it.
_IN_USE_WEIGHT = 6.0


class Vote(NamedTuple):
    imported: Import
    weight: float
    holder: Definition | None = None
    """The module that is imported from, if it is the repository's."""
    target: Definition | None = None
    voter: str = ""
    """The file that has this import. Empty if the vote comes from a definition."""


class _SpelledImport(NamedTuple):
    specifier: str
    weight: float
    is_under_folder: bool
    """The imported module is in or below the importer's folder."""


class ImportSpeller:
    def __init__(
        self, resolver: Resolver, style: ImportStyle, need: Need, text: str, root: Node
    ) -> None:
        """`text` and `root` are the text and the tree of the resolver's live file."""
        self.resolver, self.style, self.need, self._view = resolver, style, need, resolver.view
        self.members = MemberCheck(resolver, style)
        file = self._view.live
        inner = file.scope_at(need.first_use).enclosing((Form.MODULE,))
        self.scope = inner if inner and self._view.language.has_bare_modules else file.module
        self._packages: dict[Definition, str] = {}
        self._path = file.path
        # Read libraries for their members only where whole packages are imported, as in Go.
        self._view.sees_installed = style.imports_modules_alone
        self._cycles = Cycles(resolver, style, list(style.loads(root, file.source)))
        placed = statements_in(self.scope, style, text, need.row)
        self.modules_in_use = {each.module for each, _ in placed}
        self._holders = {each.module: self._named(each.module) for each, _ in placed}
        owned = [
            each._replace(imported=replace(each.imported, is_own=True))
            if self._holders[each.imported.module]
            else each
            for each in placed
        ]
        above = "\n".join(text.split("\n")[: need.row + 1])
        header = FileHeader(style, above, self.scope, root, self._tree_of)
        self.section = ImportSection(style, text, root, header, need, owned)

    def spelled(self, votes: list[Vote]) -> Import | None:
        """Chooses among the modules that export the one definition that all the votes are for.

        Returns the likeliest import that makes no cycle, or else one whose cycle does no harm.
        """
        cyclic: list[Import] = []
        for new in self._spellings(votes):
            if not (new.is_own and self._cycles.creates_cycle(self._load_of(new))):
                return new
            cyclic.append(new)
        is_deferred = self.need.is_deferred and self.style.has_live_bindings
        for new in cyclic:
            if new.is_type or self._cycles.is_harmless(self._load_of(new), is_deferred):
                return new
        if cyclic and self.style.erases_types and not self.need.is_value:
            return replace(cyclic[0], is_type=True, must_be_marked=True)
        return None

    def _spellings(self, votes: list[Vote]) -> Iterator[Import]:
        """An import from each module that exports the name, the likeliest first."""
        style, path, view = self.style, self._path, self._view
        votes = [*votes, *self._reexport_votes(votes[0])]
        weights: defaultdict[object, float] = defaultdict(float)
        for vote in votes:
            weight = nearness(vote.voter, path) if vote.voter else vote.weight
            weights[vote.holder or vote.imported.module] += inf if vote.voter == path else weight
        votes.sort(key=lambda v: (-weights[v.holder or v.imported.module], not v.voter, -v.weight))
        model = next((vote.imported.text for vote in votes if vote.voter), "")
        as_value = self.need.is_value or not style.erases_types
        tried = set[object]()
        for vote in votes:
            holder, written, member = vote.holder, vote.imported, vote.imported.member
            if (key := (holder or written.module, member)) in tried:
                continue
            tried.add(key)
            if holder and member and not self.members.exports(holder, member, as_value):
                continue
            if module := self._module_for(vote, votes):
                text = written.text or model
                new = replace(written, module=module, text=text, is_own=bool(holder))
                is_type = not as_value and self._is_type(new, vote.target)
                must_be_marked = is_type and style.must_mark_types(path, view)
                yield replace(new, is_type=is_type, must_be_marked=must_be_marked)

    def _module_for(self, vote: Vote, votes: list[Vote]) -> str | None:
        holder, written = vote.holder, vote.imported
        if holder and self.style.may_change_specifier(written):
            return self._specifier(holder, votes)
        is_usable = holder or self.style.may_use(written.module, self._path, self._view)
        return written.module if is_usable and self._named(written.module) is holder else None

    def _is_type(self, new: Import, target: Definition | None) -> bool:
        if target is not None:
            return self.style.is_only_a_type(target)
        return self.style.is_marked_as_type(new)

    def _load_of(self, new: Import) -> Load:
        """What an import loads. A whole module must have the members that are used at load time."""
        members = () if self.need.is_deferred else sorted(self.need.members)
        return Load(new.module, [new.member] if new.member else members)

    def _tree_of(self, specifier: str) -> Node | None:
        module = self._named(specifier)
        return self._view.language.parse(module.file.source).root_node if module else None

    def source_of(self, imported: Definition) -> Definition | None:
        """The module that an import is from, if it is one of the repository's."""
        value = imported.value
        module = value.base if isinstance(value, Attribute) else value
        return self._project_module(module, imported.parent or imported)

    def _reexport_votes(self, vote: Vote) -> Iterator[Vote]:
        """Votes for other exporters: modules in use, and the target's module and package."""
        member, target = vote.imported.member, vote.target
        if target is None or vote.holder is None or member in ("", DEFAULT_EXPORT):
            return
        options = dict.fromkeys(filter(None, self._holders.values()), _IN_USE_WEIGHT)
        top = self.style.package_of(vote.holder, self._path, self._view)
        if top and (package := self._named(top)):
            options.setdefault(package, 0.0)
            self._packages[package] = top
        if target.parent is target.file.module and not is_installed(target.file.path):
            options.setdefault(target.file.module, 0.0)
        for holder, weight in options.items():
            self.resolver.reset_steps()
            [module] = self.resolver.value_of(Found(holder))[:1]
            for found in self.resolver.names.member(module, member)[:1]:
                is_own = found.definition is target and self.style.is_exported(target)
                is_shared = is_own or not found.definition.is_private
                if is_shared and target in (e.definition for e in self.resolver.follow(found)):
                    yield Vote(Import("", member, vote.imported.name), weight, holder, target)

    def _specifier(self, holder: Definition, votes: list[Vote]) -> str | None:
        """The module's specifier, in the style of this file's imports or else of other files'."""
        style, path = self.style, self._path
        if written := [module for module, named in self._holders.items() if named is holder]:
            return written[0]
        voted = [vote for vote in votes if vote.holder is holder and vote.voter]
        examples = list(self._examples)
        for vote in voted:
            is_under = _is_under_folder_of(holder, vote.voter)
            examples.append(_SpelledImport(vote.imported.module, min(1.0, vote.weight), is_under))
        options = [
            vote.imported.module
            for vote in voted
            if dirname(vote.voter) == dirname(path) or not style.is_relative(vote.imported.module)
        ]
        options += style.specifiers(holder, path, self._view, [e.specifier for e in examples])
        options += filter(None, [self._packages.get(holder)])
        is_under_folder = _is_under_folder_of(holder, path)

        def similarity(option: str) -> float:
            alike = (e for e in examples if style.form_of(e.specifier) == style.form_of(option))
            return sum(
                each.weight / (1 if each.is_under_folder == is_under_folder else 10)
                for each in alike
            )

        ranked = sorted(dict.fromkeys(options), key=lambda option: -similarity(option))
        leading = (option for option in ranked if self._named(option) is holder)
        allowed = (each for each in leading if style.may_name(each, path, self._view, self._named))
        return next(allowed, None)

    @cached_property
    def _examples(self) -> list[_SpelledImport]:
        view, path = self._view, self._path
        examples = [
            _SpelledImport(module, _OWN_STYLE_FACTOR, _is_under_folder_of(named, path))
            for module, named in self._holders.items()
            if named
        ]
        paths = (each.summary.path for each in view.other_files())
        for other in nsmallest(_NEIGHBOURS, paths, key=lambda each: (distance(each, path), each)):
            imports = (each for each in view.file(other).definitions if each.form is Form.IMPORT)
            found = ((import_of(each, self.style), self.source_of(each)) for each in imports)
            holders = {written.module: holder for written, holder in found if written and holder}
            weight = nearness(other, path) / max(1, len(holders))
            examples += [
                _SpelledImport(m, weight, _is_under_folder_of(h, other)) for m, h in holders.items()
            ]
        return examples

    def may_be_in_a_wildcard(self, module: str) -> bool:
        """Whether a wildcard import of a library may already bind the name."""
        language = self._view.language
        for base in () if language.objects_are_maps else self.scope.bases:
            is_same = base == self.style.module_named(module, self.scope)
            if not self._project_module(base, self.scope) and (
                is_same or not language.has_folder_packages
            ):
                return True
        return False

    def _named(self, specifier: str) -> Definition | None:
        return self._project_module(self.style.module_named(specifier, self.scope), self.scope)

    def _project_module(self, module: Expression, scope: Definition) -> Definition | None:
        """The repository's module that an expression names. None for a library's."""
        importer = scope.file.path
        if isinstance(module, Imported) and self._view.is_library(module.specifier, importer):
            return None
        self.resolver.reset_steps()
        found = self.resolver.find(module, Environment(scope, scope.end))
        if not found or not (found[0].is_exact or self._view.language.package_file):
            return None
        named = found[0].definition
        return None if is_installed(named.namespace or named.file.path) else named


def nearness(path: str, importer: str) -> float:
    """A file's weight by its distance from the importer: 1 in the same folder, and less outside."""
    shared = -distance(f"{dirname(path)}/a", f"{dirname(importer)}/b")[0]
    up, down = (max(0, each.count("/") - shared) for each in (importer, path))
    return _UP_WEIGHT**up * _DOWN_WEIGHT**down


def _is_under_folder_of(module: Definition, importer: str) -> bool:
    return module.file.path.startswith(f"{dirname(importer)}/".lstrip("/"))
