"""Recall of names that follow no dot."""

import os
import re
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import click

from benchmarks.commits import ParentTree
from benchmarks.editor import Editor, Json, private_folders
from benchmarks.names.cases import NameCase, draw_cases
from benchmarks.names.silent_server import SilentServer
from benchmarks.options import EXISTING, Programs, with_peer
from benchmarks.report import mean, table
from repofill_index.languages.registry import editor_id_of

_DEPENDENCIES = (".venv", "node_modules", "*/.venv", "*/node_modules")


class Outcome(NamedTuple):
    is_in_window: bool
    is_in_use: bool
    """The name is in the snippets in use, which may date from the start of its line."""
    is_in_fresh: bool


@click.command(help=__doc__)
@click.argument("repositories", type=EXISTING, nargs=-1, required=True)
@click.option("--model", type=EXISTING, required=True, help="A GGUF file, for its tokenizer.")
@click.option("--commits", default=5, help="From each repository.")
@with_peer
def main(repositories: tuple[Path, ...], model: Path, commits: int, programs: Programs) -> None:
    settings = {"model": SilentServer(model).url, "context_tokens": 512}
    rows: dict[str, list[tuple[Outcome, ...]]] = defaultdict(list)
    for repository in repositories:
        for outcomes in _replay(repository, commits, list(programs.values()), settings):
            if not any(each.is_in_window for each in outcomes):
                rows[repository.name].append(outcomes)
    rows["all"] = [row for each in rows.values() for row in each]
    titles = [f"{name}: {kind}" for name in programs for kind in ("in use", "fresh")]
    lines = ([name, len(each), *_recalls(each)] for name, each in rows.items())
    print(table(["Repository", "Names", *titles], lines))


def _recalls(rows: list[tuple[Outcome, ...]]) -> Iterator[str]:
    for outcomes in zip(*rows, strict=True):
        yield f"{mean([each.is_in_use for each in outcomes]):.2f}"
        yield f"{mean([each.is_in_fresh for each in outcomes]):.2f}"


def _replay(
    repository: Path, commits: int, programs: Sequence[Sequence[str]], settings: Json
) -> Iterator[tuple[Outcome, ...]]:
    """In each commit's parent tree, with the dependencies that the checkout has installed."""
    with TemporaryDirectory(dir=repository.parent) as scratch:
        root = Path(scratch, repository.name)
        for folder in (found for pattern in _DEPENDENCIES for found in repository.glob(pattern)):
            target = root / folder.relative_to(repository)
            shutil.copytree(
                folder, target, symlinks=True, copy_function=os.link, dirs_exist_ok=True
            )
        homes, tree = private_folders(scratch), ParentTree(root)
        for cases in draw_cases(repository, commits):
            tree.check_out(cases[0].passage)
            columns = []
            for program in programs:
                with Editor([root], settings, environment=homes, program=program) as editor:
                    editor.settle()
                    columns.append([_outcome(editor, root, case) for case in cases])
            yield from zip(*columns, strict=True)


def _outcome(editor: Editor, root: Path, case: NameCase) -> Outcome:
    passage = case.passage
    before = passage.before + passage.text[: case.typed]
    head = before.rpartition("\n")[2].lstrip()
    start = len(before) - len(head)
    uri = editor.open(
        root / passage.path, before[:start] + passage.after, editor_id_of(passage.path)
    )
    editor.suggest(uri, start)
    editor.replace(uri, start, start, head)
    editor.suggest(uri, len(before))
    context = editor.call("repofill/context", editor.place(uri, len(before)))
    editor.close(uri)

    def count(*texts: str) -> int:
        return sum(re.findall(r"\w+", text).count(case.name) for text in texts)

    fresh, in_use = ([each["text"] for each in context[key]] for key in ("snippets", "in_use"))
    headers = [each["path"] for each in context["snippets"]]
    in_window = count(context["prompt"]) - count(*fresh, *headers, passage.path)
    return Outcome(in_window > 0, count(*in_use) > 0, count(*fresh) > 0)
