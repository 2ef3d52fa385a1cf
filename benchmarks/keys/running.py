"""Gives each passage its parent commit's tree, and a new server from each contender."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.commits import ParentTree
from benchmarks.editor import Editor, Json, private_folders
from benchmarks.keys.earlier_edits import after_earlier_edits
from benchmarks.keys.passages import Passage
from benchmarks.keys.retyping import Tally, retype
from benchmarks.tools import Repofill


@dataclass(frozen=True, slots=True)
class Contender:
    name: str
    program: Sequence[str]
    settings: Json
    after_edits: bool = False


def run(
    passages: Sequence[Passage], contenders: Sequence[Contender], *, real_time: bool, learning: bool
) -> Iterator[tuple[Contender, Tally]]:
    """The user's own settings, counts and calibration are neither read nor changed."""
    with TemporaryDirectory() as scratch:
        repositories = {passage.repository for passage in passages}
        trees = {each: ParentTree(Path(scratch, "trees", each.name)) for each in repositories}
        for passage in passages:
            tree = trees[passage.repository]
            tree.check_out(passage)
            for number, contender in enumerate(contenders):
                home = Path(scratch, str(number))
                if not learning:
                    (home / "repofill" / "calibration.json").unlink(missing_ok=True)
                yield contender, _trial(contender, home, tree.root, passage, real_time)


def _trial(
    contender: Contender, home: Path, root: Path, passage: Passage, real_time: bool
) -> Tally:
    folders = private_folders(home)
    with Editor(
        [root], contender.settings, environment=folders, program=contender.program
    ) as editor:
        model = editor.settle()["model"]
        if model["state"] == "failed":
            raise RuntimeError(model["detail"])
        if contender.after_edits:
            passage = after_earlier_edits(editor, root, passage)
        tally = retype(Repofill(editor), root, passage, real_time=real_time)
        editor.close((root / passage.path).as_uri())
        editor.call("shutdown", None)
        return tally
