"""An engine that says what it is told to, for testing everything around the model."""

import asyncio
import re

from repofill.model.engine import ModelInfo, Piece, Step
from repofill.model.formats import FORMATS, spell
from repofill.model.tokenizing import estimate_tokens


class ScriptedEngine:
    """`says` is a text, a list of (piece, probability), or a function of the generation."""

    def __init__(self, says, *, seconds_a_step=0.0, pace=0.001):
        self.info = ModelInfo("scripted", FORMATS[0], 8192, offloaded=False, seconds_per_token=pace)
        self.says = says
        self.seconds_a_step = seconds_a_step
        self.generations = []
        self.said = ""

    def count_tokens(self, prompts):
        return [estimate_tokens(spell(prompt)) for prompt in prompts]

    async def generate(self, generation):
        self.generations.append(generation)
        size = self.count_tokens([generation.prompt])[0]
        yield Step(size, evaluated=size)
        if not generation.max_tokens:
            return
        says = self.says(generation) if callable(self.says) else self.says
        if isinstance(says, str):
            says = [(piece, 1.0) for piece in re.findall(r" ?\w+|\n| +|\W", says)]
        for text, probability in says[: generation.max_tokens]:
            await asyncio.sleep(self.seconds_a_step)
            self.said += text
            yield Step(size, piece=Piece(text, probability))
        if len(says) < generation.max_tokens:
            yield Step(size, piece=Piece("", 1.0), ended=True)

    @property
    def answers(self):
        """The generations that did more than read."""
        return [generation for generation in self.generations if generation.max_tokens]
