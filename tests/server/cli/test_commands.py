import json
import shutil
from pathlib import Path

import pytest

from tests.support.processes import repofill
from tests.support.systems import WINDOWS, not_on_windows

PLACE = "shop/checkout.py:9"
CALL = "(subtotal, address.country_code)"


@pytest.fixture
def shop(tmp_path):
    return shutil.copytree(Path(__file__).parents[3] / "examples/shop", tmp_path / "shop")


def result_of(*arguments, cwd):
    done = repofill(*arguments, "--json", cwd=cwd)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_complete_with_the_model(shop, test_model):
    # The default budget follows the machine's speed, and the answer with it.
    result = result_of("complete", PLACE, "--model", test_model, "--context-tokens", 512, cwd=shop)
    assert (result["text"], result["source"]) == (CALL, "model")
    assert 0 < result["confidence"] < 1


def test_complete_without_a_model_says_so(shop):
    done = repofill("complete", PLACE, "--model", "none", cwd=shop)
    assert done.stdout == CALL + "\n"
    assert "repository alone" in done.stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_files_as_windows_saves_them_give_the_same_result(shop, encoding):
    for file in shop.rglob("*.py"):
        file.write_text(file.read_text() + "# café\n", encoding=encoding, newline="\r\n")
    assert result_of("complete", PLACE, "--model", "none", cwd=shop)["text"] == CALL


def test_any_character_reaches_a_pipe(shop):
    (shop / "shop/invoice.py").write_text("shipping = quote_shipping(1)  # Łódź 店\n", "utf-8")
    assert "# Łódź 店" in repofill("context", PLACE, "--model", "none", cwd=shop).stdout
    assert "店.py" in repofill("complete", "店.py:1", cwd=shop).stderr


def test_the_root_is_the_enclosing_repository(shop):
    (shop / ".git").mkdir()
    result = result_of("context", "checkout.py:9", "--model", "none", cwd=shop / "shop")
    assert "shop/invoice.py" in [snippet["path"] for snippet in result["snippets"]]


def test_context_keeps_to_the_budget_in_the_models_tokens(shop, test_model):
    result = result_of("context", PLACE, "--model", test_model, "--context-tokens", 90, cwd=shop)
    assert 45 < sum(snippet["tokens"] for snippet in result["snippets"]) <= 90
    assert all(snippet["text"] in result["prompt"] for snippet in result["snippets"])
    assert result["prompt"].endswith("shipping = quote_shipping")


def test_control_codes_in_a_file_do_not_reach_the_terminal(shop):
    (shop / "shop/invoice.py").write_text("shipping = quote_shipping(1)  # \x1b]0;hi\x07\n")
    output = repofill("context", PLACE, "--model", "none", cwd=shop).stdout
    assert r"\x1b]0;hi\x07" in output


def test_index_says_what_was_skipped_and_why(shop):
    (shop / ".env").write_text("KEY=1")
    result = result_of("index", "--exclude", "cart.py", cwd=shop)
    assert result["skipped_paths"] == {".env": "secret", "shop/cart.py": "excluded"}
    assert "Skipped 1 as secret: .env" in repofill("index", shop).stdout


@pytest.mark.parametrize(
    ("arguments", "names"),
    [
        (["missing.py:1"], "missing.py"),
        (["a" * 300 + ":1", "--root", "."], "cannot read" if WINDOWS else "too long"),
        (["shop:1"], "not a regular file"),
        (["shop/cart.py"], "FILE:LINE"),
        (["shop/cart.py:0"], "no line 0"),
        (["shop/cart.py:1:99"], "no column 99"),
        ([PLACE, "--root", "nowhere"], "nowhere"),
        ([PLACE, "--max-tokens", "many"], "max_tokens"),
        ([PLACE, "--model", "missing.gguf"], "missing.gguf"),
        ([PLACE, "--model", "shop/cart.py"], "not a model"),
        ([PLACE, "--model", "hf:nonsense"], "OWNER/REPO"),
        ([PLACE, "--exclude", "checkout.py"], "exclude"),
    ],
)
def test_a_mistake_gets_one_line(shop, arguments, names):
    done = repofill("complete", *arguments, cwd=shop)
    assert (done.returncode != 0, done.stdout) == (True, "")
    [line] = done.stderr.splitlines()
    assert names in line


def test_a_truncated_model_gets_one_line(shop, test_model):
    with test_model.open("rb") as model:
        (shop / "cut.gguf").write_bytes(model.read(5_000_000))
    done = repofill("complete", PLACE, "--model", "cut.gguf", cwd=shop)
    [line] = done.stderr.splitlines()
    assert (done.returncode, "Download it again" in line) == (1, True)


def test_graph_shows_a_symbols_edges_with_their_sites(shop):
    output = repofill("graph", "Cart.subtotal_in_cents", cwd=shop).stdout
    assert "amount_due calls Cart.subtotal_in_cents  shop/checkout.py:8" in output
    result = result_of("graph", cwd=shop)
    names = [node["name"] for node in result["nodes"]]
    edges = {(names[e["source"]], e["kind"], names[e["target"]]) for e in result["edges"]}
    assert ("invoice_lines", "calls", "quote_shipping") in edges
    assert repofill("graph", "Missing", cwd=shop).returncode == 1
    assert "not both" in repofill("graph", "--dot", "--json", cwd=shop).stderr


@not_on_windows("No file name there has a quote.")
def test_a_files_name_stays_text_in_a_graph_export(shop):
    (shop / 'a"];\\N.py').write_text("def f(): ...\n")
    assert (
        r'[label="a\"];\\N.py", shape=folder];' in repofill("graph", "f", "--dot", cwd=shop).stdout
    )
