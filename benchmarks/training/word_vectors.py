"""InfoNCE with in-batch negatives, over a table of word vectors."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import Any

import numpy as np
import torch
from model2vec import StaticModel, quantize_model
from tokenizers import Tokenizer, models, pre_tokenizers
from torch.nn import functional

from benchmarks.search.minilm import MiniLM
from benchmarks.search.recipes import Recipe, WiderPassage
from benchmarks.search.samples import Sample
from benchmarks.search.transforms import names_by_language

# With a byte for each number, these make 8 MB.
WORDS = 32_000
DIMENSIONS = 256
STRUCTURE_NGRAMS = 8_000
# A word that fewer projects use is one project's own, and is left to BM25.
MIN_PROJECTS = 3
# These settings were tuned on held-out packages. More epochs overfit.
EPOCHS = 2
TEMPERATURE = 0.06
LEARNING_RATE = 0.05
BATCH = 1_024
# A batch is made of runs from one project, so that it has negatives as hard as a real search's.
RUN = 64
CODE_PAIRS_A_FUNCTION = 0.3

UNKNOWN = "[UNK]"
Fields = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Pair:
    project: str
    query: Fields
    answer: Fields


def train(samples: Sequence[Sample], recipe: Recipe, threads: int) -> StaticModel:
    """The same samples, recipe and threads give the same model."""
    torch.set_num_threads(threads)
    rng = random.Random(0)
    described = [
        Pair(s.project, recipe.query(s.description).fields(), recipe.function(s).fields())
        for s in samples
    ]
    words, ngrams = _vocabulary(described)
    noise = np.random.default_rng(0).normal(size=(len(ngrams), DIMENSIONS)).astype(np.float32)
    start = np.concatenate([_starting_vectors(tuple(words), threads), noise])
    model = StaticModel(start, _tokenizer([*words, *ngrams]), normalize=True, max_length=None)
    tasks = [_Task(pairs, model) for pairs in (described, _code_pairs(samples, recipe, rng))]
    model.embedding = _fit(start, tasks, rng)
    return quantize_model(model, quantize_to="int8")


def _code_pairs(samples: Sequence[Sample], recipe: Recipe, rng: random.Random) -> list[Pair]:
    names = names_by_language(samples)
    return [
        Pair(s.project, *(side.fields() for side in recipe.code_pair(s, names[s.language], rng)))
        for s in rng.sample(samples, int(len(samples) * CODE_PAIRS_A_FUNCTION))
    ]


def _vocabulary(pairs: Sequence[Pair]) -> tuple[list[str], list[str]]:
    """The words, and the n-grams of structure, that the most projects use."""
    words: dict[str, set[str]] = {}
    ngrams: dict[str, set[str]] = {}
    for pair in pairs:
        words.setdefault(pair.project, set()).update(pair.query[0].split(), pair.answer[0].split())
        ngrams.setdefault(pair.project, set()).update(pair.answer[-1].split())
    return [UNKNOWN, *_commonest(words, WORDS - 1)], _commonest(ngrams, STRUCTURE_NGRAMS)


def _commonest(by_project: dict[str, set[str]], count: int) -> list[str]:
    projects = Counter(chain.from_iterable(by_project.values()))
    # Numbers mean nothing, and a long run of digits might be personal data.
    shared = [term for term, n in projects.items() if n >= MIN_PROJECTS and not term[0].isdigit()]
    return sorted(shared, key=lambda term: (-projects[term], len(term), term))[:count]


def _tokenizer(vocabulary: Sequence[str]) -> Tokenizer:
    numbers = {token: number for number, token in enumerate(vocabulary)}
    tokenizer = Tokenizer(models.WordLevel(numbers, unk_token=UNKNOWN))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    return tokenizer


@cache
def _starting_vectors(words: tuple[str, ...], threads: int) -> Any:
    """MiniLM's word vectors, whitened. They know synonyms that are rare in the corpus."""
    vectors = MiniLM(threads).encode([word.replace("_", " ") for word in words])
    whitened = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)[0][:, :DIMENSIONS]
    return (whitened / whitened.std(axis=1, keepdims=True)).astype(np.float32)


class _Task:
    """Pairs of one kind, as token numbers."""

    def __init__(self, pairs: Sequence[Pair], model: StaticModel) -> None:
        self._projects = [pair.project for pair in pairs]
        self._queries = _Bags([pair.query for pair in pairs], model)
        self._answers = _Bags([pair.answer for pair in pairs], model)

    def batches(self, rng: random.Random) -> Iterator[list[int]]:
        rows = rng.sample(range(len(self._projects)), len(self._projects))
        rows.sort(key=self._projects.__getitem__)
        runs = [rows[start : start + RUN] for start in range(0, len(rows), RUN)]
        rng.shuffle(runs)
        rows = list(chain.from_iterable(runs))
        return (rows[start : start + BATCH] for start in range(0, len(rows), BATCH))

    def loss(self, table: Any, rows: list[int]) -> Any:
        scores = self._queries.vectors(table, rows) @ self._answers.vectors(table, rows).T
        return functional.cross_entropy(scores / TEMPERATURE, torch.arange(len(rows)))


class _Bags:
    def __init__(self, passages: Sequence[Fields], model: StaticModel) -> None:
        bags = model.tokenize(list(chain.from_iterable(passages)))
        self._sizes = np.array(list(map(len, bags))).reshape(len(passages), -1)
        self._starts = self._sizes.cumsum().reshape(self._sizes.shape) - self._sizes
        self._tokens = np.fromiter(chain.from_iterable(bags), np.int64)

    def vectors(self, table: Any, rows: list[int]) -> Any:
        """What `Encoder.encode` gives, with gradients."""
        sizes = self._sizes[rows].ravel()
        offsets = sizes.cumsum() - sizes
        cells = np.repeat(self._starts[rows].ravel() - offsets, sizes) + np.arange(sizes.sum())
        tokens = torch.from_numpy(self._tokens[cells])
        sums = functional.embedding_bag(tokens, table, torch.from_numpy(offsets), mode="sum")
        fields = functional.normalize(sums).view(len(rows), -1, table.shape[1])
        weights = torch.tensor(WiderPassage.WEIGHTS)[:, None]
        return functional.normalize((fields * weights).sum(dim=1))


def _fit(start: Any, tasks: Sequence[_Task], rng: random.Random) -> Any:
    steps = []
    for _ in range(EPOCHS):
        epoch = [(task, rows) for task in tasks for rows in task.batches(rng)]
        steps += rng.sample(epoch, len(epoch))
    table = torch.tensor(start, requires_grad=True)
    optimiser = torch.optim.Adam([table], LEARNING_RATE, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, len(steps))
    for task, rows in steps:
        optimiser.zero_grad()
        task.loss(table, rows).backward()
        optimiser.step()
        schedule.step()
    return table.detach().numpy()
