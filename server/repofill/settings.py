"""Defines the settings, and merges them from files, variables, flags and the editor."""

import difflib
import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal

import platformdirs
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from repofill.model.source import is_path
from repofill_index.api.files import (
    RESTRICTION_KEYS,
    ConfigFile,
    Policy,
    UserRules,
    as_list,
    is_covered,
    read_config,
    restriction_problem,
    split_patterns,
    why_no_project,
    withheld_because,
)
from repofill_index.api.languages import editor_id_of, suffix_of
from repofill_index.api.repository import HUB_NAME

_NOT_A_PATH = re.compile(r"(auto|none)?$|hf:|https?://", re.IGNORECASE)
# Settings that a repository can't set. It is untrusted, so it must not choose what runs, which
# resources that uses, or which other folders are read.
_USER_ONLY = frozenset(
    {"model", "remote_model", "threads", "offload", "embedding_model", "reference_roots"}
)
COMMAND_LINE = "The command line"
LISTS = ("exclude", "reference_roots")
# Merged settings to cache: one for each distinct list of `.repofill.toml` files in use.
_CACHED_MERGES = 64
# Flags and environment variables give the string "false" rather than a boolean.
_FALSE_FROM_TEXT = BeforeValidator(lambda value: False if value == "false" else value)


class Settings(BaseModel):
    """The settings. Each field's description follows "should be" in error messages."""

    model_config = ConfigDict(frozen=True)

    model: str = Field(
        default="auto",
        min_length=1,
        description="auto, none, a preset, a GGUF file, hf:OWNER/REPO[:QUANT], ollama:NAME[:TAG] "
        "or a URL",
    )
    remote_model: str | None = Field(
        default=None, min_length=1, description="the name of one of the server's models"
    )
    context_tokens: Literal["auto"] | Annotated[int, Field(ge=0)] = Field(
        default="auto", description="auto, or a whole number from 0"
    )
    max_tokens: int = Field(default=96, ge=1, le=1024, description="a whole number from 1 to 1024")
    min_confidence: Literal["auto"] | Annotated[float, Field(ge=0, le=1)] = Field(
        default="auto", description="auto, or a number from 0 to 1"
    )
    delay_ms: Literal["auto"] | Annotated[int, Field(ge=0, le=5000)] = Field(
        default="auto", description="auto, or a whole number from 0 to 5000"
    )
    enabled: bool | dict[str, bool] = Field(
        default=True, description="true, false, or a table of those by language"
    )
    next_edits: bool = Field(default=True, description="true or false")
    auto_import: bool = Field(default=True, description="true or false")
    threads: int | None = Field(
        default=None, ge=1, le=256, description="a whole number from 1 to 256"
    )
    offload: Annotated[Literal["auto", False], _FALSE_FROM_TEXT] = Field(
        default="auto", description="auto, or false for the CPU alone"
    )
    exclude: Annotated[tuple[str, ...], BeforeValidator(as_list)] = Field(
        default=(), description="a list of gitignore patterns"
    )
    embedding_model: str = Field(
        default="auto", min_length=1, description="auto, a Model2Vec folder or hf:OWNER/REPO"
    )
    reference_roots: tuple[Annotated[str, Field(pattern="^[^\0]+$")], ...] = Field(
        default=(), description="a list of folders"
    )

    def reference_folders(self) -> list[Path]:
        """The `reference_roots` that exist, with their links resolved."""
        return list(dict.fromkeys(filter(None, map(_folder, self.reference_roots))))

    @property
    def enabled_anywhere(self) -> bool:
        languages = self.enabled if isinstance(self.enabled, dict) else {}
        return any(map(self.enabled_for, ["*", *languages]))

    def enabled_for(self, language: str) -> bool:
        if isinstance(self.enabled, bool):
            return self.enabled
        # Editors name languages differently, so Neovim's `sh` must also disable `shellscript`.
        off = {editor_id_of("_" + suffix_of(name)) for name, on in self.enabled.items() if not on}
        return self.enabled.get(
            language, self.enabled.get("*", True) and language not in off - {""}
        )


@dataclass(frozen=True, slots=True)
class SettingOrigin:
    kind: Literal["user", "repository", "variable", "editor"]
    name: str

    @property
    def file(self) -> Path | None:
        return Path(self.name) if self.kind in ("user", "repository") else None


@dataclass(frozen=True, slots=True)
class Restriction:
    """The setting that disables suggestions in a file, and where it was set."""

    setting: Literal["enabled", "exclude"] | None
    """None if the cause is a mistake that makes `enabled` or `exclude` unreadable."""
    origin: SettingOrigin


@dataclass(frozen=True, slots=True)
class _Layer:
    origin: SettingOrigin
    problem: str
    """Why this source's `exclude` or `enabled` can't be read. Empty if both are valid."""
    exclude: tuple[str, ...]
    """The `exclude` patterns that this source adds."""
    merged: Settings
    """The settings after merging this source with all earlier ones."""


@dataclass(frozen=True, slots=True)
class LoadedSettings:
    settings: Settings
    origins: Mapping[str, str]
    """Where each setting that is not the default came from."""
    problems: tuple[str, ...]
    """One message for each invalid value. Such values are ignored, and the others apply."""
    layers: tuple[_Layer, ...]

    def disabled_by(self, language: str) -> Restriction | None:
        """The first source that switches a language off."""
        off = (layer for layer in self.layers if not layer.merged.enabled_for(language))
        return next((Restriction("enabled", layer.origin) for layer in off), None)

    def excluded_by(self, file: Path, folders: Sequence[Path]) -> Restriction | None:
        """The source that excludes a file. Non-repository patterns are relative to `folders`."""
        for layer in reversed(self.layers):
            origin = layer.origin
            starts = [Path(origin.name).parent] if origin.kind == "repository" else folders
            if any(is_covered(file, layer.exclude, start) for start in starts):
                return Restriction("exclude", origin)
        return None

    def withheld_by(self, problem: str) -> Restriction | None:
        origins = (layer.origin for layer in self.layers if layer.problem == problem)
        return next((Restriction(None, origin) for origin in origins), None)


class SettingSources:
    """Merges the user's file, repositories' files, variables, `flags` and `given`; later wins.

    `enabled` and `exclude` are the exceptions: a later source can only narrow them.
    """

    def __init__(
        self, given: Mapping[str, Any], given_by: str, flags: Mapping[str, Any] | None = None
    ) -> None:
        """`given` comes from the source named `given_by`. `flags` are those of `serve`."""
        self._given, self._given_by, self._flags = given, given_by, flags
        self._file = read_config(user_file())
        names = {f"REPOFILL_{key.upper()}": key for key in Settings.model_fields}
        self._later: dict[SettingOrigin, Mapping[str, Any]] = {
            SettingOrigin("variable", variable): {key: from_text(key, value)}
            for variable, key in names.items()
            if (value := os.environ.get(variable))
        }
        if flags:
            self._later[SettingOrigin("editor", COMMAND_LINE)] = flags
        self._later[SettingOrigin("editor", given_by)] = given
        self._merged = lru_cache(_CACHED_MERGES)(self._merge)

    def reread(self, given: Mapping[str, Any] | None = None) -> "SettingSources":
        return SettingSources(self._given if given is None else given, self._given_by, self._flags)

    def is_outdated(self) -> bool:
        return read_config(user_file()) != self._file

    def load(self, configs: Sequence[ConfigFile] = ()) -> LoadedSettings:
        """Merges all sources. `configs` are the repositories' files, the outermost first."""
        return self._merged(tuple(configs))

    def user_rules(self, folders: tuple[Path, ...] = ()) -> UserRules:
        settings = self.load().settings
        problems = [self._file.problem] if self._file else []
        problems += [_restriction_problem(origin, values) for origin, values in self._later.items()]
        problem = next(filter(None, problems), "")
        references = tuple(settings.reference_folders())
        return UserRules(settings.exclude, problem, self._disabled_by, folders, references)

    def _disabled_by(self, configs: Sequence[ConfigFile], language: str) -> str:
        restriction = self.load(configs).disabled_by(language)
        return restriction.origin.name if restriction else ""

    def _merge(self, configs: Sequence[ConfigFile]) -> LoadedSettings:
        merge = _Merge()
        if file := self._file:
            own = _with_paths_from(file.path.parent, file.values)
            merge.add(SettingOrigin("user", str(file.path)), own, file.problem)
        for config in configs:
            merge.add_repository(config)
        for origin, values in self._later.items():
            merge.add(origin, values, _restriction_problem(origin, values))
        for name in merge.settings.reference_roots:
            place = f"{merge.origins['reference_roots']}: {name!r:.200} in `reference_roots`"
            if (folder := _folder(name)) is None:
                merge.problems.append(f"{place} is not a folder.")
            elif reason := why_no_project(folder):
                merge.problems.append(f"{place} is not indexed, because {reason}.")
        return LoadedSettings(
            merge.settings, merge.origins, tuple(merge.problems), tuple(merge.layers)
        )


def load_settings(root: Path, given: Mapping[str, Any], given_by: str) -> LoadedSettings:
    """The settings that apply at the root of a folder."""
    return SettingSources(given, given_by).load(Policy(root).configs_for(""))


def user_file() -> Path:
    return platformdirs.user_config_path("repofill", appauthor=False) / "config.toml"


def from_text(key: str, text: str) -> Any:
    """Parses a flag's or variable's value. Lists and tables are JSON; commas also split lists."""
    if key in (*LISTS, "enabled") and text.startswith(("[", "{")):
        try:
            return json.loads(text)
        except ValueError:
            if key == "exclude" and '"' in text:
                # Broken JSON split at commas would exclude nothing, so have it reported as invalid.
                return [None]
    if key == "exclude":
        return split_patterns(text)
    return [item.strip() for item in text.split(",")] if key in LISTS else text


class _Merge:
    def __init__(self) -> None:
        self.settings = Settings()
        self.origins: dict[str, str] = {}
        self.problems: list[str] = []
        self.layers: list[_Layer] = []

    def add_repository(self, config: ConfigFile) -> None:
        path, values = config.path, config.values
        for key in sorted(_USER_ONLY & values.keys()):
            self.problems.append(
                f"{path}: a repository can't set `{key}`. Set it in {user_file()}."
            )
        allowed = {key: values[key] for key in values if key not in _USER_ONLY}
        self.add(SettingOrigin("repository", str(path)), allowed, config.problem)

    def add(self, origin: SettingOrigin, values: Mapping[str, Any], problem: str) -> None:
        before = self.settings
        if problem:
            self.problems.append(withheld_because(problem))
            known = Settings.model_fields.keys() - RESTRICTION_KEYS
            values = {key: value for key, value in values.items() if key in known}
        for key, value in values.items():
            if key not in Settings.model_fields:
                self.problems.append(f"{origin.name}: {_unknown(key, Settings.model_fields)}")
            elif value is not None:
                self._add_one(origin, key, value)
        added = self.settings.exclude[len(before.exclude) :]
        self.layers.append(_Layer(origin, problem, added, self.settings))

    def _add_one(self, origin: SettingOrigin, key: str, value: Any) -> None:
        try:
            checked = getattr(Settings.model_validate({key: value}), key)
        except ValidationError:
            expected = Settings.model_fields[key].description
            self.problems.append(f"{origin.name}: `{key}` should be {expected}, not {value!r:.60}.")
            return
        if key == "exclude":
            checked = self.settings.exclude + checked
        elif key == "enabled":
            checked = _intersect_enabled(self.settings, Settings(enabled=checked))
            if checked == self.settings.enabled and key in self.origins:
                return
        self.settings = self.settings.model_copy(update={key: checked})
        self.origins[key] = origin.name


def _restriction_problem(origin: SettingOrigin, values: Mapping[str, Any]) -> str:
    problem = restriction_problem(values)
    return problem and f"{origin.name}: {problem}"


def _with_paths_from(folder: Path, values: Mapping[str, Any]) -> dict[str, Any]:
    """Resolves relative paths against `folder`, since the current folder may be untrusted."""

    def resolved(name: Any) -> Any:
        return str(folder / _expanded(name)) if name and isinstance(name, str) else name

    changed = dict(values)
    if isinstance(name := values.get("model"), str) and is_path(name):
        changed["model"] = resolved(name)
    if isinstance(name := values.get("embedding_model"), str) and not _NOT_A_PATH.match(name):
        is_on_hub = HUB_NAME.fullmatch(name) and not _folder(resolved(name))
        changed["embedding_model"] = f"hf:{name}" if is_on_hub else resolved(name)
    if isinstance(roots := values.get("reference_roots"), list):
        changed["reference_roots"] = list(map(resolved, roots))
    return changed


def _folder(name: str) -> Path | None:
    path = _expanded(name)
    # Unlike `Path.is_dir`, this never raises.
    return path.resolve() if os.path.isdir(path) else None  # noqa: PTH112


def _expanded(name: str) -> Path:
    """Expands `~`. Unlike `Path.expanduser`, it doesn't fail on an unknown user's name."""
    return Path(os.path.expanduser(name))  # noqa: PTH111


def _intersect_enabled(earlier: Settings, later: Settings) -> bool | dict[str, bool]:
    """Merges two `enabled` settings: a language is on only if it is on in both."""
    tables = [s.enabled for s in (earlier, later) if isinstance(s.enabled, dict)]
    languages = {"*"}.union(*tables)
    both = {name: earlier.enabled_for(name) and later.enabled_for(name) for name in languages}
    return both if tables else both["*"]


def _unknown(key: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(key, list(known), n=1)
    advice = f"Did you mean `{close[0]}`?" if close else f"The settings are {', '.join(known)}."
    return f"there is no setting `{key:.60}`. {advice}"
