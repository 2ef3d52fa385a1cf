"""Finding out whether a text reaches a remote engine."""

from pathlib import Path

from tests.support.servers import TYPED
from tests.support.vllm import received

CANARY = "hushhush"
# Close enough to what is typed to be chosen as a snippet, were it allowed.
BAIT = f"relay = connect_relay(RELAY_HOST, RELAY_PORT, {CANARY}=1)\n"


def write(root, files):
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(content if isinstance(content, bytes) else content.encode())


def sent_for(remote, editor, file, text, offset=None, language="python"):
    """All that the engine gets for a request by hand, by default at the text's end."""
    # This ends the work ahead in the last file.
    editor.notify("workspace/didChangeConfiguration", {"settings": {}})
    editor.status()
    remote.requests.clear()
    uri = editor.open(file, text, language)
    editor.suggest(uri, len(text) if offset is None else offset, manual=True)
    return received(remote)


def reaches(remote, editor, file, text=None, language="python"):
    """By default the text has a canary of its own, which no other file's snippet can bring."""
    canary = CANARY if text else f"{CANARY}_{len(editor.texts)}_{len(str(file))}_"
    return canary in sent_for(
        remote, editor, file, text or f"{canary} = 1\n{TYPED}", None, language
    )


def file_status(editor, file):
    uri = file.as_uri() if isinstance(file, Path) else file
    return editor.call("repofill/fileStatus", {"textDocument": {"uri": uri}})
