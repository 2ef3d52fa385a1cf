"""The folders and files that an editor has open, each with the settings that apply to it."""

import os
from collections.abc import Callable, Hashable, Mapping
from pathlib import Path
from typing import Any

from repofill.context.gathering import Place
from repofill.settings import Settings, load_settings
from repofill.suggest.document import Document, Project
from repofill_index.repository import Repository
from repofill_index.workspace.ignore import covers
from repofill_index.workspace.rules import is_secret


class Workspace:
    """Each folder has an index of its own, and so has each file outside them all."""

    def __init__(
        self,
        on_problem: Callable[[str], None],
        start_indexing: Callable[[Repository], None],
        on_discard: Callable[[], None],
    ) -> None:
        self.settings = Settings()
        """Those that hold outside any folder."""
        self.projects: dict[Path, Project] = {}
        self.documents: dict[Hashable, Document] = {}
        self._references: dict[tuple[Path, tuple[str, ...]], Repository] = {}
        """By folder and `exclude` patterns."""
        self._files: dict[Hashable, Path] = {}
        self._on_problem = on_problem
        self._start_indexing = start_indexing
        self._on_discard = on_discard
        self._given: Mapping[str, Any] = {}

    def configure(self, given: Mapping[str, Any] | None = None) -> None:
        """Reads all the settings again. `given` replaces the editor's own."""
        self._given = self._given if given is None else given
        self.settings = self._load(None)
        self._load_references()
        for root, project in list(self.projects.items()):
            settings = self._load(root)
            if settings.exclude == project.settings.exclude:
                project.settings = settings
                project.history.embedding_model = settings.embedding_model
                project.repository.refer_to(list(self._references.values()))
            else:
                self._discard(self.projects.pop(root))
                self.add_folder(root)
        self._assign_documents()

    def add_folder(self, folder: Path) -> None:
        root = _real(folder)
        if root in self.projects:
            return
        settings = self._load(root)
        project = self.projects[root] = Project(Repository(root, settings.exclude), settings)
        project.repository.refer_to(list(self._references.values()))
        # Open files first, so that indexing starts with them.
        self._assign_documents()
        self._start_indexing(project.repository)

    def remove_folder(self, folder: Path) -> None:
        if project := self.projects.pop(_real(folder), None):
            self._discard(project)
            self._assign_documents()

    def open(self, key: Hashable, file: Path, language: str, text: str) -> Document:
        """`file` is relative for a text that is not on this disk, such as a past version."""
        self.close(key)
        self._files[key] = file
        project, path = self._project_of(file)
        document = self.documents[key] = Document(project, path, language, text)
        document.secret = any(is_secret(name.as_posix()) for name in _names_of(file))
        document.excluded = self._is_excluded(file)
        if not (document.secret or document.excluded):
            project.repository.set_buffer(path, text)
            project.visit(Place(path, 1))
        return document

    def change(self, key: Hashable, text: str) -> Document:
        document = self.documents[key]
        document.text = text
        if not (document.secret or document.excluded):
            document.project.repository.set_buffer(document.path, text)
        return document

    def close(self, key: Hashable) -> None:
        self._files.pop(key, None)
        document = self.documents.pop(key, None)
        if document is None:
            return
        if document.project.repository.root is None:
            self._discard(document.project)
        else:
            document.project.repository.drop_buffer(document.path)

    def is_enabled_anywhere(self) -> bool:
        projects = [*self.projects.values(), *(each.project for each in self.documents.values())]
        in_force = [project.settings for project in projects] or [self.settings]
        return any(settings.enabled_anywhere for settings in in_force)

    def shut_down(self) -> None:
        for project in self.projects.values():
            project.close()
        for reference in self._references.values():
            reference.close()

    def repositories(self) -> list[Repository]:
        """Those of the folders and the references."""
        return [*(each.repository for each in self.projects.values()), *self._references.values()]

    def _discard(self, folder: Project | Repository) -> None:
        folder.close()
        self._on_discard()

    def _load_references(self) -> None:
        wanted = [(root, self._load(root).exclude) for root in self.settings.reference_folders()]
        for key in self._references.keys() - wanted:
            self._discard(self._references.pop(key))
        for key in wanted:
            if key not in self._references:
                self._references[key] = Repository(*key)
                self._start_indexing(self._references[key])

    def _assign_documents(self) -> None:
        for key, document in list(self.documents.items()):
            file = self._files[key]
            root = self._root_of(file)
            if root is None:
                stays = document.project.repository.root is None
                stays = stays and self.settings.exclude == document.project.settings.exclude
            else:
                stays = self.projects[root] is document.project
            if not stays or document.excluded != self._is_excluded(file):
                self.open(key, file, document.language, document.text)
            elif root is None:
                document.project.settings = self.settings

    def _project_of(self, file: Path) -> tuple[Project, str]:
        if root := self._root_of(file):
            return self.projects[root], _real(file).relative_to(root).as_posix()
        return Project(Repository(None, self.settings.exclude), self.settings), file.name

    def _root_of(self, file: Path) -> Path | None:
        """Of nested folders, the innermost."""
        parents = _real(file).parents if file.is_absolute() else ()
        return next((root for root in parents if root in self.projects), None)

    def _is_excluded(self, file: Path) -> bool:
        """By any of its names, in any folder that holds it. Outside them, by its whole path."""
        for name in _names_of(file):
            roots = [root for root in name.parents if root in self.projects]
            if any(covers(self.projects[root].settings.exclude, root, name) for root in roots):
                return True
        is_lone = self._root_of(file) is None
        whole = _names_of(file)[-1]
        return is_lone and covers(self.settings.exclude, Path(whole.anchor), whole)

    def _load(self, root: Path | None) -> Settings:
        loaded = load_settings(root, self._given, "The editor's settings")
        for problem in loaded.problems:
            self._on_problem(problem)
        return loaded.settings


def _real(path: Path) -> Path:
    """`Path.resolve` fails on a loop of links."""
    return Path(os.path.realpath(path))


def _names_of(file: Path) -> list[Path]:
    """As the editor has it, with only its folder's links followed, and with all of them."""
    spelled = Path("/", file)
    return [spelled, _real(spelled.parent) / spelled.name, _real(spelled)]
