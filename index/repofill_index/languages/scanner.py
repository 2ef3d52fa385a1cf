"""Finds strings, comments, brackets and blocks by a language's lexicon.

Unlike a parser it needs no text after the place that it has reached, so half-typed code reads
the same as finished code.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from repofill_index.languages.language import Language
from repofill_index.languages.lexicon import Lexeme, Lexicon, Region, RegionKind, first_characters
from repofill_index.languages.registry import language_with_id

# Regions that nest deeper are not followed, which bounds the work for each token.
MAX_DEPTH = 100

_Action = Region | Literal["fence", "end", "skip", "stop", "closer", "newline"]
_SELF_ENDING = (RegionKind.STRING, RegionKind.COMMENT, RegionKind.EMBEDDED)


class Mode(NamedTuple):
    """The lexical rules that apply at one place in a text."""

    language: Language
    lexicon: Lexicon
    end: Lexeme | None = None
    """The token that ends the innermost string or comment."""
    fence: Lexeme | None = None
    """The token that ends the innermost embedded language."""
    ends_with_line: bool = False
    ends_with_bracket: bool = False


class Frame(NamedTuple):
    """A region that has been opened and not yet closed."""

    region: Region
    opener: str
    closer: str
    start: int
    mode: Mode


Stack = tuple[Frame, ...]


class Mark(NamedTuple):
    kind: Literal["open", "close", "abandon", "newline"]
    """"abandon" means that a region ends without its closer."""
    start: int
    end: int
    frame: Frame | None = None
    """The region concerned. None for an unmatched closer, and for a newline."""


class Scanner:
    """Scans text in pieces. Without `brackets` it skips plain ones, and is several times faster."""

    def __init__(self, language: Language, stack: Stack = (), *, brackets: bool = True) -> None:
        self.stack = list(stack)
        self._root = Mode(language, language.lexicon)
        self._brackets = brackets

    @property
    def mode(self) -> Mode:
        return self.stack[-1].mode if self.stack else self._root

    def advance(self, text: str, start: int = 0, end: int | None = None, base: int = 0) -> Stack:
        for _ in self.scan(text, start, end, base):
            pass
        return tuple(self.stack)

    def scan(
        self, text: str, start: int = 0, end: int | None = None, base: int = 0
    ) -> Iterator[Mark]:
        """Yields marks, with `base` added to their offsets. `stack` is current after each one."""
        stack, mode = self.stack, None
        limit = len(text) if end is None else end
        while True:
            current = stack[-1].mode if stack else self._root
            if current is not mode:
                mode = current
                pattern, actions = _compile(mode, self._brackets)
            found = pattern.search(text, start, limit)
            if found is None or found.lastindex is None:
                return
            action = actions[found.lastindex - 1]
            first, start = found.span(found.lastindex)
            span = base + first, base + start
            if isinstance(action, Region):
                token = text[first:start]
                if action.closer == token and _is_open(action, stack):
                    while stack[-1].region is not action:
                        yield Mark("abandon", span[0], span[0], stack.pop())
                    yield Mark("close", *span, stack.pop())
                elif len(stack) < MAX_DEPTH:
                    yield self._open(action, token, span)
                else:
                    start = found.end()
            elif action == "closer":
                yield from self._close(text[first:start], text[first - 1 : first] == "/", span)
            elif action == "newline":
                if stack:
                    yield from self._end_line(span[0])
                yield Mark("newline", *span)
            elif action == "stop":
                start = first
                yield Mark("abandon", span[0], span[0], stack.pop())
            elif action != "skip":
                while not _is_ended_by(stack[-1].region, action):
                    yield Mark("abandon", span[0], span[0], stack.pop())
                yield Mark("close", *span, stack.pop())

    def _open(self, region: Region, opener: str, span: tuple[int, int]) -> Mark:
        closer = region.closer if isinstance(region.closer, str) else region.closer(opener)
        mode = self.mode
        if _changes_rules(region):
            name = region.language(opener) if region.language else ""
            language = language_with_id(name) if name else mode.language
            lexicon = region.inner or language.lexicon
            end = _end_of(region, closer) if region.kind in _SELF_ENDING and closer else None
            if region.kind is RegionKind.EMBEDDED:
                mode = Mode(language, lexicon, None, end)
            else:
                ends = not region.multiline, not region.is_literal
                mode = Mode(language, lexicon, end, mode.fence, *ends)
        self.stack.append(Frame(region, opener, closer, span[0], mode))
        return Mark("open", *span, self.stack[-1])

    def _close(self, closer: str, follows_slash: bool, span: tuple[int, int]) -> Iterator[Mark]:
        stack = self.stack
        for depth in reversed(range(len(stack))):
            frame = stack[depth]
            if frame.region.kind in _SELF_ENDING:
                break
            if frame.closer == closer:
                while len(stack) > depth + 1:
                    yield Mark("abandon", span[0], span[0], stack.pop())
                yield Mark("close", *span, stack.pop())
                then = frame.region.then
                content = then(frame.opener) if then and not follows_slash else None
                if content and (self._brackets or _changes_rules(content)):
                    yield self._open(content, frame.opener, span)
                return
            # An end tag also closes unclosed elements. `>` closes only the innermost region, since
            # it may be an operator.
            is_element = frame.region.kind is RegionKind.BLOCK and closer.startswith("</")
            if closer == ">" or (_changes_rules(frame.region) and not is_element):
                break
        if closer != ">":
            yield Mark("close", *span)

    def _end_line(self, offset: int) -> Iterator[Mark]:
        """Ends the single-line regions still open, so a stray quote spoils only one line."""
        stack = self.stack
        ended = [depth for depth, frame in enumerate(stack) if not frame.region.multiline]
        for depth in reversed(ended):
            while stack[depth].region.is_literal and len(stack) > depth + 1:
                yield Mark("abandon", offset, offset, stack.pop())
            frame = stack.pop(depth)
            yield Mark("abandon" if frame.closer else "close", offset, offset, frame)


class LiteralSpan(NamedTuple):
    start: int
    end: int
    region: Region


def literal_in(stack: Sequence[Frame]) -> Frame | None:
    """The string or comment that the stack ends in. None in code that a string embeds."""
    for frame in reversed(stack):
        if frame.region.is_literal:
            return frame
        if _changes_rules(frame.region):
            break
    return None


def literals(
    language: Language, text: str, scanner: Scanner | None = None
) -> Iterator[LiteralSpan]:
    """The outermost strings and comments in a text."""
    outermost = None
    for _, _, end, frame in (scanner or Scanner(language, brackets=False)).scan(text):
        if frame is None:
            continue
        if frame is outermost:
            yield LiteralSpan(frame.start, end, frame.region)
            outermost = None
        elif outermost is None and frame.region.is_literal:
            outermost = frame
    if outermost is not None:
        yield LiteralSpan(outermost.start, len(text), outermost.region)


def comments(
    language: Language, text: str, scanner: Scanner | None = None
) -> list[tuple[int, int]]:
    """A caller that passes a scanner can see afterwards what the text has left open."""
    found = literals(language, text, scanner)
    return [(start, end) for start, end, region in found if region.kind is RegionKind.COMMENT]


def replace_literals(
    language: Language, text: str, replacement: Callable[[int, int, Region], str]
) -> str:
    parts, copied = [], 0
    for start, end, region in literals(language, text):
        parts += [text[copied:start], replacement(start, end, region)]
        copied = end
    return "".join(parts) + text[copied:]


def strip_comments(language: Language, text: str) -> str:
    def kept(start: int, end: int, region: Region) -> str:
        return "" if region.kind is RegionKind.COMMENT else text[start:end]

    return replace_literals(language, text, kept)


def opens_block(language: Language, line: str) -> bool:
    """Whether a body follows this line, judged without the lines around it."""
    if language.is_prose:
        return False
    code = strip_comments(language, line).rstrip()
    return bool(re.search(language.block_opener, code)) or any(
        frame.region.kind is RegionKind.BLOCK for frame in Scanner(language).advance(code)
    )


def _is_open(quote: Region, stack: Sequence[Frame]) -> bool:
    """Whether this quote is open, with only optional regions open inside it."""
    for frame in reversed(stack):
        if frame.region is quote or not frame.region.is_optional:
            return frame.region is quote
    return False


def _is_ended_by(region: Region, action: str) -> bool:
    return region.kind is RegionKind.EMBEDDED if action == "fence" else region.is_literal


def _changes_rules(region: Region) -> bool:
    return bool(region.inner or region.language)


@lru_cache(maxsize=256)
def _end_of(region: Region, closer: str) -> Lexeme:
    return Lexeme(region.end.replace("{}", re.escape(closer)), closer[0] + region.end_starts)


@lru_cache(maxsize=512)
def _compile(mode: Mode, brackets: bool) -> tuple[re.Pattern[str], list[_Action]]:
    """A pattern with one group for each token of a mode, and the action for each group."""
    lexicon, brackets = mode.lexicon, brackets or mode.ends_with_bracket
    regions = [region for region in lexicon.regions if brackets or _changes_rules(region)]
    offered: list[tuple[Lexeme | None, _Action]] = [
        (mode.fence, "fence"),
        (lexicon.skip, "skip"),
        (mode.end, "end"),
        *((closer, "closer") for closer in lexicon.closers if brackets),
        *((Lexeme(region.opener, first_characters(region)), region) for region in regions),
        (lexicon.stop, "stop"),
        (Lexeme(r"\n", "\n") if brackets or mode.ends_with_line else None, "newline"),
    ]
    tokens = [(token, action) for token, action in offered if token]
    starts = re.escape("".join(sorted({c for token, _ in tokens for c in token.starts})))
    groups = "|".join(f"({token.pattern})" for token, _ in tokens)
    # `re` searches fastest for a pattern that starts with a set of characters. So the first one is
    # matched by itself, and the tokens are then tried from one step back.
    pattern = rf"[{starts}](?<=(?={groups})[\s\S])" if tokens else "(?!)"
    return re.compile(pattern), [action for _, action in tokens]
