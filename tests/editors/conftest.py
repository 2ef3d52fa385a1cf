import contextlib

import pytest

from tests.editors.machine import Machine
from tests.editors.vscode import running_vscode


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


@pytest.fixture(scope="module")
def open_window():
    """Opens VS Code on a new machine in a folder. A file that needs another setup overrides it."""

    @contextlib.contextmanager
    def open_window(folder):
        with running_vscode(Machine(folder)) as vscode:
            vscode.wait_for_status("no server")
            yield vscode

    return open_window


@pytest.fixture(scope="module")
def current_window(open_window, tmp_path_factory, request):
    """A file's tests share a window, which takes long to open, until one of them fails.

    A failed test may leave a dialog or an editor open, and every later test would time out.
    """
    vscode = failures = None

    def current_window():
        nonlocal vscode, failures
        if failures != request.session.testsfailed:
            stack.close()
            vscode = stack.enter_context(open_window(tmp_path_factory.mktemp("vscode")))
            failures = request.session.testsfailed
        return vscode

    with contextlib.ExitStack() as stack:
        yield current_window


@pytest.fixture
def vscode(current_window, request):
    window = current_window()
    yield window
    window.screenshot(f"end-of-{request.node.name}")
    window.press("Escape", "Escape")
    window.set_user_settings({})
    window.set_workspace_settings({})
    (window.machine.project / ".repofill.toml").unlink(missing_ok=True)
