"""The licences of all that a package holds besides repofill."""

import json
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import distributions
from pathlib import Path

from vsix.programs import run
from vsix.runtime import SITE_PACKAGES

_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_GGML_COPYRIGHT = "Copyright (c) 2023-2026 The ggml authors"
_RULE = "=" * 80


@dataclass(frozen=True)
class Component:
    name: str
    licence: str
    texts: list[str]


def write_notices(package: Path, runtime: Path, environment: Path, clone: Path) -> None:
    shutil.copy(clone / "LICENSE", package)
    components = [
        *_from_conda(environment, runtime),
        *_from_pypi(runtime / SITE_PACKAGES),
        *_from_npm(clone / "clients" / "vscode"),
        _llama_cpp(clone),
    ]
    sections = ["This package holds the following software, each under its own licence."]
    for each in sorted(components, key=lambda component: component.name.lower()):
        sections += [f"{_RULE}\n{each.name}: {each.licence}\n{_RULE}", *each.texts]
    (package / "ThirdPartyNotices.txt").write_text("\n\n".join(sections), encoding="utf-8")


def _from_conda(environment: Path, runtime: Path) -> Iterator[Component]:
    """Only those that the runtime has a file of."""
    records = [json.loads(file.read_bytes()) for file in environment.glob("conda-meta/*.json")]
    paths = [path for record in records for path in record["files"]]
    copied = [path for path in paths if (runtime / path.removeprefix("Library/bin/")).is_file()]
    # One package's link may lead to another's library.
    originals = {(environment / path).resolve() for path in copied}
    for record in records:
        if any(environment / path in originals for path in record["files"]):
            texts = Path(record["extracted_package_dir"]).glob("info/licenses/**/*")
            yield Component(
                f"{record['name']} {record['version']}",
                record["license"],
                [_read(text) for text in sorted(texts) if text.is_file()],
            )


def _from_pypi(site_packages: Path) -> Iterator[Component]:
    for each in distributions(path=[str(site_packages)]):
        if each.name == "repofill":
            continue
        metadata = each.metadata
        classifiers = [c for c in metadata.get_all("Classifier", []) if c.startswith("License ::")]
        names = [*metadata.get_all("License-Expression", []), *classifiers]
        names += [*metadata.get_all("License", []), "see below"]
        files = [
            file
            for file in each.files or []
            if file.parts[0].endswith(".dist-info") and _LICENCE_FILE.search(str(file))
        ]
        yield Component(
            f"{each.name} {each.version}",
            names[0].rpartition(" :: ")[2].partition("\n")[0],
            [_read(site_packages / file) for file in files],
        )


def _from_npm(extension: Path) -> Iterator[Component]:
    """Those that are bundled into extension.js."""
    for record in json.loads(run("npm", "query", ".prod", cwd=extension)):
        if record["name"] == "repofill":
            continue
        files = [file for file in Path(record["path"]).iterdir() if _LICENCE_FILE.search(file.name)]
        name = f"{record['name']} {record['version']}"
        yield Component(name, record["license"], [_read(file) for file in sorted(files)])


def _llama_cpp(clone: Path) -> Component:
    """Its wheel has only the licence of the bindings. The terms are the same as repofill's."""
    terms = re.sub("Copyright .*", _GGML_COPYRIGHT, _read(clone / "LICENSE"))
    return Component("llama.cpp", "MIT", [terms])


def _read(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace").strip()
