"""Cases of next edits, each a project in one string, and a user who takes every offer.

`⟨old|new⟩` is an edit that the user makes, in the order of the text. `«old|new»` is one that has
to be offered. `⟦name⟧` is a place that the user has to be taken to.
"""

import asyncio
import os
import re
from contextlib import closing

from repofill.next_edit.predictor import EditPredictor, Moment
from repofill.workspace.cursor import Cursor
from repofill.workspace.workspace import Workspace
from repofill_index.languages.registry import editor_id_of
from tests.support.projects import split_files

BY_THE_USER = re.compile("⟨([^|⟩]*)\\|([^⟩]*)⟩")
OFFERED = re.compile("«([^|»]*)\\|([^»]*)»")
JUMP = re.compile("⟦([^⟧]*)⟧")


def at_first(text):
    return JUMP.sub(r"\1", OFFERED.sub(r"\1", BY_THE_USER.sub(r"\1", text)))


def check(root, project, *, by_keys):
    """With `by_keys`, the user is also asked for an offer after every key."""
    marked = split_files(project)
    user = User(root, {path: at_first(text) for path, text in marked.items()})
    with closing(user.project):
        for path, text in marked.items():
            for edit in BY_THE_USER.finditer(text):
                start = len(at_first(BY_THE_USER.sub(r"\2", text[: edit.start()])))
                user.type(path, start, start + len(edit[1]), edit[2], by_keys)
        jumps = user.take_every_offer()
    finished = {p: OFFERED.sub(r"\2", BY_THE_USER.sub(r"\2", text)) for p, text in marked.items()}
    assert user.texts == {path: JUMP.sub(r"\1", text) for path, text in finished.items()}
    assert sorted(jumps) == sorted(
        (path, text.count("\n", 0, jump.start()), jump[1])
        for path, text in finished.items()
        for jump in JUMP.finditer(text)
    )


class User:
    def __init__(self, root, texts):
        self.root, self.texts, self.cursor = root, texts, None
        for path, text in texts.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text, "utf-8")
            os.utime(root / path, (0, 0))
        self.workspace = Workspace("the test", print)
        self.project = self.workspace.add_folder(root)
        self.project.repository.scan()
        self.predictor = EditPredictor(self.project.index)

    def type(self, path, start, end, new, by_keys):
        text = self.texts[path]
        for size in range(0 if by_keys else len(new), len(new) + 1):
            self.put(path, text[:start] + new[:size] + text[end:], start + size)
            if by_keys:
                self.offer()

    def put(self, path, text, offset):
        if path not in self.workspace.documents:
            self.workspace.open(path, self.root / path, editor_id_of(path), self.texts[path])
        self.texts[path], self.cursor = text, Cursor(path, text, offset)
        self.workspace.change(path, text)

    def offer(self):
        moment = asyncio.run(Moment.at(self.workspace.document(self.cursor.path), self.cursor))
        found = self.predictor.predict(moment, jumps=True)
        return found and found.offer

    def take_every_offer(self):
        jumps = []
        for _ in range(40):
            if (offer := self.offer()) is None:
                return jumps
            text = self.texts[offer.path]
            new = text if offer.reason else offer.edit.applied_to(text)
            self.put(offer.path, new, offer.edit.spliced_into(text)[0])
            if offer.reason:
                jumps.append((offer.path, offer.edit.start, text[slice(*offer.name)]))
                self.predictor.note_skipped(offer)
        raise AssertionError("The offers never end")
