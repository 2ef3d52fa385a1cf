"""`«` and `»` mark the suggestion that has just been accepted."""

from contextlib import closing
from textwrap import dedent

import pytest

from repofill.context.cursor import Cursor
from repofill.suggest.imports import imports_needed
from repofill_index.repository import Repository
from tests.support.projects import split_files


@pytest.fixture
def accept(tmp_path):
    def accept(others, path, marked):
        text = marked.replace("«", "").replace("»", "")
        for name, content in {**split_files(dedent(others)), path: text}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(content)
        with closing(Repository(tmp_path)) as repository:
            repository.scan()
            span = marked.index("«"), marked.index("»") - 1
            edit = imports_needed(repository, Cursor(path, text, 0), *span)
        return edit and edit.applied_to(text).removesuffix(text[text.index("END") :])

    return accept


PYTHON = """
    --- app/__init__.py
    --- app/mail.py
    logger = 1
    def send(): ...
    def render(): ...
    class Note: ...
    --- app/crud.py
    def create(): ...
    def twice(): ...
    --- app/other.py
    import numpy as np
    from datetime import date
    def twice(): ...
    date.today(), np.ones
"""


@pytest.mark.parametrize(
    ("above", "use", "expected"),
    [
        ("", "send(", "from app.mail import send\n\n"),
        ('"""Docs."""\n\n', "send()", '"""Docs."""\n\nfrom app.mail import send\n\n'),
        (
            "from app.mail import Note, send\n",
            "render(1",
            "from app.mail import Note, render, send\n",
        ),
        (
            "from app.mail import (\n    Note,\n    render,  # why\n)\n",
            "send()",
            "from app.mail import (\n    Note,\n    render,  # why\n    send,\n)\n",
        ),
        (
            "from .crud import create\n",
            "send()",
            "from .crud import create\nfrom .mail import send\n",
        ),
        ("import os\n", "np.zeros(1)", "import os\n\nimport numpy as np\n"),
        ("import abc\nimport sys\n", "os.path.join(", "import abc\nimport os\nimport sys\n"),
        ("import sys\n", "urllib.parse.quote(1)", "import sys\nimport urllib.parse\n"),
        ("import sys\n", "datetime.now()", "import sys\nfrom datetime import datetime\n"),
        ("import sys\n", "datetime.timedelta(1)", "import datetime\nimport sys\n"),
        ("import sys\n", "crud.create()", "import sys\n\nfrom app import crud\n"),
        (
            "import sys\n",
            "send(date)",
            "import sys\nfrom datetime import date\n\nfrom app.mail import send\n",
        ),
    ],
)
def test_python(accept, above, use, expected):
    assert accept(PYTHON, "app/main.py", f"{above}END = «{use}»\n") == expected


@pytest.mark.parametrize(
    "source",
    [
        "END = «twice()»",
        "END = «unheard_of()»",
        "END = «logger.info()»",
        "END = «len(x.send, render=1)»",
        'END = «"send()"  # render»',
        'END = «print("then send(»',
        "END = 1\nfrom app.other import «(send»",
        "def END(send):\n    «send()»",
        "def END(x):\n    match x:\n        case [send]:\n            «send()»",
        "END = «send()»\ndef send(): ...",
        "from somewhere import *\nEND = «send()»",
        "try:\n    from a import send\nexcept ImportError:\n    pass\nEND = «send()»",
    ],
)
def test_nothing_is_added_without_one_clear_source_or_any_need(accept, source):
    assert accept(PYTHON, "app/main.py", source + "\n") is None


def test_what_the_user_typed_before_the_dot_counts_as_used(accept):
    assert accept(PYTHON, "app/main.py", "END = os.«getcwd()»\n") == "import os\n\n"


TYPESCRIPT = """
    --- tsconfig.json
    {"compilerOptions": {"paths": {"@/*": ["./src/*"]}}}
    --- src/lib/mail.ts
    export interface Note {}
    export function send() {}
    export function render() {}
    function hidden() {}
    --- src/lib/kiln.tsx
    export default function Kiln() {}
    --- src/lib/misc.ts
    export const a = 1;
    --- src/other.ts
    import { useState } from "react";
    import type { Note } from "./lib/mail";
"""


@pytest.mark.parametrize(
    ("above", "use", "expected"),
    [
        (
            "import {a} from '@/lib/misc'\n",
            "send()",
            "import {send} from '@/lib/mail'\nimport {a} from '@/lib/misc'\n",
        ),
        (
            'import { a } from "../lib/misc.js";\n',
            "<Kiln />",
            'import Kiln from "../lib/kiln.js";\nimport { a } from "../lib/misc.js";\n',
        ),
        (
            'import { send } from "../lib/mail";\n',
            "render()",
            'import { render, send } from "../lib/mail";\n',
        ),
        ('import R from "react";\n', "useState(", 'import R, { useState } from "react";\n'),
        (
            'import R from "react";\n',
            "1 as Note",
            'import R from "react";\nimport type { Note } from "../lib/mail";\n',
        ),
        (
            '"use client";\n\n',
            "useState(1)",
            '"use client";\n\nimport { useState } from "react";\n\n',
        ),
        ("", "hidden(<send />, { render: 1 })", None),
    ],
)
def test_typescript(accept, above, use, expected):
    assert accept(TYPESCRIPT, "src/pages/main.tsx", f"{above}END = «{use}»\n") == expected


def test_what_most_files_use_with_no_import_is_taken_to_be_global(accept):
    others = "".join(f"--- src/{name}.ts\nexport const {name} = send(1);\n" for name in "xy")
    assert accept(dedent(TYPESCRIPT) + others, "src/main.ts", "END = «send()»\n") is None


def test_another_package_of_the_workspace_is_imported_by_its_name(accept):
    others = """
        --- mail/package.json
        {"name": "@shop/mail"}
        --- mail/src/index.ts
        export * from "./send";
        --- mail/src/send.ts
        import { queue } from "bull";
        export function send() {}
        --- web/package.json
        {"name": "web"}
    """
    expected = 'import { send } from "@shop/mail"\n\n'
    assert accept(others, "web/main.ts", "END = «send(queue)»\n") == expected


def test_commonjs(accept):
    others = "--- lib/mail.js\nfunction send() {}\nmodule.exports = { send };\n"
    above = "const fs = require('fs');\n"
    expected = f"{above}const {{ send }} = require('./mail');\n"
    assert accept(others, "lib/main.js", f"{above}END = «send()»\n") == expected


def test_a_components_script(accept):
    source = '<template><p /></template>\n<script setup lang="ts">\nEND = «useState()»\n</script>\n'
    expected = source.partition("END")[0] + 'import { useState } from "react";\n\n'
    assert accept(TYPESCRIPT, "src/Main.vue", source) == expected


JAVA = """
    --- shop/model/Cart.java
    package shop.model;
    public class Cart {}
    --- shop/app/Near.java
    package shop.app;
    import static org.junit.Assert.assertTrue;
    class Near {}
"""


@pytest.mark.parametrize(
    ("above", "use", "expected"),
    [
        ("", "new Cart();", "import shop.model.Cart;\n\n"),
        (
            "import java.io.File;\nimport java.util.Set;\n",
            "List<Near> x;",
            "import java.io.File;\nimport java.util.List;\nimport java.util.Set;\n",
        ),
        (
            "import java.io.File;\n",
            "assertTrue(1);",
            "import static org.junit.Assert.assertTrue;\n\nimport java.io.File;\n",
        ),
        ("import java.util.*;\n", "List<String> x;", None),
        ("import shop.model.*;\n", "new Cart();", None),
    ],
)
def test_java(accept, above, use, expected):
    top = "package shop.app;\n\n"
    found = accept(
        JAVA, "shop/app/END.java", f"{top}{above}class END {{ void f() {{ «{use}» }} }}\n"
    )
    assert found == (expected and f"{top}{expected}class ")


GO = """
    --- go.mod
    module example.org/shop
    --- tax/tax.go
    package tax
    func Rate() {}
    --- other.go
    package main
    var log = 1
"""


@pytest.mark.parametrize(
    ("above", "use", "expected"),
    [
        ("", "fmt.Println(", 'import "fmt"\n\n'),
        ('import "os"\n', "fmt.Println()", 'import (\n\t"fmt"\n\t"os"\n)\n'),
        (
            'import (\n\t"os"\n)\n',
            "tax.Rate()",
            'import (\n\t"os"\n\n\t"example.org/shop/tax"\n)\n',
        ),
        ("", "log.Print(rand.Int())", None),
    ],
)
def test_go(accept, above, use, expected):
    found = accept(GO, "main.go", f"package main\n\n{above}func END() {{\n\t«{use}»\n}}\n")
    assert found == (expected and f"package main\n\n{expected}func ")


RUST = """
    --- src/lib.rs
    mod model;
    mod app;
    --- src/model.rs
    pub struct Cart;
    pub struct Item;
    struct Hidden;
"""


@pytest.mark.parametrize(
    ("above", "use", "expected"),
    [
        ("//! Docs.\n\n", "Cart::new()", "//! Docs.\n\nuse crate::model::Cart;\n\n"),
        ("use super::model::Item;\n", "Cart", "use super::model::{Cart, Item};\n"),
        (
            "use std::{fmt, io::Read};\n",
            "HashMap::new()",
            "use std::{collections::HashMap, fmt, io::Read};\n",
        ),
        (
            "#[cfg(unix)]\nuse crate::model::Item;\n",
            "Cart",
            "use crate::model::Cart;\n#[cfg(unix)]\nuse crate::model::Item;\n",
        ),
        ("", "Some(Hidden)", None),
    ],
)
def test_rust(accept, above, use, expected):
    found = accept(RUST, "src/app.rs", f"{above}fn END() {{\n    let x = «{use}»\n}}\n")
    assert found == (expected and f"{expected}fn ")


def test_a_module_inside_a_file_gets_its_own(accept):
    above = "use crate::model::Cart;\nmod tests {\n"
    found = accept(RUST, "src/app.rs", f"{above}    fn END() {{ «Cart» }}\n}}\n")
    assert found == f"{above}    use crate::model::Cart;\n\n    fn "
