"""Work that is done between keys, before anyone asks for it. The next key cancels it."""

import asyncio
from dataclasses import replace

from repofill.completion.cache import CachedCompletion
from repofill.completion.job import CompletionJob
from repofill.completion.suggestion import Answer, Usage

# With no model, so many of the most likely next keys are answered ahead.
_KEYS_AHEAD, _MIN_KEY_PROBABILITY = 4, 0.03
# Long enough for the reply to be sent before more work starts.
_SENDING_SECONDS = 0.01


async def warm(job: CompletionJob) -> None:
    """Prepares both sources for a cursor where the user has not asked yet."""
    await job.repository_source()
    if engine := (await job.with_engine()).engine:
        await job.services.prompts.warm(job.document, job.snapshot, engine)


async def answer_next_keys(job: CompletionJob, shown: Answer) -> None:
    """With no model: answers for accepting what is shown, and for the most likely other keys."""
    key, thread = job.cache_key(), job.services.thread
    job.cache.clear_prefetched()
    if not job.options.is_gated:
        return
    await asyncio.sleep(_SENDING_SECONDS)
    chances = await thread.run((await job.repository_source()).next_keys)
    likely = (each for each in chances if chances[each] >= _MIN_KEY_PROBABILITY)
    keys = [k for k in sorted(likely, key=lambda k: -chances[k]) if not shown.text.startswith(k)]
    for typed in filter(None, [shown.text, *keys[:_KEYS_AHEAD]]):
        after = replace(job, snapshot=job.snapshot.after_typing(typed))
        found = await thread.run((await after.repository_source()).answer)
        job.cache.add_prefetched(after.snapshot.cursor, key, found)


async def improve_context(job: CompletionJob) -> None:
    """Has the model read a larger or better context, and answers again from that."""
    job, cursor = replace(job, options=replace(job.options, is_manual=False)), job.snapshot.cursor
    prompts = job.services.prompts
    engine = (job := await job.with_engine()).engine
    if engine is None or engine.info.is_metered:
        return
    if contexts := await prompts.read_better(job.document, job.snapshot, engine):
        key, source = job.cache_key(), await job.repository_source()
        generated = await job.generator(contexts, source, Usage()).run()
        answer = await job.services.thread.run(source.postprocessor.answer, generated)
        job.cache.prepare(CachedCompletion(cursor, answer, key, prompts.snippets(job.document)))
