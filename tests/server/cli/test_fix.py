import json

from tests.support.history import FIXED_ORDERS, ORDERS, commit_missing_await
from tests.support.processes import repofill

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
