"""Whether a change within a call's brackets is carried to a call of the same function."""

import re
from functools import cached_property

from rapidfuzz.distance import Prefix

from repofill.edits.arguments import opener_before
from repofill.edits.offer import NextEdit
from repofill.edits.proposals import LessonGroup
from repofill_index.api.repository import DefinitionId, Graph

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
        self._place = last.edit.path, last.edit.new, last.change.line, self.name

    def is_called_in(self, offer: NextEdit) -> bool:
        return _last_name(_callee_in(offer)) == self.name

    def is_same_function(self, offer: NextEdit) -> bool | None:
        """None if neither the graph nor the spelling tells."""
        place = offer.path, offer.text, offer.edit.start + 1, self.name
        if bool(self._graph.declared_at(*place)) != bool(self._graph.declared_at(*self._place)):
            return False
        theirs = self._graph.meanings(*place)
        if theirs and self._meanings:
            return not theirs.isdisjoint(self._meanings)
        return True if _callee_in(offer) in self._callees and not theirs else None

    @cached_property
    def _meanings(self) -> set[DefinitionId]:
        return self._graph.meanings(*self._place)


def _callee_in(offer: NextEdit) -> str:
    return _callee("".join(offer.old_lines[:1]), "".join(offer.edit.lines[:1]))


def _callee(old: str, new: str) -> str:
    """With its receiver, of the call in whose arguments two versions of a line start to differ."""
    opener = opener_before(old, Prefix.similarity(old, new)) or 0
    found = _CALLEE.search(old[max(0, opener - _MAX_CALLEE_CHARS) : opener])
    return found[0] if found else ""


def _last_name(callee: str) -> str:
    return re.split(r"\W", callee)[-1]
