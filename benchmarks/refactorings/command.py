"""Changes real definitions, and takes every offer.

Each repository is tested in its main language, whose compiler or type checker judges the result.
For Java, put JUnit on `CLASSPATH`: javac doesn't check the arguments of a method that it lacks.
"""

import re
import shlex
import shutil
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from functools import partial
from itertools import islice, product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import click

from benchmarks.editor import JUMPS, Editor, private_folders
from benchmarks.options import EXISTING, Programs, with_peer
from benchmarks.refactorings.changes import KINDS, Change, seeded_changes
from benchmarks.refactorings.compilers import Compiler
from benchmarks.refactorings.definitions import LANGUAGES, language_of
from benchmarks.refactorings.judge import Verdict, judge
from benchmarks.refactorings.offers import Jump, Taken, take_offers, take_rename
from benchmarks.report import count_and_share, table

# These aren't part of the program that the compiler is given.
_NOT_BUILT = re.compile(
    r"(^|/)([._][^/]*|node_modules|testdata|docs?|website|[^/]*(bench|fuzz|perf)[^/]*)/"
    r"|module-info|^build.rs"
)
_COLUMNS = (
    *("Server", "Changes", "Count", "With a wrong edit", "Nothing broken left unshown"),
    *("Finished by edits alone", "Edits each", "Jumps each"),
)
_SHOWN_PLACES = 2


class Trial(NamedTuple):
    server: str
    language: str
    change: Change
    verdict: Verdict


@click.command(help=__doc__)
@click.argument("repositories", type=EXISTING, nargs=-1, required=True)
@click.option("--count", default=60, help="Changes in each repository.")
@click.option("--seed", default=0)
@with_peer
@click.option(
    "--renamer",
    type=(click.Choice(LANGUAGES), str),
    multiple=True,
    help="A language, and the command of a language server whose own rename is tried.",
)
@click.option("--show", is_flag=True, help="Print the changes that went wrong.")
@click.option("--show-jumps", is_flag=True, help="Print the places that were only pointed at.")
def main(
    repositories: tuple[Path, ...],
    count: int,
    seed: int,
    programs: Programs,
    renamer: tuple[tuple[str, str], ...],
    show: bool,
    show_jumps: bool,
) -> None:
    trials = []
    with suppress(KeyboardInterrupt):
        for root in repositories:
            for trial, taken in run(root, count, seed, programs, dict(renamer)):
                trials.append(trial)
                _show(root, trial, taken.jumps if show_jumps else (), failures=show)
    print(table(_COLUMNS, _rows(trials)))


def run(
    repository: Path,
    count: int,
    seed: int,
    programs: Programs,
    renamers: Mapping[str, str],
) -> Iterator[tuple[Trial, Taken]]:
    def is_for(server: str, change: Change) -> bool:
        return server in programs or change.kind == "rename"

    language, texts = _sources(repository)
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(TemporaryDirectory())).resolve()
        compiler = stack.enter_context(closing(Compiler(repository, texts)))
        users: dict[str, Callable[[Change], Taken]] = {}
        for name, program in programs.items():
            root, home = _copy(repository, scratch / name), private_folders(scratch / name)
            editor = Editor(
                [root], {"model": "none"}, abilities=JUMPS, environment=home, program=program
            )
            users[name] = partial(take_offers, stack.enter_context(editor), root)
        if command := shlex.split(renamers.get(language, "")):
            root = _copy(repository, scratch / "renamer")
            editor = Editor([root], {}, program=command, arguments=())
            users[Path(command[0]).name] = partial(take_rename, stack.enter_context(editor), root)
        # The servers work ahead while the compiler checks.
        results: dict[str, Iterator[Taken]] = {}
        changes = list(islice(seeded_changes(texts, seed), count))
        for name, take in users.items():
            stack.callback((thread := ThreadPoolExecutor(1)).shutdown, cancel_futures=True)
            results[name] = thread.map(take, [each for each in changes if is_for(name, each)])
        for change, name in product(changes, users):
            if is_for(name, change):
                taken = next(results[name])
                yield Trial(name, language, change, judge(compiler, change, taken)), taken


def _rows(trials: Sequence[Trial]) -> Iterator[list[object]]:
    rows: dict[tuple[str, str], list[Verdict]] = defaultdict(list)
    for server, language, change, verdict in trials:
        for group in ("all", language, change.kind, f"{language}, {change.kind}"):
            rows[server, group].append(verdict)
    pairs = (f"{language}, {kind}" for language in LANGUAGES for kind in KINDS)
    for group in ("all", *LANGUAGES, *KINDS, *pairs):
        for server in dict.fromkeys(trial.server for trial in trials):
            if not (verdicts := rows[server, group]):
                continue
            counts = (
                sum(bool(each.wrong) for each in verdicts),
                sum(not each.missed for each in verdicts),
                sum(each.is_finished for each in verdicts),
            )
            size = len(verdicts)
            cells = [count_and_share(each, size) for each in counts]
            cells.append(f"{sum(each.edits for each in verdicts) / size:.1f}")
            cells.append(f"{sum(each.jumps for each in verdicts) / size:.1f}")
            yield [server, group, size, *cells]


def _show(root: Path, trial: Trial, jumps: Sequence[Jump], *, failures: bool) -> None:
    verdict, change = trial.verdict, trial.change
    notes = [f"wrong {each}" for each in verdict.wrong[:_SHOWN_PLACES] if failures]
    notes += [f"missed {each}" for each in verdict.missed[:_SHOWN_PLACES] if failures]
    for path, text, line, _, reason in jumps[:_SHOWN_PLACES]:
        notes.append(f"jump {path}:{line}: {reason}: {text.splitlines()[line - 1].strip()}")
    if notes:
        title = f"{trial.server}, {root.name}: {change.kind} at the {change.subject} {change.name}"
        print(
            f"{title}, {change.path} {change.span} {change.text!r}", *notes, sep="\n  ", flush=True
        )


def _sources(root: Path) -> tuple[str, dict[str, str]]:
    """The language that most files are in, and those files."""
    paths = sorted(file.relative_to(root).as_posix() for file in root.rglob("*.*"))
    paths = [p for p in paths if language_of(p) in LANGUAGES and not _NOT_BUILT.search(p)]
    [(language, _)] = Counter(map(language_of, paths)).most_common(1)
    own = (path for path in paths if language_of(path) == language and (root / path).is_file())
    texts = {path: (root / path).read_bytes().decode() for path in own}
    return language, {p: text for p, text in texts.items() if "//go:build ignore" not in text}


def _copy(repository: Path, folder: Path) -> Path:
    ignored = shutil.ignore_patterns(".git", "node_modules")
    return Path(shutil.copytree(repository, folder / repository.name, True, ignored))
