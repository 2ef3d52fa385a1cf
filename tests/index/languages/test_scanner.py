import pytest
from hypothesis import given
from hypothesis import strategies as st

from repofill_index.languages.registry import detect_language, parsed_language
from repofill_index.languages.scanner import Scanner, literals
from repofill_index.languages.syntax import SyntaxSnapshot
from tests.support.projects import SAMPLES


@pytest.mark.parametrize("path", SAMPLES)
def test_a_whole_file_closes_all_that_it_opens(path):
    scanner = Scanner(detect_language(path))
    marks = list(scanner.scan(SAMPLES[path]))
    assert any(mark.kind == "close" for mark in marks)
    assert [frame.opener for frame in scanner.stack if not frame.region.is_optional] == []
    abandoned = [mark.frame for mark in marks if mark.kind == "abandon"]
    assert [frame.opener for frame in abandoned if not frame.region.is_optional] == []


def parsed_literals(node):
    kinds = ("string", "comment", "char_literal", "character_literal", "rune_literal", "regex")
    if node.is_named and node.type != "system_lib_string" and any(k in node.type for k in kinds):
        return [node.start_byte + len(node.text.rstrip())]
    return [end for child in node.children for end in parsed_literals(child)]


@pytest.mark.parametrize(
    "path", [p for p in SAMPLES if (each := parsed_language(p)) and not each.script]
)
def test_strings_and_comments_end_where_the_grammar_says(path):
    language, text = detect_language(path), SAMPLES[path]
    root = language.parse(text.encode()).root_node
    assert not root.has_error
    assert [span.end for span in literals(language, text)] == parsed_literals(root) != []


def opened(syntax, line_start):
    return [(frame.opener, frame.start) for frame in syntax.open_at(line_start)]


@given(st.sampled_from(sorted(SAMPLES)), st.data())
def test_a_text_reads_the_same_after_edits_as_afresh(path, data):
    syntax = SyntaxSnapshot(path, SAMPLES[path] * 12)
    for _ in range(3):
        text = syntax.text
        syntax.open_at(text.rfind("\n") + 1)
        start = data.draw(st.integers(0, len(text)))
        typed = data.draw(st.sampled_from(['"""', "`", "/*", "*/", "\n", "<!--", "[[", ""]))
        text = text[:start] + typed + text[start + data.draw(st.integers(0, 9)) :]
        syntax = SyntaxSnapshot(path, text, syntax)
        line_start = text.rfind("\n", 0, data.draw(st.integers(0, len(text)))) + 1
        assert opened(syntax, line_start) == opened(SyntaxSnapshot(path, text), line_start)
