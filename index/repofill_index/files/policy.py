"""Decides whether a file may be indexed, get suggestions, or be sent to a remote engine."""

import os
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from repofill_index.files import rules
from repofill_index.files.checkout import Checkout, work_tree_of
from repofill_index.files.config import (
    REPOSITORY_FILE,
    ConfigFile,
    as_list,
    exclusions,
    read_config,
)
from repofill_index.files.data import contains_data, has_data_name
from repofill_index.files.folders import (
    FolderEntries,
    PerFolderState,
    folder_of,
    folder_prefix,
    is_link,
    path_aliases,
    real_path,
)
from repofill_index.files.git import enclosing_checkout
from repofill_index.files.ignore import Ignores
from repofill_index.files.patterns import PatternList, last_match
from repofill_index.files.projects import why_no_project
from repofill_index.files.rules import MAX_FILE_BYTES, SkipReason
from repofill_index.files.secret_files import contains_private_key, is_secret
from repofill_index.files.secret_links import SecretLinks


class Use(Enum):
    INDEX = auto()
    SUGGEST = auto()
    """Suggesting from local sources. Checking this never runs git."""
    SEND = auto()
    """Sending to a remote engine. Allowed only for a project's own files and untitled buffers."""


class TextKind(Enum):
    FILE = auto()
    UNTITLED = auto()
    """A new buffer that has never been saved."""
    VIRTUAL = auto()
    """Text that the editor generated or fetched, such as an old revision or a remote file."""


@dataclass(frozen=True, slots=True)
class Refusal:
    reason: SkipReason
    detail: str
    """The reason as a clause for the user, to follow the word "because"."""
    is_expected: bool = False
    """The user configured this or can tell it from the file's name, so no message is needed."""


@dataclass(frozen=True, slots=True)
class UserRules:
    """The user's own settings that restrict files, as opposed to a repository's."""

    exclude: tuple[str, ...] = ()
    problem: str = ""
    """Why the user's `exclude` or `enabled` setting can't be read. Empty if both are valid."""
    disabled_by: Callable[[Sequence[ConfigFile], str], str] | None = None
    """Given a file's settings files and language, names the source that disables it, if any."""
    folders: tuple[Path, ...] = ()
    """All open folders, even those that can't be projects. `exclude` is relative to each."""
    references: tuple[Path, ...] = ()


@dataclass(frozen=True, slots=True)
class _FolderSettings:
    configs: tuple[ConfigFile, ...] = ()
    excludes: tuple[PatternList, ...] = ()
    is_excluded: bool = False


class Policy:
    """The file rules for one folder. Thread-safe. Rules on disk are cached until `refresh`."""

    def __init__(self, root: Path | None, user: UserRules | None = None) -> None:
        """`root` must have its links resolved. None is for files outside every open folder."""
        self.root = root
        self.user = user or UserRules()
        self._prefix = folder_prefix(root) if root else ""
        checkouts: dict[str, Checkout] = {}
        self._ignores = Ignores(root, checkouts, strict=False)
        self._git_ignores = Ignores(root, checkouts, strict=True)
        self._settings = PerFolderState(_FolderSettings(), self._enter_settings)
        self._skipped_folders = PerFolderState[Refusal | None](None, self._enter_skipped)
        self._secret_links = SecretLinks()
        self.projects = self._find_projects()
        """The open folders that can be projects."""

    def reason_against(
        self,
        use: Use,
        path: str,
        *,
        text: str | None = None,
        language: str | None = None,
        is_folder: bool = False,
        kind: TextKind = TextKind.FILE,
    ) -> Refusal | None:
        """Why a file may not be used in this way, or None if it may.

        `path` is absolute or relative to the root, and need not exist. Rules about content and
        language apply only if `text` and `language` are given.
        """
        file = self._absolute(path)
        if use is Use.INDEX:
            if self.root and not self._is_below_root(file):
                return Refusal(SkipReason.UNREADABLE, "it is outside the folder")
            if is_folder:
                return self._against_folder(file + "/")
            return self._against_any_use(file) or self._against_indexing(file, text)
        names = path_aliases(file)
        self._look_for_secret_links(folder_of(names[-1]))
        real = Path(names[-1])
        # A commit message may be stored outside its projects, but their settings still apply.
        owners = self._commit_message_owners(real)
        names += [(folder / real.name).as_posix() for folder in owners]
        refusal = next(filter(None, map(self._against_any_use, names)), None)
        refusal = refusal or self._against_suggesting(names, text, language)
        if refusal or use is Use.SUGGEST:
            return refusal
        return self._against_origin(real, owners, kind) or self._against_sending(names, text)

    def configs_for(self, path: str) -> tuple[ConfigFile, ...]:
        """The `.repofill.toml` files that apply to a file, the outermost first."""
        return self._settings.at(folder_of(self._absolute(path))).configs

    def diff_folders(self, path: str, kind: TextKind) -> tuple[list[Path], list[Path]]:
        """The likely base folders for the paths in a text's diffs, and other possible ones."""
        file = real_path(self._absolute(path))
        if kind is not TextKind.FILE:
            return list(self.projects) or [file.parent], []
        around = [project for project in self.projects if project in file.parents]
        top = self._work_tree_of(file) or enclosing_checkout(file.parent)
        tops = [top] if top and not why_no_project(top) else around
        return tops or [file.parent], [file.parent, *around]

    def set_user_rules(self, user: UserRules) -> None:
        self.user = user
        self.projects = self._find_projects()
        self.refresh()

    def refresh(self) -> None:
        for remembered in (self._ignores, self._git_ignores, self._settings, self._skipped_folders):
            remembered.forget()

    def note_link(self, path: str) -> None:
        """Records a link found by a scan. A link such as `.env` makes its target a secret."""
        self._secret_links.note(self._absolute(path))

    def root_rules(self) -> object:
        """A value that changes whenever a rule for the whole root changes. May run git."""
        ignores = self._ignores.at(self._prefix)
        settings = self._settings.at(self._prefix), self.user.problem
        return (settings, ignores, self._ignores.tracked(ignores.top), self._secret_links.targets())

    def _against_any_use(self, file: str) -> Refusal | None:
        if is_secret(file):
            return Refusal(SkipReason.SECRET, "files like this one hold secrets", is_expected=True)
        if link := self._secret_links.link_to(file):
            return Refusal(SkipReason.SECRET, f"the link {link} leads to it")
        settings = self._settings.at(folder_of(file))
        if _is_excluded(settings, file, is_folder=False):
            return _EXCLUDED
        problems = (self.user.problem, *(config.problem for config in settings.configs))
        if problem := next(filter(None, problems), None):
            return Refusal(SkipReason.WITHHELD, problem)
        return None

    def _against_folder(self, folder: str) -> Refusal | None:
        """Why a folder is skipped. Broken settings don't skip it, so that their fix is seen."""
        is_excluded = self._settings.at(folder).is_excluded
        return _EXCLUDED if is_excluded else self._skipped_folders.at(folder)

    def _against_indexing(self, file: str, text: str | None) -> Refusal | None:
        folder, name = folder_of(file), file.rpartition("/")[2]
        if self.root:
            if refusal := self._skipped_folders.at(folder) or _if_ignored(self._ignores, file):
                return refusal
            if reason := _reason_from_entry(file):
                return _skipped(reason)
        reason = rules.reason_from_file_name(name)
        if text is not None:
            reason = reason or rules.reason_from_text(text, name)
        if reason in (None, SkipReason.MINIFIED) and _is_data(name, text):
            reason = SkipReason.DATA
        return _skipped(reason) if reason else None

    def _against_suggesting(
        self, names: Sequence[str], text: str | None, language: str | None
    ) -> Refusal | None:
        if language is not None and (disabled_by := self.user.disabled_by):
            for name in names:
                if origin := disabled_by(self.configs_for(name), language):
                    detail = f"the `enabled` setting is off ({origin})"
                    return Refusal(SkipReason.EXCLUDED, detail, is_expected=True)
        if text is not None and len(text) > MAX_FILE_BYTES:
            return Refusal(SkipReason.TOO_LARGE, f"it has more than {MAX_FILE_BYTES:,} characters")
        if text is not None and contains_private_key(text):
            return Refusal(SkipReason.SECRET, "it holds a private key")
        return None

    def _against_origin(self, file: Path, owners: list[Path], kind: TextKind) -> Refusal | None:
        """Allows sending only untitled buffers, project files and their commit messages.

        `file` has its links resolved. `owners` are the folders of a commit message, if it is one.
        """
        if kind is TextKind.UNTITLED:
            return None
        if kind is TextKind.VIRTUAL:
            return Refusal(SkipReason.WITHHELD, "it is neither a file on this disk nor untitled")
        if any(owner.is_relative_to(project) for owner in owners for project in self.projects):
            return None
        if inside := [file.relative_to(p) for p in self.projects if p in file.parents]:
            is_internal = any(rules.is_in_version_control_folder(p.as_posix()) for p in inside)
            if is_internal and not rules.is_commit_message_name(file.name):
                detail = "it belongs to version control, and is not one of the project's files"
                return Refusal(SkipReason.VERSION_CONTROL, detail)
            return None
        if around := next((each for each in file.parents if each in self.user.folders), None):
            return Refusal(SkipReason.WITHHELD, f"{why_no_project(around)}, not a project")
        return Refusal(SkipReason.WITHHELD, "it is outside the folders that are open as projects")

    def _commit_message_owners(self, file: Path) -> list[Path]:
        """If `file` is a commit message: its work tree, and the open projects inside that."""
        top = self._work_tree_of(file) if rules.is_commit_message_name(file.name) else None
        if top is None or why_no_project(top):
            return []
        return [top, *(project for project in self.projects if top in project.parents)]

    def _work_tree_of(self, file: Path) -> Path | None:
        """The work tree of a file in a git directory, which may be far from that work tree."""
        known = list(filter(None, map(enclosing_checkout, self.projects)))
        return next(filter(None, (work_tree_of(each, known) for each in file.parents[:2])), None)

    def _find_projects(self) -> tuple[Path, ...]:
        folders = dict.fromkeys(filter(None, (self.root, *self.user.folders)))
        return tuple(folder for folder in map(real_path, folders) if not why_no_project(folder))

    def _against_sending(self, names: Sequence[str], text: str | None) -> Refusal | None:
        """Refuses to send ignored files and data files to a remote engine."""
        ignores = self._git_ignores
        if self.root in self.user.references and ignores.at(self._prefix).is_ignored:
            # The user chose this ignored folder as a reference root, e.g. `node_modules/express`.
            ignores = self._ignores
        for name in names:
            if refusal := _if_ignored(ignores, name):
                return refusal
            base = name.rpartition("/")[2]
            # A commit message includes diffs of other files, which `DiffFilter` checks one by one.
            if not rules.is_commit_message_name(base) and _is_data(base, text):
                return Refusal(SkipReason.DATA, "it holds data, not code")
        return None

    def _enter_settings(self, above: _FolderSettings, folder: str) -> _FolderSettings:
        configs, excludes = above.configs, above.excludes
        is_excluded = _is_excluded(above, folder[:-1], is_folder=True)
        place = Path(folder)
        # With no root, `exclude` patterns are matched from the root of the file system.
        is_start = place == self.root if self.root else place == place.parent
        if self.user.exclude and (is_start or place in self.user.folders):
            excludes += (exclusions(self.user.exclude, folder),)
        if config := read_config(place / REPOSITORY_FILE):
            patterns = [] if config.problem else as_list(config.values.get("exclude"))
            configs += (config,)
            excludes += (exclusions(tuple(patterns), folder),)
        return _FolderSettings(configs, excludes, is_excluded)

    def _enter_skipped(self, above: Refusal | None, folder: str) -> Refusal | None:
        """Why a folder is skipped, given its parent's result. The root is never skipped."""
        if above or folder == self._prefix or not folder.startswith(self._prefix):
            return above
        parent, name = folder_of(folder[:-1]), Path(folder).name
        reason = (
            rules.reason_from_folder_name(name, FolderEntries(parent))
            or _reason_from_entry(folder[:-1])
            or (SkipReason.IGNORED if self._ignores.at(folder).is_ignored else None)
            or rules.reason_from_folder_entries(FolderEntries(folder))
        )
        return _skipped(reason) if reason else None

    def _look_for_secret_links(self, folder: str) -> None:
        """Finds secret links in a folder and its parents, which a scan may not have reached."""
        self._secret_links.look_in(folder)
        tops = tuple(map(folder_prefix, self.projects))
        while folder[:-1].startswith(tops):
            folder = folder_of(folder[:-1])
            self._secret_links.look_in(folder)

    def _is_below_root(self, path: str) -> bool:
        names = path[len(self._prefix) :].split("/")
        is_inside = bool(self._prefix) and path.startswith(self._prefix)
        return is_inside and {"", ".", ".."}.isdisjoint(names)

    def _absolute(self, path: str) -> str:
        return path if os.path.isabs(path) else (self._prefix or "/") + path  # noqa: PTH117


def withheld_because(problem: str) -> str:
    """The message for unreadable settings. Having one wording lets it be shown only once."""
    return f"files are not read, completed in or sent until this is fixed: {problem.rstrip('.')}"


_EXCLUDED = Refusal(SkipReason.EXCLUDED, "the `exclude` setting covers it", is_expected=True)


def _skipped(reason: SkipReason) -> Refusal:
    return Refusal(reason, f"it is skipped as {reason}")


def _is_excluded(above: _FolderSettings, path: str, *, is_folder: bool) -> bool:
    """Whether any `exclude` list matches. A `!` pattern can't undo a match in another list."""
    path = unicodedata.normalize("NFC", path)
    matches = (last_match([each], path, is_folder=is_folder) for each in above.excludes)
    return above.is_excluded or any(matches)


def _if_ignored(ignores: Ignores, file: str) -> Refusal | None:
    if ignores.covers(file):
        return Refusal(SkipReason.IGNORED, "git or an `.ignore` file ignores it")
    if problem := ignores.at(folder_of(file)).problem:
        return Refusal(SkipReason.WITHHELD, f"repofill can't tell what git ignores: {problem}")
    return None


def _is_data(name: str, text: str | None) -> bool:
    return has_data_name(name) or (text is not None and contains_data(name, text))


def _reason_from_entry(path: str) -> SkipReason | None:
    # Links are skipped: a target inside the folder is indexed under its own name anyway.
    if is_link(path):
        return SkipReason.LINK
    # A name that isn't valid Unicode can't be put in a prompt or a JSON message.
    name = path.rpartition("/")[2]
    if not name.isascii() and any("\ud800" <= char <= "\udfff" for char in name):
        return SkipReason.UNREADABLE
    return None
