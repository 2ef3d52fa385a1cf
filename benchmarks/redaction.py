"""Measures what redaction blanks: lines of real repositories, and credentials in made-up cases."""

import json
import re
import time
from collections.abc import Iterator
from pathlib import Path

import click

from benchmarks.options import EXISTING
from benchmarks.report import share, table
from repofill_index.files.rules import reason_from_file_name, reason_from_text
from repofill_index.files.secret_files import is_secret
from repofill_index.redaction.secrets import FILLER, redact

_TEST_PATH = re.compile(
    r"(?:^|/)(?:tests?|specs?|__tests__|testdata|fixtures|e2e|cypress)/"
    r"|(?:^|/)(?:test_[^/]*|tests|conftest)\.\w+$|[._](?:test|spec)\.\w+$"
)


main = click.Group(help=__doc__)


@main.command()
@click.argument("folders", type=EXISTING, nargs=-1, required=True)
@click.option("--show", is_flag=True, help="Print each touched line, as it is after redaction.")
def lines(folders: tuple[Path, ...], show: bool) -> None:
    """Counts the lines that are touched outside tests, in clean checkouts."""
    rows = []
    for folder in folders:
        total = touched = size = 0
        seconds = 0.0
        for path, text in source_files(folder):
            started = time.process_time()
            blanked = redact(text, path)
            seconds += time.process_time() - started
            size += len(text)
            pairs = zip(text.split("\n"), blanked.split("\n"), strict=True)
            changed = [after for before, after in pairs if before != after]
            total += len(text.splitlines())
            touched += len(changed)
            for line in changed if show else []:
                click.echo(f"{path}: {line.strip()}", err=True)
        rate, speed = 5000 * touched / max(total, 1), size / 1e6 / max(seconds, 1e-9)
        rows.append([folder.name, f"{total:,}", touched, f"{rate:.2f}", f"{speed:.0f}"])
    print(table(["Folder", "Lines", "Touched", "In 5,000", "MB/s"], rows))


@main.command()
@click.argument("cases", type=EXISTING)
def credentials(cases: Path) -> None:
    """Counts the secrets blanked whole. Each line of CASES is JSON: `path`, `text`, `secret`."""
    rows = [json.loads(line) for line in cases.read_text("utf-8").split("\n") if line.strip()]
    missed = [row for row in rows if not is_blanked(row["path"], row["text"], row["secret"])]
    for row in missed:
        click.echo(f"missed in {row['path']}: {row['text']!r}")
    blanked = len(rows) - len(missed)
    click.echo(f"{blanked} of {len(rows)} blanked whole ({share(blanked, len(rows))})")


def is_blanked(path: str, text: str, secret: str) -> bool:
    """Whether one occurrence of the secret is wholly blanked. An equal user name may stay."""
    if secret not in text:
        raise click.ClickException(f"The text of a case for {path} does not hold its secret.")
    blanked, filler = redact(text, path), re.sub(r"[^\r\n]", FILLER, secret)
    places = re.finditer(re.escape(secret), text)
    return any(blanked.startswith(filler, place.start()) for place in places)


def source_files(folder: Path) -> Iterator[tuple[str, str]]:
    """The UTF-8 files outside tests that are skipped neither for their name nor for their text."""
    for file in sorted(folder.rglob("*")):
        path = file.relative_to(folder).as_posix()
        if file.is_symlink() or not file.is_file() or path.startswith(".git/"):
            continue
        if _TEST_PATH.search(path) or is_secret(path) or reason_from_file_name(file.name):
            continue
        try:
            text = file.read_text("utf-8")
        except UnicodeDecodeError:
            continue
        if reason_from_text(text) is None:
            yield path, text
