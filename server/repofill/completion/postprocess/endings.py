"""Rules for where generated text should end. Each sees the text so far and may return an offset."""

import re
from collections.abc import Callable, Iterator

from repofill.completion.postprocess.brackets import ScannedText, imbalance
from repofill.completion.postprocess.indentation import continues_statement
from repofill.completion.postprocess.markers import find_marker
from repofill.completion.postprocess.position import Extent, Position, indent_of

_FILE_PATH = re.compile(r"[\w.@/-]+\.[A-Za-z]\w{0,5}")
# A word repeated twelve times, or a phrase four times. Runs of numbers or dashes don't match.
_LOOP = re.compile(r"(?=.{0,11}[^\W\d])(?:(.{1,11}?)\1{11,}|(.{12,80}?)\2{3,})")
# A shorter repeat is allowed, since lines such as `break` or `i += 1` do recur in good code.
_MIN_REPEATED_CHARS = 10


def find_end(position: Position, text: str) -> int | None:
    """The earliest end that any rule finds."""
    scanned = ScannedText(position, text)
    ends = [end for rule in RULES if (end := rule(position, scanned)) is not None]
    return min(ends, default=None)


def find_loop(text: str) -> int | None:
    """The offset at which a line starts to repeat a word or a phrase over and over."""
    for found in _LOOP.finditer(text):
        unit = found[1] or found[2]
        if re.search(r"[^\W\d]", unit):
            return found.start() + len(unit)
    return None


def end_of_line(position: Position, scanned: ScannedText) -> int | None:
    if position.extent is Extent.PART_OF_LINE or position.language.is_prose:
        return min(scanned.line_ends, default=None)
    return min(scanned.statement_ends, default=None) if position.extent is Extent.LINE else None


def end_of_paragraph(position: Position, scanned: ScannedText) -> int | None:
    if position.extent is not Extent.LINES:
        return None
    text, head = scanned.text, position.cursor.head
    for end in scanned.statement_ends:
        line, ended, _ = text[end + 1 :].partition("\n")
        if not text[:end].strip() or (ended and not line.strip()):
            return end
        if line.strip() and indent_of(line) < indent_of(head + text):
            return end
    return None


def end_of_block(position: Position, scanned: ScannedText) -> int | None:
    if position.extent not in (Extent.STATEMENT, Extent.BODY):
        return None
    text = scanned.text
    for end in scanned.statement_ends:
        line, ended, _ = text[end + 1 :].partition("\n")
        if not line.strip() or indent_of(line) > position.outer_indent:
            continue
        if indent_of(line) < position.outer_indent:
            return end
        if not ended:
            return None
        continues = continues_statement(line)
        if position.extent is Extent.STATEMENT:
            so_far = (position.cursor.head + text[:end]).strip().rpartition("\n")[2].strip()
            if not (continues or so_far[:1] in ("", "@") or line.strip()[0] in ")]}{"):
                return end
            continue
        # A body includes its closer if the file lacks one, and any `else` before that closer.
        lacking, line_end = imbalance(position, text[:end]).errors, end + 1 + len(line)
        closers = [mark.end for mark in scanned.outer_closers if end < mark.start < line_end]
        for stop in (line_end, *closers[::-1]):
            is_closed = closers and not scanned.left_open(stop)
            if is_closed and imbalance(position, text[:stop]).errors < lacking:
                return stop
        if closers or not (continues and lacking):
            return end
    return None


def marker(position: Position, scanned: ScannedText) -> int | None:
    return find_marker(position, scanned.text)


def snippet_header(position: Position, scanned: ScannedText) -> int | None:
    """Ends before a comment that names a file, as the headers of a prompt's snippets do."""
    for start, line in _whole_lines(position, scanned.text):
        comment, _, path = line.partition(" ")
        is_path = path == position.cursor.path or _FILE_PATH.fullmatch(path)
        if is_path and comment == position.file_language.line_comment:
            return start
    return None


def dropped_comment(position: Position, scanned: ScannedText) -> int | None:
    """Ends before a comment line in a commit message, where git would discard it."""
    language = position.file_language
    lines = _whole_lines(position, scanned.text + "\n") if language.drops_comments else ()
    return next((start for start, line in lines if line.startswith(language.line_comment)), None)


def repeat_of_the_line_below(position: Position, scanned: ScannedText) -> int | None:
    """Ends before a copy of the file's next line, unless the copy is indented further."""
    below = position.line_below
    for start, line in _whole_lines(position, scanned.text):
        if line.strip() == below.strip() and indent_of(line) <= indent_of(below):
            # Keep a copy that closes something, if the brackets balance better with it.
            end = scanned.text.find("\n", start + 1)
            closes_own = len(scanned.left_open(end)) < len(scanned.left_open(start))
            closes_outer = any(start <= mark.start < end for mark in scanned.outer_closers)
            if not (closes_own or closes_outer) or (
                imbalance(position, scanned.text[:start]) <= imbalance(position, scanned.text[:end])
            ):
                return start
    return None


def closer_below(position: Position, scanned: ScannedText) -> int | None:
    """Ends before a closer that the file's next line already has."""
    text, below = scanned.text, position.line_below
    for _, start, end, frame in scanned.outer_closers if not position.cursor.tail.strip() else ():
        line_end = text.find("\n", start)
        if line_end < 0 or not below.lstrip().startswith(text[start:end]):
            continue
        before = (position.cursor.head + text[:start]).rpartition("\n")[2]
        # If the opener is too far above to be known, a closer indented further is a different one.
        if frame is None and not before.strip() and indent_of(before) > indent_of(below):
            continue
        if imbalance(position, text[:start]).errors < imbalance(position, text[:line_end]).errors:
            return start
    return None


def repeat_of_earlier_lines(position: Position, scanned: ScannedText) -> int | None:
    """Ends before a line, or a run of lines, that comes twice in a row."""
    lines = [(0, position.line_above), *_whole_lines(position, scanned.text)]
    written = [line for _, line in lines]
    for second in range(1, len(lines)):
        for size in range(1, min(second, len(lines) - second) + 1):
            run = written[second : second + size]
            long_enough = len("".join(run).strip()) >= _MIN_REPEATED_CHARS
            if long_enough and run == written[second - size : second]:
                return lines[second][0]
    return None


RULES: tuple[Callable[[Position, ScannedText], int | None], ...] = (
    end_of_line,
    end_of_paragraph,
    end_of_block,
    marker,
    snippet_header,
    dropped_comment,
    repeat_of_the_line_below,
    closer_below,
    repeat_of_earlier_lines,
)


def _whole_lines(position: Position, text: str) -> Iterator[tuple[int, str]]:
    """The finished, non-blank lines as the file would have them, each with the offset before it."""
    start = 0
    for line in text.split("\n")[:-1]:
        if line.strip():
            yield max(0, start - 1), (line if start else position.cursor.head + line).rstrip()
        start += len(line) + 1
