"""Replying with the model's text, and with the n-gram model's where that is sure or sooner."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from repofill.completion.continuation import Continuation
from repofill.completion.deadline import now
from repofill.completion.job import CompletionJob
from repofill.completion.request import Responder
from repofill.completion.sources.generation import Generator
from repofill.completion.sources.repository import RepositorySource
from repofill.completion.suggestion import NO_ANSWER, Answer
from repofill.model.engine import Engine, EngineError, Piece

# The n-gram model is sure if it gives this probability to the whole rest of a line that has begun.
_SURE_CONFIDENCE = 0.9
# When a deadline passes with nothing to show, the user has paused. The next is this much later.
_NEXT_DEADLINE_SECONDS = 0.3
# A model that has made no progress for this long may hang, so the n-gram model answers if it can.
_STALL_SECONDS = 3.0
# A metered service is asked only once the keys have rested this long. A reply that comes after the
# next key is paid for, and never shown.
_METERED_REST_SECONDS = 0.25


class ModelReply:
    """For one request, on the event loop."""

    def __init__(
        self, job: CompletionJob, engine: Engine, source: RepositorySource, responder: Responder
    ) -> None:
        self._job, self._engine, self._source, self._responder = job, engine, source, responder
        self._options, self._cursor = job.options, job.snapshot.cursor
        self._on_thread, self._usage = job.services.thread.run, responder.request.usage
        self._is_infill = engine.info.format.reads_suffix
        self._generator: Generator | None = None
        self._kept = Continuation()
        """What the model generated for earlier keys, and has been right so far."""

    async def run(self) -> None:
        ngram_answer, expected, generated = None, "", Continuation()
        if self._options.follows_typing:
            continuation, ngram_answer = await self._on_thread(self._source.answer)
            self._responder.note_predicted(continuation)
            self._kept = self._job.cache.generated_at(self._cursor, self._responder.cache_key)
            is_sure = ngram_answer.ends_line and ngram_answer.confidence >= _SURE_CONFIDENCE
            if is_sure and self._cursor.head.strip():
                # Only an infill model sees the code after the cursor, and can know better.
                if not self._is_infill:
                    return self._reply([ngram_answer])
                expected = ngram_answer.text
        # The model's host reports a failure, and starts the model again.
        with suppress(EngineError):
            generated, answers = await self._generate_with_deadline(expected)
            if await self._is_silence_final(generated) or any(each.text for each in answers):
                if not self._responder.request.result.done():
                    self._usage.source = "model"
                return self._reply(answers)
        fallback = ngram_answer or (await self._on_thread(self._source.answer)).answer
        is_overruled = self._options.is_gated and generated.speaks_against(fallback.text)
        return self._reply([NO_ANSWER if is_overruled else fallback])

    @property
    def _generated(self) -> Continuation:
        return self._generator.continuation if self._generator else self._kept

    def _reply(self, answers: Sequence[Answer]) -> None:
        self._responder.reply(answers, self._job.services.prompts.snippets(self._job.document))

    async def _is_silence_final(self, generated: Continuation) -> bool:
        """Whether the n-gram model must stay silent too, if the model has nothing to show."""
        options = self._options
        if options.wait_for_model or not options.is_gated:
            return options.wait_for_model or not options.is_manual
        # The local engine has mixed the n-gram model in fully, and a server only in part.
        return self._engine.info.steers or (
            self._is_infill
            and await self._on_thread(self._source.postprocessor.adds_nothing, generated)
        )

    async def _generate_with_deadline(self, expected: str) -> tuple[Continuation, list[Answer]]:
        timer = None if self._options.wait_for_model else asyncio.create_task(self._watch_clock())
        try:
            return await self._generate(expected)
        finally:
            if timer:
                timer.cancel()
            if self._generated.text:
                self._responder.note_predicted(self._generated)

    async def _generate(self, expected: str) -> tuple[Continuation, list[Answer]]:
        """What the model generated, and the answers. N-grams finish `expected` once it is begun."""
        job, options, prompts = self._job, self._options, self._job.services.prompts
        postprocessor, kept = self._source.postprocessor, self._kept
        if kept.text and postprocessor.is_enough(kept):
            return kept, [await self._on_thread(postprocessor.answer, kept)]
        if self._engine.info.is_metered and not (options.is_manual or options.wait_for_model):
            request = self._responder.request
            await asyncio.sleep(request.earliest + _METERED_REST_SECONDS - now())
            if request.result.done():
                return kept, []
        draft = job.cache.draft(self._cursor) if options.is_manual else ""
        contexts = await prompts.choose(
            job.document, job.snapshot, self._engine, options.context_choice, draft
        )
        generator = job.generator(contexts, self._source, self._usage, expected, kept.as_pieces())
        self._generator = generator
        generated = await generator.run()
        prompts.note_read(job.document)
        # A remote model stops short at a member that doesn't exist, or to save a request.
        may_go_on = self._engine.info.remote and options.follows_typing and generated.text
        if generator.confirms_expected or (may_go_on and not postprocessor.is_enough(generated)):
            return generated, [
                (await self._on_thread(self._source.answer, generator.pieces)).answer
            ]
        postprocess = postprocessor.answer
        first = await self._on_thread(postprocess, generated)
        others = await generator.alternatives(options.alternatives, however_unlikely=not first.text)
        return generated, [first, *[await self._on_thread(postprocess, each) for each in others]]

    async def _watch_clock(self) -> None:
        """At the deadline, finishes the model's text with n-grams.

        Without a gate, or while that text can't be continued, it does so only if the model stalls.
        """
        request, usage = self._responder.request, self._usage
        progress, progressed_at, due = 0, now(), request.deadline
        while not request.result.done():
            await asyncio.sleep(due - now())
            if progress != (tokens := usage.evaluated_tokens + usage.generated_tokens):
                progress, progressed_at = tokens, now()
            start = self._unfinished_text() if self._options.is_gated else None
            if start is not None or now() > progressed_at + _STALL_SECONDS:
                _, answer = await self._on_thread(self._source.answer, start or ())
                if answer.text:
                    self._reply([answer])
            due = now() + _NEXT_DEADLINE_SECONDS

    def _unfinished_text(self) -> Sequence[Piece] | None:
        """What the model has generated so far. None if the n-gram model may not continue it."""
        generated = self._generated
        # With code after the cursor, only an infill model can say whether anything is missing.
        must_begin = self._is_infill and not self._cursor.tail_only_closes
        if generated.is_whole or (must_begin and not generated.text):
            return None
        return generated.as_pieces()
