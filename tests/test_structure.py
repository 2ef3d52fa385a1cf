"""Rules for the source as a whole that the linters can't state."""

import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

import grimp
import pytest

from repofill_index.languages.registry import LANGUAGES, PARSED_LANGUAGES
from repofill_index.languages.vocabulary import CONTINUATION_KEYWORDS, RESERVED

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


# These packages recognise secrets and the files to skip, by patterns that span many formats.
NOT_ABOUT_LANGUAGES = ("index/repofill_index/redaction/", "index/repofill_index/files/")


def grammar_words(*, named):
    """The grammars' node types if `named`, and else their keywords."""
    return {
        word
        for grammar in (language.grammar for language in PARSED_LANGUAGES)
        for kind in range(grammar.node_kind_count)
        if grammar.node_kind_is_visible(kind) and grammar.node_kind_is_named(kind) == named
        if re.fullmatch(r"\w{2,}", word := grammar.node_kind_for_id(kind))
    }


LANGUAGE_NAMES = {
    name
    for language in LANGUAGES
    if not language.is_prose
    for name in (language.name, language.family, *language.editor_ids.values(), *language.suffixes)
    if name
}
# Many of the grammars' keywords, such as `path`, are ordinary words, so a list needs a common one.
COMMON_KEYWORDS = RESERVED | CONTINUATION_KEYWORDS | {language.this for language in LANGUAGES}
KEYWORDS = grammar_words(named=False) | COMMON_KEYWORDS
# A node type of one word, such as `comment`, is also an ordinary word.
NODE_TYPES = {name for name in grammar_words(named=True) if "_" in name}


def text_of(node):
    value = node.value if isinstance(node, ast.Constant) else None
    return value.decode("latin-1") if isinstance(value, bytes) else value


def words_listed_by(node):
    """The strings of a collection or a `split` call, or the words of a regular expression's `|`."""
    match node:
        case ast.Tuple(items) | ast.List(items) | ast.Set(items) | ast.Dict(items):
            return {text for text in map(text_of, items) if isinstance(text, str)}
        case ast.Call(ast.Attribute(ast.Constant(str(text)), "split")):
            return set(text.split())
        case ast.Constant(str() | bytes()) if "|" in text_of(node):
            without_escapes = re.sub(r"\\.|\[.*?\]|\(\?P<\w+>", " ", text_of(node))
            return set(re.findall(r"[A-Za-z_]\w+", without_escapes))
    return set()


def language_knowledge_in(tree):
    """Each language's name, node type and list of keywords in the code, with its line."""
    docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    for node in ast.walk(tree):
        if node in docstrings and isinstance(node, ast.Constant):
            continue
        words = words_listed_by(node)
        is_mostly_keywords = len(words & KEYWORDS) >= max(2, len(words) / 2)
        found = {text_of(node), *words} & (LANGUAGE_NAMES | NODE_TYPES)
        if found or (is_mostly_keywords and words & COMMON_KEYWORDS):
            yield node.lineno, sorted(found or words & KEYWORDS)


@pytest.mark.slow
def test_only_the_languages_package_spells_a_language_or_its_keywords():
    allowed = ("index/repofill_index/languages/", *NOT_ABOUT_LANGUAGES)
    assert [
        f"{path}:{line}: {words}"
        for path, tree in TREES.items()
        if not path.startswith(allowed)
        for line, words in language_knowledge_in(tree)
    ] == []


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ('language.name == "python"', "python"),
        ('path.endswith(".rs")', ".rs"),
        ('node.type == "jsx_attribute"', "jsx_attribute"),
        ('word in ("self", "this")', "self this"),
        ('{"def": 1, "func": 2}', "def func"),
        ('frozenset("elif else".split())', "elif else"),
        (r're.compile(rb"\b(?:import|using)\b")', "import using"),
        ('re.compile(f"(?:const|let) {name}")', "const let"),
        ('re.search("kotlin|java", name)', "java kotlin"),
        ('"""Reads `import|from` in python."""  # ("self", "this")', ""),
        ('fail("Wait for the index, or else try again.")', ""),
    ],
)
def test_language_knowledge_is_found_in_code_and_not_in_prose(code, expected):
    found = {word for _, words in language_knowledge_in(ast.parse(code)) for word in words}
    assert found == set(expected.split())
