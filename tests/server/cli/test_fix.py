import json
import subprocess
import sys

import pytest

from tests.support.history import FIXED_ORDERS, ORDERS, USERS, commit, commit_missing_await, git
from tests.support.processes import repofill
from tests.support.vllm import MockVllm

DIFF = """\
--- a/orders.py
+++ b/orders.py
@@ -1,3 +1,3 @@
 async def total(client, number):
-    order = client.fetch_record(number)
+    order = await client.fetch_record(number)
     return order.total
"""


def fix(root, *options):
    return repofill("fix", "orders.py:2", "--model", "none", *options, cwd=root)


def as_on_windows(text):
    return text.replace("\n", "\r\n", 2).encode("utf-16")


def test_a_patch_is_printed_and_written_only_when_that_is_asked_for(tmp_path):
    name = commit_missing_await(tmp_path)
    file = tmp_path / "orders.py"
    file.write_bytes(as_on_windows(ORDERS))
    [patch] = json.loads(fix(tmp_path, "--json").stdout)
    assert patch == {"diff": DIFF, "commit": name, "score": patch["score"]}
    assert file.read_bytes() == as_on_windows(ORDERS)

    done = fix(tmp_path, "--apply")
    assert f"{name[:7]} Await the record" in done.stdout and DIFF in done.stdout
    assert file.read_bytes() == as_on_windows(FIXED_ORDERS)

    done = fix(tmp_path, "--apply", "--json")
    assert (done.returncode, json.loads(done.stdout)) == (0, [])
    assert file.read_bytes() == as_on_windows(FIXED_ORDERS)


@pytest.mark.slow
def test_a_change_that_is_not_committed_yet_teaches_too(tmp_path):
    commit(tmp_path, {"users.py": USERS.format(""), "orders.py": ORDERS})
    assert json.loads(fix(tmp_path, "--json").stdout) == []
    (tmp_path / "users.py").write_text(USERS.format("await "), newline="\r\n")
    [patch] = json.loads(fix(tmp_path, "--json").stdout)
    assert (patch["diff"], patch["commit"]) == (DIFF, None)
    assert "# As in your uncommitted change (score" in fix(tmp_path).stdout
    (tmp_path / ".repofill.toml").write_text('exclude = ["users.py"]')
    assert json.loads(fix(tmp_path, "--json").stdout) == []


def test_a_comment_on_the_line_neither_hides_a_fix_nor_goes_with_it(tmp_path):
    commit_missing_await(tmp_path)
    file, text = tmp_path / "orders.py", ORDERS.replace("(number)", "(number)  # noqa")
    file.write_text(text)
    fix(tmp_path, "--apply")
    assert file.read_text() == text.replace("= client", "= await client")


@pytest.mark.slow
@pytest.mark.parametrize("added", ["await ", ""])
def test_the_model_s_patch_keeps_the_comment_and_does_more_than_drop_it(tmp_path, added):
    commit_missing_await(tmp_path)
    # No past edit fits this line, so the model is asked.
    line = "order = {}api.fetch_record(number).copy"
    text = f"async def total(api, number):\n    {line}  # keep me\n"
    file = tmp_path / "orders.py"
    file.write_text(text.format(""))
    with MockVllm() as remote:
        remote.believes = {f"<|fim_middle|>{line.format(added)}\n": 1}
        repofill("fix", "orders.py:2", "--model", remote.url, "--apply", cwd=tmp_path)
        assert remote.bodies("/v1/completions")
    assert file.read_text() == text.format(added)


@pytest.mark.slow
@pytest.mark.parametrize(("mark", "end"), [("", "\r\n"), ("\ufeff", "\n"), ("\ufeff", "\r\n")])
def test_git_applies_the_printed_diff_to_the_file_as_it_is_saved(tmp_path, mark, end):
    def saved(text):
        return f"{mark}{text}\f\n# café".replace("\n", end).encode()

    commit_missing_await(tmp_path)
    file, patch = tmp_path / "orders.py", tmp_path / "fix.patch"
    file.write_bytes(saved(ORDERS))
    command = [sys.executable, "-P", "-m", "repofill", "fix", "orders.py:2", "--model", "none"]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout
    for diff in (json.loads(fix(tmp_path, "--json").stdout)[0]["diff"].encode(), printed):
        file.write_bytes(saved(ORDERS))
        patch.write_bytes(diff)
        git(tmp_path, "apply", patch)
        assert file.read_bytes() == saved(FIXED_ORDERS)


def test_a_confident_patch_does_not_wait_for_the_model(tmp_path):
    commit_missing_await(tmp_path)
    (tmp_path / "broken.gguf").write_text("Loading this would be reported.")
    done = repofill("fix", "orders.py:2", "--model", "broken.gguf", cwd=tmp_path)
    assert DIFF in done.stdout and not done.stderr


def test_a_folder_without_git_is_no_fault(tmp_path):
    (tmp_path / "orders.py").write_text(ORDERS)
    done = fix(tmp_path)
    assert (done.returncode, done.stdout) == (0, "")
    assert "not in a git repository" in done.stderr
