"""Whether a patch renames a call on an object whose class is known to have the old method."""

import re
from collections.abc import Sequence

from repofill_index.api.history import ACCESSORS, is_free_name, tokenize
from repofill_index.api.languages import functions_in, parsed_language

_SELF = ("self", "this", "cls")


def renames_own_method(path: str, code: str, old: Sequence[str], new: Sequence[str]) -> bool:
    """`code` is the whole file, in which the old lines would become the new.

    A class of this file that has the old method and not the new one is not the class that the past
    commit was about.
    """
    before, after = _calls(old), _calls(new)
    for receiver, method in before - after:
        names = [name for owner, name in after - before if owner == receiver]
        if any(not _word(name).search(code) for name in names) and any(
            _is_instance(receiver, owner, code) for owner in _classes_with(method, path, code)
        ):
            return True
    return False


def _calls(lines: Sequence[str]) -> set[tuple[str, str]]:
    """Those on a plain name: the receiver and the method."""
    texts = tokenize(lines).texts
    return {
        (texts[place], texts[place + 2])
        for place in range(len(texts) - 3)
        if texts[place + 1] in ACCESSORS and texts[place + 3] == "(" and is_free_name(texts, place)
    }


def _classes_with(method: str, path: str, code: str) -> set[str]:
    language = parsed_language(path)
    functions = functions_in(language, language.parsable(code)) if language else ()
    return {each.owner.rpartition(".")[2] for each in functions if each.name == method} - {""}


def _is_instance(receiver: str, owner: str, code: str) -> bool:
    """By an annotation, a declaration or a call of the constructor."""
    name, kind = re.escape(receiver), re.escape(owner)
    bound = rf"\b{name}\s*(?::|:?=)\s*(?:new |&(?:mut )?)?{kind}\b(?!\.)|\b{kind} +{name}\b"
    return receiver in (*_SELF, owner) or bool(re.search(bound, code))


def _word(name: str) -> re.Pattern[str]:
    return re.compile(rf"\b{re.escape(name)}\b")
