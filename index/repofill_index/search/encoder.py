"""Turns code or plain words into a vector, with a static model in Model2Vec's format."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from numpy.typing import NDArray

from repofill_index.retrieval.tokens import terms

if TYPE_CHECKING:
    from model2vec import StaticModel

PACKAGED_MODEL = Path(__file__).with_name("model")
HUB_NAME = re.compile(r"(?:hf:)?(\w[\w.-]*/\w[\w.-]*)")

Vectors = NDArray[np.float32]


class EncoderError(Exception):
    """A model could not be loaded. The message is one line for the user."""


@dataclass(frozen=True)
class Passage:
    """A text to embed: a function, a piece of code, or a query in plain words."""

    WEIGHTS: ClassVar[tuple[float, ...]] = (1.0, 0.5)
    """The weight of each of `fields` in the vector. The packaged model is trained with these."""

    text: str
    name: str = ""

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(terms(self.text))

    def fields(self) -> tuple[str, ...]:
        """The text's distinct terms, and the name's terms. Each field is embedded on its own."""
        return " ".join(self.counts), " ".join(terms(self.name))


class Encoder:
    """Safe from any thread."""

    def __init__(self, model: StaticModel) -> None:
        self._model = model

    @cached_property
    def fingerprint(self) -> str:
        model = self._model
        digest = sha256("\n".join(model.tokens).encode())
        for array in (model.embedding, model.weights, model.token_mapping):
            digest.update(b"" if array is None else np.ascontiguousarray(array).data)
        return digest.hexdigest()

    def encode(self, passages: Sequence[Passage]) -> Vectors:
        """A row of length 1 for each passage, or of zeros if the model knows none of its terms."""
        if not passages:
            return np.zeros((0, self._model.dim), np.float32)
        texts = [field for passage in passages for field in passage.fields()]
        fields = self._model.encode(texts, normalize=True).astype(np.float32)
        weights = np.array(passages[0].WEIGHTS, np.float32)
        joined = weights @ fields.reshape(len(passages), len(weights), -1)
        lengths = np.linalg.norm(joined, axis=1, keepdims=True)
        vectors: Vectors = joined / np.where(lengths, lengths, 1)
        return vectors


@lru_cache(maxsize=1)
def load_encoder(name: str = "auto") -> Encoder:
    """Loads `auto` (the packaged model), a folder, or a model from the Hugging Face hub."""
    # The hub's client reads this variable when it is imported.
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    # Imported late, because completion never needs it.
    from model2vec import StaticModel

    try:
        if name == "auto":
            return Encoder(_packaged_model())
        return Encoder(StaticModel.from_pretrained(_locate(name), force_download=False))
    # The libraries that model2vec uses raise plain `Exception`, among others.
    except Exception as error:
        cause = str(error).strip().split("\n")[0].rstrip(".") or type(error).__name__
        raise EncoderError(
            f"Could not load the embedding model {name} ({cause}). "
            "Set `embedding_model` to auto, or to another Model2Vec model."
        ) from error


def _packaged_model() -> StaticModel:
    """Avoids `from_pretrained`, which spends a third of a second importing the hub's client."""
    from model2vec import StaticModel
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer

    vectors = load_file(PACKAGED_MODEL / "model.safetensors")["embeddings"]
    tokenizer = Tokenizer.from_file(str(PACKAGED_MODEL / "tokenizer.json"))
    return StaticModel(vectors, tokenizer, normalize=True, max_length=None)


def _locate(name: str) -> Path:
    folder = Path(name).expanduser()
    if folder.is_dir():
        return folder
    if on_hub := HUB_NAME.fullmatch(name):
        return Path(on_hub[1])
    raise FileNotFoundError("there is no such folder")
