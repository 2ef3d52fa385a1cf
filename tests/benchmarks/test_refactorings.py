"""The judge passes right edits, and catches wrong and missing ones, with each real compiler."""

import shutil
from contextlib import closing

import pytest
from click.testing import CliRunner

from benchmarks.refactorings.changes import seeded_changes
from benchmarks.refactorings.command import main
from benchmarks.refactorings.compilers import Compiler
from benchmarks.refactorings.judge import judge
from benchmarks.refactorings.offers import Jump, Taken
from tests.index.graph.test_installed import install

# In each, `ratio(1, 2)` calls the first function, and `ratio(3, 4)` a namesake.
PROJECTS = {
    "python3": """
        --- main.py
        def ratio(top: int, bottom: int) -> int: return top // bottom
        class Other:
            def ratio(self, a: int, b: int) -> int: return 0
        x = ratio(1, 2)
        y = Other().ratio(3, 4)
    """,
    "tsserver": """
        --- main.ts
        export function ratio(top: number, bottom: number) { return top / bottom; }
        class Other { ratio(a: number, b: number) { return 0; } }
        ratio(1, 2);
        new Other().ratio(3, 4);
    """,
    "go": """
        --- go.mod
        module example.org/yard
        --- main.go
        package yard
        func ratio(top, bottom int) int { return top / bottom }
        type Other struct{}
        func (Other) ratio(a, b int) int { return 0 }
        var x = ratio(1, 2)
        var y = Other{}.ratio(3, 4)
    """,
    "javac": """
        --- Main.java
        class Main {
            int ratio(int top, int bottom) { return top / bottom; }
            class Other { int ratio(int a, int b) { return 0; } }
            int x = ratio(1, 2);
            int y = new Other().ratio(3, 4);
        }
    """,
    "rustc": """
        --- Cargo.toml
        name = "yard"
        --- src/lib.rs
        fn ratio(top: u8, bottom: u8) -> u8 { top / bottom }
        struct Other;
        impl Other { fn ratio(&self, a: u8, b: u8) -> u8 { 0 } }
        fn x() { assert_eq!(ratio(1, 2), 0); }
        fn y() { Other.ratio(3, 4); }
    """,
}


def first_change(texts, kind):
    """Of that kind, to the first `ratio`."""
    [text] = texts.values()
    changes = (change for seed in range(50) for change in seeded_changes(texts, seed))
    return next(c for c in changes if (c.kind, c.name_start) == (kind, text.index("ratio")))


@pytest.mark.slow
@pytest.mark.parametrize("program", PROJECTS)
def test_wrong_and_missing_edits_are_told_from_right_ones(tmp_path, program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    install(tmp_path, PROJECTS[program])
    [file] = (f for f in tmp_path.rglob("*.*") if f.stem.lower() in ("main", "lib"))
    path, original = file.relative_to(tmp_path).as_posix(), file.read_text()
    line = original.count("\n", 0, original.index("ratio(1, 2)")) + 1

    with closing(Compiler(tmp_path, {path: original})) as compiler:

        def verdict(change, own="ratio(1, 2)", other="ratio(3, 4)", jumps=()):
            text = change.applied_to(original)
            text = text.replace("ratio(1, 2)", own).replace("ratio(3, 4)", other)
            taken = Taken({path: text}, 0, [Jump(path, text, each, 0, "") for each in jumps])
            found = judge(compiler, change, taken)
            return "wrong" if found.wrong else "missed" if found.missed else found.is_finished

        swap, rename = (first_change(compiler.texts, kind) for kind in ("swap", "rename"))
        for change, own, other in (
            (swap, "ratio(2, 1)", "ratio(4, 3)"),
            (rename, f"{rename.text}(1, 2)", f"{rename.text}(3, 4)"),
        ):
            assert verdict(change, own) is True
            assert verdict(change, own, other) == "wrong"
            assert verdict(change, own.replace("2", "5")) == "wrong"
            assert verdict(change) == verdict(change, jumps=[line + 1]) == "missed"
            assert verdict(change, jumps=[line]) is False


@pytest.mark.slow
def test_the_command_takes_a_real_servers_offers(tmp_path):
    install(tmp_path, PROJECTS["python3"])
    result = CliRunner().invoke(main, [str(tmp_path), "--count=2"], catch_exceptions=False)
    assert "| repofill | all | 2 | 0 (0.0%) | 2 (100.0%) | 2 (100.0%) | 1.0 |" in result.output
