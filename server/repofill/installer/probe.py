"""A script that runs a tiny model with llama.cpp, and then prints where `llama_cpp` is.

Its arguments are folders to import from first. It imports nothing of repofill's, since an earlier
installation's Python may run it. A build for another CPU loads well, and fails only as it computes.
"""

import ctypes
import os
import struct
import sys
from pathlib import Path

# The width of every layer, and the size of the vocabulary.
_WIDTH = 64
# Q8_0, the default model's format, has a 16-bit scale before each block of 32 weights.
_BLOCK = 32
# Numbers that GGUF gives to the types of values and tensors.
_UINT32, _FLOAT32, _STRING = 4, 6, 8
_TENSOR_F32, _TENSOR_Q8_0 = 0, 8
_ALIGNMENT = 32
_METADATA: dict[str, str | int | float] = {
    "general.architecture": "llama",
    "tokenizer.ggml.model": "none",
    "llama.vocab_size": _WIDTH,
    "llama.context_length": 256,
    "llama.block_count": 1,
    "llama.embedding_length": _WIDTH,
    "llama.feed_forward_length": _WIDTH,
    "llama.attention.head_count": 1,
    "llama.attention.layer_norm_rms_epsilon": 1e-5,
}
_NORMS = ("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm")
_MATRICES = (
    "token_embd",
    *(f"blk.0.attn_{part}" for part in ("q", "k", "v", "output")),
    *(f"blk.0.ffn_{part}" for part in ("gate", "up", "down")),
)


def main() -> None:
    sys.path[:0] = sys.argv[1:]
    import llama_cpp

    file = Path("probe.gguf")
    file.write_bytes(_echo_model())
    llama_cpp.llama_backend_init()
    no_devices = (ctypes.c_void_p * 1)()
    parameters = llama_cpp.llama_model_default_params()
    parameters.n_gpu_layers, parameters.devices = 0, ctypes.addressof(no_devices)
    model = llama_cpp.llama_model_load_from_file(bytes(file), parameters)
    options = llama_cpp.llama_context_default_params()
    options.n_threads = options.n_threads_batch = 2
    context = model and llama_cpp.llama_init_from_model(model, options)
    if not context:
        sys.exit("it can't load a model")
    # Reading a prompt and generating one token run different code.
    for tokens in (range(1, 41), [50]):
        array = (llama_cpp.llama_token * len(tokens))(*tokens)
        if llama_cpp.llama_decode(context, llama_cpp.llama_batch_get_one(array, len(array))):
            sys.exit("it can't run a model")
        logits = llama_cpp.llama_get_logits_ith(context, -1)[:_WIDTH]
        if logits.index(max(logits)) != tokens[-1]:
            sys.exit("it computes wrong results")
    llama_cpp.llama_free(context)
    sys.stdout.buffer.write(b"\0" + os.fsencode(llama_cpp.__file__))


def _echo_model() -> bytes:
    """A GGUF file in which every matrix is the identity, so the model repeats its last token."""
    weights = bytes(row == column for row in range(_WIDTH) for column in range(_WIDTH))
    blocks = (weights[start : start + _BLOCK] for start in range(0, len(weights), _BLOCK))
    identity = b"".join(struct.pack("<e", 1) + block for block in blocks)
    tensors = [(name, [_WIDTH], _TENSOR_F32, struct.pack("<f", 1) * _WIDTH) for name in _NORMS]
    tensors += [(name, [_WIDTH, _WIDTH], _TENSOR_Q8_0, identity) for name in _MATRICES]

    header, data = b"GGUF" + struct.pack("<IQQ", 3, len(tensors), len(_METADATA)), b""
    for key, value in _METADATA.items():
        header += _string(key) + _typed(value)
    for name, shape, kind, content in tensors:
        header += _string(f"{name}.weight")
        header += struct.pack(f"<I{len(shape)}QIQ", len(shape), *shape, kind, len(data))
        data += _aligned(content)
    return _aligned(header) + data


def _typed(value: str | int | float) -> bytes:
    if isinstance(value, str):
        return struct.pack("<I", _STRING) + _string(value)
    if isinstance(value, int):
        return struct.pack("<II", _UINT32, value)
    return struct.pack("<If", _FLOAT32, value)


def _string(text: str) -> bytes:
    return struct.pack("<Q", len(text)) + text.encode()


def _aligned(content: bytes) -> bytes:
    return content + bytes(-len(content) % _ALIGNMENT)


if __name__ == "__main__":
    main()
