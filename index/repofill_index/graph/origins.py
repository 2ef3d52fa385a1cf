"""Where a name that isn't imported yet comes from, and how this file would write that."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from posixpath import dirname
from typing import NamedTuple

from repofill_index.graph.import_section import ImportSection, import_of, statements_in
from repofill_index.graph.resolver import MAX_STEPS, Resolver
from repofill_index.graph.summary import SummaryTable
from repofill_index.graph.usages import word_pattern
from repofill_index.graph.values import Environment, Found
from repofill_index.languages.expressions import Attribute, Expression
from repofill_index.languages.facts import DEFAULT_EXPORT, MODULE_FORMS, Definition, Form
from repofill_index.languages.import_style import Import
from repofill_index.languages.locating import distance, is_installed

# The nearest files that import a name are evidence enough.
MAX_VOTERS = 24
# A source is clear if it has this share of the evidence.
CLEAR_SHARE = 0.8
# Each folder between a file and this one leaves so much of its weight.
_STEP_WEIGHT = 0.4
# A definition that no file imports counts for this much, beside a file that imports the name.
_UNIMPORTED_WEIGHT = 0.1
# A file that uses the name just as this one does counts so many times more.
_SAME_USE_FACTOR = 8
# This file's own imports show its style this many times better than another's.
_OWN_STYLE_FACTOR = 4.0
_TEST_PATH = re.compile(r"(?:^|[/_.-])(?:tests?|specs?|examples?|benches|docs?)[/_.-]|Tests?\.")
_USE = rb"((?:\.|::)\w+|[(!<])"


class Vote(NamedTuple):
    imported: Import
    weight: float
    holder: Definition | None = None
    """The module that is imported from, if it is the repository's."""
    target: Definition | None = None
    voter: str = ""

    @property
    def source(self) -> object:
        written = self.imported.module.removeprefix("node:"), self.imported.member
        return self.target if self.holder and self.target else self.holder or written


class Origins:
    def __init__(self, scope: Definition, resolver: Resolver, row: int, text: str) -> None:
        """For a use in that scope and row of the resolver's live file."""
        self._resolver, self._view = resolver, resolver.view
        self._file, style = resolver.view.live, resolver.view.language.import_style
        assert style is not None
        self._style = style
        self._scope = scope.enclosing((Form.MODULE,)) or self._file.module
        self._view.sees_installed = False
        placed = statements_in(self._scope, style, text, row)
        self._holders = {p.imported.module: self._named(p.imported.module) for p in placed}
        owned = [
            p._replace(imported=replace(p.imported, is_own=bool(self._holders[p.imported.module])))
            for p in placed
        ]
        self.section = ImportSection(style, text, self._scope, owned)

    def of(self, name: str) -> Import | None:
        uses = _uses_of(name, self._file.source)
        votes = [vote for vote in self._imports_elsewhere(name, uses) if self._fits(vote, uses)]
        known = {vote.source for vote in votes}
        others = [*self._definitions(name), *(() if votes else self._standard(name))]
        votes += [v for v in others if v.source not in known and self._fits(v, uses)]
        totals: defaultdict[object, float] = defaultdict(float)
        for vote in votes:
            totals[vote.source] += vote.weight
        best = max(totals, key=totals.__getitem__, default=None)
        if best is None or totals[best] < CLEAR_SHARE * sum(totals.values()):
            return None
        new = self._spelled([vote for vote in votes if vote.source == best])
        return None if new is None or self._may_be_in_a_wildcard(new) else new

    def _imports_elsewhere(self, name: str, uses: set[bytes]) -> Iterator[Vote]:
        view, resolver = self._view, self._resolver
        stubs = [
            s for s in view.stubs(SummaryTable.IMPORTS, name) if s.file.path != self._file.path
        ]
        chains = self._chains(name)
        for each in view.nearest(stubs, self._file.path, MAX_VOTERS):
            written, resolver.steps_left = import_of(each, self._style), MAX_STEPS
            if each.head.startswith("mod "):
                yield from self._definition(each)
            elif written and (written := self._style.refined(written, chains)):
                module = each.value.base if isinstance(each.value, Attribute) else each.value
                holder = self._own(module, each.parent or each)
                shared = len(uses & _uses_of(name, each.file.source)) / max(1, len(uses))
                weight = self._nearness(each) * (1 + _SAME_USE_FACTOR * shared)
                target = next((f.definition for f in resolver.follow(Found(each))), None)
                is_guess = holder is None and target and not is_installed(target.file.path)
                yield Vote(written, weight, holder, None if is_guess else target, each.file.path)

    def _definitions(self, name: str) -> Iterator[Vote]:
        view, path = self._view, self._file.path
        if self._style.imports_modules_alone:
            for folder in view.folders_named(name):
                if package := view.namespace(folder):
                    yield Vote(Import("", "", name), _UNIMPORTED_WEIGHT, package, package)
            return
        defaults = [s for s in view.stubs(SummaryTable.RENAMES, name) if s.name == DEFAULT_EXPORT]
        for each in view.nearest(defaults, path, MAX_VOTERS):
            yield from (
                v._replace(imported=replace(v.imported, name=name)) for v in self._definition(each)
            )
        stubs = [
            s for s in view.stubs(SummaryTable.BY_NAME, name) if s.parent and not s.parent.parent
        ]
        for each in view.nearest(stubs, path, MAX_VOTERS):
            # In Python, a module's own variables look the same as those that it means to share.
            is_shared = each.form is not Form.VARIABLE or not name.islower()
            is_default = any(stub.file.path == each.file.path for stub in defaults)
            if (is_shared or not view.language.package_file) and not is_default:
                yield from self._definition(each)
        for file in view.files_named(f"{name}.py") if view.language.package_file else ():
            package = view.module(".", view.file(file)) if dirname(file) else None
            if package and file != path and self._is_in_reach(file):
                module = view.file(file).module
                yield Vote(Import("", name, name), self._weight(module), package, module)

    def _definition(self, each: Definition) -> Iterator[Vote]:
        owner, path = each.parent, each.file.path
        if owner and self._style.is_exported(each) and self._is_in_reach(path):
            holder = owner if owner.namespace is None else self._view.namespace(owner.namespace)
            target = next((f.definition for f in self._resolver.follow(Found(each))), each)
            yield Vote(Import("", each.name, each.name), self._weight(each), holder, target)

    def _standard(self, name: str) -> Iterator[Vote]:
        style, chains = self._style, self._chains(name)
        found = [Import(module, "", name) for module in style.standard_modules(name) if chains]
        found += [Import(style.standard[name], name, name)] if name in style.standard else []
        for each in found:
            named = style.module_named(each.module, self._scope)
            named = Attribute(named, name) if each.member else named
            targets = self._resolver.find(named, Environment(self._scope, 0))
            if refined := style.refined(each, chains):
                is_known = targets and refined == each
                yield Vote(
                    refined, _UNIMPORTED_WEIGHT, None, targets[0].definition if is_known else None
                )

    def _chains(self, name: str) -> list[str]:
        text = self._file.source.decode(errors="ignore")
        return re.findall(word_pattern(name) + r"(?:\.\w+)+", text)

    def _fits(self, vote: Vote, uses: set[bytes]) -> bool:
        """Not if the file calls a module, or uses only members that the target lacks."""
        target, resolver = vote.target, self._resolver
        if vote.holder is None and vote.imported.module.startswith((".", "crate", "self", "super")):
            return dirname(vote.voter) == dirname(self._file.path) and target is None
        if target is None or target.form not in (*MODULE_FORMS, Form.CLASS):
            return not (target and target.file is self._file)
        if target.file is self._file and target.form is not Form.NAMESPACE:
            return False
        is_module, members = target.form in MODULE_FORMS, {u.lstrip(b".:") for u in uses if u[1:]}
        if is_module and self._view.language.package_file and b"(" in uses:
            return False
        value = resolver.value_of(Found(target))
        is_whole = is_module or is_installed(target.file.path)
        is_listed = is_whole and not self._view.language.objects_are_maps and members
        return not is_listed or any(resolver.members(value, each.decode()) for each in members)

    def _spelled(self, votes: list[Vote]) -> Import | None:
        weights: defaultdict[object, float] = defaultdict(float)
        for vote in votes:
            is_in_use = vote.holder is not None and vote.holder in self._holders.values()
            weights[vote.holder or vote.imported.module] += vote.weight * (1 + is_in_use)
        votes.sort(key=lambda v: (-weights[v.holder or v.imported.module], -v.weight))
        for vote in votes:
            target = vote.target
            is_type = target is not None and bool(re.search(r"\b(?:interface|type) ", target.head))
            is_marked = re.search(
                rf"import type |\btype {vote.imported.member}\b", vote.imported.text
            )
            is_type = is_type or (target is None and bool(is_marked))
            module = self._specifier(vote.holder, votes) if vote.holder else vote.imported.module
            if module and (vote.holder or not self._named(module)):
                return replace(
                    vote.imported, module=module, is_own=bool(vote.holder), is_type=is_type
                )
        return None

    def _specifier(self, holder: Definition, votes: list[Vote]) -> str | None:
        """In the style of this file's imports from as near, or else of the other files'."""
        style, path = self._style, self._file.path
        if written := [module for module, named in self._holders.items() if named is holder]:
            return written[0]
        examples = [
            (module, _OWN_STYLE_FACTOR, _is_beside(named, path))
            for module, named in self._holders.items()
            if named
        ]
        examples += [
            (v.imported.module, min(1.0, v.weight), _is_beside(v.holder, v.voter))
            for v in votes
            if v.holder and v.voter
        ] or ([] if examples else list(self._neighbours_imports()))
        options = [v.imported.module for v in votes if v.holder is holder and v.voter]
        options += style.specifiers(holder, path, self._view, [each[0] for each in examples])

        def likeness(option: str) -> float:
            alike = (each for each in examples if style.form_of(each[0]) == style.form_of(option))
            return sum(w if near == _is_beside(holder, path) else w / 10 for _, w, near in alike)

        ranked = sorted(dict.fromkeys(options), key=lambda option: -likeness(option))
        return next((option for option in ranked if self._named(option) is holder), None)

    def _neighbours_imports(self) -> Iterator[tuple[str, float, bool]]:
        view, path = self._view, self._file.path
        paths = sorted(
            (f.summary.path for f in view.other_files()), key=lambda p: distance(p, path)
        )
        for file in map(view.file, paths[:3]):
            for each in (each for each in file.definitions if each.form is Form.IMPORT):
                module = each.value.base if isinstance(each.value, Attribute) else each.value
                written, holder = import_of(each, self._style), self._own(module, file.module)
                if written and holder:
                    yield written.module, 1.0, _is_beside(holder, file.path)

    def _may_be_in_a_wildcard(self, new: Import) -> bool:
        """A wildcard import of a library may bind any name, and in Java those of its package."""
        for base in self._scope.bases:
            if self._view.language.objects_are_maps or self._own(base, self._scope):
                continue
            is_same = base == self._style.module_named(new.module, self._scope)
            if is_same or not self._view.language.has_folder_packages:
                return True
        return False

    def _named(self, specifier: str) -> Definition | None:
        return self._own(self._style.module_named(specifier, self._scope), self._scope)

    def _own(self, module: Expression, scope: Definition) -> Definition | None:
        self._resolver.steps_left = MAX_STEPS
        found = self._resolver.find(module, Environment(scope, scope.end))
        named = found[0].definition if found else None
        is_library = named is None or is_installed(named.namespace or named.file.path)
        is_guess = not is_library and not found[0].is_exact and not self._view.language.package_file
        return None if is_library or is_guess else named

    def _is_in_reach(self, path: str) -> bool:
        """Only tests and examples import from those."""
        return not _TEST_PATH.search(path) or bool(_TEST_PATH.search(self._file.path))

    def _weight(self, definition: Definition) -> float:
        return _UNIMPORTED_WEIGHT * self._nearness(definition)

    def _nearness(self, definition: Definition) -> float:
        shared = -distance(definition.file.path, self._file.path)[0]
        return _STEP_WEIGHT ** max(0, self._file.path.count("/") - shared)


def _uses_of(name: str, source: bytes) -> set[bytes]:
    """What follows the name: a member, or the start of a call."""
    found = re.finditer(word_pattern(name).encode() + _USE, source)
    return {use[1] for use in found if not source.endswith((b".", b"::", b"/"), 0, use.start())}


def _is_beside(module: Definition, importer: str) -> bool:
    return module.file.path.startswith(f"{dirname(importer)}/".lstrip("/"))
