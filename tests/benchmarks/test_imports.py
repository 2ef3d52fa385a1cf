"""Each checker passes a working import in another place, and catches the ones that fail."""

import shutil
from contextlib import closing

import pytest

from benchmarks.imports.checkers import Checkers
from tests.index.graph.test_installed import install

PYTHON = """
    --- app/__init__.py
    --- app/mail.py
    def send(): ...
    --- app/back.py
    import app.main
    def send(): ...
    --- app/main.py
    from app.mail import send
    --- scripts/run.py
    import sys
    sys.path.append(".")
    from app.mail import send
"""
TYPESCRIPT = """
    --- kiln.ts
    export class Kiln {}
    --- main.ts
    import { Kiln } from "./kiln";
    new Kiln();
"""
GO = """
    --- go.mod
    module example.org/yard
    --- back/back.go
    package back
    import _ "example.org/yard/deck"
    --- deck/deck.go
    package deck
    import "math/bits"
    var n = bits.Len(1)
"""
JAVA = """
    --- A.java
    import java.util.List;
    class A { Missing library; Object a() { return List.of(); } }
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "program", "project", "path", "faults"),
    [
        (
            "python",
            "python3",
            PYTHON,
            "app/main.py",
            {
                "from app.back import send\n": "partially initialized",
                "def f():\n    from app.mail import gone\n": "no attribute",
            },
        ),
        (
            "python",
            "python3",
            PYTHON,
            "scripts/run.py",
            {'from app.mail import send\nimport sys\nsys.path.append(".")\n': "No module named"},
        ),
        (
            "typescript",
            "tsserver",
            TYPESCRIPT,
            "main.ts",
            {'import type { Kiln } from "./kiln";\nnew Kiln();\n': "TS1361"},
        ),
        (
            "go",
            "go",
            GO,
            "deck/deck.go",
            {
                'package deck\nimport bits "unicode"\nvar n = bits.Len(1)\n': "Len",
                'package deck\nimport _ "example.org/yard/back"\n': "import cycle",
            },
        ),
        (
            "java",
            "javac",
            JAVA,
            "A.java",
            {
                "import java.awt.List;\n"
                "class A { Missing library; Object a() { return List.of(); } }\n": "of"
            },
        ),
    ],
    ids=["python", "python's order", "typescript", "go", "java"],
)
def test_only_new_errors_are_reported(tmp_path, language, program, project, path, faults):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    install(tmp_path, project)
    with closing(Checkers(tmp_path)) as checkers:
        assert checkers.new_errors(language, path, "\n" + (tmp_path / path).read_text()) == []
        for text, error in faults.items():
            assert error in "\n".join(checkers.new_errors(language, path, text))
