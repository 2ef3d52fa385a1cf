"""Puts each hunk of a diff under the rules of the file that it comes from."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from repofill_index.files.diff_sources import is_identified, possible_sources
from repofill_index.files.diffs import DiffLine, FileDiff, find_diffs
from repofill_index.files.policy import Policy, Refusal, TextKind, Use
from repofill_index.files.rules import SkipReason
from repofill_index.files.text import UnreadableFile, read_text
from repofill_index.languages.registry import editor_id_of
from repofill_index.redaction.names import Span
from repofill_index.redaction.secrets import FILLER, blank, redact

# A diff of a patch file contains a diff. Diffs nested deeper than this count as unidentified.
MAX_NESTING = 2
# Redacted diff sides to cache. A large commit's diff stays the same while its message is typed.
CACHED_SIDES = 1_024

_REDACTED = re.compile(f"{FILLER}+")
_UNIDENTIFIED = Refusal(SkipReason.WITHHELD, "it has a diff of a file that can't be identified")


class DiffFilter:
    """Filters the diffs inside one text for one `Use`. Its methods may run git."""

    def __init__(self, policy: Policy, use: Use, path: str, kind: TextKind = TextKind.FILE) -> None:
        self._policy = policy
        self._use = use
        self._path = path
        self._kind = kind

    def blanked(self, text: str) -> str:
        """The text with `FILLER` in place of refused hunks, and of secrets in the other hunks."""
        spans: list[Span] = []
        for diff, sources, refusal in self._checked(self._path, text, 1):
            if refusal:
                spans += [(n.start, n.start + len(n.marker + n.text)) for n in diff.lines]
            elif sources:
                spans += [span for side in diff.sides() for span in _secret_spans(side, sources[0])]
        return blank(text, sorted(spans))

    def reason_against(self, text: str) -> Refusal | None:
        """Why the text's first refused hunk is refused. Hunks already blanked don't count."""
        return self._first_refusal(self._path, text, 1)

    def _first_refusal(self, path: str, text: str, depth: int) -> Refusal | None:
        return next((refusal for *_, refusal in self._checked(path, text, depth) if refusal), None)

    def _checked(
        self, path: str, text: str, depth: int
    ) -> Iterator[tuple[FileDiff, list[Path], Refusal | None]]:
        diffs = [diff for diff in find_diffs(path, text) if _shows_text(diff)]
        if not diffs:
            return
        tops, nearby = self._policy.diff_folders(self._path, self._kind)
        for diff in diffs:
            sources = possible_sources(diff, tops, nearby) if depth <= MAX_NESTING else []
            yield diff, sources, self._against_diff(diff, sources, depth)

    def _against_diff(self, diff: FileDiff, sources: list[Path], depth: int) -> Refusal | None:
        shown = _joined(diff.lines)
        for source in sources:
            if refusal := self._against_source(source, shown):
                detail = f"it has a diff of {source.name}, and for that file {refusal.detail}"
                return Refusal(refusal.reason, detail)
        if self._use is Use.SEND and not is_identified(diff, sources):
            return _UNIDENTIFIED
        sides = map(_joined, diff.sides()) if sources else ()
        nested = (self._first_refusal(sources[0].name, side, depth + 1) for side in sides)
        return next(filter(None, nested), None)

    def _against_source(self, source: Path, shown: str) -> Refusal | None:
        policy, use, path = self._policy, self._use, source.as_posix()
        # A disabled language only restricts sending. Its files may still be read locally.
        language = editor_id_of(path) if use is Use.SEND else None
        refusal = policy.reason_against(use, path, text=shown, language=language)
        if refusal or use is Use.SUGGEST or (use is Use.INDEX and not policy.root):
            return refusal
        # A hunk may be too short to show that its file is data, so check the whole file. It is safe
        # to read, since the check above has shown that it is in a project.
        try:
            return policy.reason_against(use, path, text=read_text(source))
        except UnreadableFile as error:
            is_large = error.reason is SkipReason.TOO_LARGE
            return Refusal(error.reason, "it is too large") if is_large else None


def _shows_text(diff: FileDiff) -> bool:
    return any(line.text.strip(f"{FILLER} \t") for line in diff.lines)


def _joined(lines: Iterable[DiffLine]) -> str:
    return "\n".join(line.text for line in lines)


def _secret_spans(side: list[DiffLine], source: Path) -> Iterator[Span]:
    """Secrets in one side of a diff. The file type decides whether `password: word` is one."""
    redacted = _redacted(_joined(side), source.as_posix())
    for line, text in zip(side, redacted.split("\n"), strict=False) if FILLER in redacted else ():
        start = line.start + len(line.marker)
        yield from ((start + run.start(), start + run.end()) for run in _REDACTED.finditer(text))


_redacted = lru_cache(CACHED_SIDES)(redact)
