"""Plays recorded typing over LSP.

A next edit is asked for in each pause of a recording from josephg/editing-traces, and never taken.
It is right if the user goes on to make that edit: at a pause within the next ten minutes of work,
each word that it removes or adds has been removed or added in its lines. It is exact if those then
read as offered, apart from blanks. An offer that stays from one pause to the next counts once.
After a break of an hour the file is opened afresh.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from rapidfuzz import fuzz

from benchmarks.editor import Editor, private_folders
from benchmarks.edits.commits import is_on_the_way
from benchmarks.options import EXISTING, server_program
from benchmarks.recordings import BREAK_SECONDS, RecordedChange, read_recording, reopen
from benchmarks.report import count_and_share, table
from repofill.rewrite.replacement import Replacement, Span, line_span, replaced
from repofill_index.api.files import changed_span
from repofill_index.languages.registry import editor_id_of

_HORIZON_SECONDS = 600
# A longer pause counts as only this much work.
_MAX_PAUSE_SECONDS = 60
# Lines less similar to the offer than this, out of 100, were deleted or rewritten and not edited.
_MIN_SIMILARITY = 60


@dataclass(slots=True)
class ShownOffer:
    change: int
    """The number of the change that it followed."""
    span: Span
    """The span of the offer's lines in the current text."""
    old: list[str]
    new: list[str]
    kind: str
    seconds: float = 0
    """Seconds of work since the offer was shown."""
    is_right: bool = False
    is_exact: bool = False

    def follow(self, change: Replacement) -> None:
        (start, end), growth = self.span, len(change.text) - (change.end - change.start)
        if change.end < start:
            self.span = start + growth, end + growth
        elif change.start <= end:
            self.span = min(start, change.start), max(end, change.end) + growth

    def judge(self, text: str) -> None:
        lines = text[slice(*line_span(text, *self.span))]
        now, old, new = map(_squeezed, (lines.split("\n"), self.old, self.new))
        if added := new - old:
            self.is_exact = all(now[line] >= new[line] for line in added)
        else:
            self.is_exact = old != new and all(now[line] <= new[line] for line in old - new)
        before, offered = "\n".join(self.old), "\n".join(self.new)
        is_kept = fuzz.ratio(offered, lines) >= _MIN_SIMILARITY
        self.is_right |= self.is_exact or (is_kept and is_on_the_way(before, offered, lines))


@click.command(help=__doc__)
@click.argument("files", type=EXISTING, nargs=-1, required=True)
@click.option("--changes", type=int, help="Play only so many of each file's first changes.")
@click.option("--pause", default=2, help="The least seconds between two changes that make one.")
@click.option("--show", is_flag=True, help="Print each offer.")
@server_program
def main(
    files: tuple[Path, ...], changes: int | None, pause: int, show: bool, program: Sequence[str]
) -> None:
    rows = []
    for file in files:
        name, path, recorded = read_recording(file)
        recorded = recorded[:changes]
        offers = play(recorded, path, pause, program)
        for offer in offers if show else ():
            print(f"{name} {offer.change}: {offer.kind}, {'right' if offer.is_right else 'wrong'}")
            print(*(f"- {e}" for e in offer.old), *(f"+ {e}" for e in offer.new), sep="\n")
        pauses = sum(each.rest >= pause for each in recorded)
        counts = sum(each.is_right for each in offers), sum(each.is_exact for each in offers)
        shares = (count_and_share(count, len(offers)) for count in counts)
        rows.append([name, f"{len(recorded):,}", f"{pauses:,}", len(offers), *shares])
    print(table(["", "Changes", "Pauses", "Offers", "Right", "Exact"], rows))


def play(
    changes: Sequence[RecordedChange], path: str, pause: int, program: Sequence[str]
) -> list[ShownOffer]:
    offers: list[ShownOffer] = []
    with TemporaryDirectory() as scratch:
        root, home = Path(scratch, "tree").resolve(), private_folders(scratch)
        (root / path).parent.mkdir(parents=True)
        (root / path).touch()
        with Editor([root], {"model": "none"}, environment=home, program=program) as editor:
            editor.settle()
            uri, shown = editor.open(root / path, "", editor_id_of(path)), None
            for number, (replacements, rest) in enumerate(changes):
                undecided = [e for e in offers if e.seconds <= _HORIZON_SECONDS and not e.is_exact]
                for change in _as_one_change(editor, uri, replacements):
                    for offer in undecided:
                        offer.follow(change)
                for offer in undecided:
                    if rest >= pause:
                        offer.judge(editor.texts[uri])
                    offer.seconds += min(rest, _MAX_PAUSE_SECONDS)
                if rest >= pause:
                    cursor = replacements[-1].start + len(replacements[-1].text)
                    last, shown = shown, _ask(editor, uri, cursor, number)
                    if shown and not (last and (last.old, last.new) == (shown.old, shown.new)):
                        offers.append(shown)
                if rest >= BREAK_SECONDS:
                    reopen(editor, root / path)
    return offers


def _as_one_change(
    editor: Editor, uri: str, replacements: Sequence[Replacement]
) -> Iterator[Replacement]:
    """Sends the replacements in one message, as VS Code does. Yields each, trimmed."""
    for start, end, text in replacements:
        first, last, old_last = changed_span(editor.texts[uri][start:end], text)
        yield Replacement(start + first, start + old_last, text[first:last])
    editor.replace_all(uri, replacements)


def _ask(editor: Editor, uri: str, cursor: int, number: int) -> ShownOffer | None:
    text = editor.texts[uri]
    for item in editor.call("repofill/nextEdit", editor.place(uri, cursor))["edits"]:
        start, end = (editor.offset(uri, item["range"][side]) for side in ("start", "end"))
        first, last = line_span(text, start, end)
        new = replaced(text[first:last], [Replacement(start, end, item["text"]).shifted(-first)])
        return ShownOffer(
            number,
            (first, last),
            text[first:last].split("\n"),
            new.split("\n"),
            item.get("kind", ""),
        )
    return None


def _squeezed(lines: Sequence[str]) -> Counter[str]:
    return Counter("".join(line.split()) for line in lines if line.strip())
