import json
import os
import subprocess
import sys

import numpy as np
import pytest
from model2vec import StaticModel
from tokenizers import Tokenizer, models, pre_tokenizers

from repofill.search.functions import MAX_QUERY_CHARS
from repofill.settings import user_file
from tests.support.library import LIBRARY
from tests.support.processes import repofill
from tests.support.projects import write_files
from tests.support.systems import not_on_windows

COMMAND = [sys.executable, "-P", "-m", "repofill", "search"]


@pytest.fixture
def root(tmp_path):
    write_files(tmp_path / "app", LIBRARY)
    return tmp_path / "app"


def search(root, *arguments):
    done = repofill("search", *arguments, "--json", cwd=root)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.slow
def test_words_find_the_same_from_the_cache_and_in_files_saved_on_windows(root):
    first = search(root, "delete", "a", "directory", "--limit", 2)
    place = {"path": "disk.py", "name": "purge_tree", "start_line": 5, "end_line": 8}
    assert first[0] == place | {"score": first[0]["score"]}
    assert [hit["score"] for hit in first] == sorted((h["score"] for h in first), reverse=True)
    file = root / "disk.py"
    file.write_text(file.read_text(), encoding="utf-16", newline="\r\n")
    assert search(root, "delete a directory", "--limit", 2) == first


@pytest.mark.slow
@not_on_windows("Windows has no pseudo-terminals of this kind.")
def test_code_from_a_pipe_is_shown_in_colour_and_control_codes_as_text(root):
    (root / "odd.py").write_text("def ring_bell():\n    print('\x1b]0;x\x07 [red]')\n")
    ours, theirs = os.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": ""}
    query = b"def ring_bell():\n"
    command = [*COMMAND, "-", "--limit", "1"]
    subprocess.run(command, cwd=root, input=query, stdout=theirs, env=environment, check=True)
    shown = os.read(ours, 10_000).decode()
    assert "odd.py:1-2  ring_bell" in shown
    assert "mdef\x1b[0m" in shown
    assert "\x07" not in shown and "[red]" in shown


@pytest.mark.parametrize("query", ["", '(("*^~:'])
def test_a_query_without_words_gets_a_plain_answer(root, query):
    done = repofill("search", query, cwd=root)
    assert (done.returncode, done.stdout) == (0, "")
    assert done.stderr == "repofill: The query has no words to look for.\n"


def test_query_syntax_is_only_punctuation(root):
    assert search(root, '-name:"checksum" AND (blob^2 OR [')[0]["name"] == "checksum"


def test_a_mistyped_flag_is_not_searched_for(root):
    done = repofill("search", "checksum", "--jsno", cwd=root)
    assert done.returncode == 2 and "--jsno" in done.stderr


def test_an_empty_repository_says_so(tmp_path):
    done = repofill("search", "anything", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (0, "")
    assert "No function was found" in done.stderr and "has no files" in done.stderr
    (tmp_path / "a.lua").write_text("function anything() end")
    assert "a language that search reads" in repofill("search", "anything", cwd=tmp_path).stderr


def test_a_query_past_the_limit_is_refused(root):
    done = repofill("search", "x" * (MAX_QUERY_CHARS + 1), cwd=root)
    assert done.returncode == 1 and "the limit is 20,000" in done.stderr


def test_the_user_s_own_model_and_references_lie_beside_their_file(root):
    folder = user_file().parent
    write_files(folder / "shared", "--- zoo.py\ndef feed():\n    return zebra\n")
    tokenizer = Tokenizer(models.WordLevel({"[UNK]": 0, "okapi": 1, "zebra": 2}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    StaticModel(np.ones((3, 4), np.float16), tokenizer).save_pretrained(folder / "models/mine")
    user_file().write_text('embedding_model = "models/mine"\nreference_roots = ["shared"]')
    [hit] = search(root, "okapi")
    assert (root / hit["path"]).resolve() == (folder / "shared/zoo.py").resolve()


@pytest.mark.parametrize(
    ("flag", "cause"),
    [("--embedding-model", "no such folder"), ("--reference-roots", "is not a folder")],
)
def test_a_folder_that_is_not_there_is_named(root, flag, cause):
    done = repofill("search", "anything", flag, root / "gone", cwd=root)
    assert done.returncode == 1 and cause in done.stderr and "gone" in done.stderr
    assert done.stderr.count("\n") == 1


@pytest.mark.parametrize("line", ['reference_roots = [".."]', 'embedding_model = "hf:some/model"'])
def test_a_repository_cannot_choose_what_else_is_read(root, line):
    (root / ".repofill.toml").write_text(line)
    assert "a repository can't set" in repofill("search", "anything", cwd=root).stderr
