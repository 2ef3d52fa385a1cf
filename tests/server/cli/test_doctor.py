import json
from itertools import product

import pytest

from repofill.cli.doctor import check_watches
from repofill.model.self_test import AT_END, IN_MIDDLE
from repofill.settings import Settings
from tests.models.tiny import tiny_model
from tests.support.processes import repofill
from tests.support.vllm import MockVllm


def examine(folder, *flags):
    """The values and the problems, by name."""
    done = repofill("doctor", "--json", *flags, cwd=folder)
    checks = json.loads(done.stdout)
    problems = {check["name"]: check["problem"] for check in checks if check["problem"]}
    assert done.returncode == bool(problems)
    # These depend on the machine.
    for name in ("speed", "CPU features"):
        problems.pop(name, None)
    return {check["name"]: check["value"] for check in checks}, problems


def test_a_sound_installation(tmp_path, test_model, monkeypatch):
    (tmp_path / ".repofill.toml").write_text("max_tokens = 40")
    monkeypatch.setenv("REPOFILL_MODEL", str(test_model))
    values, problems = examine(tmp_path, "--context-tokens", "300")
    assert problems == {}
    assert values["setting max_tokens"] == f"40 ({tmp_path / '.repofill.toml'})"
    assert values["setting model"].endswith("(REPOFILL_MODEL)")
    assert values["setting enabled"] == "true (default)"
    assert values["format"].startswith("left-to-right")
    assert values["budget"].startswith("300 tokens of snippets")
    assert values["completions"] == "4 of 4 right"
    assert values["completions with text below"].startswith("not tried")
    assert "anchored completions" not in values


def test_a_model_that_writes_noise_is_called_wrong(tmp_path):
    values, problems = examine(tmp_path, "--model", tiny_model(tmp_path, "gemma3"))
    assert values["completions"].startswith("0 of 4 right; it wrote")
    assert problems["completions"].startswith("The model is wrong")


def test_infill_tokens_that_a_model_never_learned_make_its_format_wrong(tmp_path, test_model):
    content = test_model.read_bytes()
    for old, new in [
        (b"<empty_output>", b"<|fim_prefix|>"),
        (b"<jupyter_text>", b"<|fim_suffix|>"),
        (b"<jupyter_code>", b"<|fim_middle|>"),
    ]:
        content = content.replace(old, new, 1)
    model = tmp_path / "renamed.gguf"
    model.write_bytes(content)
    values, problems = examine(tmp_path, "--model", model)
    model.unlink()
    assert values["format"].startswith("infill")
    assert problems["completions with text below"].startswith("The format is wrong")


PLAIN = "<|fim_prefix|>{top}{head}<|fim_suffix|>{below}<|fim_middle|>{answer}"
ANCHORED = "<|fim_prefix|>{top}<|fim_suffix|>{below}<|fim_middle|>{head}{answer}"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("learned", "right", "verdicts"),
    [
        ([PLAIN, ANCHORED], "44", set()),
        ([PLAIN], "40", {"The anchor is wrong for this model"}),
        (["<|fim_suffix|>{below}<|fim_prefix|>{top}{head}!{answer}"], "00", {"The model is wrong"}),
        (["# example.py\n{top}{head}{answer}"], "00", {"The format is wrong"}),
    ],
)
def test_a_server_passes_only_if_it_knows_the_prompts_that_it_is_sent(
    tmp_path, learned, right, verdicts
):
    with MockVllm() as server:
        for case, template in product(AT_END + IN_MIDDLE, learned):
            top, newline, head = case.above.rpartition("\n")
            parts = {"top": top + newline, "head": head, "below": case.below}
            server.believes[template.format(**parts, answer=case.answer)] = 1
        values, problems = examine(tmp_path, "--model", server.url)
    assert {problem.partition(":")[0] for problem in problems.values()} == verdicts
    names = ("completions with text below", "anchored completions with text below")
    assert "".join(values[name][0] for name in names) == right


def test_a_missing_model_is_not_downloaded(tmp_path, hub, monkeypatch):
    for name, value in hub.environment.items():
        monkeypatch.setenv(name, value)
    _, problems = examine(tmp_path)
    assert "repofill model download`" in problems["model"]
    assert hub.paths == []


@pytest.mark.parametrize(("name", "said"), [("bad.gguf", "again"), ("gone.gguf", "no model file")])
def test_each_problem_has_its_remedy(tmp_path, name, said):
    (tmp_path / "bad.gguf").write_text("not a model")
    (tmp_path / ".repofill.toml").write_text("max_token = 40")
    _, problems = examine(tmp_path, "--model", name)
    assert said in problems["model"]
    assert "Did you mean `max_tokens`?" in problems["bad setting"]


def test_a_server_is_checked_without_showing_its_password(tmp_path):
    with MockVllm() as server:
        url = server.url.replace("//", "//me:hunter2@")
        done = repofill("doctor", "--model", url, cwd=tmp_path)
    assert f"qwen format, on vLLM at {server.url}" in done.stdout
    assert "hunter2" not in done.stdout + done.stderr


def test_folders_are_counted_against_the_watch_limit(tmp_path):
    for folder in ("src/a", "src/b", "node_modules/c"):
        (tmp_path / folder).mkdir(parents=True)
    roomy = check_watches(tmp_path, Settings(), limit=100)
    assert (roomy.value.split()[0], roomy.problem) == ("4", None)
    assert "max_user_watches" in check_watches(tmp_path, Settings(), limit=3).problem
