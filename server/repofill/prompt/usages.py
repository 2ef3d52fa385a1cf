"""Shows the members that other files use on a receiver of the same name, if its type is unknown."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from repofill.prompt.candidate import Candidate, Part
from repofill.prompt.query import Query
from repofill_index.api.languages import detect_language, vocabulary
from repofill_index.api.syntax import word_pattern
from repofill_index.api.view import IndexView

_READ_FILES, _SHOWN_FILES = 40, 8
# The score that all these files share: about half of what a known type is worth.
_SCORE = 0.6
_WORDS_FACTOR = 3
_RECEIVER = re.compile(r"(\$?[A-Za-z_]\w+)(?:\(\))?(?:[?!&]?\.|->|::)\w*$")


def usage_candidates(index: IndexView, path: str, query: Query) -> Iterator[Candidate]:
    receiver, family = _RECEIVER.search(query.head), detect_language(path).family
    if receiver is None or receiver[1].lstrip("$") in vocabulary.SELF_KEYWORDS or not family:
        return
    use = re.compile(word_pattern(receiver[1]) + r"(?:\(\))?(?:[?!&]?\.|->|::)([A-Za-z_]\w*)")
    others = index.files_containing(
        [receiver[1]], path, lambda each, _: each != path and detect_language(each).family == family
    )
    texts = dict(islice(others, _READ_FILES))
    found = {each: list(use.finditer(text)) for each, text in texts.items()}
    weights = Counter(name for uses in found.values() for name in {each[1] for each in uses})
    total = weights.total()
    for _ in range(_SHOWN_FILES):
        best = max(
            found, key=lambda p: sum(weights[n] for n in {u[1] for u in found[p]}), default=""
        )
        uses = {each[1]: each for each in found.pop(best, ()) if weights[each[1]]}
        if not uses:
            return
        worths = {
            name: weights.pop(name) * (1 + _WORDS_FACTOR * query.explains(name)) for name in uses
        }
        ranked = sorted(worths, key=lambda name: -worths[name])
        parts = tuple(Part(n, uses[name][0], worths[name] / total) for n, name in enumerate(ranked))
        line = texts[best].count("\n", 0, uses[ranked[0]].start()) + 1
        yield Candidate(
            best, "definition", line, line, f"used on `{receiver[1]}`", _SCORE, parts, 1
        )
