"""all-MiniLM-L6-v2 on ONNX Runtime: the transformer that the encoder is measured against."""

from collections.abc import Sequence

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from repofill_index.search.encoder import Vectors

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
# The model's limit in sentence-transformers.
MAX_TOKENS = 256
BATCH = 32


class MiniLM:
    def __init__(self, threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        model = hf_hub_download(REPOSITORY, "onnx/model.onnx")
        self._session = onnxruntime.InferenceSession(model, options)
        self._tokenizer = Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json"))
        self._tokenizer.enable_truncation(MAX_TOKENS)
        self._tokenizer.no_padding()

    def encode(self, texts: Sequence[str]) -> Vectors:
        """Texts of similar length share a batch, so that little time goes on padding."""
        tokens = [encoding.ids for encoding in self._tokenizer.encode_batch(list(texts))]
        order = np.argsort(list(map(len, tokens)), kind="stable")
        batches = [order[start : start + BATCH] for start in range(0, len(order), BATCH)]
        pooled = np.concatenate([self._pooled([tokens[row] for row in rows]) for rows in batches])
        vectors: Vectors = (pooled / np.linalg.norm(pooled, axis=1, keepdims=True))[order.argsort()]
        return vectors

    def _pooled(self, rows: list[list[int]]) -> Vectors:
        ids = np.array([row + [0] * (len(rows[-1]) - len(row)) for row in rows])
        mask = (ids != 0).astype(np.int64)
        given = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        states = self._session.run(None, given)[0]
        sums: Vectors = (states * mask[:, :, None].astype(np.float32)).sum(axis=1)
        return sums
