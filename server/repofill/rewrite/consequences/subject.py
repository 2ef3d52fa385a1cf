"""The definition that an edit is about, and its uses in any version of any file."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from repofill.rewrite.consequences.consequence import Consequence
from repofill.rewrite.replacement import Alignment
from repofill.rewrite.sites import judge
from repofill.rewrite.understand import EditedDeclaration
from repofill.rewrite.usage_search import UsageSearch
from repofill.rewrite.validator import lasting
from repofill_index.api.syntax import (
    Declared,
    FunctionSyntax,
    Match,
    NameUse,
    ParsedText,
    UseKind,
    function_named_at,
)
from repofill_index.api.view import IndexView

# Of the files that don't name the definition's class or module, only so many are searched.
_MAX_FAR_FILES = 8


class Subject:
    def __init__(self, index: IndexView, file: ParsedText, use: NameUse) -> None:
        """`use` declares the definition in that version of its file."""
        assert use.declared is not None
        self.index, self.file, self.name = index, file, use.name
        self.use = index.names.declaration_at(file.path, file.text, use.start, use.name) or use
        self.declared: Declared = use.declared
        self.symbols = lasting(self.use.meaning.symbols)

    @cached_property
    def _search(self) -> UsageSearch:
        edited = EditedDeclaration(self.file.path, self.file.text, self.use, self.declared, "name")
        return UsageSearch(self.index, edited)

    def paths(self) -> list[str]:
        far = self._search.paths(near=False)
        return self._search.paths(near=True) + (
            far if self.declared.is_unique else far[:_MAX_FAR_FILES]
        )

    def match(self, use: NameUse, path: str) -> Match:
        meaning = use.meaning._replace(options=tuple(map(lasting, use.meaning.options)))
        is_near = path in self._search.paths(near=True)
        return judge(meaning.match(self.symbols), use, self.declared, is_near=is_near)

    def uses_in(
        self, file: ParsedText, earlier: Mapping[str, str] | None = None
    ) -> Iterator[tuple[NameUse, bool]]:
        """The uses that may be the definition's, each with whether it surely is."""
        for use in self.index.names.uses(file.path, file.text, [self.name], earlier=earlier):
            match = self.match(use, file.path)
            if match is not Match.OTHER and use.kind is not UseKind.DOCUMENTATION:
                yield use, match is Match.SURE

    def former_uses_in(self, file: ParsedText) -> Iterator[tuple[NameUse, bool]]:
        """Like `uses_in`, but judged by the definition's file as it was, and not as it is now."""
        if file.path == self.file.path:
            alignment = Alignment(self.file.text, file.text)
            found = {alignment.moved(u.start, u.end): sure for u, sure in self.uses_in(self.file)}
        else:
            found = {
                u.start: sure for u, sure in self.uses_in(file, {self.file.path: self.file.text})
            }
        now = self.index.names.uses(file.path, file.text, [self.name]) if found else []
        # A shorthand has two uses, and the first is the key.
        firsts = {use.start: use for use in reversed(now) if use.start in found}
        return ((use, found[start]) for start, use in sorted(firsts.items()))

    def declaration_in(self, file: ParsedText) -> NameUse | None:
        """The definition's first declaration, in a version of its own file."""
        uses = self.index.names.uses(file.path, file.text, [self.name])
        own = lasting([self.declared.id])
        return next((u for u in uses if u.declared and lasting([u.declared.id]) == own), None)

    def function_in(self, file: ParsedText) -> FunctionSyntax | None:
        found = self.declaration_in(file)
        return function_named_at(file, found.start) if found else None


class DefinitionConsequence(Consequence):
    """A consequence whose places are among the uses of one definition."""

    def __init__(self, subject: Subject, detail: str = "") -> None:
        """`detail` tells apart several consequences of one kind for the same definition."""
        super().__init__(subject.file.path, (subject.declared.id.names, detail))
        self._subject, self._index = subject, subject.index

    def paths(self) -> Sequence[str]:
        return self._subject.paths()
