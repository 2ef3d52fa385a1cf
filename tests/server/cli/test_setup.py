"""The setups that no test in tests/editors runs."""

import json

from click.testing import CliRunner

from repofill.cli.setup import setup
from repofill_index.api.languages import editor_id_of


def printed(editor):
    return json.loads(CliRunner().invoke(setup, [editor, "--json"]).stdout)


def test_jetbrains_gets_a_template_that_is_marked_untested():
    result = printed("jetbrains")
    assert result["advice"].startswith("Untested.")
    template = json.loads(result["configuration"])
    assert template["programArgs"] == {"default": "repofill serve"}
    languages = {
        pattern: mapping["languageId"]
        for mapping in template["fileTypeMappings"]
        for pattern in mapping["fileType"]["patterns"]
    }
    for pattern in ("*.py", "*.java", "*.ts", "*.tsx", "*.go", "*.rs", "*.cs", "*.cpp"):
        assert languages[pattern] == editor_id_of(f"file{pattern[1:]}")


def test_eglot_still_has_its_setup():
    assert "(call-interactively #'eglot)" in printed("eglot")["configuration"]
