"""`«` and `»` mark the suggestion that has just been accepted."""

import re
from contextlib import closing
from textwrap import dedent

import pytest

from repofill_index.imports import cycles
from repofill_index.repository import Repository
from tests.index.graph.test_installed import install
from tests.support.projects import split_files


@pytest.fixture(autouse=True)
def no_go_toolchain(monkeypatch, tmp_path):
    for name in ("GOROOT", "GOMODCACHE"):
        monkeypatch.setenv(name, str(tmp_path / name))


@pytest.fixture
def edited(tmp_path):
    """The whole file with the imports, or None if none is added."""
    root = tmp_path / "project"

    def edited(others, path, marked):
        text = marked.replace("«", "").replace("»", "")
        for name, content in {**split_files(dedent(others)), path: text}.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(content)
        with closing(Repository(root)) as repository:
            repository.scan()
            span = marked.index("«"), marked.index("»") - 1
            edit = repository.imports_needed(path, text, span)
        return edit and edit.applied_to(text)

    return edited


@pytest.fixture
def accept(edited):
    """What is then above `END`."""

    def accept(others, path, marked):
        text, rest = edited(others, path, marked), re.sub("[«»]", "", marked[marked.index("END") :])
        return text and text.removesuffix(rest)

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


@pytest.fixture
def check(edited):
    """The lines that start with `+` are added, and those with `-` go. With neither, none is."""

    def check(others, path, diff):
        before, after = (re.sub(rf"(?m)^\{a}.*\n|^\{b}", "", diff) for a, b in ("+-", "-+"))
        found = edited(others, path, before)
        assert found == (None if before == after else re.sub("[«»]", "", after))

    return check


@pytest.mark.parametrize(
    "top",
    [
        "from __future__ import annotations\n",
        '"""Docs."""\n\nfrom __future__ import (\n    annotations,\n)\n',
        "#!/usr/bin/env python\n# -*- coding: utf-8 -*-\n",
        "# Licence.\n\n# More.\n'Docs.'\n",
        'u"""Docs."""  # noqa\n',
        "# type: ignore\n",
    ],
)
def test_a_python_import_goes_below_what_must_come_first(check, top):
    check("", "a.py", f"{top}+\n+import os\n+\nfolder = «os.getcwd()»\n")


@pytest.mark.parametrize(
    "diff",
    [
        '// Licence.\n"use strict";\n"use client";\n+\n+import { send } from "./lib/mail";\n\n',
        '/// <reference types="a" />\n+import { send } from "./lib/mail";\nimport b from "./z";\n',
        '// @ts-nocheck\n+import { send } from "./lib/mail";\nimport b from "./z";\n',
        '/** @jsxImportSource a */\n+\n+import { send } from "./lib/mail";\n+\n',
        '+import { send } from "./lib/mail";\n+\n// @ts-expect-error\n',
        'import "reflect-metadata";\n+\n+import { send } from "./lib/mail";\n\n',
        'import z from "./z";\nimport "./env";\n+\n+import { send } from "./lib/mail";\n\n',
        '+import { send } from "./lib/mail";\nimport z from "./z";\nimport "./z.css";\n',
    ],
)
def test_a_script_import_goes_below_directives_and_set_up(check, diff):
    check(TYPESCRIPT, "src/main.ts", f"{diff}const x = «send()»;\n")


@pytest.mark.parametrize(
    "above",
    [
        "const a = require('a');\nrequire('dotenv').config();\n+\n",
        "const a = require('a');\nprocess.env.MODE = 'test';\n+\n",
        "const z = require('z');\nconst a = require('./a'),\n  b = require('./b');\n",
    ],
)
def test_a_require_goes_below_set_up_and_whole_statements(check, above):
    others = "--- mail.js\nexports.send = () => {};\n--- a.js\n"
    check(others, "main.js", f"{above}+const {{ send }} = require('./mail');\n\n«send()»;\n")


@pytest.mark.parametrize(
    "diff",
    [
        "// Licence.\n#![allow(\n    unused\n)]\n//! Docs.\n+\n+use crate::model::Cart;\n\n",
        "+use crate::model::Cart;\n#[cfg(all(\n    unix,\n))]\n// Why.\nuse crate::model::Item;\n",
        "+use crate::model::Cart;\n+\n/// Docs.\n\n",
    ],
)
def test_rusts_attributes_stay_with_what_they_are_for(check, diff):
    check(RUST, "src/app.rs", f"{diff}fn f() {{ «Cart» }}\n")


def test_an_inner_module_keeps_its_attributes_first(check):
    added = "+\n+    use crate::model::Cart;\n+\n"
    check(RUST, "src/app.rs", f"mod a {{\n    #![allow(x)]\n{added}    fn f() {{ «Cart» }}\n}}\n")


@pytest.mark.parametrize(
    "diff",
    [
        '//go:build linux\n\n/*\npackage docs\n*/\npackage main\n+\n+import "fmt"\n\n',
        'package main\n\n// #include <a.h>\nimport "C"\n+\n+import "fmt"\n\n',
        'package main\n\n// #include <a.h>\nimport "C"\n\nimport (\n+\t"fmt"\n\t"os"\n)\n',
        'package main\n\nimport (\n+\t"fmt"\n\t"os"\n)\n\n// #include <a.h>\nimport "C"\n',
    ],
)
def test_gos_build_tags_and_cgo_stay_as_they_are(check, diff):
    check(GO, "main.go", f"{diff}func f() {{ «fmt.Println()» }}\n")


BOOTSTRAP = f"""{PYTHON}
    --- scripts/context.py
    import sys
    sys.path.append("..")
    --- scripts/helpers.py
    import sys
    def prepare():
        sys.path.append("..")
"""


@pytest.mark.parametrize(
    "set_up",
    [
        'import os, sys\n\nsys.path.insert(0, os.path.join(os.path.dirname(__file__), ".."))',
        "import sys as system\nsystem.path += ['..']",
        "import sys\nsys.path[:0] = ['..']",
        "from sys import path\npath.append('..')",
        "import sys\nROOT = '..'\nif ROOT not in sys.path:\n    sys.path.append(ROOT)",
        "import site; site.addsitedir('..')",
        "import sys\ndef prepare():\n    sys.path.append('..')\nprepare()",
        "from helpers import prepare\nprepare()",
        "import context",
        "from context import send_all",
        "import sys\n[sys.path.append(each) for each in 'ab']",
        "import sys\nsearched = sys.path\nsearched.append('..')",
        "import pytest\nnp = pytest.importorskip('numpy')",
        "import django\nfrom app.crud import create\ndjango.setup()",
        "import matplotlib as mpl\nmpl.use('Agg')",
        "import os\nos.environ['MODE'] = 'test'",
        "from os import environ\nenviron.setdefault('MODE', 'test')",
        "from dotenv import load_dotenv\nload_dotenv()",
        "from gevent import monkey\nmonkey.patch_all()",
        "import requests\ndef fake(): ...\nrequests.get = fake",
    ],
)
def test_a_python_import_goes_below_the_set_up_that_it_needs(check, set_up):
    diff = f"{set_up}\n+\n+from app.mail import send\n\n\ndef main():\n    total = «send()»\n"
    check(BOOTSTRAP, "scripts/nightly.py", diff)


@pytest.mark.parametrize(
    "diff",
    [
        "+import os\nimport sys\nsys.path.append('..')\n«os.getcwd()»\n",
        "import eventlet\neventlet.monkey_patch()\n+\n+import socket\n\n«socket.socket()»\n",
        "import sys\n+\n+from app.mail import send\nprint(sys.path)\nsys.exit(«send()»)\n",
        "import a\na.quiet()\nfrom app.crud import create\n+from app.mail import send\n«send()»\n",
        "import os\n+\n+from app.mail import send\nsend()\nos.environ['A'] = 'b'\n«send()»\n",
        "import os\n+\n+from app.mail import send\ndef f(): ...\nos.environ['A'] = 'b'\n«send()»\n",
        "import log\n+\n+from app.mail import send\ndef main():\n    log.setup()\n    «send()»\n",
        "import django\ndef main():\n    django.setup()\n    «send()»\n",
        "import sys\ndef main():\n    «send()»\nif __name__ == '__main__':\n    sys.path.pop()\n",
    ],
)
def test_only_the_set_up_that_matters_moves_an_import_or_prevents_it(check, diff):
    check(PYTHON, "scripts/nightly.py", diff)


@pytest.mark.parametrize(
    ("imports", "is_cycle"),
    [
        ("from app.main import run", True),
        ("from . import main", True),
        ("try:\n    import app.main\nexcept ImportError:\n    pass", True),
        ("from app.between import x", True),
        ("from app.inner.leaf import x", True),
        ("def later():\n    from app.main import run", False),
        ("if TYPE_CHECKING:\n    from app.main import run", False),
        ("if __name__ == '__main__':\n    from app.main import run", False),
        ("import app", False),
    ],
)
def test_python_imports_nothing_from_a_module_that_imports_this_one(check, imports, is_cycle):
    others = (
        "--- app/__init__.py\nfrom .main import run\n--- app/between.py\nfrom .main import run\n"
        "--- app/inner/__init__.py\nfrom ..main import run\n--- app/inner/leaf.py\nx = 1\n"
        f"--- app/mail.py\n{imports}\ndef send(): ...\n"
    )
    added = "" if is_cycle else "+from .mail import send\n+\n"
    check(others, "app/main.py", f"{added}def run():\n    «send()»\n")


SITE = """
    --- site_/__init__.py
    from .figure import Figure
    DB = object()
    from . import views
    LATE = 1
    --- site_/figure.py
    class Figure: ...
    --- site_/models.py
    from site_ import DB
    class User: ...
    --- site_/late.py
    from site_ import LATE
    class Late: ...
    --- run.py
    from site_ import Figure
"""


@pytest.mark.parametrize(
    "diff",
    [
        "+from .figure import Figure\n+\n«Figure()»\n",
        "+from site_ import DB\n+\n«DB»\n",
        "+from site_.models import User\n+\n«User()»\n",
        "«LATE»\n",
        "«Late()»\n",
    ],
)
def test_a_package_gives_its_modules_only_what_it_binds_before_it_loads_them(check, diff):
    check(SITE, "site_/views.py", diff)


SHAPES = """
    --- package.json
    {"name": "yard"}
    --- src/shapes/index.ts
    export * from "./ring";
    export * from "./figure";
    export * from "./disc";
    --- src/shapes/figure.ts
    export class Figure {}
    --- src/shapes/disc.ts
    import { Ring } from "./index";
    export class Disc extends Ring {}
    --- src/shapes/ruler.ts
    import { Ring } from "./ring";
    export function measure(ring: Ring) {}
    --- src/draw.ts
    import { Figure } from "./shapes";
    export class Sketch extends Figure {}
"""


@pytest.mark.parametrize(
    "diff",
    [
        '+import { Figure } from "./figure";\n+\nexport class Ring extends «Figure {}»\n',
        '-import type { Figure } from ".";\n+import { Figure } from "./figure";\n\n'
        "«new Figure()»\n",
        "export const disc = «new Disc()»;\n",
        '+import type { Disc } from "./disc";\n+\nlet disc: «Disc»;\n',
        '+import { measure } from "./ruler";\n+\n«measure()»;\n',
        '-import { a } from "./disc";\n+import { Disc, a } from "./disc";\n() => «new Disc(a)»;\n',
    ],
)
def test_a_script_makes_no_cycle_even_through_an_index(check, diff):
    check(SHAPES, "src/shapes/ring.ts", diff)


def test_none_is_added_if_the_search_for_a_cycle_is_cut_short(check, monkeypatch):
    chain = "".join(f"--- m{n}.py\nimport m{n + 1}\n" for n in range(20))
    others = f"--- mail.py\nimport m0\ndef send(): ...\n{chain}"
    check(others, "m20.py", "«send()»\n")
    check(others, "apart.py", "+from mail import send\n+\n«send()»\n")
    monkeypatch.setattr(cycles, "MAX_FOLLOWED_IMPORTS", 10)
    check(others, "m20.py", "«send()»\n")
    check(others, "apart.py", "«send()»\n")


YARD = """
    --- go.mod
    module example.org/yard
    --- deck/shuffle.go
    package deck
    import "math/rand"
    import "text/template"
    import "github.com/pkg/errors"
    var a, b, c = rand.Intn(1), template.New(""), errors.Wrap(nil, "")
    --- tax/tax.go
    package tax
    import "example.org/yard/rates"
    func Rate() {}
    func hidden() {}
    --- rates/rates.go
    package rates
    import "example.org/yard/deck"
    --- audit/audit.go
    package audit
    func Log() {}
    --- audit/audit_test.go
    package audit
    import "example.org/yard/deck"
    --- bank/internal/vault/vault.go
    package vault
    func Open() {}
    --- tool/main.go
    package main
    func Run() {}
    --- other/go.mod
    module example.org/other
    --- other/far/far.go
    package far
    func Away() {}
"""


@pytest.mark.parametrize(
    ("path", "use", "imported"),
    [
        ("deck/deal.go", "tax.Rate()", None),
        ("deck/deal.go", "audit.Log()", None),
        ("deck/deal_test.go", "audit.Log()", "example.org/yard/audit"),
        ("bank/bank.go", "tax.Rate()", "example.org/yard/tax"),
        ("bank/bank.go", "vault.Open()", "example.org/yard/bank/internal/vault"),
        ("deck/deal.go", "vault.Open()", None),
        ("deck/deal.go", "tool.Run()", None),
        ("deck/deal.go", "far.Away()", None),
    ],
)
def test_go_imports_only_the_packages_that_it_may(check, path, use, imported):
    added = f'+\n+import "{imported}"\n' if imported else ""
    check(YARD, path, f"package {path.split('/')[0]}\n{added}\nfunc f() {{ «{use}» }}\n")


@pytest.mark.parametrize(
    ("use", "imported"),
    [
        ("rand.IntN(n)", "math/rand/v2"),
        ("rand.Seed(n)", "math/rand"),
        ("rand.Read(rand.Reader)", "crypto/rand"),
        ("rand.Intn(rand.Reader)", None),
        ('template.HTML("")', "html/template"),
        ("errors.Join(a)", "errors"),
        ("tax.hidden()", None),
    ],
)
def test_a_go_package_has_the_member(check, use, imported):
    added = f'+\n+import "{imported}"\n' if imported else ""
    check(YARD, "bank/bank.go", f"package bank\n{added}\nfunc f() {{ «{use}» }}\n")


@pytest.mark.parametrize(("use", "is_added"), [("yaml.Marshal(1)", True), ("yaml.Node{}", False)])
def test_a_go_library_on_disk_is_asked_for_the_member(check, tmp_path, use, is_added):
    library = "--- yaml.go\npackage yaml\nfunc Marshal() {}\n"
    install(tmp_path / "GOMODCACHE/gopkg.in/yaml.v2@v2.4.0", library)
    imported = 'import "gopkg.in/yaml.v2"\n'
    others = (
        f"--- go.mod\nmodule a\nrequire gopkg.in/yaml.v2 v2.4.0\n--- b.go\npackage a\n{imported}"
    )
    added = f"+\n+{imported}" * is_added
    check(others, "a.go", f"package a\n{added}\nvar x = «{use}»\n")


@pytest.mark.parametrize(
    ("other", "use", "imported"),
    [
        ("from time import time", "time.sleep(1)", "import time"),
        ("from random import random", "random.choice(x)", "import random"),
        ("from os import path", "path.exists(x)", "from os import path"),
        ("from os import path", "path.read_text()", None),
        ("", "os.getcwd(os.nothing)", None),
        ("", "email.mime.text.MIMEText(x)", "import email.mime.text"),
        ("import abc", "abc.Sequence", None),
        ("", "urlparse.urlparse(x)", None),
        ("", "collections.abc.Sized", "import collections.abc"),
        ("import app.crud", "app.mail.send()", "import app.mail"),
        ("from app.crud import send", "send()", "from app.mail import send"),
        ("from app.crud import gone", "gone()", None),
    ],
)
def test_a_python_module_has_the_member(check, other, use, imported):
    added = f"+{imported}\n+\n" if imported else ""
    check(f"{dedent(PYTHON)}--- app/user.py\n{other}\n", "app/main.py", f"{added}y = «{use}»\n")


KILNS = """
    --- kiln.ts
    export class Kiln {}
    export interface Load {}
    export function fire() {}
    --- index.ts
    export type { Kiln } from "./kiln";
    --- user.ts
    import type { Kiln } from "./index";
    import type { Server } from "http";
"""


@pytest.mark.parametrize(
    "diff",
    [
        '-import type { Kiln } from "./kiln";\n+import { Kiln } from "./kiln";\n«new Kiln()»\n',
        '-import type { Kiln, Load } from "./kiln";\n+import { Kiln, type Load } from "./kiln";\n'
        "class A extends «Kiln {}»\n",
        '-import { fire, type Kiln } from "./kiln";\n+import { fire, Kiln } from "./kiln";\n'
        "«Kiln»\n",
        '-import type * as k from "./kiln";\n+import * as k from "./kiln";\n«k.fire()»\n',
        'import type { Kiln } from "./kiln";\nlet a: «Kiln | typeof Kiln»\n',
        'import type { Load } from "./kiln";\n«new Load()»\n',
        'import type { Kiln } from "./kiln";\nfunction f(Kiln) { «new Kiln()» }\n',
        '+import { Kiln } from "./kiln";\n+\n«new Kiln()»\n',
        '+import { Server } from "http";\n+\n«new Server()»\n',
        "«new Load()»\n",
    ],
)
def test_a_value_needs_more_than_an_import_of_its_type(check, diff):
    check(KILNS, "main.ts", diff)


def test_a_type_is_marked_where_the_compiler_wants_that(check):
    config = '--- tsconfig.json\n{"compilerOptions": {"verbatimModuleSyntax": true}}\n'
    diff = '+import type { Load } from "./kiln";\n+\nlet a: «Load»;\n'
    check(f"{config}--- kiln.ts\nexport interface Load {{}}\n", "main.ts", diff)


@pytest.mark.parametrize(
    "diff",
    [
        "+\n+from app.mail import Note\n-\n-if TYPE_CHECKING:\n-    from app.mail import Note\n"
        "\n«Note()»\n",
        "+\n+from app.mail import Note\n\nif TYPE_CHECKING:\n-    from app.mail import Note, send\n"
        "+    from app.mail import send\n\ndef f(a: Note):\n    «isinstance(a, Note)»\n",
        "+\n+import numpy as np\n\nif TYPE_CHECKING:\n    import a\n-    import numpy as np\n"
        "«np.ones»\n",
        "if TYPE_CHECKING:\n    from app.mail import Note\ndef f(a: «list[Note]»): ...\n",
        "if TYPE_CHECKING:\n    from app.mail import Note\nelse:\n    Note = dict\n«Note()»\n",
        "if TYPE_CHECKING:\n    from app.back import Back\ndef f():\n    «Back()»\n",
    ],
)
def test_a_value_needs_more_than_an_import_for_type_checking(check, diff):
    others = f"{dedent(PYTHON)}--- app/back.py\nfrom app.main import f\nclass Back: ...\n"
    top = "from __future__ import annotations\n\nfrom typing import TYPE_CHECKING\n"
    check(others, "app/main.py", top + diff)


def test_what_a_module_imports_for_type_checking_is_not_taken_from_it(check):
    others = """
        --- app/__init__.py
        if TYPE_CHECKING:
            from .mail import Note
        --- app/mail.py
        class Note: ...
        --- user.py
        if TYPE_CHECKING:
            from app import Note
    """
    check(others, "main.py", "+from app.mail import Note\n+\n«Note()»\n")


def test_a_java_class_that_is_not_public_stays_in_its_package(check):
    check(JAVA, "shop/model/A.java", "package shop.model;\nclass A { «Near near;» }\n")


def test_a_generic_methods_name_needs_no_import(check):
    others = "--- B.java\nimport static org.json.Path.read;\nclass B {}\n"
    check(others, "A.java", "class A { Object a = A.«<String>read()»; }\n")


@pytest.mark.parametrize(("own", "is_added"), [("com.google.gson", False), ("jakarta.json", True)])
def test_a_file_that_uses_a_rival_library_has_no_vote(check, own, is_added):
    others = "--- B.java\nimport jakarta.json.JsonArray;\nimport jakarta.json.stream.JsonParser;\n"
    added = "+import jakarta.json.stream.JsonParser;\n" * is_added
    check(others, "A.java", f"import {own}.JsonArray;\n{added}class A {{ «JsonParser p;» }}\n")


def test_a_file_imports_nothing_from_itself(check):
    others = """
        --- package.json
        {"name": "kilns", "types": "types.d.ts"}
        --- types.d.ts
        export class Kiln {}
        --- a.js
        export class Kiln {}
        --- b.js
        import { Kiln } from "./index.js";
        --- c.js
        import { Kiln } from "kilns";
    """
    check(others, "index.js", '+import { Kiln } from "./a.js";\n+\nexport const a = «Kiln»;\n')


def test_set_up_further_down_is_no_hindrance_to_a_package_that_is_found_without_it(check):
    diff = "import sys\n\nfrom app.crud import create\n+from app.mail import send\n"
    check(PYTHON, "run.py", f"{diff}def main():\n    sys.path.append('a')\n    «send()»\n")


def test_overloads_do_not_split_the_vote(check):
    others = "--- mail.py\n@overload\ndef send(a): ...\n@overload\ndef send(): ...\n"
    check(others, "main.py", "+from mail import send\n+\n«send()»\n")


def test_an_index_that_passes_on_types_alone_gives_no_value(check):
    others = KILNS.replace("export type { Kiln }", "export type *")
    check(others, "main.ts", '+import { Kiln } from "./kiln";\n+\n«new Kiln()»;\n')


def test_a_component_gets_the_import_in_the_script_that_uses_it(check):
    first = '<script generic="T extends A<B>">\n+import { Kiln } from "./kiln";\n+\n«new Kiln()»;\n'
    check(KILNS, "Main.vue", f"{first}</script>\n<script setup>\n</script>\n")


MATCHERS = """
    --- B.java
    import static org.test.Matchers.equalTo;
    --- C.java
    import static org.test.Core.equalTo;
    class C { Object a = equalTo(1); }
"""


def test_a_name_that_a_wildcard_is_known_to_bind_is_not_hidden_by_another(check):
    diff = "import static org.test.Matchers.*;\nclass A { Object a = «equalTo(1)»; }\n"
    check(MATCHERS, "A.java", diff)


def test_a_library_module_in_use_wins_over_its_rival(check):
    others = "--- b.py\nfrom one import parse\n--- c.py\nfrom two import parse\n"
    check(others, "a.py", "-from two import dump\n+from two import dump, parse\n«parse()»\n")


def test_a_member_that_another_file_uses_may_be_made_at_run_time(check):
    others = "--- b.py\nimport sys\nsys.frozen\n"
    check(others, "a.py", "+import sys\n+\n«sys.exit(sys.frozen)»\n")
