"""Steers the model to members that exist, and to the keys and strings that are expected."""

import re
from dataclasses import dataclass
from functools import cache, partial

from repofill.model.engine import Steering
from repofill.workspace.cursor import Cursor
from repofill_index.api.languages import code_patterns
from repofill_index.api.view import IndexView

# A member's name, once enough text follows to show that it is not being assigned to.
_USED_MEMBER = re.compile(r"(?:\.|->|::)(?P<name>[^\W\d]\w*+)(?= *+(?:==|:\n|[^ =:]))")
# A used member, a key, a keyword argument or a one-word string, once its name is complete.
_USED_NAME = re.compile(
    r"""(?:(?:\.|->|::)(?=\w++ *+(?:==|:\n|[^ =:]))|[{(,]\s*(?=\w++(?:: |=[^=]))"""
    r"""|[=:] ?["'](?=\w++["']))(?P<name>[^\W\d]\w*+)"""
)
_RECEIVER = re.compile(r"\w*[)\]?!]*(?:\.|->|::)$")
_MAX_RECEIVER_CHARS = 80
# A line that so far is only a dotted name. It may be about to assign a new member.
_MAY_BE_ASSIGNED = re.compile(r"\s*[\w.]+\.\w*")


@dataclass(frozen=True, slots=True)
class Correction:
    offset: int
    """The offset in the answer from which the model has to generate again."""
    steering: Steering


class Steerer:
    """Checks the names in one answer against the graph, while the answer is generated."""

    def __init__(self, index: IndexView, cursor: Cursor) -> None:
        self._index = index
        self._cursor = cursor
        self._checked = len(cursor.head)
        """Names that start before this column have already been checked."""
        self._after = cache(partial(_steering_after, index, cursor))

    def for_new_answer(self) -> "Steerer":
        """A steerer for another answer at the same cursor, which shares the cached look-ups."""
        other = Steerer(self._index, self._cursor)
        other._after = self._after
        return other

    def at_cursor(self) -> Steering | None:
        if _MAY_BE_ASSIGNED.fullmatch(self._cursor.head):
            return None
        steering = self._after("")
        if steering:
            self._checked += 1
        return steering

    def needs_review(self, answer: str) -> bool:
        """Whether `review` has an unchecked name to look at. Cheap enough for every token."""
        return self._next_member(answer) is not None

    def review(self, answer: str) -> Correction | None:
        """Checks the names generated since the last call, and corrects the first unknown one."""
        head = self._cursor.head
        while found := self._next_member(answer):
            start = max(0, found.start("name") - len(head))
            self._checked = len(head) + start + 1
            steering = self._after(answer[:start])
            if steering and answer[start : found.end() - len(head)] not in steering.endings:
                return Correction(start, steering)
        return None

    def invented_member(self, answer: str) -> int | None:
        """The offset of the first member that surely doesn't exist, allowing an unfinished one."""
        head = self._cursor.head
        for found in _USED_MEMBER.finditer(f"{head}{answer}\n"):
            start, end = (max(0, offset - len(head)) for offset in found.span("name"))
            steering = self._after(answer[:start]) if end else None
            if steering and steering.strict and answer[start:end] not in steering.endings:
                may_go_on = any(name.startswith(answer[start:]) for name in steering.endings)
                if not may_go_on:
                    return start
        return None

    def _next_member(self, answer: str) -> re.Match[str] | None:
        head = self._cursor.head
        for found in _USED_NAME.finditer(head + answer):
            if found.end() >= len(head) and max(found.start("name"), len(head)) >= self._checked:
                return found
        return None


def _steering_after(index: IndexView, start: Cursor, answer: str) -> Steering | None:
    cursor = start.after_typing(answer)
    place = cursor.path, cursor.text, cursor.offset
    members = index.members_at(*place) or index.expected_at(*place)
    if members is None:
        return None
    typed = members.typed
    names = members.names if members.complete else members.names | _in_use(cursor, typed)
    endings = frozenset(name[len(typed) :] for name in names if name.startswith(typed))
    special = (
        frozenset(name for name in endings if code_patterns.UNIVERSAL_MEMBER.fullmatch(name))
        if not typed
        else ()
    )
    # If no member starts with the typed text, the user is writing a new one, so don't steer.
    return Steering(endings, members.complete, frozenset(special)) if endings else None


def _in_use(cursor: Cursor, typed: str) -> set[str]:
    """The members that the file already uses on this receiver, such as a library base's methods."""
    start = cursor.offset - len(typed)
    receiver = _RECEIVER.search(cursor.text, max(0, start - _MAX_RECEIVER_CHARS), start)
    if receiver is None:
        return set()
    uses = re.finditer(rf"{re.escape(receiver[0])}(\w+)", cursor.text)
    return {use[1] for use in uses if use.start(1) != start}
