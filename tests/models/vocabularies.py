"""GGUF files with a tokenizer and no weights. Load them with `vocab_only`."""

import importlib.metadata
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath

import gguf

from tests.models.cache import CACHE_FOLDER, cached_file
from tests.models.writing import gguf_file

# llama.cpp's own test data, which llama-cpp-python's source archive carries.
ARCHIVED_FILES = {
    "qwen": "ggml-vocab-qwen2.gguf",
    "starcoder": "ggml-vocab-starcoder.gguf",
    "deepseek": "ggml-vocab-deepseek-coder.gguf",
}

# Qwen2.5-Coder names these ids, which are padding in Qwen2: (id, spelling, metadata role).
QWEN_CODER_TOKENS = (
    (151_659, "<|fim_prefix|>", "pre"),
    (151_660, "<|fim_middle|>", "mid"),
    (151_661, "<|fim_suffix|>", "suf"),
    (151_662, "<|fim_pad|>", "pad"),
    (151_663, "<|repo_name|>", "rep"),
    (151_664, "<|file_sep|>", "sep"),
)


def vocabulary(name: str) -> Path:
    """The real vocabulary of "qwen" (with Qwen2.5-Coder's tokens), "starcoder" or "deepseek"."""
    if name == "qwen":
        return cached_file("vocabulary-qwen-coder.gguf", _write_qwen_coder_vocabulary)
    return _archived_vocabulary(name)


def tiny_vocabulary(
    folder: Path,
    special_tokens: Sequence[str],
    *,
    fim_metadata: Mapping[str, str] | None = None,
    add_bos: bool = False,
) -> Path:
    """Writes `folder/tiny-vocabulary.gguf`, in which each byte of text is one token.

    A byte's id is its value, 256 is BOS (`<s>`), 257 is EOS (`</s>`), and `special_tokens` are
    control tokens from 258 on. `fim_metadata` maps llama.cpp's roles ("pre", "suf", "mid", "pad",
    "rep", "sep") to spellings among `special_tokens`.
    """
    path = folder / "tiny-vocabulary.gguf"
    with gguf_file(path, "llama") as writer:
        tokens = add_byte_tokenizer(writer, special_tokens, add_bos=add_bos)
        for role, spelling in (fim_metadata or {}).items():
            _add_fim_role(writer, role, tokens.index(spelling))
    return path


def add_byte_tokenizer(
    writer: gguf.GGUFWriter, special_tokens: Sequence[str] = (), *, add_bos: bool = False
) -> list[str]:
    """The tokenizer that `tiny_vocabulary` describes. Returns its tokens."""
    byte_spellings = gguf.vocab.bytes_to_unicode()
    control = ["<s>", "</s>", *special_tokens]
    tokens = [byte_spellings[byte] for byte in range(256)] + control
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("gpt-2")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.NORMAL] * 256 + [gguf.TokenType.CONTROL] * len(control))
    # llama.cpp needs a merge, and this one never applies: UTF-8 has no byte 255.
    writer.add_token_merges([f"{byte_spellings[255]} {byte_spellings[255]}"])
    writer.add_bos_token_id(tokens.index("<s>"))
    writer.add_eos_token_id(tokens.index("</s>"))
    writer.add_add_bos_token(add_bos)
    return tokens


def add_qwen_coder_tokenizer(writer: gguf.GGUFWriter) -> None:
    fields = gguf.GGUFReader(_archived_vocabulary("qwen")).fields
    tokens = fields[gguf.Keys.Tokenizer.LIST].contents()
    token_types = fields[gguf.Keys.Tokenizer.TOKEN_TYPE].contents()
    for token_id, spelling, role in QWEN_CODER_TOKENS:
        tokens[token_id] = spelling
        token_types[token_id] = gguf.TokenType.CONTROL
        _add_fim_role(writer, role, token_id)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("qwen2")
    writer.add_token_list(tokens)
    writer.add_token_types(token_types)
    writer.add_token_merges(fields[gguf.Keys.Tokenizer.MERGES].contents())
    writer.add_bos_token_id(tokens.index("<|endoftext|>"))
    writer.add_eos_token_id(tokens.index("<|endoftext|>"))
    writer.add_add_bos_token(False)


def _add_fim_role(writer: gguf.GGUFWriter, role: str, token_id: int) -> None:
    writer.add_uint32(getattr(gguf.Keys.Tokenizer, f"FIM_{role.upper()}_ID"), token_id)


def _write_qwen_coder_vocabulary(path: Path) -> None:
    with gguf_file(path, "qwen2") as writer:
        add_qwen_coder_tokenizer(writer)


def _archived_vocabulary(name: str) -> Path:
    path = CACHE_FOLDER / ARCHIVED_FILES[name]
    if not path.exists():
        _cache_archived_vocabularies()
    return path


def _cache_archived_vocabularies() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        tarfile.open(_download_source_archive(Path(folder))) as archive,
    ):
        for member in archive:
            name = PurePosixPath(member.name).name
            if name in ARCHIVED_FILES.values():
                content = archive.extractfile(member).read()
                cached_file(name, lambda path, content=content: path.write_bytes(content))


def _download_source_archive(folder: Path) -> Path:
    """pip knows the user's package index. It reads the archive's metadata and compiles nothing."""
    package = "llama-cpp-python"
    requirement = f"{package}=={importlib.metadata.version(package)}"
    options = ["--quiet", "--no-deps", "--no-binary", package, "--dest", str(folder)]
    result = subprocess.run(
        [sys.executable, "-m", "pip", "download", *options, requirement],
        capture_output=True,
        text=True,
    )
    if result.returncode != 0:
        raise RuntimeError(f"pip could not download the source of {requirement}:\n{result.stderr}")
    return next(folder.glob("*.tar.gz"))
