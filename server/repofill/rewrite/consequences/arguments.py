"""An argument that two calls of a function have just got is offered in its other calls."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from repofill.rewrite.consequences.consequence import Consequence, edit_at
from repofill.rewrite.consequences.parsed_edit import ParsedEdit
from repofill.rewrite.layout import with_items
from repofill.rewrite.sites import UsageSite
from repofill.rewrite.validator import lasting
from repofill_index.api.syntax import ItemKind, ListItem, NameUse, ParsedText, SymbolId
from repofill_index.api.view import IndexView


class _Addition(NamedTuple):
    """What makes two added arguments the same."""

    callee: tuple[str, str, frozenset[SymbolId]]
    text: str
    position: int | None
    """The argument's index. None for a keyword argument, which goes last."""


def added_arguments(edit: ParsedEdit, earlier: Sequence[ParsedEdit]) -> Iterator[Consequence]:
    for addition, (item, count) in _additions(edit).items():
        if any(addition in _additions(each) for each in earlier if each.path == edit.path):
            yield AddedArgument(edit.index, edit.path, addition, item, count)


def _additions(edit: ParsedEdit) -> dict[_Addition, tuple[ListItem, int]]:
    """Each added argument, with how many the call had before."""
    found = {}
    calls = {edit.alignment.moved(use.start, use.end): use.call for use in edit.before}
    for use in edit.after:
        if use.call and (was := calls.get(use.start)):
            old, new = [each.text for each in was.arguments.items], use.call.arguments.items
            for at, item in enumerate(new):
                if [each.text for each in (*new[:at], *new[at + 1 :])] == old:
                    position = None if item.kind is ItemKind.KEYWORD else at
                    found[_Addition(_callee(use), item.text, position)] = item, len(old)
    return found


def _callee(use: NameUse) -> tuple[str, str, frozenset[SymbolId]]:
    symbols = lasting(use.meaning.symbols)
    return (
        "" if symbols else use.owner,
        use.name,
        frozenset(each._replace(variant="") for each in symbols),
    )


class AddedArgument(Consequence):
    kind, is_guess = "argument", True

    def __init__(
        self, index: IndexView, path: str, addition: _Addition, item: ListItem, count: int
    ) -> None:
        super().__init__(path, addition)
        self._index, self._addition, self._item, self._count = index, addition, item, count

    def sites(self, file: ParsedText) -> Iterator[UsageSite]:
        (callee, _, position), item = self._addition, replace(self._item, comment="")
        for use in self._index.names.uses(file.path, file.text, [callee[1]], checks_fit=True):
            if use.call is None or use.call.arguments.has_error or _callee(use) != callee:
                continue
            # A call that lacks a required argument is left to the change of parameters.
            if use.call.fits is False:
                continue
            items = list(use.call.arguments.items)
            is_spread = any(each.kind in (ItemKind.REST, ItemKind.KEYWORD_REST) for each in items)
            if position is None:
                lacks_it = item.name not in {each.name for each in items}
            else:
                lacks_it = len(items) == self._count and item.text not in {e.text for e in items}
            items.insert(len(items) if position is None else position, item)
            if (
                lacks_it
                and not is_spread
                and (edit := with_items(file.text, use.call.arguments, items))
            ):
                yield edit_at((use.start, use.end), edit)
