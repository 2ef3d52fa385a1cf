"""The folders and files that are open, each with the settings that apply to it."""

import math
import time
from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

from repofill.settings import LoadedSettings, Restriction, SettingSources
from repofill.workspace.cursor import Visit
from repofill.workspace.document import Document, Project
from repofill_index.api.files import (
    Policy,
    Refusal,
    SkipReason,
    TextKind,
    UnreadableFile,
    Use,
    UserRules,
    enclosing_repository,
    read_source,
    real_path,
)
from repofill_index.api.languages import NOTEBOOK_SUFFIX, editor_id_of
from repofill_index.api.repository import Repository

# An editor reloads a file within this time of another program writing it.
_RELOAD_SECONDS = 30
# Above this size, a notebook's middle cells are left out. The first cells hold its imports.
_MAX_CELLS_CHARS = 100_000


class Workspace:
    """Each folder has an index. A file outside them all has only its own text for context.

    A folder that can't be a project, such as the home folder, has an empty index. A repository
    inside it becomes a project when one of its files is opened.
    """

    def __init__(
        self,
        given_by: str,
        on_problem: Callable[[str], None],
        start_indexing: Callable[[Repository], None] = lambda repository: None,
        flags: Mapping[str, Any] | None = None,
    ) -> None:
        self._sources = SettingSources({}, given_by, flags)
        self.settings = self._sources.load().settings
        """The settings that hold outside any folder."""
        self.projects: dict[Path, Project] = {}
        self.documents: dict[Hashable, Document] = {}
        self.references: dict[Path, Repository] = {}
        self._found_in: dict[Path, Path] = {}
        """Repositories found inside an open folder that is no project, with that folder."""
        self._on_problem = on_problem
        self._start_indexing = start_indexing

    def configure(self, given: Mapping[str, Any] | None = None) -> None:
        """Reads all the settings again. `given` replaces the editor's own."""
        self._sources = self._sources.reread(given)
        self.settings = self._reported(self._sources.load()).settings
        wanted = self.settings.reference_folders()
        for root in self.references.keys() - wanted:
            self.references.pop(root).close()
        for root in wanted:
            if root not in self.references:
                reference = self.references[root] = Repository(root, self._user_rules())
                self.settings_at(reference.policy)
                self._start_indexing(reference)
        self._apply_settings()

    def refresh(self) -> bool:
        """Makes later decisions reread the disk. Returns whether the user's settings changed."""
        for repository in self._all_repositories():
            repository.policy.refresh()
        if is_outdated := self._sources.is_outdated():
            self.configure()
        return is_outdated

    def add_folder(self, folder: Path) -> Project:
        root = real_path(folder)
        self._found_in.pop(root, None)
        if root not in self.projects:
            project = self.projects[root] = Project(Repository(root), self.settings.embedding_model)
            # The open files are handed over first, so that indexing starts with them.
            self._apply_settings()
            self._start_indexing(project.repository)
            for document in list(self.documents.values()):
                assert document.file is not None
                self._add_repository_of(document.file)
        return self.projects[root]

    def remove_folder(self, folder: Path) -> None:
        root = real_path(folder)
        if root in self.projects:
            for each in (root, *(found for found, at in self._found_in.items() if at == root)):
                self.projects.pop(each).close()
                self._found_in.pop(each, None)
            self._apply_settings()

    def open(
        self, key: Hashable, file: Path, language: str, text: str, kind: TextKind = TextKind.FILE
    ) -> Document:
        """`file` is relative for a text that is not on this disk, such as a past version."""
        self.close(key)
        self._add_repository_of(file)
        project, path = self._project_of(file)
        document = self.documents[key] = Document(
            project, path, language, text, self.settings, file, kind
        )
        project.visit(Visit(path, 1))
        self._load_settings(document)
        self._offer_to_index(document)
        return document

    def document(self, key: Hashable) -> Document:
        """An open document, with its current settings and, in a notebook, the cells above it."""
        document = self.documents[key]
        self._load_settings(document)
        document.cells_above = self._cells_above(document)
        return document

    def order_cells(self, keys: Sequence[Hashable]) -> None:
        """Sets the order of a notebook's cells, which otherwise is the order of their opening."""
        self.documents |= {key: self.documents.pop(key) for key in keys if key in self.documents}

    def change(self, key: Hashable, text: str) -> Document:
        document = self.document(key)
        old, document.text = document.text, text
        if self._offer_to_index(document) and old != text:
            # A text that equals a freshly written file was reloaded, as after a switch of branches,
            # and is no edit. An undo can also restore a saved text, and one key isn't worth a disk
            # read.
            edits = document.project.edits
            is_by_hand = abs(len(old) - len(text)) == 1 or edits.undone_by(document.path, text)
            if not is_by_hand and _is_saved(document, _RELOAD_SECONDS):
                edits.forget(document.path)
            else:
                edits.note(document.path, old, text)
        return document

    def in_folder(self, file: Path | None) -> tuple[Project, str] | None:
        """The open folder that has a file or a folder, and the path in it."""
        return self._project_of(file) if file and self._root_of(file) else None

    def unopened(self, project: Project, path: str) -> Document | None:
        """A file of a folder, as it would be if it were opened now."""
        assert project.repository.root is not None
        file = project.repository.root / path
        try:
            text = read_source(file).text
        except UnreadableFile:
            return None
        document = Document(project, path, editor_id_of(path), text, self.settings, file)
        self._load_settings(document)
        return document

    def close(self, key: Hashable) -> None:
        document = self.documents.pop(key, None)
        if document is None:
            return
        if not document.is_in_a_folder:
            document.project.close()
        else:
            document.project.repository.drop_buffer(document.path)
            edits = document.project.edits
            if any(edit.path == document.path for edit in edits.edits) and not _is_saved(document):
                edits.forget(document.path)

    def settings_at(self, policy: Policy, path: str = "") -> LoadedSettings:
        """The settings for a file, or by default for the policy's root."""
        return self._reported(self._sources.load(policy.configs_for(path)))

    def restriction_behind(self, refusal: Refusal, document: Document) -> Restriction | None:
        """The setting that causes a refusal. None if the cause is the file's name, size or text."""
        policy, opened = document.project.repository.policy, Path(document.location)
        folders = [*self.projects, *([] if document.is_in_a_folder else [Path(opened.anchor)])]
        # A rule holds for a link's own name and for its target's.
        names = (opened, real_path(opened))
        loaded = {name: self.settings_at(policy, name.as_posix()) for name in names}
        found = []
        if refusal.reason is SkipReason.WITHHELD:
            found += [each.withheld_by(refusal.detail) for each in loaded.values()]
        elif refusal.reason is SkipReason.EXCLUDED:
            found += [each.excluded_by(name, folders) for name, each in loaded.items()]
            found += [each.disabled_by(document.language) for each in loaded.values()]
        return next(filter(None, found), None)

    def is_enabled_anywhere(self) -> bool:
        policies = [project.repository.policy for project in self.projects.values()]
        in_force = [self.settings_at(policy).settings for policy in policies]
        in_force += [document.settings for document in self.documents.values()]
        return any(settings.enabled_anywhere for settings in in_force or [self.settings])

    def shut_down(self) -> None:
        for project in self.projects.values():
            project.close()
        for reference in self.references.values():
            reference.close()

    def repositories(self) -> list[Repository]:
        """The indexes of the open folders and of the reference folders."""
        return [*(each.repository for each in self.projects.values()), *self.references.values()]

    def _load_settings(self, document: Document) -> None:
        policy = document.project.repository.policy
        document.settings = self.settings_at(policy, document.location).settings

    def _offer_to_index(self, document: Document) -> bool:
        """Gives the index a buffer's text. If the rules refuse it, drops its edits and is False."""
        repository = document.project.repository
        # The index sees only a link's target, so the link's own name is checked here.
        if repository.policy.reason_against(Use.SUGGEST, document.location):
            repository.drop_buffer(document.path)
            document.project.edits.forget(document.path)
            return False
        repository.set_buffer(document.path, document.text)
        return True

    def _cells_above(self, cell: Document) -> str:
        if cell.file is None or cell.file.parent.suffix != NOTEBOOK_SUFFIX:
            return ""
        above = takewhile(lambda other: other is not cell, self.documents.values())
        texts = [
            f"{other.text.rstrip()}\n\n"
            for other in above
            if other.file and other.file.parent == cell.file.parent
            if other.language == cell.language
            and other.text.strip()
            and not other.disabled_reason()
        ]
        while sum(map(len, texts)) > _MAX_CELLS_CHARS:
            texts.pop(len(texts) // 2)
        return "".join(texts)

    def _all_repositories(self) -> set[Repository]:
        return {*self.repositories(), *(d.project.repository for d in self.documents.values())}

    def _apply_settings(self) -> None:
        rules = self._user_rules()
        for repository in self._all_repositories():
            repository.set_user_rules(rules)
        for project in self.projects.values():
            project.history.embedding_model = self.settings.embedding_model
            project.repository.refer_to(list(self.references.values()))
            self.settings_at(project.repository.policy)
        for key, document in list(self.documents.items()):
            assert document.file is not None
            root = self._root_of(document.file)
            old = document.project if document.is_in_a_folder else None
            new = self.projects[root] if root else None
            if new is old:
                self._load_settings(document)
                self._offer_to_index(document)
            else:
                self.open(key, document.file, document.language, document.text, document.kind)

    def _user_rules(self) -> UserRules:
        return self._sources.user_rules(tuple(self.projects))

    def _project_of(self, file: Path) -> tuple[Project, str]:
        if root := self._root_of(file):
            return self.projects[root], real_path(file).relative_to(root).as_posix()
        repository = Repository(None, self._user_rules())
        return Project(repository, self.settings.embedding_model), file.name

    def _root_of(self, file: Path) -> Path | None:
        folder = self._folder_of(file)
        return self.projects[folder].repository.root if folder else None

    def _folder_of(self, file: Path) -> Path | None:
        """The innermost open folder that holds the file."""
        parents = real_path(file).parents if file.is_absolute() else ()
        return next((folder for folder in parents if folder in self.projects), None)

    def _add_repository_of(self, file: Path) -> None:
        """Adds the file's repository as a project, if it lies in an open folder that is none."""
        folder = self._folder_of(file)
        if folder is None or self.projects[folder].repository.root:
            return
        root = enclosing_repository(real_path(file).parent)
        if root and folder in root.parents:
            self.add_folder(root)
            self._found_in[root] = folder

    def _reported(self, loaded: LoadedSettings) -> LoadedSettings:
        for problem in loaded.problems:
            self._on_problem(problem)
        return loaded


def _is_saved(document: Document, within_seconds: float = math.inf) -> bool:
    if document.file is None or not document.file.is_absolute():
        return False
    try:
        is_new = time.time() - document.file.stat().st_mtime < within_seconds
        return is_new and read_source(document.file).text == document.text
    except (OSError, ValueError, UnreadableFile):
        return False
