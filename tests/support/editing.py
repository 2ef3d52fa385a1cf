"""A user who edits a project through a real server, and takes its next edits."""

from contextlib import contextmanager

from repofill.lsp.uris import file_of
from repofill_index.languages.registry import editor_id_of
from tests.support.projects import split_files
from tests.support.servers import Editor


class User:
    def __init__(self, editor, root):
        self.editor, self.root = editor, root
        self.uri, self.offset = "", 0

    def open(self, path):
        file = self.root / path
        if file.as_uri() not in self.editor.texts:
            self.editor.open(file, file.read_bytes().decode(), editor_id_of(file.name))
        self.uri = file.as_uri()
        return self.editor.texts[self.uri]

    def change(self, path, old, new, *, by_keys=False):
        start = self.open(path).index(old)
        self.editor.replace(self.uri, start, start + len(old), "" if by_keys else new)
        for offset, key in enumerate(new * by_keys, start):
            self.editor.replace(self.uri, offset, offset, key)
        self.offset = start + len(new)

    def offer(self, method="repofill/nextEdit"):
        edits = self.editor.call(method, self.editor.place(self.uri, self.offset))["edits"]
        return edits[0] if edits else None

    def accept(self, offer):
        self.open(file_of(offer["textDocument"]["uri"]))
        start, end = (self.editor.offset(self.uri, offer["range"][at]) for at in ("start", "end"))
        self.offset = start
        if offer["textDocument"]["version"] is None:
            return self.accept(self.offer())
        self.editor.replace(self.uri, start, end, offer["text"])
        return self.editor.call("workspace/executeCommand", offer["command"])

    def accept_all(self):
        count = 0
        while offer := self.offer():
            self.accept(offer)
            count += 1
            assert count < 30
        return count

    def files(self, paths):
        uri = self.uri
        found = {path: self.open(path) for path in paths}
        self.uri = uri
        return found


@contextmanager
def editing(root, project, settings=None, newline="\n", **options):
    for path, text in split_files(project).items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text, "utf-8", newline=newline)
    with Editor([root], {"model": "none", **(settings or {})}, **options) as editor:
        editor.settle()
        yield User(editor, root)
