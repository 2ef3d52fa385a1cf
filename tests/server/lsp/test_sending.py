"""A remote engine gets only a project's own files and untitled buffers, and only if all agree."""

import json
import sys

import pytest

from repofill.settings import user_file
from tests.support.history import commit, commit_missing_await, git
from tests.support.processes import repofill
from tests.support.sending import BAIT, CANARY, file_status, reaches, write
from tests.support.servers import EXAMPLE, TYPED, Editor, answers, start
from tests.support.vllm import received


@pytest.fixture
def home(tmp_path, monkeypatch):
    folder = tmp_path / "users" / "ada"
    write(folder, {"diary.txt": BAIT, ".config/rclone/rclone.conf": BAIT, "logins.json": "{}"})
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    return folder


def test_a_file_outside_the_folders_is_completed_from_its_own_text(shop, tmp_path, remote):
    file = tmp_path / "pass.Xk3" / "Xk3-bank.py"
    with start(shop, remote.url, inline=False) as editor:
        for _ in range(2):
            assert answers(editor, file, f"{CANARY}\n{EXAMPLE}x = 1\n{TYPED}") == ["ries=3)"]
        assert CANARY not in received(remote)
        status = file_status(editor, file)
        assert status["enabled"] and "outside the folders" in status["withheld"]
        [message] = editor.messages()
        assert "Xk3-bank.py is not sent" in message
        assert reaches(remote, editor, shop / "a.py")
        assert file_status(editor, shop / "a.py")["withheld"] is None


def test_nothing_is_said_to_be_withheld_without_a_remote_model(shop, tmp_path):
    with start(shop) as editor:
        assert file_status(editor, editor.open(tmp_path / "a.py", TYPED))["withheld"] is None


def test_only_own_files_and_untitled_buffers_are_sent(shop, tmp_path, remote):
    commit(shop, {"a.py": ""})
    write(tmp_path, {"away/a.py": ""})
    (shop / "out.py").symlink_to(tmp_path / "away/a.py")
    (shop / "out").symlink_to(tmp_path / "away")
    (tmp_path / "in.py").symlink_to(shop / "a.py")
    cell = "vscode-notebook-cell:{}/a.ipynb#W0s{}".format
    sent = [
        *(shop / "new.py", tmp_path / "in.py", "untitled:Untitled-1", "file://"),
        *(cell(shop, "ZmlsZQ%3D%3D"), cell(shop, "dnNjb2RlLXJlbW90ZQ%3D%3D")),
        "vscode-notebook-cell:Untitled-1.ipynb?jupyter-notebook#X10sdW50aXRsZWQ%3D",
    ]
    withheld = [
        *(shop / "out.py", shop / "out/new.py", shop / "../away/a.py", shop / ".git/config"),
        *(f"git:{shop}/a.py?ref=HEAD", f"scp://host/{shop}/a.py", "output:log", "file:a.py"),
        *(cell(tmp_path, "ZmlsZQ%3D%3D"), cell(shop, "Z2l0"), tmp_path / "COMMIT_EDITMSG"),
    ]
    with start(shop, remote.url) as editor:
        assert [each for each in sent + withheld if reaches(remote, editor, each)] == sent
        assert [
            each for each in sent + withheld if file_status(editor, each)["withheld"]
        ] == withheld


def test_a_notebook_s_past_version_is_not_sent_with_today_s(shop, remote):
    with start(shop, remote.url) as editor:
        editor.open(f"vscode-notebook-cell:{shop}/a.ipynb#W0sZ2l0", BAIT)
        assert not reaches(remote, editor, f"vscode-notebook-cell:{shop}/a.ipynb#W0sZmlsZQ", TYPED)
        assert "relay" in received(remote)


def test_a_file_is_sent_only_while_its_folder_is_open(shop, remote):
    folders = [{"uri": shop.as_uri(), "name": "shop"}]
    with Editor([], {"model": remote.url}) as editor:
        editor.settle()
        assert reaches(remote, editor, "untitled:1")
        assert not reaches(remote, editor, shop / "a.py")
        for added, removed in [(folders, []), ([], folders)]:
            event = {"added": added, "removed": removed}
            editor.notify("workspace/didChangeWorkspaceFolders", {"event": event})
            assert (file_status(editor, shop / "a.py")["withheld"] is None) == bool(added)
            assert reaches(remote, editor, shop / "a.py") == bool(added)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["home", "dotfiles", "link", "above", "temporary"])
def test_a_home_or_a_temporary_folder_is_no_project(home, tmp_path, remote, monkeypatch, kind):
    root = home.parent if kind == "above" else home
    if kind == "dotfiles":
        commit(home, {})
    elif kind == "link":
        (root := tmp_path / "link").symlink_to(home)
    elif kind == "temporary":
        monkeypatch.setenv("HOME", str(tmp_path / "elsewhere"))
        monkeypatch.setenv("TMPDIR", str(home))
    with start(root, remote.url) as editor:
        status = editor.status()
        assert (status["index"]["files"], status["history"]["state"]) == (0, "off")
        assert "not a project" in status["index"]["detail"]
        for path in ("diary.txt", ".git/COMMIT_EDITMSG"):
            assert not reaches(remote, editor, home / path)
            assert "not a project" in file_status(editor, home / path)["withheld"]
        assert answers(editor, home / "a.py", f"{EXAMPLE}x = 1\n{TYPED}") == ["ries=3)"]
        assert editor.call("repofill/search", {"query": "connect relay"}) == []


def test_a_folder_inside_the_home_folder_is_a_project(home, remote):
    commit(home, {})
    write(home, {"code/a.py": ""})
    with start(home / "code", remote.url) as editor:
        assert reaches(remote, editor, home / "code/a.py")
    done = repofill("index", "--json", cwd=home / "code")
    assert json.loads(done.stdout)["files"] == 1


def test_a_repository_in_the_open_home_folder_is_found_by_its_files(home, remote):
    commit(home / "code/shop", {"lib/mail.py": EXAMPLE})
    with start(home, remote.url) as editor:
        editor.open(home / "code/shop/lib/a.py", "")
        assert editor.settle()["index"]["files"] == 2
        answers(editor, home / "code/shop/lib/a.py", manual=True)
        assert "lib/mail.py" in received(remote) and CANARY not in received(remote)
        event = {"added": [], "removed": [{"uri": home.as_uri(), "name": ""}]}
        editor.notify("workspace/didChangeWorkspaceFolders", {"event": event})
        assert editor.status()["index"]["files"] == 0
        assert not reaches(remote, editor, home / "code/shop/lib/a.py")


def test_the_home_folder_is_no_reference(shop, home, remote):
    with start(shop, remote.url, {"reference_roots": ["~"]}) as editor:
        answers(editor, shop / "a.py", manual=True)
        assert "relay" in received(remote) and CANARY not in received(remote)
        [message] = editor.messages()
        assert "is the home folder" in message


def test_commands_go_by_the_same_rule(shop, home, remote):
    write(shop, {"a.py": BAIT + TYPED})
    write(home, {"a.py": BAIT + TYPED})
    for name, file, cwd, is_sent in [
        ("complete", home / "a.py", home, False),
        ("context", home / "a.py", shop, False),
        ("complete", shop / "a.py", shop, True),
    ]:
        remote.requests.clear()
        done = repofill(name, f"{file}:2", "--model", remote.url, cwd=cwd)
        assert done.returncode == 0, done.stderr
        assert (CANARY in received(remote)) == is_sent
        assert done.stderr.count("is not sent to the model's server") == (not is_sent)
    report = json.loads(repofill("index", "--json", cwd=home).stdout)
    assert report["files"] == 0 and "is the home folder" in report["detail"]


def test_the_fix_command_says_why_it_does_not_ask_the_model(tmp_path, remote):
    commit_missing_await(tmp_path)
    git(tmp_path, "config", "core.excludesFile", ".git/ignored")
    unlike = "async def total(api, number):\n    order = api.fetch_record(number).copy\n"
    write(tmp_path, {".git/ignored": "local.py", "local.py": unlike})
    done = repofill("fix", "local.py:2", "--model", remote.url, cwd=tmp_path)
    assert "local.py is not sent" in done.stderr and "fetch_record" not in received(remote)


@pytest.mark.slow
@pytest.mark.parametrize("editors", [True, {"*": True, "markdown": False}, {"python": True}])
@pytest.mark.parametrize("source", ["repository", "user", "variable", "flag"])
def test_off_wins_from_any_source(shop, tmp_path, remote, source, editors):
    options = {}
    if source == "variable":
        options["environment"] = {"REPOFILL_ENABLED": "false"}
    elif source == "flag":
        with_flag = "import sys; sys.argv += ['--enabled', 'false']; import repofill.__main__"
        options["program"] = [sys.executable, "-P", "-c", with_flag]
    else:
        file = user_file() if source == "user" else shop / ".repofill.toml"
        write(file.parent, {file.name: "enabled = false"})
    with start(shop, remote.url, {"enabled": editors}, **options) as editor:
        assert not reaches(remote, editor, shop / "a.py")
        status = file_status(editor, shop / "a.py")
        assert status["source"]["kind"] == source.replace("flag", "editor")


def test_one_source_can_switch_on_a_single_language(shop, remote):
    write(shop, {".repofill.toml": "enabled = {'*' = false, python = true}"})
    with start(shop, remote.url, {"enabled": True}) as editor:
        assert reaches(remote, editor, shop / "a.py")
        assert not reaches(remote, editor, shop / "a.go", language="go")


@pytest.mark.parametrize("source", ["repository", "editor"])
def test_both_patterns_of_one_string_are_excluded(shop, remote, source):
    write(shop, {"private/a.py": BAIT, "b/a.py": BAIT})
    if source == "repository":
        write(shop, {".repofill.toml": 'exclude = "private/, b/"'})
    settings = {"exclude": "private/, b/"} if source == "editor" else {}
    with start(shop, remote.url, settings) as editor:
        assert not any(reaches(remote, editor, shop / each / "a.py") for each in ("private", "b"))
        assert not reaches(remote, editor, shop / "main.py", TYPED)
        assert "relay" in received(remote)
