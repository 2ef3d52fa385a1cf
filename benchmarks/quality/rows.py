"""The rows of the tables. Each changes one thing in the product's own pipeline."""

import random
from collections.abc import Callable
from dataclasses import dataclass, replace

from rapidfuzz import fuzz

from benchmarks.quality.cases import Case
from benchmarks.quality.retrievers import Retriever, dense, hybrid, similarities, unaligned
from repofill.model.tokenizing import estimate_tokens
from repofill.prompt.candidate import Candidate, Part
from repofill.prompt.gathering import gather
from repofill.prompt.query import Query
from repofill.prompt.selector import Gather
from repofill.prompt.similar import similar_candidates
from repofill.prompt.window import Window
from repofill_index.retrieval.index import OpenFile
from repofill_index.retrieval.tokens import terms
from repofill_index.view import IndexView


@dataclass(frozen=True, slots=True)
class Row:
    gather: Callable[[Case], Gather] = lambda case: gather
    steered: bool = True
    anchored: bool = True
    """If not, an infill model is given the classic layout, with nothing after the middle token."""
    typed: bool = False
    """The line is typed from its start with no pause, and the context is what is then in use."""
    second_round: bool = False
    """The answer is the one that the user then gets by asking, which the first one guides."""


def _nothing(*_: object) -> list[Candidate]:
    return []


def _similar_only(retrieve: Retriever) -> Gather:
    """The papers' baseline: other files' fragments in the retriever's order, each from its top."""

    def gather_similar(index: IndexView, window: Window, *_: object) -> list[Candidate]:
        query = Query(window.cursor, index.rarity)
        others_only = OpenFile(window.cursor.path, "", range(0))
        matches = retrieve(index, query.text, 24, others_only)
        return _in_strict_order(
            [
                replace(found, parts=tuple(sorted(found.parts, key=lambda part: part.place)))
                for found in similar_candidates(matches, query)
                if found.text().strip()
            ]
        )

    return gather_similar


def _graph(index: IndexView, window: Window, *_: object) -> list[Candidate]:
    return [found for found in gather(index, window) if found.kind == "definition"]


def _knowing(answer: str) -> Gather:
    return lambda index, window, *_: gather(index, window, draft=answer)


def _ranked_by(scorer: Callable[[str, str], float]) -> Gather:
    """RepoFuse's selection: the same candidates, taken whole in the order of one score."""

    def gather_ranked(index: IndexView, window: Window, *_: object) -> list[Candidate]:
        query = Query(window.cursor, index.rarity).text
        candidates = gather(index, window)
        return _in_strict_order(sorted(candidates, key=lambda c: -scorer(query, c.text())))

    return gather_ranked


def _in_strict_order(candidates: list[Candidate]) -> list[Candidate]:
    """Rescores candidates so that each token of one is worth more than any of the next."""
    return [
        replace(
            candidate,
            score=100 * 0.8**rank,
            parts=tuple(
                replace(part, share=estimate_tokens("\n" + part.text))
                for part in (
                    candidate.parts if candidate.kind != "definition" else _whole(candidate)
                )
            ),
        )
        for rank, candidate in enumerate(candidates)
    ]


def _whole(candidate: Candidate) -> list[Part]:
    """The frame, and then each member in full and in the file's order."""
    frame = candidate.parts[: max(0, candidate.min_parts - 1)]
    members = {part.place: part for part in candidate.parts[len(frame) :]}
    return [*frame, *(members[place] for place in sorted(members))]


def _chance(query: str, text: str) -> float:
    return random.Random(query + text).random()


def _jaccard(query: str, text: str) -> float:
    ours, theirs = set(terms(query)), set(terms(text))
    return len(ours & theirs) / max(1, len(ours | theirs))


def _unsteered(gathering: Gather) -> Row:
    return Row(lambda _: gathering, steered=False)


ROWS = {
    "in-file": _unsteered(_nothing),
    "bm25": _unsteered(_similar_only(IndexView.fragments_like)),
    "bm25-unaligned": _unsteered(_similar_only(unaligned(IndexView.fragments_like))),
    "dense": _unsteered(_similar_only(dense)),
    "hybrid": _unsteered(_similar_only(hybrid)),
    "hybrid-unaligned": _unsteered(_similar_only(unaligned(hybrid))),
    "graph": _unsteered(_graph),
    "both": _unsteered(gather),
    "steered": Row(),
    "typed": Row(typed=True),
    "classic": Row(anchored=False),
    "second-round": Row(second_round=True),
    "oracle": Row(lambda case: _knowing(case.answer)),
    "random": _unsteered(_ranked_by(_chance)),
    "jaccard": _unsteered(_ranked_by(_jaccard)),
    "edit-similarity": _unsteered(_ranked_by(fuzz.ratio)),
    "embeddings": _unsteered(_ranked_by(lambda query, text: similarities(query, [text])[0])),
}
