"""Plays other projects' public scenarios for next edits.

FOLDER has cursortab.nvim's `.txtar` files (`server/eval/scenarios`) or Zed's `.md` files
(`crates/edit_prediction_cli/evals`). Both were written for language models. A scenario's history
is typed, and then every offer is taken.
"""

import re
import subprocess
import tomllib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import click

from benchmarks.editor import Editor, private_folders
from benchmarks.edits.commits import is_on_the_way
from benchmarks.options import EXISTING, server_program
from benchmarks.report import table
from repofill_index.api.files import changed_span
from repofill_index.languages.registry import editor_id_of

_MAX_OFFERS = 10


class _Misfit(Exception):
    """The file lacks the lines that a hunk changes."""


class Scenario(NamedTuple):
    path: str
    versions: list[str]
    """The file's text at first, and after each edit of the history."""
    cursor: int
    expected: list[str]
    """Each text that would be right. Empty if the scenario calls for silence."""


@click.command(help=__doc__)
@click.argument("folder", type=EXISTING)
@click.option("--checkouts", type=EXISTING, help="For Zed's: a folder with their repositories.")
@server_program
def main(folder: Path, checkouts: Path | None, program: Sequence[str]) -> None:
    outcomes = {}
    for file in sorted([*folder.glob("*.txtar"), *folder.glob("*.md")]):
        text = file.read_text("utf-8")
        try:
            scenario = _from_txtar(text) if file.suffix == ".txtar" else _from_zed(text, checkouts)
            outcomes[file.stem] = _play(scenario, program) if scenario else "no checkout"
        except _Misfit:
            outcomes[file.stem] = "a patch doesn't apply"
    print(table(["Scenario", "Outcome"], list(outcomes.items())))
    print(table(["Outcome", "Scenarios"], sorted(Counter(outcomes.values()).items())))


def _from_txtar(text: str) -> Scenario:
    head, *parts = re.split(r"(?m)^-- (\S+) --\n", text)
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    keys = dict(re.findall(r"(?m)^(\w+): (.*)", head))
    versions = [sections["buffer.txt"]]
    history = re.findall(
        r"(?s)<\|old\|>\n(.*?)<\|new\|>\n(.*?)(?=<\|file\|>|\Z)", sections.get("history", "")
    )
    for old, new in reversed(history):
        versions.insert(0, versions[0].replace(new, old, 1))
    above = versions[-1].split("\n")[: int(keys["row"]) - 1]
    cursor = min(sum(len(line) + 1 for line in above) + int(keys["col"]), len(versions[-1]))
    expected = [sections["expected"]] if "expected" in sections else []
    return Scenario(keys["file"], versions, cursor, expected)


def _from_zed(text: str, checkouts: Path | None) -> Scenario | None:
    """None if the scenario's repository or revision isn't there."""
    source = tomllib.loads(text.split("+++\n")[1])
    parts = re.split(r"(?m)^## (.*)\n", text)
    sections = dict(zip(parts[1::2], parts[2::2], strict=True))
    path, excerpt = re.findall(r"(?s)```(\S+)\n(.*?)```", sections["Cursor Position"])[0]
    name = re.split("[/:]", source["repository_url"].removesuffix(".git"))[-1]
    path = path.removeprefix(f"{name}/")
    command = ["git", "-C", f"{checkouts}/{name}", "show", f"{source['revision']}:{path}"]
    shown = subprocess.run(command, capture_output=True, encoding="utf-8")
    if checkouts is None or shown.returncode:
        return None
    versions = _patched(shown.stdout, sections["Edit History"])
    above = re.split(r"(?m)^.*\[CURSOR_POSITION\].*\n", excerpt)[0]
    cursor = max(0, versions[-1].find(above)) + len(above) - 1
    patches = re.sub(r"(?m)^.*\[CURSOR_POSITION\].*\n", "", sections["Expected Patch"])
    expected = [
        _patched(versions[-1], each)[-1] for each in re.findall(r"(?s)```diff.*?```", patches)
    ]
    return Scenario(path, versions, cursor, expected)


def _patched(text: str, section: str) -> list[str]:
    """The text, and how it reads after each hunk. Hunks are placed by their lines, not numbers."""
    versions, diffs = [text], "@@\n".join(re.findall(r"(?s)```diff\n(.*?)```", section))
    for hunk in filter(str.strip, re.split(r"(?m)^(?:@@|--- |\+\+\+ ).*\n", diffs)):
        lines = [e if e[:1] in "+- " and e else f" {e}" for e in hunk.strip("\n").split("\n")]
        old, new = ("\n".join(e[1:] for e in lines if e[0] != sign) for sign in "+-")
        if old not in versions[-1]:
            raise _Misfit
        versions.append(versions[-1].replace(old, new, 1))
    return versions


def _play(scenario: Scenario, program: Sequence[str]) -> str:
    with TemporaryDirectory() as scratch:
        root, home = Path(scratch, "tree").resolve(), private_folders(scratch)
        file = root / scenario.path
        file.parent.mkdir(parents=True)
        file.write_text(scenario.versions[0], "utf-8")
        with Editor([root], {"model": "none"}, environment=home, program=program) as editor:
            editor.settle()
            uri, cursor = (
                editor.open(file, scenario.versions[0], editor_id_of(file.name)),
                scenario.cursor,
            )
            for text in scenario.versions[1:]:
                start, end, old_end = changed_span(editor.texts[uri], text)
                editor.replace(uri, start, old_end, text[start:end])
            for _ in range(_MAX_OFFERS):
                offers = editor.call("repofill/nextEdit", editor.place(uri, cursor))["edits"]
                if not offers:
                    break
                cursor, end = (
                    editor.offset(uri, offers[0]["range"][at]) for at in ("start", "end")
                )
                editor.replace(uri, cursor, end, offers[0]["text"])
            return _outcome(scenario, editor.texts[uri])


def _outcome(scenario: Scenario, text: str) -> str:
    before, expected = scenario.versions[-1], scenario.expected
    if text == before:
        return "no offer" if expected else "rightly silent"
    if any(text.split() == each.split() for each in expected):
        return "right"
    return (
        "a step" if any(is_on_the_way(before, text, each) for each in expected) else "other edits"
    )
