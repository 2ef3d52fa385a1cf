"""What speculative decoding saves: the same answers, written with drafts and without."""

import asyncio
import time
from collections import defaultdict
from pathlib import Path

import click

from benchmarks.options import over_cases
from benchmarks.quality.metrics import stands_verbatim
from benchmarks.quality.setting_up import loaded_engine, prepared_cases, sampled_cases
from repofill.context.cursor import Cursor
from repofill.model.engine import Engine
from repofill.settings import Settings
from repofill.suggest.completer import Completer
from repofill.suggest.document import Document, Project
from repofill.suggest.generation import prefill
from repofill.suggest.selector import Method
from repofill.suggest.suggestion import Usage


@click.command()
@over_cases
def main(cases: Path, checkouts: Path, model: str, sample: int | None, threads: int | None) -> None:
    """Answer each of CASES both ways, with its prompt read beforehand."""
    seconds: dict[bool, list[tuple[float, float]]] = defaultdict(list)
    same: list[bool] = []

    async def run() -> None:
        settings = Settings(context_tokens=512, max_tokens=48, min_confidence=0)
        async with loaded_engine(model, threads) as engine:
            for repository, case, cursor in prepared_cases(sampled_cases(cases, checkouts, sample)):
                document = Document(Project(repository), case.path, "", cursor.text, settings)
                completer = Completer(lambda: engine, Method(patient=True))
                completer.note_place(document, cursor)
                await completer.rest()
                # Either may gain from coming second, so they take turns.
                order = (False, True) if len(same) % 2 else (True, False)
                timed = {drafts: await _time(engine, document, cursor, drafts) for drafts in order}
                text = timed[False][0]
                same.append(text == timed[True][0])
                repeats = any(stands_verbatim(text, snippet.text) for snippet in document.in_use)
                seconds[repeats].append((timed[False][1], timed[True][1]))

    asyncio.run(run())
    print(f"The same text in {sum(same)} of {len(same)} cases.")
    for repeats, title in ((True, "Answers that repeat a snippet"), (False, "Other answers")):
        if pairs := seconds[repeats]:
            plain, drafted = map(sum, zip(*pairs, strict=True))
            print(f"{title} ({len(pairs)}): {plain / drafted:.2f} times as fast with drafts.")


async def _time(
    engine: Engine, document: Document, cursor: Cursor, drafts: bool
) -> tuple[str, float]:
    assert document.prompter is not None and document.context is not None
    # Reading something else after the cursor makes the model forget its last answer.
    await prefill(
        engine, document.prompter.prompt(document.context, "§ § §"), document.path, Usage()
    )
    document.offers = []
    completer = Completer(lambda: engine, Method(drafts=drafts, patient=True))
    started = time.perf_counter()
    found = await completer.suggest(document, cursor)
    completer.stop()
    return found[0].edit.text if found else "", time.perf_counter() - started


if __name__ == "__main__":
    main()
