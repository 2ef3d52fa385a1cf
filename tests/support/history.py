"""Real git repositories, made one commit at a time."""

import os
import subprocess

from repofill_index.files.policy import Policy, UserRules
from repofill_index.graph.graph import Graph
from repofill_index.history.history import History
from repofill_index.repository import Repository
from tests.support.projects import split_files

# Knows only the file that it is asked about.
NAMES = Graph(Policy(None), lambda path: None).names

USERS = """\
async def greet(api, user_id):
    user = {}api.fetch_record(user_id)
    return user.name
"""
ORDERS = """\
async def total(client, number):
    order = client.fetch_record(number)
    return order.total
"""
FIXED_ORDERS = ORDERS.replace("= client", "= await client")


def git(root, *arguments):
    identity = ["-c", "user.name=Ada", "-c", "user.email=ada@example.org"]
    done = subprocess.run(
        ["git", *identity, "-C", root, *arguments],
        env={**os.environ, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def commit(root, files, message="Change things"):
    """`files` is a project in one string, or by path a text, bytes, or None to delete it."""
    if not (root / ".git").exists():
        root.mkdir(parents=True, exist_ok=True)
        git(root, "init", "-q", "-b", "main")
    for path, content in (split_files(files) if isinstance(files, str) else files).items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            (root / path).unlink()
        else:
            (root / path).write_bytes(content.encode() if isinstance(content, str) else content)
    git(root, "add", "-A", "-f")
    git(root, "commit", "-q", "--allow-empty", "-m", message)
    return git(root, "rev-parse", "HEAD")


def commit_missing_await(root, path="users.py", message="Await the record"):
    """Afterwards line 2 of orders.py has the mistake that the returned commit fixed elsewhere."""
    commit(root, {path: USERS.format(""), "orders.py": ORDERS}, "Start")
    return commit(root, {path: USERS.format("await ")}, message)


def mined(root, exclude=()):
    history = History(Repository(root, UserRules(tuple(exclude))), "auto")
    history.refresh(hurry=True).result()
    return history


def fixes_in(root, exclude=()):
    history = mined(root, exclude)
    assert history.status.state == "ready", history.status.detail
    return list(history.fix_table.fixes) if history.fix_table else []
