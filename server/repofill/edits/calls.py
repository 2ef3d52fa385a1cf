"""Whether a change within a call's brackets is carried to a call of the same function."""

import re

from rapidfuzz.distance import Prefix

from repofill.edits.offer import NextEdit
from repofill.edits.proposals import LessonGroup
from repofill.rewrite.replacement import line_span
from repofill_index.api.repository import Graph
from repofill_index.api.syntax import SymbolId

_CALLEE = re.compile(r"(?:\w+(?:\.|->|::))?\w*$")
_MAX_CALLEE_CHARS = 80


class ChangedCall:
    """What two or more examples, all in calls of one name, say of other places."""

    def __init__(self, examples: LessonGroup, graph: Graph) -> None:
        changes = [each.change for each in examples.lessons]
        self._callees = {_callee("".join(e.before[:1]), "".join(e.after[:1])) for e in changes}
        names = set(map(_last_name, self._callees))
        self.name = names.pop() if len(changes) > 1 and len(names) == 1 else ""
        last, self._graph = examples.last, graph
        self._place = last.edit.path, last.edit.new, last.change.line - 1

    def is_called_in(self, offer: NextEdit) -> bool:
        return _last_name(_callee_in(offer)) == self.name

    def is_same_function(self, offer: NextEdit) -> bool | None:
        """None if neither the graph nor the spelling tells."""
        theirs = self._symbols(offer.path, offer.text, offer.edit.start)
        if theirs and (own := self._symbols(*self._place)):
            return not theirs.isdisjoint(own)
        return True if _callee_in(offer) in self._callees and not theirs else None

    def _symbols(self, path: str, text: str, row: int) -> frozenset[SymbolId]:
        start = len("\n".join(text.split("\n", row)[:row])) + bool(row)
        uses = self._graph.names.uses(
            path, text, [self.name], within=[line_span(text, start, start)]
        )
        return frozenset().union(*(use.meaning.symbols for use in uses if use.meaning.is_exact))


def _opener_before(line: str, offset: int) -> int:
    depth = 0
    for place in reversed(range(offset)):
        depth += (line[place] == ")") - (line[place] == "(")
        if depth < 0:
            return place
    return 0


def _callee_in(offer: NextEdit) -> str:
    return _callee("".join(offer.old_lines[:1]), "".join(offer.edit.lines[:1]))


def _callee(old: str, new: str) -> str:
    """With its receiver, of the call in whose arguments two versions of a line start to differ."""
    opener = _opener_before(old, Prefix.similarity(old, new))
    found = _CALLEE.search(old[max(0, opener - _MAX_CALLEE_CHARS) : opener])
    return found[0] if found else ""


def _last_name(callee: str) -> str:
    return re.split(r"\W", callee)[-1]
