"""Whether a GPU may be used, and how a worker is kept away from it."""

import platform

# llama.cpp starts the driver of every GPU that it can see, even for a model on the CPU. These
# variables hide them all, so that a broken driver can't stop a worker that has no use for it.
HIDDEN_GPUS = {
    "CUDA_VISIBLE_DEVICES": "-1",
    "HIP_VISIBLE_DEVICES": "-1",
    "GGML_DISABLE_VULKAN": "1",
    "GGML_METAL_DEVICES": "0",
}


def is_intel_mac() -> bool:
    """Whether this is an Intel Mac, where llama.cpp's Metal backend reportedly gives garbage."""
    return platform.system() == "Darwin" and platform.machine() == "x86_64"
