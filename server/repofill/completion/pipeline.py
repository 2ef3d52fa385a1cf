"""From a request to its reply."""

import asyncio

from repofill.completion.confidence.feedback import Feedback
from repofill.completion.deadline import now
from repofill.completion.job import CompletionJob
from repofill.completion.model_reply import ModelReply
from repofill.completion.request import CompletionRequest, Responder
from repofill.completion.suggestion import Answer
from repofill.prompt.siblings import is_new_file, rest_of_opening, siblings_of
from repofill.workspace.snapshot import Snapshot

# The confidence given to a new file's first lines, where the files beside it start alike.
_OPENING_CONFIDENCE = 0.9


async def answer(
    job: CompletionJob, request: CompletionRequest, feedback: Feedback
) -> Answer | None:
    """Replies from the cache, a new file's siblings, the model or the n-gram model, in that order.

    The reply may go out early, while the model works on. Returns the n-gram model's answer if
    there is no engine, so that the keys after it can be answered ahead.
    """
    cache, cursor, thread = job.cache, job.snapshot.cursor, job.services.thread
    key, is_manual = job.cache_key(), job.options.is_manual
    position = await job.position()
    responder = Responder(request, cache, position, job.gate, key, feedback)

    cached = None if is_manual or job.deleted_text else cache.find(position, key)
    if not (cached and cache.is_showing(cached)):
        await asyncio.sleep(request.earliest - now())
    if cached:
        responder.send([cached])
    elif is_new_file(cursor) and (opening := await thread.run(_opening, job.snapshot)):
        responder.reply([Answer(opening, _OPENING_CONFIDENCE, "repository", ends_line=True)])
    elif job.engine:
        source = await job.repository_source(position)
        await ModelReply(job, job.engine, source, responder).run()
    else:
        found = None if is_manual else cache.prefetched(cursor, key)
        if found is None:
            found = await thread.run((await job.repository_source(position)).answer)
        responder.note_predicted(found.continuation)
        responder.reply([found.answer])
        return found.answer
    return None


def _opening(snapshot: Snapshot) -> str:
    return rest_of_opening(snapshot.cursor, siblings_of(snapshot.index, snapshot.cursor))
