"""Files that must not reach a remote engine, neither as snippets nor while they are open."""

from pathlib import Path

import pytest

from repofill.settings import user_file
from tests.support.history import git
from tests.support.processes import repofill
from tests.support.sending import BAIT, CANARY, write
from tests.support.servers import EXAMPLE, TYPED, answers, start, visit
from tests.support.vllm import received


def is_sent(editor, remote, root, path, language="python"):
    """Either in the prompt of another file, or in its own."""
    remote.requests.clear()
    answers(editor, root / "main.py", manual=True)
    as_snippet = CANARY in received(remote)
    remote.requests.clear()
    text = (root / path).read_text() + TYPED
    editor.suggest(editor.open(root / path, text, language), len(text), manual=True)
    as_itself = CANARY in received(remote)
    editor.close((root / path).as_uri())
    assert as_snippet == as_itself, f"as a snippet: {as_snippet}"
    return as_snippet


@pytest.fixture
def shop(shop):
    git(shop, "init", "-q")
    return shop


@pytest.mark.slow
def test_what_git_ignores_is_not_sent_and_what_it_does_not_is(shop, tmp_path, remote):
    git(shop, "commit", "--allow-empty", "-m", "Start")
    root = tmp_path / "worktree"
    git(shop, "worktree", "add", "-q", root)
    git(root, "config", "core.ignoreCase", "true")
    write(user_file().parent.parent, {"git/ignore": "global.py\n"})
    write(shop, {".git/info/exclude": "mine.py\n"})
    patterns = "private/\nvendor/\n.cache/\n*.gen.py\n秘密/\n".encode()
    odd = "# 表示\n".encode("shift_jis") + "more/\r\n".encode("utf-16-le")
    write(root, {".gitignore": patterns + odd, "go.mod": "", "kept.gen.py": "", "inner/a.py": ""})
    git(root, "add", "--force", "kept.gen.py")
    git(root / "inner", "init", "-q")
    ignored = ["global.py", "mine.py", "Private/a.py", "秘密/a.py", "vendor/a.py", ".cache/a.py"]
    write(root, dict.fromkeys([*ignored, "other.gen.py"], BAIT))
    with start(root, remote.url) as editor:
        assert not any(is_sent(editor, remote, root, path) for path in [*ignored, "other.gen.py"])
        assert "is not sent to the model's server, because git" in editor.messages()[0]
    for path in ("kept.gen.py", "inner/own.gen.py"):
        write(root, {path: BAIT})
        with start(root, remote.url) as editor:
            assert is_sent(editor, remote, root, path)
        (root / path).unlink()


def test_an_ignored_folder_that_is_opened_by_itself_stays_on_this_machine(shop, remote):
    write(shop, {".gitignore": "private/", "private/a.py": BAIT})
    with start(shop / "private", remote.url) as editor:
        assert not is_sent(editor, remote, shop / "private", "a.py")
        assert answers(editor, shop / "private/b.py", BAIT[:-6]) == [BAIT[-6:-1]]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("folder", "settings"),
    [
        ("", "exclude = ['app/private/']"),
        ("app", "exclude = ['./private/']"),
        ("app", "exclude = 'private/'"),
        ("app/private", "enabled = false"),
        ("app/private", "[enabled]\npython = false"),
    ],
)
def test_a_settings_file_holds_below_it_from_the_moment_it_is_there(shop, remote, folder, settings):
    root, file = shop / "app", shop / folder / ".repofill.toml"
    write(root, {"private/a.py": BAIT})
    with start(root, remote.url) as editor:
        assert is_sent(editor, remote, root, "private/a.py")
        file.write_text(settings)
        assert not is_sent(editor, remote, root, "private/a.py")
        file.unlink()
        editor.wait_until(lambda _: CANARY in visit(editor, root / "b.py", TYPED))


def test_snippets_in_use_are_dropped_when_their_file_is_excluded(shop, remote):
    write(shop, {"app/private/a.py": BAIT})
    with start(shop / "app", remote.url) as editor:
        answers(editor, shop / "app/main.py")
        assert CANARY in received(remote)
        # Ends the work ahead, which began under the old rules.
        editor.notify("workspace/didChangeConfiguration", {"settings": {}})
        editor.status()
        write(shop, {".repofill.toml": "exclude = ['private/']"})
        remote.requests.clear()
        uri = (shop / "app/main.py").as_uri()
        editor.replace(uri, len(TYPED), len(TYPED), "x")
        editor.suggest(uri, len(TYPED) + 1)
        assert "connect_relay" in received(remote) and CANARY not in received(remote)
        assert editor.call("repofill/search", {"query": CANARY}) == []


@pytest.mark.slow
@pytest.mark.parametrize("rule", ["exclude = ['private/']", "enabled = false", ""])
def test_a_file_from_outside_goes_by_its_own_repository(shop, tmp_path, remote, rule):
    write(tmp_path, {"other/.repofill.toml": rule, "other/private/a.py": BAIT})
    with start(shop, remote.url) as editor:
        shown = answers(editor, tmp_path / "other/private/a.py", f"{EXAMPLE}x = 1\n{TYPED}")
        assert shown == ([] if rule else ["ries=3)"])
        assert "relay" not in received(remote)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("exclude = ['private/']\nmax_tokens = \n", "line 2"),
        ("[enabled]\nmarkdown = false\nexclude = ['private/']\n", "`exclude` is inside `enabled`"),
        ("exlude = ['private/']", "Did you mean `exclude`?"),
        ("exclude = ['private/', 3]", "list of gitignore patterns"),
        ("exclude = ['priv[ate/']", "is not a gitignore pattern"),
        ("enabled = 'never'", "`enabled` should be"),
        ("exclude = ['privé/']".encode("latin-1"), "Save the file as UTF-8"),
    ],
)
def test_files_are_withheld_until_their_settings_can_be_read(shop, remote, settings, cause):
    write(shop, {"app/.repofill.toml": settings, "app/private/a.py": BAIT})
    with start(shop, remote.url) as editor:
        assert not is_sent(editor, remote, shop, "app/private/a.py")
        [message] = editor.messages()
        assert cause in message and "or sent until this is fixed" in message
        assert cause in editor.status()["index"]["detail"]
        write(shop, {"app/.repofill.toml": ""})
        editor.wait_until(lambda status: "withheld" not in status["index"]["skipped"])
        editor.wait_until(lambda status: status["index"]["files"] == 4)
        assert is_sent(editor, remote, shop, "app/private/a.py")


def test_everything_is_withheld_while_the_user_s_own_file_is_broken(shop, remote):
    write(shop, {"a.py": BAIT})
    with start(shop, remote.url) as editor:
        write(user_file().parent, {user_file().name: "exclude = ['a.py'"})
        assert not is_sent(editor, remote, shop, "a.py")
        assert "relay" not in received(remote)


def test_the_server_and_the_commands_refuse_an_excluded_link(shop, remote):
    write(shop, {".repofill.toml": "exclude = ['alias.py', 'aliases/']", "src/a.py": BAIT + TYPED})
    (shop / "alias.py").symlink_to("src/a.py")
    (shop / "aliases").symlink_to("src")
    with start(shop, remote.url) as editor:
        for path in ("alias.py", "aliases/a.py"):
            assert answers(editor, shop / path, BAIT + TYPED) == []
            done = repofill("complete", f"{path}:2", "--model", remote.url, cwd=shop)
            assert done.returncode == 1 and "`exclude`" in done.stderr
    assert CANARY not in received(remote)


def test_the_editor_s_switch_leaves_a_file_s_in_place(shop, remote):
    write(shop, {".repofill.toml": "[enabled]\nruby = false", "a.rb": BAIT, "a.go": BAIT})
    with start(shop, remote.url, {"enabled": {"go": False}}) as editor:
        assert not is_sent(editor, remote, shop, "a.rb", "ruby")
        assert not is_sent(editor, remote, shop, "a.go", "go")


@pytest.mark.parametrize("link", [".env", "services/api/.env"])
def test_the_target_of_a_secret_s_link_is_not_read(shop, remote, link):
    write(shop, {"config/production.conf": BAIT, "services/api/a.py": ""})
    (shop / link).symlink_to(shop / "config/production.conf")
    with start(shop, remote.url) as editor:
        assert not is_sent(editor, remote, shop, "config/production.conf")


def test_data_and_stored_credentials_are_neither_read_nor_sent(shop, remote):
    rows = f"INSERT INTO relays VALUES (1, '{BAIT.strip()}');\n" * 30
    files = {
        "customers.csv": BAIT,
        "dump.sql": rows,
        "inbox/1": f"From: a@example.org\nTo: b@example.org\n\n{BAIT}",
        "fish_history": BAIT,
    }
    secrets = ["passwords.txt", "cookies.txt", "secrets/db_password", "terraform.tfstate.1.backup"]
    write(shop, files | dict.fromkeys(secrets, BAIT))
    with start(shop, remote.url) as editor:
        assert not any(is_sent(editor, remote, shop, path) for path in [*files, *secrets])
    report = repofill("index", cwd=shop).stdout
    assert "Skipped 4 as data" in report and "Skipped 4 as secret" in report


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("locales/en/credentials.json", BAIT),
        ("generate.py", f'print("""\n# Code generated by us. DO NOT EDIT.\n""")\n{BAIT}'),
    ],
)
def test_what_only_sounds_like_a_secret_or_like_output_is_used(shop, remote, path, text):
    write(shop, {path: text})
    with start(shop, remote.url) as editor:
        assert is_sent(editor, remote, shop, path)


def test_an_excluded_package_gives_no_definitions(shop, remote):
    package = Path(".venv/lib/python3.11/site-packages")
    write(shop, {".venv/pyvenv.cfg": "", package / "ours.py": f"def {CANARY}(): pass\n"})
    for exclude in ([], ["ours.py"]):
        remote.requests.clear()
        with start(shop, remote.url, {"exclude": exclude}) as editor:
            answers(editor, shop / "a.py", f"import ours\n{EXAMPLE}ours.")
        assert (CANARY in received(remote)) == (not exclude)
