"""Gives each commit its parent's tree, and a new server from each contender.

The user's own settings, counts and calibration are neither read nor changed, but their
downloaded models are used. What a contender learns from one commit, it keeps for the next.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from huggingface_hub.constants import HF_HOME

from benchmarks.commits import ParentTree
from benchmarks.editor import Editor, Json, private_folders
from benchmarks.processes import cpu_seconds
from benchmarks.recordings import Recording
from benchmarks.time_saved.costs import Costs, Tally, names_in
from benchmarks.time_saved.replaying import replay
from benchmarks.time_saved.retyping import retype
from benchmarks.time_saved.tasks import Sitting
from benchmarks.tools import Repofill
from repofill_index.languages.registry import editor_id_of, parsed_language

# A recording is tallied in parts of so many changes, which its intervals resample.
_PART_CHANGES = 500


@dataclass(frozen=True, slots=True)
class Contender:
    name: str
    program: Sequence[str]
    settings: Json


def run_commits(
    sittings: Sequence[Sitting], contenders: Sequence[Contender], costs: Costs, *, real_time: bool
) -> Iterator[tuple[Contender, Tally]]:
    with TemporaryDirectory() as scratch:
        repositories = {sitting.repository for sitting in sittings}
        trees = {each: ParentTree(Path(scratch, "trees", each.name)) for each in repositories}
        for sitting in sittings:
            tree = trees[sitting.repository]
            tree.check_out(sitting)
            names = _names_under(tree.root)
            for number, contender in enumerate(contenders):
                with _serving(contender, tree.root, Path(scratch, str(number))) as editor:
                    spent, tool = _cpu_seconds(editor), Repofill(editor)
                    tally = retype(tool, tree.root, sitting, names, costs, real_time=real_time)
                    tally.cpu_seconds = _cpu_seconds(editor) - spent
                yield contender, tally


def run_recording(
    recording: Recording, contenders: Sequence[Contender], costs: Costs, *, real_time: bool
) -> Iterator[tuple[Contender, Tally]]:
    for contender in contenders:
        with TemporaryDirectory() as scratch:
            root = Path(scratch, "tree").resolve()
            (file := root / recording.path).parent.mkdir(parents=True)
            file.touch()
            with _serving(contender, root, Path(scratch)) as editor:
                editor.open(file, "", editor_id_of(recording.path))
                for start in range(0, len(recording.changes), _PART_CHANGES):
                    tally, spent = Tally(f"{recording.name} {start}"), _cpu_seconds(editor)
                    part = recording.changes[start : start + _PART_CHANGES]
                    replay(editor, file, part, tally, costs, real_time=real_time)
                    tally.cpu_seconds = _cpu_seconds(editor) - spent
                    yield contender, tally


@contextmanager
def _serving(contender: Contender, root: Path, home: Path) -> Iterator[Editor]:
    settings, folders = contender.settings, private_folders(home) | {"HF_HOME": HF_HOME}
    with Editor([root], settings, environment=folders, program=contender.program) as editor:
        model = editor.settle()["model"]
        if model["state"] == "failed":
            raise RuntimeError(model["detail"])
        yield editor
        editor.call("shutdown", None)


def _cpu_seconds(editor: Editor) -> float:
    return cpu_seconds(editor.process.pid, with_children=True)


def _names_under(root: Path) -> set[str]:
    sources = (file for file in root.rglob("*") if parsed_language(file.name) and file.is_file())
    return set().union(*(names_in(file.read_text("utf-8", "replace")) for file in sources))
