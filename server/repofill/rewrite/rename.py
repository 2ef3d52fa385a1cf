"""Giving the uses of a renamed definition its new name."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import ClassVar, Literal

from repofill.rewrite.replacement import Replacement, Span, line_span, line_start
from repofill.rewrite.settled import is_commented_out_code
from repofill.rewrite.sites import UsageSite, judge
from repofill.rewrite.validator import Intent
from repofill_index.api.syntax import Declared, Match, NameUse, UseKind

_MODIFIERS = re.compile(r"\b(?:\w+ )+\Z")
_BLANKS = re.compile(r"\s*")


@dataclass(frozen=True, slots=True)
class Rename:
    kind: ClassVar[Literal["rename"]] = "rename"
    definition: NameUse
    declared: Declared
    new: str

    @property
    def old(self) -> str:
        return self.definition.name

    @property
    def new_text(self) -> str:
        """The new text of the part of the declaration that has changed."""
        return self.new

    @property
    def intent(self) -> Intent:
        return Intent(is_rename=True)

    def sites(self, text: str, uses: Sequence[NameUse], *, is_near: bool) -> Iterator[UsageSite]:
        for _, group in groupby(uses, key=lambda use: use.start):
            matches = {use: self._match(use, is_near) for use in group}
            use, meant = next(iter(matches)), [u for u, m in matches.items() if m is Match.SURE]
            name = guard = use.start, use.end
            line = text[slice(*line_span(text, *name))]
            if use.kind is UseKind.DOCUMENTATION and is_commented_out_code(line):
                continue
            edit = Replacement(*name, self.new)
            if use.is_shorthand and len(meant) == 1:
                edit = self._spelled_out(text, use, is_key=meant[0].kind is UseKind.KEY)
                guard = _with_neighbours(text, (edit.start, edit.end))
            site = UsageSite(name, guard, edit, "", use.kind is UseKind.DOCUMENTATION)
            if meant:
                yield site
            elif set(matches.values()) != {Match.OTHER}:
                yield site.left_to_the_user(f"this `{self.old}` may or may not be the renamed one")

    def _spelled_out(self, text: str, use: NameUse, *, is_key: bool) -> Replacement:
        """Expands a shorthand to `key: variable`, and renames only the half that is meant."""
        key, variable = (self.new, self.old) if is_key else (self.old, self.new)
        # In a shorthand like `ref mut name`, the key has to go before the modifiers.
        found = _MODIFIERS.search(text, line_start(text, use.start), use.start)
        modifiers = found[0] if found else ""
        return Replacement(use.start - len(modifiers), use.end, f"{key}: {modifiers}{variable}")

    def _match(self, use: NameUse, is_near: bool) -> Match:
        symbols = self.definition.meaning.symbols
        if use.declared and use.binding in symbols:
            return Match.SURE
        return judge(use.meaning.match(symbols), use, self.declared, is_near=is_near)


def _with_neighbours(text: str, span: Span) -> Span:
    blanks = _BLANKS.match(text, span[1])
    assert blanks is not None
    return len(text[: span[0]].rstrip()) - 1, blanks.end() + 1
