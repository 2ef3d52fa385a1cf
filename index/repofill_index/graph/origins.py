"""Where a name that isn't imported yet comes from, by how other files import it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from posixpath import dirname

from repofill_index.graph.import_section import import_of
from repofill_index.graph.import_spelling import ImportSpeller, Vote, is_only_a_type, nearness
from repofill_index.graph.summary import SummaryTable
from repofill_index.graph.usages import word_pattern
from repofill_index.graph.values import Environment, Found
from repofill_index.languages.expressions import Attribute
from repofill_index.languages.facts import DEFAULT_EXPORT, MODULE_FORMS, Definition, Form
from repofill_index.languages.import_style import Import
from repofill_index.languages.locating import is_installed
from repofill_index.paths import is_test_path

# The nearest files that import a name are evidence enough.
MAX_VOTERS = 24
# A source is clear if it has this share of the evidence.
CLEAR_SHARE = 0.8
# A definition counts for this much, beside a file that imports it.
_DEFINITION_WEIGHT = 0.2
# A file that uses the name just as this one does counts so many times more, and so does a module
# that has all the members that this file uses on the name.
_SAME_USE_FACTOR, _HAS_MEMBERS_FACTOR = 8, 40
_EXAMPLE_PATH = re.compile(r"(?:^|[/_.-])(?:examples?|benches|docs?)[/_.-]")
_USE = rb"((?:\.|::)\w+|[(!<])"


class Origins:
    def __init__(self, speller: ImportSpeller, name: str) -> None:
        self._speller, self._name = speller, name
        self._resolver, self._view = speller.resolver, speller.resolver.view
        self._style, self._path = speller.style, self._view.live.path
        source = self._view.live.source
        self._uses = _uses_of(name, source)
        self._members = {use.lstrip(b".:").decode() for use in self._uses if use[1:]}
        chain = word_pattern(name) + r"(?:\.\w+)+"
        self._chains = re.findall(chain, source.decode(errors="ignore"))

    def clear_import(self) -> Import | None:
        """None unless one source has `CLEAR_SHARE` of the votes."""
        votes = list(filter(self._fits, self._imports_elsewhere()))
        votes += filter(self._fits, [*self._definitions(), *(() if votes else self._standard())])
        totals: defaultdict[object, float] = defaultdict(float)
        for vote in votes:
            totals[vote.source] += vote.weight
        best = max(totals, key=totals.__getitem__, default=None)
        if best is None or totals[best] < CLEAR_SHARE * sum(totals.values()):
            return None
        if self._is_global(sum(bool(vote.voter) for vote in votes)):
            return None
        return self._speller.spelled([vote for vote in votes if vote.source == best])

    def _is_global(self, importers: int) -> bool:
        """A test runner or a framework may provide it, and most files then use it as it is."""
        if not self._view.language.objects_are_maps:
            return False
        word = word_pattern(self._name)
        use = re.compile(rf"{word}(?<![.'\"/`]{re.escape(self._name)})[(<.]")
        binding = re.compile(
            rf"(?:\b(?:const|let|var|as|import|enum)|[(,{{])\s*{word}(?![(<.])"
            rf"|(?:function|class|type|interface) {word}|{word}(?: =>|\([\w, ]*\) \{{)"
        )
        texts = (each.text for each in self._view.other_files() if self._name in each.text)
        bare = (text for text in texts if use.search(text) and not binding.search(text))
        return sum(1 for _ in islice(bare, MAX_VOTERS + 2)) > max(1, importers)

    def _imports_elsewhere(self) -> Iterator[Vote]:
        view, resolver, name = self._view, self._resolver, self._name
        stubs = [s for s in view.stubs(SummaryTable.IMPORTS, name) if s.file.path != self._path]
        for each in view.nearest(stubs, self._path, MAX_VOTERS):
            resolver.reset_steps()
            written = import_of(each, self._style)
            if each.head.startswith("mod "):
                yield from self._definition(each)
            elif written and (written := self._style.refined(written, self._chains)):
                holder = self._speller.source_of(each)
                shared = self._uses & _uses_of(name, each.file.source)
                likeness = 1 + _SAME_USE_FACTOR * len(shared) / max(1, len(self._uses))
                target = next((found.definition for found in resolver.follow(Found(each))), None)
                is_guess = holder is None and target and not is_installed(target.file.path)
                weight = likeness * nearness(each.file.path, self._path)
                yield Vote(written, weight, holder, None if is_guess else target, each.file.path)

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
            # In Python, a module's own variables look the same as those that it means to share.
            is_own = each.form is Form.VARIABLE and name.islower() and language.package_file
            if not (is_own or any(stub.file.path == each.file.path for stub in defaults)):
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
        has_all = target.form in MODULE_FORMS and self._members == self._members_in(target)
        factor = _HAS_MEMBERS_FACTOR if has_all and self._members else 1
        return Vote(new, factor * _DEFINITION_WEIGHT * nearness(path, self._path), holder, target)

    def _standard(self) -> Iterator[Vote]:
        style, name, scope = self._style, self._name, self._speller.scope
        found = [Import(each, "", name) for each in style.standard_modules(name) if self._chains]
        found += [Import(style.standard[name], name, name)] if name in style.standard else []
        for each in found:
            named = style.module_named(each.module, scope)
            named = Attribute(named, name) if each.member else named
            targets = self._resolver.find(named, Environment(scope, 0))
            if refined := style.refined(each, self._chains):
                target = targets[0].definition if targets and refined == each else None
                yield Vote(refined, _DEFINITION_WEIGHT, None, target)

    def _fits(self, vote: Vote) -> bool:
        """Not if the file calls a module, or uses only members that the target lacks."""
        target, language = vote.target, self._view.language
        if vote.holder is None and self._style.is_relative(vote.imported.module):
            return dirname(vote.voter) == dirname(self._path) and target is None
        if target is None:
            return True
        path = target.file.path if target.namespace is None else f"{target.namespace}/"
        is_for_tests = _is_test_or_example(path) and not is_installed(path)
        if path == self._path or (is_for_tests and not _is_test_or_example(self._path)):
            return False
        if self._path.endswith(("js", "jsx")) and is_only_a_type(target):
            return False
        is_module = target.form in MODULE_FORMS
        if is_module and language.package_file and b"(" in self._uses:
            return False
        is_whole = is_module or (target.form is Form.CLASS and is_installed(path))
        is_listed = is_whole and self._members and not language.objects_are_maps
        return not is_listed or bool(self._members_in(target))

    def _members_in(self, target: Definition) -> set[str]:
        """Of those that this file uses."""
        values, names = self._resolver.value_of(Found(target)), self._resolver.names
        return {name for name in self._members if any(names.member(v, name) for v in values)}


def _is_test_or_example(path: str) -> bool:
    return is_test_path(path) or bool(_EXAMPLE_PATH.search(path))


def _uses_of(name: str, source: bytes) -> set[bytes]:
    """What follows the name: a member, or the start of a call."""
    found = re.finditer(word_pattern(name).encode() + _USE, source)
    return {use[1] for use in found if not source.endswith((b".", b"::", b"/"), 0, use.start())}
