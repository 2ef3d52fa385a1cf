"""The training corpus: the permissively licensed files of some of Debian's packages."""

import pickle
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from tarfile import TarFile

from debian.copyright import Copyright
from debian.debfile import DebFile

from benchmarks.search.samples import Sample, distinct, is_own_code, samples_in
from repofill_index.files.rules import MAX_FILE_BYTES, reason_from_text
from repofill_index.files.secret_files import is_secret
from repofill_index.files.text import normalise_line_ends
from repofill_index.redaction.secrets import redact

# So that no one project's habits dominate.
MAX_SAMPLES_A_PACKAGE = 4_000

_PERMISSIVE = re.compile(
    r"(?i)(?:mit|expat|x11|bsd-?[023]|[23]-clause-bsd|apache|isc|zlib|psf|python|bsl-1|boost"
    r"|public.domain|cc0|unlicense|curl|postgresql|libpng|go$)"
)


@dataclass(frozen=True, slots=True)
class Package:
    name: str
    version: str
    licences: tuple[str, ...]
    """The licences of the files that were used."""
    samples: list[Sample]


def read_package(name: str, folder: Path) -> Package:
    """`NAME`, or `src:NAME` for a source package. apt downloads it, unless it is in `folder`."""
    plain = name.removeprefix("src:")
    home = folder / plain
    home.mkdir(parents=True, exist_ok=True)
    if not any(home.iterdir()):
        verb = ["download"] if plain == name else ["source", "--download-only", "--only-source"]
        subprocess.run(["apt-get", *verb, plain], cwd=home, check=True, capture_output=True)
    kept = home / "samples.pickle"
    if not kept.exists():
        kept.write_bytes(pickle.dumps(_read(plain, home)))
    package: Package = pickle.loads(kept.read_bytes())
    return replace(package, name=name)


def names_in(record: Path) -> list[str]:
    return [line.split("\t")[0] for line in record.read_text(encoding="utf-8").splitlines()[1:]]


def write_record(record: Path, packages: list[Package]) -> None:
    rows = [(p.name, p.version, str(len(p.samples)), "; ".join(p.licences)) for p in packages]
    lines = map("\t".join, [("package", "version", "functions", "licences"), *rows])
    record.write_text("\n".join(lines) + "\n", encoding="utf-8")


def is_permissive(licence: str) -> bool:
    """Whether one of the alternatives consists of permissive licences alone."""
    return all(
        any(all(map(_PERMISSIVE.match, choice.split(" and "))) for choice in part.split(" or "))
        for part in licence.split(", and ")
    )


def _read(name: str, home: Path) -> Package:
    version, statement, files = _binary(name, home) if any(home.glob("*.deb")) else _source(home)
    rights = Copyright(statement.decode().split("\n"), strict=False)
    licences: set[str] = set()
    samples: list[Sample] = []
    for path, text in _texts(files):
        found = list(samples_in(name, path, text))
        if found and all(map(is_permissive, own := _licences_of(path, rights))):
            licences |= own
            samples += found
        if len(samples) >= MAX_SAMPLES_A_PACKAGE:
            break
    return Package(name, version, tuple(sorted(licences)), distinct(samples))


def _binary(name: str, home: Path) -> tuple[str, bytes, TarFile]:
    package = DebFile(next(home.glob("*.deb")))
    statement = package.data.get_content(f"./usr/share/doc/{name}/copyright") or b""
    return package.debcontrol()["Version"], statement, package.data.tgz()


def _source(home: Path) -> tuple[str, bytes, TarFile]:
    with TarFile.open(next(home.glob("*.debian.tar.*"))) as packaging:
        file = packaging.extractfile("debian/copyright")
        statement = file.read() if file else b""
    archive = next(path for path in home.glob("*.orig.tar.*") if path.suffix != ".asc")
    return next(home.glob("*.dsc")).stem.partition("_")[2], statement, TarFile.open(archive, "r|*")


def _licences_of(path: str, rights: Copyright) -> set[str]:
    """The copyright file's paths are relative to the source, so try each possible one."""
    parts = path.split("/")
    tails = ["/".join(parts[start:]) for start in range(len(parts))]
    places = [top + tail for top in ("", "src/", "lib/") for tail in tails]
    found = map(rights.find_files_paragraph, places)
    return {each.license.synopsis for each in found if each and each.license} or {"unknown"}


def _texts(files: TarFile) -> Iterator[tuple[str, str]]:
    with files:
        for member in files:
            path = member.name
            wanted = member.isfile() and member.size <= MAX_FILE_BYTES and is_own_code(path)
            if wanted and not is_secret(path) and (file := files.extractfile(member)):
                text = normalise_line_ends(file.read().decode(errors="replace"))
                if reason_from_text(text) is None:
                    yield path, redact(text, path)
