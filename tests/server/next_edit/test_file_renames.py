"""A renamed file or folder takes its imports along. `«old|new»` marks what has to change."""

import pytest

from tests.support.editing import editing
from tests.support.projects import split_files
from tests.support.refactoring import OFFERED

CASES = {
    "a Python module": (
        {"app/util.py": "app/text.py"},
        """
        --- app/__init__.py
        --- app/util.py
        def slug(): ...
        --- app/a.py
        from app.«util|text» import slug
        from .«util|text» import slug as other
        from app.utility import more
        --- app/b.py
        import app.«util|text»

        app.«util|text».slug("app.util")
        --- app/c.py
        from app import a, «util|text»

        «util|text».slug()
        --- app/d.py
        from . import «util|text as util»

        text = util.slug()
        --- app/utility.py
        """,
    ),
    "a Python module that moves, with its own relative import": (
        {"app/util.py": "app/core/util.py"},
        """
        --- app/__init__.py
        --- app/core/__init__.py
        --- app/base.py
        SIZE = 1
        --- app/util.py
        from «.|..»base import SIZE
        --- main.py
        from «app|app.core» import util
        from app.«util|core.util» import SIZE
        """,
    ),
    "a TypeScript folder": (
        {"src/lib": "src/core/text"},
        """
        --- src/size.ts
        export const size = 1
        --- src/lib/index.ts
        export * from './slug'
        --- src/lib/slug.ts
        import { size } from '«..|../..»/size'
        export const slug = size
        --- src/main.ts
        import { slug } from './«lib|core/text»'
        import './«lib|core/text»/slug.js'
        const later = () => import('./«lib|core/text»/slug')
        console.log('./lib')
        """,
    ),
    "a Go package": (
        {"util": "internal/util"},
        """
        --- go.mod
        module example.com/app
        --- util/slug.go
        package util

        func Slug() {}
        --- main.go
        package main

        import (
        \t"os"

        \t"example.com/app/«util|internal/util»"
        )

        func main() { util.Slug(); os.Exit(0) }
        """,
    ),
    "a Java class that moves and is renamed": (
        {"src/main/java/shop/a/Cart.java": "src/main/java/shop/b/Basket.java"},
        """
        --- src/main/java/shop/a/Cart.java
        package shop.«a|b»;

        public class «Cart|Basket» {}
        --- src/main/java/shop/Till.java
        package shop;

        import shop.«a.Cart|b.Basket»;

        class Till { «Cart|Basket» cart; }
        """,
    ),
    "a Rust module": (
        {"src/util.rs": "src/text.rs"},
        """
        --- Cargo.toml
        [package]
        name = "app"
        --- src/util.rs
        pub fn slug() {}
        --- src/page.rs
        use crate::«util|text»::slug;

        pub fn show(util: u8) { slug() }
        --- src/lib.rs
        mod page;
        mod «util|text»;

        pub fn home() { «util|text»::slug() }
        """,
    ),
}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("name", CASES)
def test_the_imports_follow(tmp_path, name, newline):
    renames, project = CASES[name]
    marked = split_files(project)
    with editing(tmp_path, OFFERED.sub(r"\1", project), newline=newline) as user:
        files = [
            {"oldUri": (user.root / old).as_uri(), "newUri": (user.root / new).as_uri()}
            for old, new in renames.items()
        ]
        answer = user.editor.call("workspace/willRenameFiles", {"files": files})
        user.files(marked)
        for change in answer["documentChanges"]:
            uri = change["textDocument"]["uri"]
            for edit in reversed(change["edits"]):
                start, end = (user.editor.offset(uri, edit["range"][at]) for at in ("start", "end"))
                user.editor.replace(uri, start, end, edit["newText"])
        found = {path: text.replace(newline, "\n") for path, text in user.files(marked).items()}
    assert found == {path: OFFERED.sub(r"\2", text) for path, text in marked.items()}


def test_a_rename_that_no_import_names_needs_no_edit(tmp_path):
    with editing(tmp_path, "--- a.py\nimport os\n--- notes.md\n") as user:
        files = [
            {"oldUri": (user.root / old).as_uri(), "newUri": (user.root / new).as_uri()}
            for old, new in [("notes.md", "more.md"), ("a.py", "b.py"), ("a.py", "../b.py")]
        ]
        assert user.editor.call("workspace/willRenameFiles", {"files": files}) is None
