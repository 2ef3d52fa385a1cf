from textwrap import dedent

import pytest

from repofill_index.graph.outline import Role
from tests.index.graph.project import Project

PYTHON = """
    --- kinds.py
    import enum
    from dataclasses import dataclass
    from typing import Literal, TypedDict
    class Heat(enum.Enum):
        LOW = 1
        FIERCE = 2
    Glaze = Literal["matte", "ash-2"]
    class Label(TypedDict):
        potter: str
    @dataclass
    class Piece:
        grams: int
    @dataclass
    class Pot(Piece):
        heat: Heat
        glaze: Glaze
    def fire(pot, heat: Heat, *, glaze: Glaze = "matte", label: Label = None): ...
    def find(*, shelf, potter): ...
    --- main.py
    from kinds import Pot, find, fire
    def run(x: Pot):
        {line}
"""
TYPESCRIPT = """
    --- kinds.ts
    export enum Heat { Low, Fierce }
    export type Glaze = "matte" | "ash-2" | "a" | "b" | "c" | "d" | "e" | "f";
    export interface Piece { grams: number }
    export interface Pot extends Piece { heat: Heat; glaze?: Glaze; label: { potter: string } }
    export function fire(pots: Pot[], heat: Heat) {}
    export const Shelf: FC<Pot> = (props) => null;
    export function Stand({ grams }: Pot) {}
    const styles = cva("a", { variants: { glaze: { matte: "b", "ash-2": "c" } } });
    export function Tile(props: Unknown & VariantProps<typeof styles>) {}
    function hidden() {}
    --- main.tsx
    import { Shelf, Stand, Tile, fire, type Pot } from "./kinds";
    function run(x: Pot): Pot {
        {line}
    }
"""
JAVA = """
    --- Heat.java
    enum Heat { LOW, FIERCE }
    --- Pot.java
    class Pot { Heat heat; void fire(int trays, Heat heat) {} }
    --- Main.java
    class Main { Heat run(Pot x) {
        {line}
    } }
"""
GO = """
    --- kinds.go
    package main
    type Heat int
    const (
        Low Heat = iota
        Fierce
    )
    type Pot struct { grams int; heat Heat }
    --- main.go
    package main
    func run(x Pot) Heat {
        {line}
    }
"""
RUST = """
    --- src/kinds.rs
    pub enum Heat { Low, Fierce }
    pub struct Pot { pub grams: u32, pub heat: Heat }
    --- src/main.rs
    mod kinds;
    use kinds::Pot;
    fn run(x: Pot) -> kinds::Heat {
        {line}
    }
"""
CSHARP = """
    --- Kinds.cs
    public enum Heat { Low, Fierce }
    public class Pot { public int grams { get; set; } public Heat heat { get; set; } }
    --- Main.cs
    class Main { void Run(Pot x) {
        {line}
    } }
"""
KOTLIN = """
    --- Kinds.kt
    enum class Heat { LOW, FIERCE }
    class Pot(var heat: Heat)
    --- Main.kt
    fun run(x: Pot) {
        {line}
    }
"""
C = """
    --- kinds.h
    enum heat { LOW, FIERCE };
    struct pot { enum heat heat; };
    --- main.c
    #include "kinds.h"
    void run(struct pot *x) {
        {line}
    }
"""
PHP = """
    --- Kinds.php
    <?php
    enum Heat { case Low; case Fierce; }
    class Pot { public Heat $heat; function fire(Heat $heat) {} }
    --- main.php
    <?php
    function run(Pot $x) {
        {line}
    }
"""


def at(project, line):
    return Project(dedent(project).replace("{line}", line))


@pytest.mark.parametrize(
    ("project", "line"),
    [
        *((PYTHON, line) for line in ("x.heat = ‸", "if x.heat == ‸", "if x.heat is not ‸:")),
        *((PYTHON, line) for line in ("fire(x, ‸)", "fire(x, heat=‸", "Pot(1, ‸)", "Pot(heat=H‸)")),
        (PYTHON, "if x.heat in (‸):"),
        (PYTHON, "match x.heat:\n        case ‸"),
        *((TYPESCRIPT, line) for line in ("x.heat = ‸", "fire([], ‸)", "return { heat: ‸ }")),
        *((TYPESCRIPT, line) for line in ("switch (x.heat) { case ‸ }", "<Shelf heat={‸} />")),
        *((JAVA, line) for line in ("return ‸", "x.fire(1, ‸);", "Heat h = ‸", "if (x.heat != ‸)")),
        *((GO, line) for line in ("return ‸", "x.heat = ‸", "y := Pot{heat: ‸}")),
        (GO, "switch x.heat {\n case ‸\n }"),
        *((RUST, line) for line in ("‸", "match x.heat { ‸ }", "let y = Pot { heat: ‸ };")),
        *((CSHARP, line) for line in ("x.heat = ‸", "var y = new Pot { heat = ‸ };")),
        *((KOTLIN, line) for line in ("x.heat = ‸", "Pot(heat = ‸)", "when (x.heat) {\n ‸\n }")),
        *((C, line) for line in ("x->heat = ‸", "switch (x->heat) { case ‸ }")),
        *((PHP, line) for line in ("$x->heat = ‸", "$x->fire(‸);")),
    ],
    ids=lambda each: each if "‸" in each else "",
)
def test_the_enum_that_belongs_here_is_given(project, line):
    assert "fierce" in at(project, line).rendered(Role.EXPECTED).lower()


@pytest.mark.parametrize(
    ("project", "line"),
    [
        (PYTHON, 'x.glaze = "‸"'),
        (PYTHON, 'fire(x, 1, glaze="ash-‸'),
        (TYPESCRIPT, "if (x.glaze === '‸')"),
        (TYPESCRIPT, 'fire([{ glaze: "‸" }])'),
        (TYPESCRIPT, '<Stand glaze="‸" />'),
        (TYPESCRIPT, '<Tile glaze="‸" />'),
    ],
    ids=lambda each: each if "‸" in each else "",
)
def test_the_strings_that_a_type_lists(project, line):
    assert '"ash-2"' in at(project, line).rendered(Role.EXPECTED)
    assert {"matte", "ash-2"} <= at(project, line).expected()


@pytest.mark.parametrize(
    ("project", "line", "names"),
    [
        (PYTHON, "Pot(grams=1, ‸)", {"heat", "glaze"}),
        (PYTHON, "find(‸)", {"shelf", "potter"}),
        (PYTHON, "fire(x, heat=1, ‸)", {"pot", "glaze", "label"}),
        (PYTHON, 'fire(x, label={"‸"})', {"potter"}),
        (TYPESCRIPT, "fire([{ grams: 1, ‸ }])", {"heat", "glaze", "label"}),
        (TYPESCRIPT, "const y: Pot = { label: { po‸ } }", {"potter"}),
        (TYPESCRIPT, "const { heat, ‸ } = x", {"grams", "glaze", "label"}),
        (TYPESCRIPT, "<Shelf grams={1} ‸ />", {"heat", "glaze", "label"}),
        (TYPESCRIPT, "<Stand ‸ />", {"grams", "heat", "glaze", "label"}),
        (JAVA, "switch (x.heat) { case ‸ }", {"LOW", "FIERCE"}),
        (GO, "y := &Pot{grams: 1, ‸}", {"heat"}),
        (RUST, "let y = Pot { grams: 1, ‸ };", {"heat"}),
        (CSHARP, "var y = new Pot { ‸ };", {"grams", "heat"}),
    ],
    ids=lambda each: each if isinstance(each, str) and "‸" in each else "",
)
def test_the_keys_that_are_still_missing(project, line, names):
    assert at(project, line).expected() == names


@pytest.mark.parametrize(
    ("project", "line"),
    [
        (PYTHON, "fire(x, ‸)"),
        (PYTHON, "x.heat = ‸"),
        (PYTHON, 'print("‸")'),
        (TYPESCRIPT, "fire(‸)"),
        (TYPESCRIPT, "<Tile ‸ />"),
        (TYPESCRIPT, "if (x) { ‸ }"),
        (TYPESCRIPT, "fire([{‸}])"),
        (GO, "y := []Pot{ ‸ }"),
    ],
    ids=lambda each: each if "‸" in each else "",
)
def test_nothing_is_steered_to_where_a_variable_would_do(project, line):
    assert not at(project, line).expected()


@pytest.mark.parametrize(
    ("project", "statement", "has"),
    [
        (PYTHON, "from kinds import Pot, find, fire", "from kinds import fire, ‸"),
        (TYPESCRIPT, "import { Shelf, Stand, Tile, fire, type Pot }", "import { fire, ‸ }"),
        (RUST, "use kinds::Pot;", "use kinds::{Pot, ‸};"),
    ],
    ids=["python", "typescript", "rust"],
)
def test_an_import_list_takes_what_the_module_exports(project, statement, has):
    found = Project(project.replace(statement, has).replace("{line}", "x"))
    assert "Heat" in found.expected()
    assert found.expected().isdisjoint({"fire", "hidden", "enum"})
    assert "Heat" in found.names(Role.EXPECTED)


def test_a_method_that_is_still_to_be_implemented_comes_with_its_modifiers():
    project = """
        --- Kiln.java
        abstract class Kiln {
            protected abstract void load(int trays);
            protected abstract void cool();
            void vent() {}
        }
        --- Wood.java
        class Wood extends Kiln {
            protected void load(int trays) {}
            @Override
            ‸
        }
    """
    shown = Project(project).rendered(Role.EXPECTED, form="brief")
    assert shown == "abstract class Kiln {\n    protected abstract void cool();\n}"
