"""Keeping the model to members that exist, and to the keys and strings that are expected."""

import re
from dataclasses import dataclass
from functools import cache, partial

from repofill.model.engine import Steering
from repofill.workspace.cursor import Cursor
from repofill_index.api.languages import code_patterns
from repofill_index.api.view import IndexView

# A member's name, once enough follows it to show that nothing is being assigned to it.
_USED_MEMBER = re.compile(r"(?:\.|->|::)(?P<name>[^\W\d]\w*+)(?= *+(?:==|:\n|[^ =:]))")
# The same for a key or a keyword, and for a string of one word.
_USED_NAME = re.compile(
    r"""(?:(?:\.|->|::)(?=\w++ *+(?:==|:\n|[^ =:]))|[{(,]\s*(?=\w++(?:: |=[^=]))"""
    r"""|[=:] ?["'](?=\w++["']))(?P<name>[^\W\d]\w*+)"""
)
_RECEIVER = re.compile(r"\w*[)\]?!]*(?:\.|->|::)$")
_MAX_RECEIVER_CHARS = 80
# Here the member may be a new one, about to get its first value.
_MAY_BE_ASSIGNED = re.compile(r"\s*[\w.]+\.\w*")


@dataclass(frozen=True, slots=True)
class Correction:
    offset: int
    """Where the answer is to be written again from."""
    steering: Steering


class Steerer:
    """For one answer."""

    def __init__(self, index: IndexView, cursor: Cursor) -> None:
        self._index = index
        self._cursor = cursor
        self._checked = len(cursor.head)
        """Names that start before this column have been dealt with."""
        self._after = cache(partial(_steering_after, index, cursor))

    def for_new_answer(self) -> "Steerer":
        """For another answer at the same cursor."""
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
        """Whether `review` has anything to look at. Cheap enough for every token."""
        return self._next_member(answer) is not None

    def review(self, answer: str) -> Correction | None:
        """Looks at each member that the answer has used since the last call."""
        head = self._cursor.head
        while found := self._next_member(answer):
            start = max(0, found.start("name") - len(head))
            self._checked = len(head) + start + 1
            steering = self._after(answer[:start])
            if steering and answer[start : found.end() - len(head)] not in steering.endings:
                return Correction(start, steering)
        return None

    def invented_member(self, answer: str) -> int | None:
        """Where the answer first uses one that surely doesn't exist. Its last name may go on."""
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
    # A name that matches nothing is one that the user has yet to define.
    return Steering(endings, members.complete, frozenset(special)) if endings else None


def _in_use(cursor: Cursor, typed: str) -> set[str]:
    """What the file already uses on a receiver of this name, such as an outside base's methods."""
    start = cursor.offset - len(typed)
    receiver = _RECEIVER.search(cursor.text, max(0, start - _MAX_RECEIVER_CHARS), start)
    if receiver is None:
        return set()
    uses = re.finditer(rf"{re.escape(receiver[0])}(\w+)", cursor.text)
    return {use[1] for use in uses if use.start(1) != start}
