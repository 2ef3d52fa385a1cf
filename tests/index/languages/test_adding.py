"""A new language is one folder and one line. Here it is added to a copy of the package."""

import shutil
from pathlib import Path

import pytest

import repofill_index
from tests.support.history import commit
from tests.support.processes import repofill

# It borrows a grammar, since none can be compiled here, but has comments and imports of its own.
TOY = """
from repofill_index.languages.expressions import Call, Imported
from repofill_index.languages.facts import Form
from repofill_index.languages.language import Language
from repofill_index.languages.lexicon import DOUBLE_QUOTED, code, line_comment
from repofill_index.languages.nodes import first
from repofill_index.languages.reader import Reader


class ToyReader(Reader):
    calls = frozenset({"call"})
    references = frozenset({"identifier"})
    express_identifier = Reader.name

    def express_call(self, node):
        return Call(self.expression(first(node)))

    def visit_import_statement(self, node):
        self.file.module.bases += (Imported(self.text(first(node))),)

    def visit_function_definition(self, node):
        body = node.child_by_field_name("body")
        name, head = self.field_text(node, "name"), self.before(node, body).strip()
        with self.inside(self.define(Form.FUNCTION, name, node, head)):
            self.read_body(body)


LANGUAGES = (
    Language(
        "toy",
        (".toy",),
        code(line_comment("#"), DOUBLE_QUOTED),
        line_comment="#",
        grammar_function="tree_sitter_python.language",
        family="toy",
        reader=ToyReader,
        locate=lambda name, importer, project: f"{name}.toy",
    ),
)
"""
KILN = "def fire_kiln(load, degrees):\n    return harden(load, degrees)\n"
USE = "import kiln\n\ndef make_{0}(clay):\n    {0} = fire_kiln(clay, 900{1})\n    return {0}\n"


@pytest.fixture
def project(tmp_path, monkeypatch):
    package = tmp_path / "source" / "repofill_index"
    shutil.copytree(Path(repofill_index.__file__).parent, package)
    (package / "languages" / "toy").mkdir()
    (package / "languages" / "toy" / "__init__.py").write_text(TOY)
    registry = package / "languages" / "registry.py"
    registry.write_text(registry.read_text().replace('    "web",\n', '    "web",\n    "toy",\n'))
    monkeypatch.setenv("PYTHONPATH", str(package.parent))
    root = tmp_path / "pottery"
    uses = {f"{name}.toy": USE.format(name, "") for name in ("cup", "jug", "pot")}
    commit(root, {"kiln.toy": KILN, **uses})
    return root


def run(project, *arguments):
    done = repofill(*arguments, cwd=project)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_it_gets_suggestions_that_are_fitted_by_its_lexicon(project):
    (project / "mug.toy").write_text(USE.format("cup", "").replace("clay, 900", ""))
    assert run(project, "complete", "mug.toy:4:21", "--model", "none").strip() == "clay, 900"


@pytest.mark.slow
def test_its_definitions_are_found_through_its_imports(project):
    edges = run(project, "graph", "kiln.fire_kiln")
    assert all(f"make_{name}" in edges for name in ("cup", "jug", "pot"))


@pytest.mark.slow
def test_it_gets_search(project):
    assert "kiln.toy:1" in run(project, "search", "harden load").splitlines()[0]


@pytest.mark.slow
def test_it_gets_fixes(project):
    for name in ("cup", "jug"):
        commit(project, {f"{name}.toy": USE.format(name, ", 60")}, "Fix cracks")
    run(project, "fix", "pot.toy:4", "--apply", "--model", "none")
    assert (project / "pot.toy").read_text() == USE.format("pot", ", 60")
