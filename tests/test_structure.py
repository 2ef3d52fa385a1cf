"""Rules for the source as a whole that the linters can't state."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import grimp

ROOT = Path(__file__).parent.parent
TREES = {
    file.relative_to(ROOT).as_posix(): ast.parse(file.read_text("utf-8"))
    for folder in ("index", "server")
    for file in (ROOT / folder).rglob("*.py")
}


def test_no_imports_form_a_cycle_even_for_types():
    graph = grimp.build_graph("repofill", "repofill_index", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(TREES)


def test_only_the_languages_package_imports_a_language():
    graph = grimp.build_graph("repofill", "repofill_index", cache_dir=None)
    package = "repofill_index.languages"
    folder = f"index/{package.replace('.', '/')}/"
    with_records = [
        package + "." + path.removeprefix(folder).partition("/")[0].removesuffix(".py")
        for path, tree in TREES.items()
        if "\nLANGUAGES = " in ast.unparse(tree)
    ]
    outside = {module for module in graph.modules if not module.startswith(package)}
    imported = set().union(*map(graph.find_modules_directly_imported_by, outside))
    assert with_records
    assert [m for m in imported for own in with_records if f"{m}.".startswith(f"{own}.")] == []
