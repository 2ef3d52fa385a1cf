"""The index as one use of it may see it. The features read the repository only through this.

The index holds redacted texts, but the rules may have changed since a file was indexed, and less
may be sent than may be read. So each result is checked against the policy when it is asked for.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache

from repofill_index.files.diff_filter import DiffFilter
from repofill_index.files.policy import Refusal, TextKind, Use
from repofill_index.files.text import LineEdit
from repofill_index.graph.outline import Outline
from repofill_index.imports.finder import import_for, unimported_names
from repofill_index.imports.moving import Respecified, respecified
from repofill_index.languages.registry import editor_id_of
from repofill_index.ngram.features import Activity
from repofill_index.ngram.predictor import Prediction, Predictor, prefix_probabilities
from repofill_index.ngram.surroundings import Surroundings
from repofill_index.redaction.secrets import has_filler
from repofill_index.repository import Repository
from repofill_index.retrieval.fragments import Fragment
from repofill_index.retrieval.index import OpenFile


class IndexView:
    """Safe from any thread. Its queries block, and for `Use.SEND` they may run git."""

    def __init__(self, repository: Repository, use: Use) -> None:
        self._repository, self._use = repository, use
        self.name = repository.name
        # These give names and numbers about a text that the caller has, and no other file's code.
        graph, self.rarity = repository.graph, repository.similar.rarity
        self.names = graph.names
        self.members_at, self.expected_at = graph.members_at, graph.expected_at

    def for_use(self, use: Use) -> "IndexView":
        return IndexView(self._repository, use)

    @property
    def generation(self) -> int:
        """A number that grows whenever anything in the index changes."""
        return self._repository.generation

    @property
    def has_scanned(self) -> bool:
        """Whether every file has been indexed once, so that a search for uses misses none."""
        return self._repository.has_scanned

    def __contains__(self, path: str) -> bool:
        # Files in a language that is switched off are still read on this machine.
        language = editor_id_of(path) if self._use is Use.SEND else None
        return self._repository.allows(self._use, path, language)

    def refusal_of(self, location: str, text: str, language: str, kind: TextKind) -> Refusal | None:
        """Why an open document may not be put to this use, by the rules on disk right now."""
        policy, use = self._repository.policy, self._use
        if use is Use.SEND:
            policy.refresh()
        refusal = policy.reason_against(use, location, text=text, language=language, kind=kind)
        return refusal or DiffFilter(policy, use, location, kind).reason_against(text)

    def sync(self) -> None:
        """Waits until the buffer that is being typed in is indexed too."""
        self._repository.sync()

    def text(self, path: str) -> str | None:
        return self._repository.text(path) if path in self else None

    def version(self, path: str) -> object:
        """A value that changes with the file's text, and when the file leaves this view."""
        return path in self, self._repository.version(path)

    def paths(self) -> list[str]:
        return [path for path in self._repository.paths() if path in self]

    def paths_beside(self, path: str, is_wanted: Callable[[str], bool]) -> Iterator[str]:
        """The other files in the same folder, in alphabetical order."""
        return (p for p in self._repository.paths_beside(path) if is_wanted(p) and p in self)

    def files_containing(
        self, words: Sequence[str], near: str, is_wanted: Callable[[str, str], bool]
    ) -> Iterator[tuple[str, str]]:
        """The path and text of each file that may have one of the words, the nearest first."""
        found = self._repository.files_containing(words, near).items()
        return ((path, text) for path, text in found if is_wanted(path, text) and path in self)

    def classify_files(
        self, words: Sequence[str], near: str, classify: Callable[[str, str], bool | None]
    ) -> dict[str, bool]:
        """A verdict on each file that may have one of the words, without those that get None.

        No text is returned, so the policy is asked only when `text` reads one. That is far quicker
        for a word that hundreds of files have.
        """
        found = self._repository.files_containing(words, near).items()
        verdicts = ((path, classify(path, text)) for path, text in found)
        return {path: verdict for path, verdict in verdicts if verdict is not None}

    def import_for(self, path: str, text: str, name: str, end: int) -> LineEdit | None:
        """The edit that imports the name that ends at an offset, if it needs one that is clear."""
        graph = self._repository.graph
        is_unbound = name in unimported_names(graph, path, text, end - len(name), end)
        return import_for(graph, path, text, end, name) if is_unbound else None

    def respecified(self, path: str, text: str, renames: Mapping[str, str]) -> list[Respecified]:
        """The imports of a file that renaming some files or folders would break."""
        return respecified(self._repository.graph, path, text, renames)

    def fragments_like(self, query: str, limit: int, current: OpenFile) -> list[Fragment]:
        found, allows = self._repository.fragments_like(query, limit, current), self._cached()
        return [each for each in found if each.path == current.path or allows(each.path)]

    def outlines_at(self, path: str, text: str, offset: int) -> list[Outline]:
        """The definitions that matter at a cursor. `text` replaces the indexed copy of `path`."""
        found, allows = self._repository.graph.outlines_at(path, text, offset), self._cached()
        return [each for each in found if each.path == path or allows(each.source or each.path)]

    def word_predictor(
        self,
        path: str,
        text: str,
        offset: int,
        recent: Sequence[str],
        activity: Activity,
        old: Surroundings | None,
    ) -> "WordPredictor":
        """`recent` are the files visited last. `old` is from the last call, and only saves time."""
        predictor = self._repository.predictor(path, text, offset, recent, activity, old)
        return WordPredictor(predictor, self._cached())

    def _cached(self) -> Callable[[str], bool]:
        return cache(self.__contains__)


class WordPredictor:
    """The n-gram model at one cursor, without words from refused files. For one thread at once."""

    def __init__(self, predictor: Predictor, allows: Callable[[str], bool]) -> None:
        self._predictor, self._allows = predictor, allows
        self.surroundings = predictor.surroundings

    def next_words(self, written: str) -> Iterator[Prediction]:
        """The words that may follow `written` at the cursor, the most likely first."""
        return filter(self._may_use, self._predictor.predict(written))

    def greedy_words(self, written: str) -> Iterator[tuple[Prediction, tuple[float, ...]]]:
        """The most likely word again and again, with the probability of each of its prefixes."""
        found = self._predictor.predict(written)
        while best := next(filter(self._may_use, found), None):
            yield best, prefix_probabilities(best.text, found)
            written += best.text
            found = self._predictor.predict(written, is_whole=True)

    def next_keys(self) -> dict[str, float]:
        """The probability of each next key. A line break counts with its indentation."""
        chances: defaultdict[str, float] = defaultdict(float)
        for text, probability, _ in self._predictor.predict():
            chances[text if text[0] == "\n" else text[0]] += probability
        return chances

    def _may_use(self, word: Prediction) -> bool:
        return not has_filler(word.text) and (not word.path or self._allows(word.path))
