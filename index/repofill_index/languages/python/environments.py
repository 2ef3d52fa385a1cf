"""Finds Python's standard library and a project's installed packages."""

import os
from collections.abc import Iterator
from importlib.util import find_spec
from itertools import chain
from pathlib import Path

from repofill_index.languages.locating import ImportContext, Libraries, folders_above, is_installed

_ENVIRONMENTS = (".venv", "venv", "env", ".env", ".conda", ".pixi/envs/default")
_SITE_PACKAGES = ("lib/python*/site-packages", "Lib/site-packages")
_LAYOUTS = tuple(f"{home}/{each}" for home in _ENVIRONMENTS for each in _SITE_PACKAGES)


def find_libraries() -> Libraries:
    """The library folders. typeshed replaces the standard library, as it has all the types."""
    spec = find_spec("typeshed_client")
    stubs = [Path(spec.origin).with_name("typeshed")] if spec and spec.origin else []
    active = filter(None, map(os.environ.get, ("VIRTUAL_ENV", "CONDA_PREFIX")))
    packages = (Path(home).glob(each) for home in active for each in _SITE_PACKAGES)
    return Libraries.of(stubs, chain.from_iterable(packages))


def site_packages(importer: str, project: ImportContext) -> Iterator[str]:
    """The site-packages of the nearest environment, and then of the editor's active one."""
    if is_installed(importer):
        yield "".join(importer.rpartition("/site-packages")[:2])
        return
    for folder in folders_above(importer):
        if found := project.installed_folders(folder, *_LAYOUTS):
            yield from found
            break
    yield from project.libraries.packages
