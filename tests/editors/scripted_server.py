"""A language server that says what a test tells it to, for what no real model says on demand.

`python scripted_server.py SCRIPT.json` reads the script at each message. Its "answers" map the
line before the cursor to a text and the number of characters that it replaces after the cursor,
and then any other candidates.
Its "searches" map a query to results, or to an error's message; any other query is answered when
a later message finds it in the script.
Its "edits" are a file's name, an old text and a new one. The first whose old text is in that file,
which is beside the one asked about, is the next edit. With "searching", one may yet be found.
Every message received is added to SCRIPT.log.
"""

import json
import re
import sys
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

READY = {
    "enabled": True,
    "index": {"state": "ready", "files": 5, "skipped": {}, "detail": ""},
    "model": {"state": "ready", "name": "scripted.gguf", "detail": "", "slow": False},
    "last": None,
}
EDIT_ACCEPTED = "repofill.nextEditAccepted"
EDIT_DISMISSED = "repofill.nextEditDismissed"
_ACCEPTED = "repofill.accepted"
_FULL_SYNC = 1
_REQUEST_FAILED = -32803
_CAPABILITIES = {
    "textDocumentSync": _FULL_SYNC,
    "inlineCompletionProvider": {},
    "executeCommandProvider": {"commands": [_ACCEPTED, EDIT_ACCEPTED, EDIT_DISMISSED]},
    "workspace": {"workspaceFolders": {"supported": True, "changeNotifications": True}},
}


def found(name, path, line=1):
    return {"path": path, "name": name, "start_line": line, "end_line": line + 1, "score": 0.5}


def main(script_file):
    texts, versions, searches = {}, {}, {}
    while (message := _receive()) and message.get("method") != "exit":
        with script_file.with_suffix(".log").open("a") as log:
            print(json.dumps(message), file=log)
        script = json.loads(script_file.read_text())
        params, result = message.get("params"), None
        if message.get("method") == "repofill/search":
            searches[message["id"]] = params["query"]
        for number, query in list(searches.items()):
            if query in script["searches"]:
                _answer_search(number, script["searches"][searches.pop(number)])
        match message.get("method"):
            case "initialize":
                result = {"capabilities": _CAPABILITIES}
            case "repofill/status":
                result = script["status"]
            case "repofill/fileStatus":
                result = {"enabled": True, "reason": None, "source": None}
            case "textDocument/didOpen":
                texts[params["textDocument"]["uri"]] = params["textDocument"]["text"]
                versions[params["textDocument"]["uri"]] = params["textDocument"]["version"]
            case "textDocument/didChange":
                texts[params["textDocument"]["uri"]] = params["contentChanges"][-1]["text"]
                versions[params["textDocument"]["uri"]] = params["textDocument"]["version"]
            case "textDocument/didClose":
                versions.pop(params["textDocument"]["uri"], None)
            case "repofill/nextEdit":
                edits = _edits(script["edits"], params["textDocument"], texts, versions)
                result = {"edits": list(edits)[:1]}
                result["searching"] = script["searching"] and not result["edits"]
            case "textDocument/inlineCompletion":
                text = texts[params["textDocument"]["uri"]]
                result = {"items": _items(script["answers"], text, params["position"])}
            case "repofill/search":
                continue
        if "id" in message:
            _send({"id": message["id"], "result": result})
        if message.get("method", "").startswith(("initialized", "textDocument/did")):
            _send({"method": "repofill/status", "params": script["status"]})


def _items(answers, document, position):
    line = re.split("\r?\n", document)[position["line"]]
    head = line.encode("utf-16-le")[: 2 * position["character"]].decode("utf-16-le")
    if head not in answers:
        return []
    text, replaced, *others = answers[head]
    end = position | {"character": position["character"] + replaced}
    return [
        {
            "insertText": each.replace("\n", "\r\n") if "\r\n" in document else each,
            "range": {"start": position, "end": end},
            "command": {"title": "", "command": _ACCEPTED},
        }
        for each in [text, *others]
    ]


def _edits(scripted, asked, texts, versions):
    if asked["version"] != versions[asked["uri"]]:
        return
    for name, old, new in scripted:
        uri = f"{asked['uri'].rpartition('/')[0]}/{name}"
        file = Path(url2pathname(urlparse(uri).path))
        before, is_there, _ = (texts[uri] if uri in versions else file.read_text()).partition(old)
        if is_there:
            replaced = {"start": _end_of(before), "end": _end_of(before + old)}
            yield {
                "text": new,
                "range": replaced,
                "parts": [{"range": replaced, "newText": new}],
                "reason": None,
                "remaining": None,
                "searching": False,
                "textDocument": {"uri": uri, "version": versions.get(uri)},
                "command": {"title": "", "command": EDIT_ACCEPTED, "arguments": [old]},
            }


def _end_of(text):
    *others, last = text.split("\n")
    return {"line": len(others), "character": len(last.encode("utf-16-le")) // 2}


def _answer_search(number, answer):
    if isinstance(answer, str):
        _send({"id": number, "error": {"code": _REQUEST_FAILED, "message": answer}})
    else:
        _send({"id": number, "result": answer})


def _receive():
    headers = b"".join(iter(lambda: sys.stdin.buffer.readline().strip(), b""))
    length = re.search(rb"Content-Length: (\d+)", headers)
    return json.loads(sys.stdin.buffer.read(int(length[1]))) if length else None


def _send(message):
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    sys.stdout.buffer.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
