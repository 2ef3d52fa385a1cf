import pytest

from tests.editors.machine import Machine
from tests.editors.vscode import running_vscode


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


@pytest.fixture(scope="module")
def window(tmp_path_factory):
    """One for each file, since it takes far longer to open than they take to run."""
    with running_vscode(Machine(tmp_path_factory.mktemp("vscode"))) as vscode:
        vscode.wait_for_status("no server")
        yield vscode


@pytest.fixture
def vscode(window, request):
    yield window
    window.screenshot(f"end-of-{request.node.name}")
    window.press("Escape", "Escape")
    window.set_user_settings({})
    window.set_workspace_settings({})
    (window.machine.project / ".repofill.toml").unlink(missing_ok=True)
