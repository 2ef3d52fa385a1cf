"""A model's vocabulary: converts between text and tokens, and finds tokens by prefix."""

import ctypes
import re
from bisect import bisect_left
from functools import lru_cache

import llama_cpp
import numpy as np

from repofill.model.engine import EngineError
from repofill.model.formats import Marker, Prompt, choose_format
from repofill.model.tokenizing import cuts_inside
from repofill.model.worker.native import NativeModel

WORD_BYTE = re.compile(rb"[\w$\x80-\xff]")

# Added tokens that are special. Others, such as runs of spaces, are ordinary text.
_LOOKS_SPECIAL = re.compile(r"<.+>|\[.+\]")
# HTML tags are ordinary text, although Gemma's vocabulary has them as added tokens.
_HTML_TAG = re.compile(r"</?[a-z]+[1-6]?>")
# Tokenized texts to cache: a few files' snippets, which stay the same between keystrokes.
_CACHED_TEXTS = 512
_PIECE_BYTES = 1_024


class Vocabulary:
    def __init__(self, model: NativeModel) -> None:
        self._model = model
        pointer = llama_cpp.llama_model_get_vocab(model.pointer)
        if not pointer or not llama_cpp.llama_vocab_n_tokens(pointer):
            raise EngineError(f"{model.name} has no vocabulary. Set `model` to a language model.")
        self._pointer = pointer
        self.pieces: list[bytes] = []
        """Each token's bytes. Empty for end-of-text tokens and other special tokens."""
        self._special: dict[str, int] = {}
        always_parsed: list[str] = []
        buffer = ctypes.create_string_buffer(_PIECE_BYTES)
        for token in range(llama_cpp.llama_vocab_n_tokens(pointer)):
            size = llama_cpp.llama_token_to_piece(pointer, token, buffer, _PIECE_BYTES, 0, False)
            piece = ctypes.string_at(buffer, max(size, 0))
            kind = llama_cpp.llama_vocab_get_attr(pointer, token)
            if not kind & (llama_cpp.LLAMA_TOKEN_ATTR_NORMAL | llama_cpp.LLAMA_TOKEN_ATTR_BYTE):
                spelling = self._spelling(token)
                added = kind & llama_cpp.LLAMA_TOKEN_ATTR_USER_DEFINED
                if not added or _LOOKS_SPECIAL.fullmatch(spelling):
                    self._special[spelling] = token
                    always_parsed += [spelling] if added else []
                    piece = piece if _HTML_TAG.fullmatch(spelling) else b""
            self.pieces.append(b"" if llama_cpp.llama_vocab_is_eog(pointer, token) else piece)

        infill = self._declared_infill_tokens()
        self._special.update(infill)
        spellings = list(infill)
        declared = (spellings[0], spellings[1], spellings[2]) if len(spellings) == 3 else None
        self.format = choose_format(model.name, self._special, declared)
        for spelling in self.format.markers:
            self.pieces[self._special[spelling]] = b""
        self._inside_special = cuts_inside(always_parsed)
        self._adds_space = self.detokenize(self._tokenize_natively("a")) == b" a"
        self._tokenize_text = lru_cache(_CACHED_TEXTS)(self._tokenize_text_uncached)
        self._sorted = sorted((piece, token) for token, piece in enumerate(self.pieces))
        self.order = np.array([token for _, token in self._sorted])
        """All token IDs, sorted by their bytes, so tokens with a common prefix are adjacent."""
        self.places = self.order.argsort()
        """Each token's index in `order`."""
        self.end_tokens = self.order[: self.pieces.count(b"")]
        """The tokens that end the text. Their pieces are empty, so they come first in `order`."""
        self.ends_word = np.array([not WORD_BYTE.match(piece) for piece in self.pieces])

    def tokenize(self, prompt: Prompt) -> list[int]:
        tokens: list[int] = []
        for part in prompt:
            if isinstance(part, Marker):
                tokens.append(self._special[part.spelling])
            else:
                tokens += self._tokenize_text(part)
        return tokens

    def bos_tokens(self) -> list[int]:
        """The tokens that every prompt starts with."""
        if llama_cpp.llama_vocab_get_add_bos(self._pointer):
            return [llama_cpp.llama_vocab_bos(self._pointer)]
        return []

    def detokenize(self, tokens: list[int]) -> bytes:
        return b"".join(self.pieces[token] for token in tokens)

    def starting_with(self, start: bytes) -> list[tuple[bytes, int]]:
        """The (piece, token) pairs whose piece begins with `start`, in byte order."""
        return self._sorted[self.span(start)]

    def span(self, start: bytes) -> slice:
        """The slice of `order` whose pieces begin with `start`."""
        first = bisect_left(self._sorted, (start,))
        return slice(first, bisect_left(self._sorted, (start + b"\xff" * 4,), first))

    def token_for(self, piece: bytes) -> int | None:
        place = bisect_left(self._sorted, (piece,))
        if piece and place < len(self._sorted) and self._sorted[place][0] == piece:
            return self._sorted[place][1]
        return None

    def place_of_first(self, text: str) -> int:
        return int(self.places[self._tokenize_text(text)[0]])

    def _tokenize_text_uncached(self, text: str) -> tuple[int, ...]:
        tokens: list[int] = []
        for part in self._inside_special.split(text):
            if not self._adds_space:
                tokens += self._tokenize_natively(part)
                continue
            # SentencePiece adds a space before every text, which would indent the code. So prepend
            # a newline to take that space, and drop its tokens.
            tokens += self._tokenize_natively("\n" + part)[len(self._tokenize_natively("\n")) :]
        return tuple(tokens)

    def _tokenize_natively(self, text: str) -> list[int]:
        data = text.encode(errors="replace")
        room = len(data) + 4
        tokens = (llama_cpp.llama_token * room)()
        size = llama_cpp.llama_tokenize(self._pointer, data, len(data), tokens, room, False, False)
        return list(tokens[:size])

    def _declared_infill_tokens(self) -> dict[str, int]:
        tokens = (
            llama_cpp.llama_vocab_fim_pre(self._pointer),
            llama_cpp.llama_vocab_fim_suf(self._pointer),
            llama_cpp.llama_vocab_fim_mid(self._pointer),
        )
        return {self._spelling(token): token for token in tokens if token >= 0}

    def _spelling(self, token: int) -> str:
        text: bytes = llama_cpp.llama_vocab_get_text(self._pointer, token)
        return text.decode(errors="replace")
