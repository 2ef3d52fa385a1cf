import pytest

from repofill.model.source import without_secrets
from repofill.settings import Settings, SettingSources, load_settings, user_file
from repofill_index.files.policy import Policy, Use


def load(root, *, user="", repository="", given=None):
    user_file().parent.mkdir(parents=True, exist_ok=True)
    user_file().write_text(user)
    (root / ".repofill.toml").write_text(repository)
    return load_settings(root, given or {}, "The editor")


def test_later_places_win(tmp_path, monkeypatch):
    monkeypatch.setenv("REPOFILL_MIN_CONFIDENCE", "0.3")
    monkeypatch.setenv("REPOFILL_CONTEXT_TOKENS", "30")
    loaded = load(
        tmp_path,
        user="model = 'none'\nmax_tokens = 1",
        repository="max_tokens = 2\nmin_confidence = 0.2",
        given={"context_tokens": 40},
    )
    found = loaded.settings
    assert (found.model, found.max_tokens, found.min_confidence) == ("none", 2, 0.3)
    assert (found.context_tokens, loaded.origins["context_tokens"]) == (40, "The editor")


def test_excludes_add_up(tmp_path, monkeypatch):
    monkeypatch.setenv("REPOFILL_EXCLUDE", "c, d")
    loaded = load(tmp_path, user="exclude = ['a']", repository="exclude = ['b']")
    assert sorted(loaded.settings.exclude) == ["a", "b", "c", "d"]


@pytest.mark.parametrize(
    ("pattern", "excluded", "kept"),
    [
        ("private/, b/", ["private/a.py", "b/a.py"], ["a.py"]),
        ("private/;b/", ["private/a.py", "b/a.py"], ["a.py"]),
        ("private/ *.rb", ["private/a.py", "a.rb"], ["a.py"]),
        ("# ours, theirs\nprivate/\n'b/'\n", ["private/a.py", "b/a.py"], ["theirs"]),
        ("*.rb, !keep.rb", ["a.rb"], ["keep.rb"]),
        ("a,b.py", ["a,b.py"], ["c.py"]),
        (r"a\,b.py", ["a,b.py"], ["b.py"]),
        ("[a,b].py", ["a.py", "b.py"], ["c.py"]),
        ("My Notes/", ["My Notes/a.py"], ["Notes/a.py"]),
        ("{{name}}/", ["{{name}}/a.py"], ["a.py"]),
    ],
)
@pytest.mark.parametrize("spell", [str, lambda pattern: [pattern]])
def test_one_string_may_list_several_patterns(tmp_path, spell, pattern, excluded, kept):
    policy = Policy(tmp_path, SettingSources({"exclude": spell(pattern)}, "").user_rules())
    assert [path for path in excluded + kept if policy.reason_against(Use.INDEX, path)] == excluded


@pytest.mark.parametrize("pattern", ["*.{csv,rb}", "['a/', 'b/']", "a/, ../b/"])
def test_a_list_that_would_exclude_too_little_withholds(tmp_path, pattern):
    policy = Policy(tmp_path, SettingSources({"exclude": pattern}, "").user_rules())
    assert policy.reason_against(Use.INDEX, "c.py").reason == "withheld"


def test_a_repository_can_only_narrow(tmp_path):
    loaded = load(
        tmp_path,
        user="enabled = {markdown = false}\nexclude = ['private/']",
        repository="model = 'a.gguf'\nenabled = {markdown = true, go = false}\n"
        "exclude = ['!private/']",
    )
    found = loaded.settings
    assert found.model == "auto"
    policy = Policy(tmp_path, SettingSources({}, "the editor").user_rules())
    assert policy.reason_against(Use.INDEX, "private/a.py").reason == "excluded"
    assert [found.enabled_for(name) for name in ("markdown", "go", "c")] == [False, False, True]
    assert "`model`" in loaded.problems[0]


@pytest.mark.parametrize(
    ("text", "names"),
    [("modle = 'x'", "Did you mean `model`?"), ("threads = -1", "`threads`"), ("= =", "line 1")],
)
def test_a_mistake_is_named_and_the_rest_holds(tmp_path, text, names):
    loaded = load(tmp_path, user=text, given={"max_tokens": 7})
    [problem] = loaded.problems
    assert names in problem
    assert loaded.settings.max_tokens == 7


@pytest.mark.parametrize(
    ("user", "repository", "given", "on"),
    [
        ("enabled.c = false", "", {"go": False}, "rust"),
        ("", "enabled.c = false", {"*": True, "go": False}, "rust"),
        ("", "enabled = false", {"go": False}, ""),
        ("enabled = false", "enabled = true", {"go": True}, ""),
        ("enabled.c = false", "enabled.go = false", True, "rust"),
        ("", "enabled = false", {"*": True, "markdown": False}, ""),
        ("enabled = {'*' = false, go = true}", "", True, "go"),
        ("enabled = true", "enabled = true", {"*": False, "go": True}, "go"),
        ("enabled.c = true", "enabled = false", None, ""),
        ("enabled.c = true", "", False, ""),
    ],
)
def test_a_language_is_on_only_if_no_source_says_off(tmp_path, user, repository, given, on):
    found = load(tmp_path, user=user, repository=repository, given={"enabled": given}).settings
    assert [name for name in ("c", "go", "rust") if found.enabled_for(name)] == on.split()


def test_a_relative_model_lies_beside_the_users_file(tmp_path):
    assert load(tmp_path, user="model = 'a.gguf'").settings.model == str(
        user_file().with_name("a.gguf")
    )


@pytest.mark.parametrize(
    "url", ["http://me:k3y@host", "http://host/?k3y", "http://host/?a@k3y", "http://me:a?k3y@host"]
)
def test_a_url_is_shown_without_its_key_wherever_that_stands(url):
    assert "k3y" not in without_secrets(url)


def test_a_language_is_off_under_another_editors_name_for_it():
    settings = Settings(enabled={"sh": False, "cs": False, "no such": False})
    languages = ("sh", "shellscript", "csharp", "python", "")
    assert [settings.enabled_for(each) for each in languages] == [False, False, False, True, True]
