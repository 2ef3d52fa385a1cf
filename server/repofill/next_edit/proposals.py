"""The places in one file that resemble some examples, and the proposed edit at each."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import islice
from typing import NamedTuple

from rapidfuzz import fuzz

from repofill.next_edit.examples import EditExample, TokenDiff
from repofill.next_edit.excerpts import excerpt_around
from repofill.next_edit.substitutions import Neighbours, Substitution
from repofill.rewrite.patterns.apply_pattern import edits_like
from repofill.rewrite.patterns.pattern import EditPattern, pattern_of
from repofill.rewrite.patterns.target import MAX_MATCHED_LINE_CHARS, Target
from repofill.rewrite.replacement import line_end, line_start, names_in
from repofill_index.api.files import LineEdit
from repofill_index.api.syntax import TokenRole, margin_of

_MAX_SITES_A_FILE = 200
_TRIED_EXAMPLES, _COMPARED_EXAMPLES = 3, 8


class Site(NamedTuple):
    start: int
    """The offset of the site's line."""
    margin: str
    line: str
    likeness: float
    """The similarity to the closest example line, from 0 to 1."""


@dataclass(frozen=True, slots=True)
class Proposal:
    """An edit at one site, found by matching syntax, by substituting text, or by both."""

    edit: LineEdit
    votes: int = 0
    """How many of the last examples give this edit by matching syntax."""
    support: int = 0
    """How many examples made exactly this substitution."""
    shared: Neighbours = Neighbours((), ())  # noqa: RUF009
    """The neighbouring tokens that the site shares with the closest example."""
    lacking: int = 0
    """How many neighbouring tokens all the examples have and the site lacks."""


class ExampleGroup:
    """The examples of one change, which have the same diff."""

    def __init__(self, diff: TokenDiff, every_example: Sequence[EditExample]) -> None:
        self.examples = examples = [each for each in every_example if each.diff == diff]
        """The examples with this diff, the oldest first."""
        self.last = examples[-1]
        tried, compared = examples[-_TRIED_EXAMPLES:], examples[-_COMPARED_EXAMPLES:]
        made = [each.substitutions for each in every_example]
        self.contexts = {
            substitution: [each[substitution] for each in made if substitution in each]
            for example in reversed(tried)
            for substitution in example.substitutions
        }
        """For each substitution to try, its neighbouring tokens each time that it was made."""
        self.margins = {margin_of((e.before or e.after)[0]) for e in tried}
        self.names = frozenset.intersection(*(names_in(" ".join(e.before)) for e in compared))
        """The names that all the examples' old lines contain."""
        self._lines = {line.strip() for each in compared for line in _old_lines(each)}
        self._fixes = [e.fix for e in reversed(examples) if e.fix][:_TRIED_EXAMPLES]
        self._anchor = next(map(_anchor, filter(None, map(pattern_of, self._fixes))), "")
        # Lines that the user has written since the first example are never changed.
        since = every_example[every_example.index(examples[0]) :]
        self._written = {line.strip() for each in since for line in each.after}
        self._written -= {line.strip() for line in self.last.before}

    @property
    def clues(self) -> list[str]:
        """Texts to search for: a file with none of them has no matching site."""
        texts = {self._anchor, *(change.old for change in self.contexts)} - {""}
        return [text for text in texts if not any(other in text for other in texts - {text})]

    def sites_in(self, text: str) -> list[Site]:
        starts = {
            line_start(text, start + 1)
            for change in self.contexts
            for start in islice(change.starts_in(text), _MAX_SITES_A_FILE)
        }
        sites = []
        for start in sorted(starts.union(self._anchored_in(text))):
            whole = text[start : start + MAX_MATCHED_LINE_CHARS].partition("\n")[0]
            if (line := whole.strip()) not in self._written and len(whole) < MAX_MATCHED_LINE_CHARS:
                likeness = max((fuzz.ratio(line, other) for other in self._lines), default=0)
                sites.append(Site(start, margin_of(whole), line, likeness / 100))
        return sites

    def proposals_at(self, path: str, text: str, site: Site) -> list[Proposal]:
        found: dict[LineEdit, Proposal] = {}
        for change in sorted(self.contexts, key=lambda change: -len(self.contexts[change])):
            if proposal := self._substituted(change, text, site):
                found.setdefault(proposal.edit, proposal)
        if self._anchor and self._anchor in site.line:
            for edit, votes in Counter(self._syntax_edits(path, text, site.start)).most_common(1):
                found[edit] = replace(found.get(edit, Proposal(edit)), votes=votes)
        return list(found.values())

    def _syntax_edits(self, path: str, text: str, start: int) -> Iterator[LineEdit]:
        """The best edit that each example gives at a site, by matching syntax."""
        first, end, above = excerpt_around(text, start, start)
        row, lines = text.count("\n", first, start), text[first:end].split("\n")
        if not self.last.before:
            # An example's line nearby is hidden, or the site would seem to have it already.
            added = self.last.after
            lines = [
                "" if line in added and abs(number - row) > len(added) else line
                for number, line in enumerate(lines)
            ]
        target = Target(path, "\n".join(lines), row + 1, row + 1)
        for fix in self._fixes if target.is_fixable else ():
            found = {edit: match.weight for match, edit in edits_like(fix, target)}
            for edit in sorted(found, key=found.__getitem__)[-1:]:
                yield replace(edit, start=edit.start + above)

    def _anchored_in(self, text: str) -> Iterator[int]:
        """The offsets of the lines that contain the anchor word and still lack the change."""
        anchor, (removed, added) = self._anchor, self.last.diff
        starts = Substitution(anchor, "").starts_in(text) if anchor else iter(())
        for found in islice(starts, _MAX_SITES_A_FILE):
            start = line_start(text, found)
            line = text[start : found + MAX_MATCHED_LINE_CHARS].partition("\n")[0]
            is_done = any(map(str.isidentifier, added)) and all(token in line for token in added)
            if not is_done or anchor in removed:
                yield start

    def _occurrences(self, change: Substitution) -> tuple[int, int]:
        """How often the last example has the old text, before its change and after it."""
        before, after = (
            len(list(change.starts_in("\n".join(lines))))
            for lines in (self.last.before, self.last.after)
        )
        return before, after

    def _substituted(self, change: Substitution, text: str, site: Site) -> Proposal | None:
        """Makes a substitution in one line. One of whole lines starts at the break before them."""
        first = max(0, site.start - change.old.startswith("\n"))
        end = line_end(text, site.start)
        found = change.starts_in(text, first, end + len(change.old))
        starts = [start for start in found if start < end]
        if not starts:
            return None
        known = self.contexts[change]
        common = reduce(Neighbours.shared_with, known)
        around = {start: Neighbours.at(text, start, start + len(change.old)) for start in starts}
        # Of several occurrences in a line, those with the examples' neighbours are preferred.
        nearest = Neighbours(common.left[:1], common.right[:1])
        agreement = {start: nearest.shared_with(here).size for start, here in around.items()}
        before, after = self._occurrences(change)
        if after or (before < 2 and not change.old.isidentifier()):
            starts = [start for start in starts if agreement[start] == max(agreement.values())]
        if after and before == after + 1:
            # The example changed one of several, so only the one most like an example's changes.
            starts = [
                max(starts, key=lambda at: max(around[at].shared_with(e).size for e in known))
            ]
        last = text.find("\n", starts[-1] + len(change.old) - change.old.endswith("\n"))
        old = new = text[first : len(text) if last < 0 else last + 1]
        for start in reversed(starts):
            if new.startswith(change.old, start - first):
                new = new[: start - first] + change.new + new[start - first + len(change.old) :]
        edit = LineEdit.between(text.count("\n", 0, first), old.split("\n"), new.split("\n"))
        here = around[starts[0]]
        lacking = common.size - common.shared_with(here).size if len(known) > 1 else 0
        shared = max(map(here.shared_with, known), key=lambda each: each.size)
        return Proposal(edit, 0, len(known), shared, lacking)


def _old_lines(example: EditExample) -> Sequence[str]:
    """An example's old lines. For an insertion, the lines beside it."""
    if example.before or not example.fix:
        return example.before or [each.old for each in example.substitutions]
    return *example.fix.hunk.above[-1:], *example.fix.hunk.below[:1]


def _anchor(pattern: EditPattern) -> str:
    """A word to find sites by: one that the change removes, or else the nearest to it."""
    if dropped := [text for text in pattern.dropped if len(text) > 2]:
        return max(sorted(dropped), key=len)
    if pattern.swaps(TokenRole.VARIABLE):
        return pattern.old_texts[0]
    roles = pattern.old.roles

    def rank(at: int) -> tuple[bool, int]:
        is_free = roles[at] in (TokenRole.VARIABLE, TokenRole.LITERAL)
        return is_free, pattern.distance_from_change(at)

    words = (at for at in pattern.own if roles[at] not in (TokenRole.KEYWORD, TokenRole.SIGN))
    nearest = min(words, key=rank, default=None)
    return "" if nearest is None else pattern.old.texts[nearest]
