import os

from repofill_index.files.discovery import walk
from repofill_index.files.policy import Policy, Use


def link_env(root, folder, target):
    (root / target).touch()
    (root / folder).mkdir()
    (root / folder / ".env").symlink_to(root / target)


def test_a_target_stays_secret_until_its_last_link_goes(tmp_path):
    link_env(tmp_path, "api", "shared.conf")
    link_env(tmp_path, "web", "shared.conf")
    policy = Policy(tmp_path)
    walk(policy)
    (tmp_path / "web/.env").unlink()
    assert policy.reason_against(Use.SEND, "shared.conf").reason == "secret"
    (tmp_path / "api/.env").unlink()
    assert policy.reason_against(Use.SEND, "shared.conf") is None


def test_a_link_that_is_noted_while_another_is_followed_is_kept(tmp_path, monkeypatch):
    link_env(tmp_path, "api", "api.conf")
    link_env(tmp_path, "web", "web.conf")
    policy, realpath = Policy(tmp_path), os.path.realpath

    def let_another_thread_in(path):
        monkeypatch.setattr(os.path, "realpath", realpath)
        policy.note_link("web/.env")
        return realpath(path)

    monkeypatch.setattr(os.path, "realpath", let_another_thread_in)
    policy.note_link("api/.env")
    refusals = [policy.reason_against(Use.SEND, name) for name in ("api.conf", "web.conf")]
    assert [refusal and refusal.reason for refusal in refusals] == ["secret", "secret"]
