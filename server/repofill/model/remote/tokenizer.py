"""Tokenizes prompts on the server, in few round trips. User text never becomes a special token."""

import re
import threading
from bisect import bisect_left, bisect_right
from collections import OrderedDict
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import accumulate
from typing import Protocol

from repofill.model.formats import FORMATS, Marker, Prompt, choose_format
from repofill.model.remote.api import Healed, special_spelling
from repofill.model.tokenizing import cuts_inside

# Infill tokens to try, since no server reports its model's: those of StarCoder and CodeQwen, which
# many models share, and those of Qwen variants without file markers.
_INFILL = (
    ("<fim_prefix>", "<fim_suffix>", "<fim_middle>"),
    ("<|fim_prefix|>", "<|fim_suffix|>", "<|fim_middle|>"),
)
# Tokenized texts to cache: a few files' snippets, which stay the same between keystrokes.
_CACHED_TEXTS = 128
# Each request tokenizes one text, and a fresh prompt has a dozen or two.
_PARALLEL_REQUESTS = 8
# The most tokens removed from the prompt's end. Each may cost a round trip to the server.
_MAX_HEALED_TOKENS = 3
_INSIDE_WORD = re.compile(rb"[A-Za-z][a-z]|[ \t]{2}")


@dataclass(frozen=True, slots=True)
class Token:
    number: int
    piece: bytes


class TokenizingApi(Protocol):
    name: str

    def tokenize(
        self, text: str, *, parse_special: bool = False, add_special: bool = False
    ) -> list[Token]:
        """Blocks. Special tokens may be found in the text even without `parse_special`."""
        ...


@dataclass(frozen=True, slots=True)
class _Tokenized:
    tokens: tuple[Token, ...]
    spelled: bytes
    ends: tuple[int, ...]
    """Where each token ends in `spelled`."""


class Tokenizer:
    """The `Encoder` for a server that takes token numbers: a caching client for its tokenizer."""

    def __init__(self, api: TokenizingApi) -> None:
        self._api = api
        markers = {marker for family in FORMATS for marker in family.markers}.union(*_INFILL)
        self._special = {
            spelling: token.number
            for token in api.tokenize("\n".join(sorted(markers)), parse_special=True)
            if (spelling := special_spelling(token.piece))
        }
        infill = next((three for three in _INFILL if set(three) <= self._special.keys()), None)
        self.format = choose_format(api.name, self._special, infill)
        plain, framed = api.tokenize("a"), api.tokenize("a", add_special=True)
        self._bos_tokens = [token.number for token in framed[: framed.index(plain[0])]]
        # SentencePiece adds a space before every text, which would indent the code. So a newline is
        # prepended to take that space, and this many leading tokens are dropped.
        self._lead = len(api.tokenize("\n")) if plain[0].piece.startswith(b" ") else 0
        self._cache: OrderedDict[str, _Tokenized] = OrderedDict()
        self._lock = threading.Lock()

    def encode(self, prompt: Prompt) -> Healed[list[int]]:
        tokens = self._tokenize(prompt)
        cut = _healed_from(tokens)
        kept = self._bos_tokens + [token.number for token in tokens[:cut]]
        pending = [token.piece.decode() for token in tokens[cut:]]
        return Healed(kept, pending, len(kept) + len(pending))

    def extend(self, prompt: list[int], text: str) -> list[int]:
        return prompt + [token.number for token in self._tokenize((text,))]

    def _tokenize(self, prompt: Prompt) -> list[Token]:
        known = self._look_up(part for part in prompt if isinstance(part, str))
        tokens: list[Token] = []
        for part in prompt:
            if isinstance(part, Marker):
                tokens.append(Token(self._special[part.spelling], b""))
            else:
                tokens += known[part].tokens
        return tokens

    def count(self, prompts: Sequence[Prompt]) -> list[int]:
        """Counts tokens. A substring of a cached text needs no request, but may be off by two.

        The search for the lines that fit a budget asks almost only about such substrings.
        """
        texts = {part for prompt in prompts for part in prompt if isinstance(part, str)}
        counts = {text: count for text in texts if (count := self._count_within_known(text))}
        known = self._look_up(texts - counts.keys())
        counts |= {text: len(found.tokens) for text, found in known.items()}
        return [sum(1 if isinstance(p, Marker) else counts[p] for p in parts) for parts in prompts]

    def _count_within_known(self, text: str) -> int | None:
        with self._lock:
            if text in self._cache:
                return len(self._cache[text].tokens)
            newest_first = list(reversed(self._cache.values()))
        wanted = text.encode(errors="replace")
        for known in newest_first if wanted else ():
            if (start := known.spelled.find(wanted)) >= 0:
                last = bisect_left(known.ends, start + len(wanted))
                return last - bisect_right(known.ends, start) + 1
        return None

    def _look_up(self, texts: Iterable[str]) -> dict[str, _Tokenized]:
        wanted = set(texts)
        with self._lock:
            found = {text: self._cache[text] for text in wanted if text in self._cache}
        unknown = list(wanted - found.keys())
        with ThreadPoolExecutor(_PARALLEL_REQUESTS) as pool:
            for text, tokens in zip(unknown, pool.map(self._as_text, unknown), strict=True):
                pieces = [token.piece for token in tokens]
                ends = tuple(accumulate(map(len, pieces)))
                found[text] = _Tokenized(tuple(tokens), b"".join(pieces), ends)
        with self._lock:
            for text in found:
                self._cache[text] = found[text]
                self._cache.move_to_end(text)
            while len(self._cache) > _CACHED_TEXTS:
                self._cache.popitem(last=False)
        return found

    def _as_text(self, text: str) -> list[Token]:
        """Tokenizes text literally: if the server finds special tokens, it is resent in parts."""
        sendable = "\n" * bool(self._lead) + text.encode(errors="replace").decode()
        tokens = self._api.tokenize(sendable)[self._lead :]
        spellings = {s for token in tokens if (s := special_spelling(token.piece)) and s in text}
        if not spellings:
            # A special token not in the text is `<unk>`, which replaces an unknown character.
            return [token for token in tokens if not special_spelling(token.piece)]
        parts = cuts_inside(spellings).split(text)
        known = self._look_up(parts)
        return [token for part in parts for token in known[part].tokens]


def _healed_from(tokens: Sequence[Token]) -> int:
    """Where the tokens start that the cursor may be inside a longer form of."""
    cut = len(tokens)
    while cut > max(1, len(tokens) - _MAX_HEALED_TOKENS):
        piece = tokens[cut - 1].piece
        # Servers don't list tokens that are partial characters, so those can't be regenerated.
        if not piece or not piece.isascii():
            break
        if cut < len(tokens) and not _INSIDE_WORD.fullmatch(piece[-1:] + tokens[cut].piece[:1]):
            break
        cut -= 1
    return cut
