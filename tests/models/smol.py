"""SmolLM2 in three sizes: for tests, for quality, and for the study of context. None infills."""

import json
from collections.abc import Iterator
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import hf_hub_download

from tests.models.cache import cached_file
from tests.models.writing import gguf_file


def build_test_model() -> Path:
    return _build("SmolLM2-135M-Instruct")


def build_quality_model() -> Path:
    return _build("SmolLM2-360M")


def build_large_model() -> Path:
    return _build("SmolLM2-1.7B", "BF16")


def _build(name: str, precision: str = "Q8_0") -> Path:
    def download(file: str) -> Path:
        return Path(hf_hub_download(f"HuggingFaceTB/{name}", file))

    def convert(path: Path) -> None:
        config = json.loads(download("config.json").read_bytes())
        with gguf_file(path, "llama") as writer:
            writer.add_name(name)
            writer.add_file_type(gguf.LlamaFileType[f"MOSTLY_{precision}"])
            _add_dimensions(writer, config)
            _add_tokenizer(writer, config, download("tokenizer.json"))
            _add_weights(writer, config, download("model.safetensors"), precision)

    return cached_file(f"{name}-{precision}.gguf", convert)


def _add_dimensions(writer: gguf.GGUFWriter, config: dict) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def _add_tokenizer(writer: gguf.GGUFWriter, config: dict, file: Path) -> None:
    tokenizer = json.loads(file.read_bytes())
    ids = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    )
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def _add_weights(writer: gguf.GGUFWriter, config: dict, file: Path, precision: str) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for source_name, weights in _read_bfloat16_tensors(file):
        name = names.get_name(source_name, try_suffixes=(".weight",))
        if "q_proj" in source_name:
            weights = _interleave_rotary_rows(weights, config["num_attention_heads"])
        if "k_proj" in source_name:
            weights = _interleave_rotary_rows(weights, config["num_key_value_heads"])
        # llama.cpp wants the norm vectors as float32.
        kind = gguf.GGMLQuantizationType["F32" if weights.ndim == 1 else precision]
        writer.add_tensor(name, gguf.quantize(weights, kind), raw_dtype=kind)


def _read_bfloat16_tensors(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    """The safetensors package needs torch for bfloat16, which is the upper half of a float32."""
    content = np.memmap(path, dtype=np.uint8, mode="r")
    data_start = 8 + int.from_bytes(content[:8].tobytes(), "little")
    header = json.loads(content[8:data_start].tobytes())
    header.pop("__metadata__", None)
    for name, entry in header.items():
        start, end = entry["data_offsets"]
        halves = np.asarray(content[data_start + start : data_start + end]).view("<u2")
        yield name, (halves.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])


def _interleave_rotary_rows(weights: np.ndarray, heads: int) -> np.ndarray:
    """Transformers rotates row i of a head with row i + half; llama.cpp rotates adjacent rows."""
    by_half = weights.reshape(heads, 2, -1, weights.shape[1])
    return by_half.transpose(0, 2, 1, 3).reshape(weights.shape)
