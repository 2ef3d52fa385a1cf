"""A scripted infill model. Only its logits are made up.

It has Qwen2.5-Coder's vocabulary and prompt format, and runs on the real decoder, so tokens are
healed, mixed and steered as they are for users. Like Qwen, it ends a text with any of several
tokens, and spells a marker such as `<|cursor|>` with ordinary ones.
"""

import asyncio
import random
from collections import Counter
from functools import cache

import numpy as np

from repofill.model.engine import Hint, ModelInfo
from repofill.model.formats import Marker
from repofill.model.worker.decoding import Decoder
from repofill.model.worker.native import NativeModel
from repofill.model.worker.vocabulary import Vocabulary
from tests.models.vocabularies import vocabulary

END_SHARES = {"<|endoftext|>": 0.4, "<|fim_pad|>": 0.35, "<|file_sep|>": 0.25}
# The least and the most chance that it gives to a token that it doesn't mean.
SURE, UNSURE = (1e-5, 4e-3), (1e-3, 0.4)
# A model has hardly seen a text in other tokens than the tokenizer's own.
OTHER_SPELLING = 1e-3
FLOOR = 1e-13


@cache
def qwen():
    return Vocabulary(NativeModel(vocabulary("qwen"), vocabulary_only=True))


class InfillEngine:
    """`believes` is the text that belongs at the cursor, or several, each with its probability.

    With `hangs_after`, it writes so many pieces and no more. Without `steers` it acts as a server.
    """

    def __init__(self, cursor, believes, *, doubt=SURE, seed=0, hangs_after=None, steers=True):
        self.info = ModelInfo(
            "infill", qwen().format, 8192, offloaded=False, seconds_per_token=0.001, steers=steers
        )
        believes = {believes: 1.0} if isinstance(believes, str) else believes
        self._logits = _ScriptedLogits(cursor, believes, doubt, seed)
        self._decoder = Decoder(qwen(), self._logits)
        self._hangs_after = hangs_after
        self.said, self.reading_seconds = "", 0

    def count_tokens(self, prompts):
        return [len(qwen().tokenize(prompt)) for prompt in prompts]

    async def generate(self, generation):
        steps, written, count = self._decoder.run(generation), "", 0
        await asyncio.sleep(self.reading_seconds)
        while count != self._hangs_after:
            is_mixed = self.info.steers and generation.hint_for
            self._decoder.hint = await generation.hint_for(written) if is_mixed else Hint()
            if (step := next(steps, None)) is None:
                return
            text = step.piece.text if step.piece else ""
            written, self.said, count = written + text, self.said + text, count + bool(text)
            yield step
        await asyncio.Event().wait()


class _ScriptedLogits:
    """Stands in for the decoder's `KVCache`, and has every logit ready."""

    window = 8192

    def __init__(self, cursor, believes, doubt, seed):
        self._before = cursor.text[: cursor.offset].encode()
        self._believes, self._doubt, self._seed = believes, doubt, seed

    def switch(self, slot, prompt):
        pass

    def logits_after(self, tokens):
        words = qwen()
        start, end, middle = (
            tokens.index(_token(f"<|fim_{part}|>")) for part in ("prefix", "suffix", "middle")
        )
        prefix, written = words.detokenize(tokens[start + 1 : end]), tokens[middle + 1 :]
        typed = self._before[self._before.index(prefix) + len(prefix) :].decode()
        meant = Counter()
        for text, probability in self._believes.items():
            for token, share in _next_tokens(typed + text, written).items():
                meant[token] += probability * share
        rng = random.Random(f"{self._seed} {written}")
        least, most = self._doubt
        doubt = least * (most / least) ** rng.random()
        chances = np.full(len(words.pieces), FLOOR)
        for token, weight in (meant or _ends()).items():
            chances[token] += (1 - doubt) * weight / (meant.total() or 1)
        for token, share in _ends().items():
            chances[token] += doubt / 2 * share
        chances[rng.sample(range(20_000), 50)] += doubt / 100
        return np.log(chances).astype(np.float32)


def _next_tokens(text, written):
    words = qwen()
    own, spelled = words.tokenize((text,)), words.detokenize(written)
    if not text.encode().startswith(spelled):
        return {}
    is_own = own[: len(written)] == written
    rest = text.encode()[len(spelled) :].decode(errors="ignore")
    following = own[len(written) :] if is_own else words.tokenize((rest,))
    shares = {following[0]: 1.0} if following else _ends()
    return {token: share * (1 if is_own else OTHER_SPELLING) for token, share in shares.items()}


def _ends():
    return {_token(spelling): share for spelling, share in END_SHARES.items()}


def _token(spelling):
    return qwen().tokenize((Marker(spelling),))[0]
