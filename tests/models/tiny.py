"""Tiny models with random weights, one for each way in which llama.cpp remembers a prompt.

Each byte of text is one token. What they write is noise, but it depends on all that they read.
"""

from pathlib import Path

import gguf
import numpy as np

from tests.models.vocabularies import add_byte_tokenizer
from tests.models.writing import gguf_file

WIDTH = 128
HEADS = 2
HEAD_WIDTH = WIDTH // HEADS
# Of the recurrent layers.
INNER_WIDTH = 2 * WIDTH
STATE_WIDTH = 128
KERNEL = 4
SLIDING_WINDOW = 32
CONTEXT_LENGTH = 2_048
# A state fades by about this share with each token, so that a long prompt's start still counts.
DECAY = 0.01


def tiny_model(folder: Path, architecture: str) -> Path:
    path = folder / f"{architecture}.gguf"
    with gguf_file(path, architecture) as writer:
        writer.add_name(f"Tiny {architecture}")
        writer.add_context_length(CONTEXT_LENGTH)
        writer.add_embedding_length(WIDTH)
        writer.add_feed_forward_length(WIDTH)
        writer.add_head_count(HEADS)
        writer.add_layer_norm_rms_eps(1e-5)
        weights = _Weights(writer)
        weights.matrix("token_embd.weight", len(add_byte_tokenizer(writer)), WIDTH)
        ARCHITECTURES[architecture](writer, weights)
    return path


class _Weights:
    def __init__(self, writer: gguf.GGUFWriter) -> None:
        self._writer = writer
        self._random = np.random.default_rng(seed=0)

    def matrix(self, name: str, rows: int, columns: int = WIDTH) -> None:
        values = self._random.normal(scale=columns**-0.5, size=(rows, columns))
        self._writer.add_tensor(name, values.astype(np.float32))

    def constant(self, name: str, *shape: int, value: float = 1.0) -> None:
        self._writer.add_tensor(name, np.full(shape, value, np.float32))

    def norms(self, *names: str, width: int = WIDTH) -> None:
        for name in names:
            self.constant(f"{name}.weight", width)

    def attention(self, block: str, *, query_rows: int = WIDTH) -> None:
        self.matrix(f"{block}.attn_q.weight", query_rows)
        for part in ("k", "v", "output"):
            self.matrix(f"{block}.attn_{part}.weight", WIDTH)
        self.norms(f"{block}.attn_q_norm", f"{block}.attn_k_norm", width=HEAD_WIDTH)

    def feed_forward(self, block: str) -> None:
        for part in ("gate", "up", "down"):
            self.matrix(f"{block}.ffn_{part}.weight", WIDTH)


def _add_state_space_sizes(writer: gguf.GGUFWriter, state_width: int, rank: int) -> None:
    writer.add_ssm_conv_kernel(KERNEL)
    writer.add_ssm_inner_size(INNER_WIDTH)
    writer.add_ssm_state_size(state_width)
    writer.add_ssm_time_step_rank(rank)


def _mamba(writer: gguf.GGUFWriter, weights: _Weights) -> None:
    """Recurrent throughout."""
    state_width, rank = 16, 8
    writer.add_block_count(2)
    _add_state_space_sizes(writer, state_width, rank)
    weights.norms("output_norm")
    for block in ("blk.0", "blk.1"):
        weights.norms(f"{block}.attn_norm")
        weights.matrix(f"{block}.ssm_in.weight", 2 * INNER_WIDTH)
        weights.matrix(f"{block}.ssm_conv1d.weight", INNER_WIDTH, KERNEL)
        weights.constant(f"{block}.ssm_conv1d.bias", INNER_WIDTH, value=0)
        weights.matrix(f"{block}.ssm_x.weight", rank + 2 * state_width, INNER_WIDTH)
        weights.matrix(f"{block}.ssm_dt.weight", INNER_WIDTH, rank)
        weights.constant(f"{block}.ssm_dt.bias", INNER_WIDTH, value=0)
        weights.constant(f"{block}.ssm_a", INNER_WIDTH, state_width, value=-DECAY)
        weights.constant(f"{block}.ssm_d", INNER_WIDTH)
        weights.matrix(f"{block}.ssm_out.weight", WIDTH, INNER_WIDTH)


def _lfm2(writer: gguf.GGUFWriter, weights: _Weights) -> None:
    """A hybrid: a short convolution, then attention."""
    writer.add_block_count(2)
    writer.add_head_count_kv([0, HEADS])
    writer.add_shortconv_l_cache(3)
    weights.norms("token_embd_norm")
    weights.matrix("blk.0.shortconv.conv.weight", WIDTH, 3)
    weights.matrix("blk.0.shortconv.in_proj.weight", 3 * WIDTH)
    weights.matrix("blk.0.shortconv.out_proj.weight", WIDTH)
    weights.attention("blk.1")
    for block in ("blk.0", "blk.1"):
        weights.norms(f"{block}.attn_norm", f"{block}.ffn_norm")
        weights.feed_forward(block)


def _qwen35(writer: gguf.GGUFWriter, weights: _Weights) -> None:
    """A hybrid: linear attention, then full attention."""
    heads = INNER_WIDTH // STATE_WIDTH
    writer.add_block_count(2)
    writer.add_head_count_kv(HEADS)
    writer.add_full_attention_interval(2)
    writer.add_rope_dimension_sections([11, 11, 10, 0])
    _add_state_space_sizes(writer, STATE_WIDTH, heads)
    writer.add_ssm_group_count(heads)
    weights.norms("output_norm")
    weights.matrix("blk.0.attn_qkv.weight", 3 * INNER_WIDTH)
    weights.matrix("blk.0.attn_gate.weight", INNER_WIDTH)
    weights.matrix("blk.0.ssm_conv1d.weight", 3 * INNER_WIDTH, KERNEL)
    weights.constant("blk.0.ssm_dt.bias", heads, value=0)
    weights.constant("blk.0.ssm_a", heads, value=-DECAY)
    weights.matrix("blk.0.ssm_beta.weight", heads)
    weights.matrix("blk.0.ssm_alpha.weight", heads)
    weights.norms("blk.0.ssm_norm", width=STATE_WIDTH)
    weights.matrix("blk.0.ssm_out.weight", WIDTH, INNER_WIDTH)
    weights.attention("blk.1", query_rows=2 * WIDTH)
    for block in ("blk.0", "blk.1"):
        weights.norms(f"{block}.attn_norm", f"{block}.post_attention_norm")
        weights.feed_forward(block)


def _gemma3(writer: gguf.GGUFWriter, weights: _Weights) -> None:
    """Five layers with a sliding window, then one that sees everything."""
    writer.add_block_count(6)
    writer.add_head_count_kv(HEADS)
    writer.add_sliding_window(SLIDING_WINDOW)
    weights.norms("output_norm")
    for block in (f"blk.{layer}" for layer in range(6)):
        norms = ("attn_norm", "post_attention_norm", "ffn_norm", "post_ffw_norm")
        weights.norms(*(f"{block}.{name}" for name in norms))
        weights.attention(block)
        weights.feed_forward(block)


ARCHITECTURES = {"mamba": _mamba, "lfm2": _lfm2, "qwen35": _qwen35, "gemma3": _gemma3}
