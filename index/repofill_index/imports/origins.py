"""Chooses the source of a name that isn't imported yet, by a vote of the files that import it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from posixpath import dirname

from rapidfuzz.distance import Prefix

from repofill_index.graph.name_use import word_pattern
from repofill_index.graph.summary import SummaryTable
from repofill_index.graph.values import Environment, Found
from repofill_index.imports.section import import_of
from repofill_index.imports.spelling import ImportSpeller, Vote, nearness
from repofill_index.languages import code_patterns
from repofill_index.languages.expressions import Attribute, Imported
from repofill_index.languages.facts import DEFAULT_EXPORT, MODULE_FORMS, Definition, Form
from repofill_index.languages.file_roles import is_test_or_example
from repofill_index.languages.import_style import Import
from repofill_index.languages.locating import is_installed

# How many of the nearest files that import a name get a vote.
MAX_VOTERS = 24
# A source is chosen only if it has this share of the votes.
MIN_VOTE_SHARE = 0.8
# The weight of a definition's vote, where a file that imports the name has about 1.
_DEFINITION_WEIGHT = 0.2
# Factors for a vote: if the voting file uses the name as this file does, and if a module has all
# the members that this file uses on the name.
_SAME_USE_FACTOR, _HAS_MEMBERS_FACTOR = 8, 40
# The factor for a later version of a standard module, such as Go's `rand/v2`.
_LATER_VERSION_FACTOR = 0.1
# The factor for a library module that this file already imports from.
_IN_USE_FACTOR = 8
_USE = r"((?:\.|::)\w+|[(!<])"


class Origins:
    def __init__(self, speller: ImportSpeller) -> None:
        self._speller, self._need, self._name = speller, speller.need, speller.need.name
        self._resolver, self._view = speller.resolver, speller.resolver.view
        self._style, self._path = speller.style, self._view.live.path
        self._uses = _uses_of(self._name, self._view.live.source)

    def unambiguous_import(self) -> Import | None:
        """The import for the name. None if no source has `MIN_VOTE_SHARE` of the votes."""
        if self._need.type_import:
            own = self._vote_of(self._need.type_import)
            return self._speller.spelled([own]) if own else None
        importers = list(self._imports_elsewhere())
        votes = list(filter(self._fits, importers))
        votes = self._without_unverified(votes) if self._style.imports_modules_alone else votes
        votes += filter(self._fits, [*self._definitions(), *(() if votes else self._standard())])
        totals: defaultdict[object, float] = defaultdict(float)
        for vote in votes:
            totals[self._source_of(vote)] += vote.weight
        best = max(totals, key=totals.__getitem__, default=None)
        if best is None or totals[best] < MIN_VOTE_SHARE * sum(totals.values()):
            return None
        modules = {vote.imported.module for vote in votes}
        if self._is_global(len(importers)) or any(map(self._speller.may_be_in_a_wildcard, modules)):
            return None
        return self._speller.spelled([vote for vote in votes if self._source_of(vote) == best])

    def _source_of(self, vote: Vote) -> object:
        """A key that is equal for votes for the same definition, however it is imported."""
        if vote.holder is None:
            return self._style.canonical(vote.imported.module), vote.imported.member
        # A function's overloads count as one definition.
        target = vote.target or vote.holder
        return (target.parent, target.name) if target.parent else target

    def _is_global(self, importers: int) -> bool:
        """Whether most files use the name without an import, as with a test runner's globals."""
        if not self._view.language.objects_are_maps:
            return False
        word = word_pattern(self._name)
        use = re.compile(rf"{word}(?<![.'\"/`]{re.escape(self._name)})[(<.]")
        binding = code_patterns.javascript_binding(word)
        texts = (each.text for each in self._view.other_files() if self._name in each.text)
        bare = (text for text in texts if use.search(text) and not binding.search(text))
        return sum(1 for _ in islice(bare, MAX_VOTERS + 2)) > max(1, importers)

    def _imports_elsewhere(self) -> Iterator[Vote]:
        view, name = self._view, self._name
        stubs = [s for s in view.stubs(SummaryTable.IMPORTS, name) if s.file.path != self._path]
        for each in view.nearest(stubs, self._path, MAX_VOTERS):
            if self._style.declares_module(each):
                yield from self._definition(each)
            elif (vote := self._vote_of(each)) and not self._is_from_competing_library(vote):
                yield vote

    def _is_from_competing_library(self, vote: Vote) -> bool:
        """Whether the voter imports a name from this library that this file gets from another."""
        if vote.holder or vote.target:
            return False
        own, theirs = (self._modules_by_name(path) for path in (self._path, vote.voter))
        wanted = self._steps(vote.imported.module)
        nearest = max((Prefix.similarity(wanted, each) for each in own.values()), default=0)
        shared = own.keys() & theirs.keys()
        return any(Prefix.similarity(wanted, theirs[name]) > nearest for name in shared)

    def _modules_by_name(self, path: str) -> dict[str, list[str]]:
        imports = (each for each in self._view.file(path).definitions if each.form is Form.IMPORT)
        written = filter(None, (import_of(each, self._style) for each in imports))
        absolute = (each for each in written if not self._style.is_relative(each.module))
        return {each.name: self._steps(each.module) for each in absolute}

    def _steps(self, module: str) -> list[str]:
        return re.split(r"[./]|::", self._style.canonical(module))

    def _vote_of(self, imported: Definition) -> Vote | None:
        written, file = import_of(imported, self._style), imported.file
        if written is None:
            return None
        holder = self._speller.source_of(imported)
        self._resolver.reset_steps()
        target = next((each.definition for each in self._resolver.follow(Found(imported))), None)
        is_own = target and not is_installed(target.namespace or target.file.path)
        is_guess = is_own and holder is None
        shared = self._uses & _uses_of(self._name, file.source)
        similarity = 1 + _SAME_USE_FACTOR * len(shared) / max(1, len(self._uses))
        is_alike = holder is None and (shared or not self._need.members)
        is_in_use = is_alike and written.module in self._speller.modules_in_use
        weight = similarity * nearness(file.path, self._path) * (_IN_USE_FACTOR if is_in_use else 1)
        return self._refined(Vote(written, weight, holder, None if is_guess else target, file.path))

    def _refined(self, vote: Vote) -> Vote | None:
        """Points a package's vote at the submodule in use, which the package doesn't load."""
        written, package, chains = vote.imported, vote.target, self._need.chains
        is_whole = written.module == written.name and not written.member
        if not (self._view.language.package_file and is_whole and package):
            refined = self._style.refined(written, chains)
            return vote._replace(imported=refined) if refined else None
        inner = (self._innermost_module(package, chain) for chain in chains)
        name, module = next((e for e in inner if e[0] != written.name), (written.name, package))
        return vote._replace(imported=replace(written, module=name), holder=vote.holder and module)

    def _innermost_module(self, package: Definition, chain: str) -> tuple[str, Definition | None]:
        """The prefix of a dotted chain that has to be imported, and the module that it names."""
        module: Definition | None = package
        dotted, *names = chain.split(".")
        for name in names:
            inner = self._view.language.submodules(module.file.path, self._view) if module else ()
            if module is None or name not in inner:
                break
            if module.named(name) or Imported(f".{name}") in module.bases:
                break
            dotted, module = f"{dotted}.{name}", self._resolver.names.submodule(module, name)
        return dotted, module

    def _without_unverified(self, votes: list[Vote]) -> list[Vote]:
        """Drops votes for unreadable packages, if one of that name surely has the members."""
        used: defaultdict[str, set[str]] = defaultdict(set)
        for vote in votes:
            used[vote.imported.module] |= _uses_of(self._name, self._view.file(vote.voter).source)
        wanted = {f".{member}" for member in self._need.members}
        shown = {module for module, uses in used.items() if wanted <= uses}
        verified = [v for v in votes if v.imported.module in shown or self._has_members(v)]
        return verified if verified or any(map(self._has_members, self._standard())) else votes

    def _definitions(self) -> Iterator[Vote]:
        view, path, name, language = self._view, self._path, self._name, self._view.language
        if self._style.imports_modules_alone:
            for folder in view.folders_named(name):
                if package := view.namespace(folder):
                    yield self._vote(Import("", "", name), package, package, f"{folder}/")
            return
        defaults = [s for s in view.stubs(SummaryTable.RENAMES, name) if s.name == DEFAULT_EXPORT]
        for each in view.nearest(defaults, path, MAX_VOTERS):
            yield from self._definition(each)
        named = view.stubs(SummaryTable.BY_NAME, name)
        stubs = [each for each in named if each.parent and not each.parent.parent]
        for each in view.nearest(stubs, path, MAX_VOTERS):
            # Skip a Python module's lower-case variables, which are seldom meant to be imported.
            is_state = each.form is Form.VARIABLE and name.islower() and language.package_file
            if not (is_state or any(stub.file.path == each.file.path for stub in defaults)):
                yield from self._definition(each)
        for file in view.files_named(name + language.suffixes[0]) if language.package_file else ():
            module = view.module_at(file) if dirname(file) and file != path else None
            if module and (package := view.module(".", module.file)):
                yield self._vote(Import("", name, name), package, module, file)

    def _definition(self, each: Definition) -> Iterator[Vote]:
        owner = each.parent
        if owner and (each.name == DEFAULT_EXPORT or self._style.is_exported(each)):
            holder = owner if owner.namespace is None else self._view.namespace(owner.namespace)
            target = next((found.definition for found in self._resolver.follow(Found(each))), each)
            yield self._vote(Import("", each.name, self._name), holder, target, each.file.path)

    def _vote(self, new: Import, holder: Definition | None, target: Definition, path: str) -> Vote:
        vote = Vote(new, _DEFINITION_WEIGHT * nearness(path, self._path), holder, target)
        has_all = target.form in MODULE_FORMS and self._has_members(vote)
        return vote._replace(weight=vote.weight * _HAS_MEMBERS_FACTOR) if has_all else vote

    def _standard(self) -> Iterator[Vote]:
        style, name, scope, chains = self._style, self._name, self._speller.scope, self._need.chains
        found = [Import(each, "", name) for each in style.standard_modules(name) if chains]
        found += [Import(style.standard[name], name, name)] if name in style.standard else []
        for each in found:
            named = style.module_named(each.module, scope)
            named = Attribute(named, name) if each.member else named
            targets = self._resolver.find(named, Environment(scope, 0))
            target = targets[0].definition if targets else None
            is_later = not (each.member or each.module.endswith(name))
            weight = _DEFINITION_WEIGHT * (_LATER_VERSION_FACTOR if is_later else 1)
            if vote := self._refined(Vote(each, weight, None, target)):
                yield vote

    def _fits(self, vote: Vote) -> bool:
        """Whether the import is visible here, and its target suits how this file uses the name."""
        target, style, view = vote.target, self._style, self._view
        if vote.holder is None and style.is_relative(vote.imported.module):
            return dirname(vote.voter) == dirname(self._path) and target is None
        if not style.may_see(vote.imported, vote.holder, self._path, view):
            return False
        holder, member = vote.holder, vote.imported.member
        if holder is view.live.module or self._means_library(vote.imported):
            return False
        if holder and member and not self._speller.members.exports(holder, member, as_value=False):
            return False
        if target is not None:
            path = target.file.path if target.namespace is None else f"{target.namespace}/"
            is_for_tests = is_test_or_example(path) and not is_installed(path)
            is_itself = path in (self._path, f"{view.live.module.namespace}/")
            if is_itself or (is_for_tests and not is_test_or_example(self._path)):
                return False
            if self._need.is_value and style.is_only_a_type(target):
                return False
            if target.form in MODULE_FORMS and view.language.package_file and "(" in self._uses:
                return False
        return self._has_members(vote) is not False

    def _means_library(self, imported: Import) -> bool:
        """Whether the name only starts paths such as `memchr::memchr`, which need no import."""
        is_namesake = self._steps(imported.module)[0] == self._name
        return is_namesake and {use[:2] for use in self._uses} == {"::"}

    def _has_members(self, vote: Vote) -> bool | None:
        """Whether the target has all the members that this file uses. None if unknown."""
        members = self._need.members
        if vote.voter and self._view.language.is_dynamic:
            # Accept a member that the voter also uses: it may be added at run time.
            shared = _uses_of(self._name, self._view.file(vote.voter).source)
            members = {each for each in members if f".{each}" not in shared}
        if members and vote.target:
            return self._speller.members.has_members(vote.target, members)
        listed = self._style.standard_members.get(vote.imported.module)
        return members <= listed if members and listed and not vote.imported.member else None


def _uses_of(name: str, source: bytes) -> set[str]:
    """What follows each use of the name: a member, or the character that starts a call."""
    text = source.decode(errors="replace")
    found = re.finditer(word_pattern(name) + _USE, text)
    return {use[1] for use in found if not text.endswith((".", "::", "/"), 0, use.start())}
