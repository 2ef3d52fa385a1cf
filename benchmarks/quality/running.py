"""One case through the product's pipeline, with its answer out of the pipeline's reach."""

import time
from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from unittest.mock import patch

from benchmarks.quality.cases import Case, Kind
from benchmarks.quality.invented_names import is_invented
from benchmarks.quality.metrics import has_needed_name, score, stands_verbatim
from benchmarks.quality.rows import ROWS
from repofill.completion.completer import Completer
from repofill.model.engine import Engine, EngineError, Generation, Step
from repofill.model.formats import Prompt
from repofill.settings import Settings
from repofill.workspace.cursor import Cursor
from repofill.workspace.document import Document, Project
from repofill_index.graph.graph import Graph
from repofill_index.languages.registry import editor_id_of
from repofill_index.repository import Repository

_LINE_TOKENS = 48
_FUNCTION_TOKENS = 384


@dataclass(frozen=True, slots=True)
class Trial:
    row: str
    tokens: int
    generates: bool


@dataclass(frozen=True, slots=True)
class Result:
    case: str
    repository: str
    model: str
    row: str
    tokens: int
    measures: dict[str, float]
    prediction: str | None


@contextmanager
def answer_hidden(repository: Repository, case: Case) -> Iterator[Cursor]:
    """The file on disk holds the answer, so an open buffer without it takes the file's place."""
    cursor = Cursor(case.path, case.before + case.after, len(case.before))
    repository.set_buffer(case.path, cursor.text)
    repository.sync()
    try:
        yield cursor
    finally:
        repository.drop_buffer(case.path)


def unsteered() -> AbstractContextManager[object]:
    """The graph lists no members meanwhile, so the model may write any."""
    return patch.object(Graph, "members_at", return_value=None)


async def run_trial(
    engine: Engine,
    repository: Repository,
    case: Case,
    cursor: Cursor,
    trial: Trial,
    defined: frozenset[str],
) -> Result:
    row = ROWS[trial.row]
    longest = _FUNCTION_TOKENS if case.kind is Kind.FUNCTION else _LINE_TOKENS
    settings = Settings(context_tokens=trial.tokens, max_tokens=longest, min_confidence=0)
    document = Document(
        Project(repository), case.path, editor_id_of(case.path), cursor.text, settings
    )
    muted = _Muted(engine)
    if not row.anchored:
        closing = muted.info.format.closing.replace("{middle}", "")
        closing = closing.replace("{prefix}", "{prefix}{middle}")
        muted.info = replace(muted.info, format=replace(muted.info.format, closing=closing))
    completer = Completer(lambda: muted, gather=row.gather(case), wait_for_model=True)
    if row.typed:
        for offset in range(cursor.offset - len(cursor.head.lstrip()), cursor.offset):
            await completer.suggest(
                document, Cursor(case.path, case.before[:offset] + case.after, offset)
            )
    muted.speaks = trial.generates
    started = time.perf_counter()
    with nullcontext() if row.steered else unsteered():
        found = await completer.suggest(document, cursor)
    seconds = time.perf_counter() - started
    if row.second_round:
        found = await completer.suggest(document, cursor, manual=True)
    completer.stop()
    if muted.error:
        raise muted.error
    explanation = await completer.explain(document, cursor)
    assert explanation.prompt, f"{case.id}: {document.disabled_reason()}"
    snippets = [(snippet.path, snippet.text) for snippet in explanation.in_use]
    measures = {
        "recall": float(has_needed_name(case, snippets)),
        "verbatim": float(any(stands_verbatim(case.answer, text) for _, text in snippets)),
        "seconds": seconds,
    }
    prediction = None
    if trial.generates:
        prediction = found[0].edit.text if found else ""
        scores = score(case, prediction)
        measures |= {
            "exact_match": float(scores.exact_match),
            "edit_similarity": scores.edit_similarity,
            "identifier_f1": scores.identifier_f1,
            "first_name": float(scores.first_name_right),
            "invented": float(is_invented(case, prediction, defined)),
        }
    name = engine.info.name
    return Result(case.id, case.repository, name, trial.row, trial.tokens, measures, prediction)


class _Muted:
    """Counts tokens as the model does, and saves the time of answering until it `speaks`."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.info = engine.info
        self.speaks = False
        self.error: EngineError | None = None

    def count_tokens(self, prompts: Sequence[Prompt]) -> list[int]:
        return self._engine.count_tokens(prompts)

    async def generate(self, generation: Generation) -> AsyncGenerator[Step, None]:
        if self.speaks:
            try:
                async for step in self._engine.generate(generation):
                    yield step
            except EngineError as error:
                # The product would answer without the model, and that must not be scored.
                self.error = error
                raise
