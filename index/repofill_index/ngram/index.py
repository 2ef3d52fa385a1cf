"""The repository's tokens, kept current."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from posixpath import splitext

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import Indel

from repofill_index.languages.registry import is_code
from repofill_index.ngram.corpus import SortedCorpus
from repofill_index.ngram.word_parts import Tokens, WordParts

# About 200,000 lines: 16 MB, and a second to sort. Files beyond this are searched only if nearby.
MAX_SORTED_TOKENS = 2_000_000
# Changed files are searched as nearby ones. Above this much of them, the corpus is sorted again.
_MAX_UNSORTED_CHARS = 200_000
_NEARBY_FILES = 40


@dataclass(frozen=True, eq=False)
class NgramView:
    """The index at one moment. Immutable."""

    vocabulary: WordParts
    corpus: SortedCorpus
    texts: Mapping[str, str] = field(default_factory=dict)
    changed: tuple[str, ...] = ()
    """The files that have changed or gone since the corpus was sorted, the newest first."""

    @cached_property
    def sorted_files(self) -> dict[str, Tokens]:
        """The tokens of the files that have not changed since the corpus was sorted."""
        changed = set(self.changed)
        return {path: tokens for path, tokens in self.corpus.files() if path not in changed}

    def is_current(self, without: Collection[str]) -> NDArray[np.bool_]:
        """Whether each file of the sorted corpus is unchanged, and is not in `without`."""
        current = self.sorted_files
        return np.array([p in current and p not in without for p in self.corpus.paths], np.bool_)

    def nearby(self, path: str, recent: Iterable[str]) -> list[str]:
        """The files that were used or changed last, and then those with the most similar paths."""
        suffix = splitext(path)[1]
        same_kind = sorted(other for other in self.texts if other.endswith(suffix))
        scorer = Indel.normalized_similarity
        alike = process.extract(path, same_kind, scorer=scorer, limit=_NEARBY_FILES)
        # In the first scan every file counts as changed, so the list is ignored.
        changed = islice(self.changed, _NEARBY_FILES if self.corpus.paths else 0)
        wanted = [*recent, *changed, *(other for other, _, _ in alike)]
        return [other for other in dict.fromkeys(wanted) if other in self.texts]


class NgramIndex:
    """One thread writes. Any may read `view`, which shows changes from the next `commit`."""

    def __init__(self) -> None:
        self.view = NgramView(WordParts(), SortedCorpus({}))
        self._staged: dict[str, str | None] = {}
        self._encoded: dict[str, Tokens] = {}
        """The files that a stopped rebuild had tokenized, kept for the next one."""

    def put(self, path: str, text: str | None) -> None:
        """`text` is None for a deleted file."""
        self._staged[path] = text
        self._encoded.pop(path, None)

    def commit(self) -> None:
        staged, self._staged = self._staged, {}
        if staged:
            texts = {path: text for path, text in {**self.view.texts, **staged}.items() if text}
            changed = dict.fromkeys([*reversed(staged), *self.view.changed])
            self.view = replace(self.view, texts=texts, changed=tuple(changed))

    def catch_up(self, should_stop: Callable[[], bool]) -> None:
        """Rebuilds the sorted corpus, if there is none or much has changed."""
        view = self.view
        unsorted = sum(len(view.texts.get(path, "")) for path in view.changed)
        is_crowded = unsorted > _MAX_UNSORTED_CHARS or len(view.changed) > _NEARBY_FILES
        if is_crowded or (unsorted and not view.corpus.paths):
            self.rebuild(should_stop)

    def rebuild(self, should_stop: Callable[[], bool] = lambda: False) -> None:
        """Sorts the corpus, with room given to code first. `should_stop` may put and commit."""
        view, files, room = self.view, {}, MAX_SORTED_TOKENS
        for path in sorted(view.texts, key=is_code, reverse=True):
            if should_stop():
                return
            if self.view.texts.get(path) is not view.texts[path]:
                continue
            tokens = view.sorted_files.get(path, self._encoded.get(path))
            if tokens is None:
                tokens = self._encoded[path] = view.vocabulary.encode_file(view.texts[path])
            files[path], room = tokens, room - len(tokens)
            if room < 0:
                break
        texts, self._encoded = self.view.texts, {}
        changed = [p for p in self.view.changed if texts.get(p) is not view.texts.get(p)]
        self.view = NgramView(view.vocabulary, SortedCorpus(files), texts, tuple(changed))
