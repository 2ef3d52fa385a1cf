"""Whether a new member's entry works as its sibling's does, which the validator can't tell."""

from collections.abc import Sequence

from repofill.rewrite.consequences.family import Family
from repofill.rewrite.consequences.rosters import Listing
from repofill.rewrite.replacement import Replacement, replaced, words_in
from repofill.rewrite.sites import uses_within
from repofill.rewrite.spellings import spellings_in, without_spelling
from repofill_index.api.languages import code_patterns
from repofill_index.api.syntax import Entry, ItemKind, NameUse, ParsedText, UseKind

# How far before a call's bracket its name is looked for.
_CALLEE_CHARS = 60


class EntryCheck:
    def __init__(self, family: Family, file: ParsedText, addition: Replacement, entry: str) -> None:
        self._family, self._names, self._path = family, family.index.names, file.path
        self._text = replaced(file.text, [addition])
        start = addition.start + addition.text.rindex(entry)
        words = {word for word in words_in(entry) if any(spellings_in(word, family.new.name))}
        span = start, start + len(entry)
        self._uses = self._names.uses(file.path, self._text, words, within=[span])

    def names_exist(self, model: Listing, its_uses: Sequence[NameUse]) -> bool:
        """Whether each name that is made from the member's exists as the sibling's does."""
        starts = [start for start, _ in model.mentions]
        old = [use for use in its_uses if any(use.start <= at < use.end for at in starts)]
        return len(old) == len(self._uses) and all(map(self._exists_like, old, self._uses))

    def fits(self, sibling: Entry) -> bool:
        """Whether the list can take one more entry, as a call or a fixed array may not."""
        bracket = sibling.holder[0]
        span = max(0, bracket - _CALLEE_CHARS), bracket
        head = self._text[slice(*span)]
        if code_patterns.BEFORE_FIXED_ARRAY.search(head):
            return False
        if not sibling.is_argument or code_patterns.BEFORE_ANY_ARGUMENTS.search(head):
            return True
        uses = uses_within(self._names, self._path, self._text, [span], checks_fit=True)
        calls = (use.call for use in uses if use.call and use.call.arguments.start == bracket + 1)
        call = next(calls, None)
        if call is None or call.fits is None:
            return any(use.kind is UseKind.KEY and use.meaning.symbols for use in self._uses)
        # A spare parameter with another name means something else.
        return any(
            each.kind in (ItemKind.REST, ItemKind.KEYWORD_REST)
            or any(spellings_in(each.name, self._family.new.name))
            for each in call.filled
        )

    def _exists_like(self, old: NameUse, new: NameUse) -> bool:
        if old.declared and old.kind is UseKind.KEY:
            # A literal's key declares a member of that literal, and may be one of its type too.
            is_typed, has_it = (bool(use.meaning.symbols - {use.binding}) for use in (old, new))
            return has_it if is_typed else self._family.is_of_class or not self._family.new.type
        if old.declared and new.declared:
            # If only the new assignment counts as a declaration, its field is missing.
            return (
                bool(old.declared.repeats) == bool(new.declared.repeats)
                or not self._family.new.type
            )
        if not old.meaning.symbols:
            return (
                without_spelling(new.name) == without_spelling(self._family.subject.name)
                and not new.is_missing
            )
        is_found = bool(new.meaning.symbols) and not (new.is_missing or new.declared)
        return is_found and old.is_local == new.is_local and old.is_early >= new.is_early
