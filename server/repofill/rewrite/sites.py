"""A place that a changed definition breaks, and how surely it refers to that definition."""

import re
from dataclasses import dataclass, replace

from repofill.rewrite.replacement import Replacement, Span
from repofill_index.api.syntax import Declared, Form, Match, NameUse, UseKind

_SEVERAL_WORDS = re.compile(r"[^\W_]_+[^\W_]|[a-z0-9][A-Z]")


@dataclass(frozen=True, slots=True)
class UsageSite:
    """A place to change, with offsets into its file as that was before the definition changed."""

    name: Span
    """The span that the user is taken to, if there is no replacement."""
    guard: Span
    """Once any of this span has been edited, the place counts as done."""
    replacement: Replacement | None
    reason: str = ""
    """Why there is no replacement, in words for the user."""
    is_prose: bool = False

    def left_to_the_user(self, reason: str) -> "UsageSite":
        return replace(self, replacement=None, reason=reason)


def judge(match: Match, use: NameUse, declared: Declared, *, is_near: bool) -> Match:
    """Refines an unsure match, by whether the name is unique in the repository.

    `is_near` says that the use's file names the definition's class or module. The result is `SURE`
    for an edit, `OTHER` for nothing, and anything else for a place to look at.
    """
    is_telling = declared.is_unique and bool(_SEVERAL_WORDS.search(use.name))
    if match is Match.LIKELY:
        is_only_option = all(use.meaning.options) and len(set(use.meaning.options)) == 1
        return Match.SURE if is_only_option and declared.is_unique else match
    if match is not Match.UNKNOWN:
        return match
    names = declared.id.names
    if declared.form is Form.PARAMETER:
        is_possible = use.kind is UseKind.KEY and use.owner in names[-3:-1]
    elif use.kind is UseKind.VARIABLE:
        is_possible = use.is_missing and declared.id.position < 0
    else:
        is_for_another = use.kind is UseKind.KEY and use.owner not in ("", *names)
        is_possible = len(names) > 1 and declared.id.position < 0 and not is_for_another
    return match if is_possible and (is_near or is_telling) else Match.OTHER
