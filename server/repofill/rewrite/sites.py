"""A place that a changed definition breaks, and how surely it refers to that definition."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from repofill.rewrite.replacement import Replacement, Span, names_in
from repofill.rewrite.validator import Intent, Validator
from repofill_index.api.syntax import Declared, Form, Match, NameQueries, NameUse, UseKind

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


def uses_within(
    names: NameQueries, path: str, text: str, spans: Sequence[Span], *, checks_fit: bool = False
) -> list[NameUse]:
    """The uses of all the names in some spans of a file."""
    words = {name for start, end in spans for name in names_in(text[start:end])}
    return names.uses(path, text, words, within=spans, checks_fit=checks_fit)


def validated(
    names: NameQueries,
    path: str,
    text: str,
    sites: Sequence[UsageSite],
    intent: Intent,
    *,
    done: Sequence[Replacement] = (),
    earlier: Mapping[str, str] | None = None,
) -> list[UsageSite]:
    """The sites in order, each left to the user if the validator objects to its replacement.

    `done` are the user's own changes, on which the others may depend. Of replacements that overlap
    only the first is kept, since the others can be offered after it.
    """
    edits: list[Replacement] = []
    for each in sorted({*done, *(site.replacement for site in sites if site.replacement)}):
        if not edits or (edits[-1].end <= each.start and edits[-1].start < each.start):
            edits.append(each)
    reasons = {}
    if len(edits) > len(done):
        objections = Validator(names, path, text, edits, earlier).objections(intent)
        reasons = {edits[number]: reason for number, reason in objections.items()}
    judged = (
        site.left_to_the_user(reasons[site.replacement]) if site.replacement in reasons else site
        for site in dict.fromkeys(sites)
        if site.replacement is None or site.replacement in edits
    )
    return sorted(judged, key=lambda site: site.guard)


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
