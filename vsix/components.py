"""Lists all that a package holds besides repofill, each with its licence."""

import json
import re
from base64 import b64decode
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import Distribution, distributions
from pathlib import Path

from vsix.programs import run
from vsix.runtime import SITE_PACKAGES

_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_NOT_PLAIN_TEXT = (".rtf", ".docx", ".pdf")
# The SPDX names of the classifiers that stand for one licence.
_CLASSIFIERS = {"Apache Software License": "Apache-2.0", "MIT License": "MIT"}


@dataclass(frozen=True)
class Component:
    name: str
    licence: str
    """An SPDX expression, where the component gives one."""
    texts: tuple[str, ...] = ()
    """The licence's text, as the component ships it."""
    notes: tuple[str, ...] = ()
    """What is shown but isn't the licence itself, such as its authors or an exception to it."""


# Other projects' code in a wheel, which the wheel's own licence files don't mention.
_VENDORED = {
    "llama_cpp_python": [
        Component("llama.cpp", "MIT", notes=("Copyright (c) 2023-2026 The ggml authors",)),
        Component("llamafile", "MIT", notes=("Copyright 2024 Mozilla Foundation",)),
    ],
    "typeshed_client": [Component("typeshed", "Apache-2.0 AND MIT")],
}


def all_components(runtime: Path, environment: Path, extension: Path) -> set[Component]:
    return {
        *from_conda(environment, runtime),
        *from_pypi(runtime / SITE_PACKAGES),
        *_from_npm(extension),
    }


def from_conda(environment: Path, runtime: Path) -> Iterator[Component]:
    """The conda packages that have a file in the runtime."""
    records = [json.loads(file.read_bytes()) for file in environment.glob("conda-meta/*.json")]
    paths = [path for record in records for path in record["files"]]
    copied = [path for path in paths if (runtime / path.removeprefix("Library/bin/")).is_file()]
    # One package's link may lead to another's library.
    originals = {(environment / path).resolve() for path in copied}
    for record in records:
        if any(environment / path in originals for path in record["files"]):
            texts = Path(record["extracted_package_dir"]).glob("info/licenses/**/*")
            # GCC's libraries install their exception to the GPL there.
            notes = (environment / p for p in record["files"] if p.startswith("share/licenses/"))
            name = f"{record['name']} {record['version']}"
            yield Component(name, record["license"], _read(texts), _read(notes))


def from_pypi(site_packages: Path) -> Iterator[Component]:
    for each in distributions(path=[str(site_packages)]):
        if each.name == "repofill":
            continue
        about = [site_packages / f for f in each.files or [] if f.parts[0].endswith(".dist-info")]
        yield _distribution(each, about, site_packages)
        yield from _VENDORED.get(each.name.replace("-", "_"), [])
        for file in about:
            if file.parent.name == "sboms":
                yield from _rust_crates(file)


def _distribution(each: Distribution, about: list[Path], site_packages: Path) -> Component:
    def field(name: str) -> list[str]:
        return each.metadata.get_all(name, [])

    classifiers = [c.rpartition(" :: ")[2] for c in field("Classifier") if c.startswith("License")]
    names = [*field("License-Expression"), *(_CLASSIFIERS.get(c, c) for c in classifiers)]
    names += [*field("License"), "unknown"]
    files = (file for file in about if _LICENCE_FILE.search(str(file.relative_to(site_packages))))
    # Some put the whole text in this field.
    texts = _read(files) or tuple(text for text in field("License") if text.count("\n") > 5)
    authors = () if texts else tuple(f"By {by}" for by in field("Author") + field("Author-email"))
    return Component(f"{each.name} {each.version}", names[0].partition("\n")[0], texts, authors)


def _rust_crates(bill_of_materials: Path) -> Iterator[Component]:
    """The crates that are linked into a wheel, from its CycloneDX file."""
    for crate in json.loads(bill_of_materials.read_bytes()).get("components", []):
        if not crate.get("purl", "").startswith("pkg:cargo/") or crate.get("scope") == "excluded":
            continue
        given = crate.get("licenses", [])
        whole = [each["license"] for each in given if "license" in each]
        names = [each["expression"] for each in given if "expression" in each]
        names += [each["id"] for each in whole if "id" in each]
        texts = [b64decode(each["text"]["content"]).decode() for each in whole if "text" in each]
        yield Component(
            f"{crate['name']} {crate['version']} (Rust)",
            " AND ".join(names) or "unknown",
            tuple(texts),
            (f"By {crate['author']}",) if "author" in crate else (),
        )


def _from_npm(extension: Path) -> Iterator[Component]:
    """The npm packages that are bundled into extension.js."""
    for record in json.loads(run("npm", "query", ".prod", cwd=extension)):
        if record["name"] == "repofill":
            continue
        files = (file for file in Path(record["path"]).iterdir() if _LICENCE_FILE.search(file.name))
        yield Component(f"{record['name']} {record['version']}", record["license"], _read(files))


def _read(files: Iterator[Path]) -> tuple[str, ...]:
    plain = sorted(f for f in files if f.is_file() and f.suffix.lower() not in _NOT_PLAIN_TEXT)
    return tuple(filter(None, (file.read_text("utf-8", "replace").strip() for file in plain)))
