"""`python -m vsix` builds the package for this platform and prints only its path."""

import argparse
import json
import shutil
import sys
import tempfile
import tomllib
from pathlib import Path

from repofill.errors import UserError
from repofill.installer.engine import PACKAGE, chosen_index, compile_wheel, index_options
from vsix.components import all_components
from vsix.licences import fetch_standard_texts, notices
from vsix.programs import run
from vsix.runtime import build_runtime, create_environment
from vsix.targets import Target, this_target, wheel_options

_CLONE = Path(__file__).resolve().parent.parent
_EXTENSION = _CLONE / "clients" / "vscode"


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m vsix",
        description="Build a VS Code package for this platform, with the server, Python and "
        "llama.cpp inside. Needs micromamba and npm.",
    )
    parser.add_argument(
        "--llama-wheel",
        type=Path,
        metavar="FILE",
        help="a wheel of llama-cpp-python to use in place of its makers'. It may run only on the "
        "CPU that compiled it, so the package's name ends in -local",
    )
    own_wheel = parser.parse_args().llama_wheel
    if own_wheel and not own_wheel.is_file():
        parser.error(f"there is no file {own_wheel}")
    target = this_target()
    output = _EXTENSION / "dist" / f"repofill-{target.name}{'-local' if own_wheel else ''}.vsix"
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        wheel = own_wheel.resolve() if own_wheel else _portable_wheel(target, scratch)
        _build(output, target, wheel, scratch)
    print(output)


def _portable_wheel(target: Target, folder: Path) -> Path:
    """A llama.cpp that doesn't depend on the CPU that compiled it."""
    if target.has_portable_wheel:
        return _fetch_prebuilt(target, folder)
    _note("Compiling llama.cpp for any CPU with AVX2.")
    try:
        return compile_wheel(folder, "GGML_NATIVE=OFF")
    except UserError as error:
        sys.exit(str(error))


def _fetch_prebuilt(target: Target, folder: Path) -> Path:
    """Downloads the makers' wheel. The target's tags rule out one built for a single machine."""
    _note("Fetching llama.cpp, prebuilt.")
    project = tomllib.loads((_CLONE / "pyproject.toml").read_text("utf-8"))["project"]
    requirement = next(each for each in project["dependencies"] if each.startswith(PACKAGE))
    options = [*index_options(chosen_index()), "--retries=1"]
    options += ["--no-deps", *wheel_options(target.wheel_tags), f"--dest={folder}"]
    run(sys.executable, "-m", "pip", "download", *options, requirement)
    return next(folder.glob("*.whl"))


def _build(output: Path, target: Target, llama_wheel: Path, scratch: Path) -> None:
    environment, package = scratch / "environment", scratch / "package"
    runtime = package / "server"
    _note("Fetching Python.")
    create_environment(environment)
    _note("Installing the server.")
    build_runtime(runtime, environment, _CLONE, llama_wheel, target)
    _note("Bundling the extension.")
    _add_extension(package)
    shutil.copy(_CLONE / "LICENSE", package)
    components = all_components(runtime, environment, _EXTENSION)
    text = notices(components, fetch_standard_texts(scratch / "spdx"))
    (package / "ThirdPartyNotices.txt").write_text(text, "utf-8")
    _note("Packing.")
    vsce = _EXTENSION / "node_modules" / "@vscode" / "vsce" / "vsce"
    options = ["--no-dependencies", "--allow-missing-repository", "--target", target.name]
    # vsce's search for secrets takes many minutes over thousands of libraries' files and binaries.
    options += ["--allow-package-all-secrets", "--allow-package-env-file"]
    run("node", vsce, "package", *options, "--out", output, cwd=package)


def _add_extension(package: Path) -> None:
    run("npm", "install", "--no-audit", "--no-fund", cwd=_EXTENSION)
    run("npm", "run", "bundle", cwd=_EXTENSION)
    manifest = json.loads((_EXTENSION / "package.json").read_bytes())
    for name in manifest["files"]:
        (package / name).parent.mkdir(exist_ok=True)
        shutil.copy(_EXTENSION / name, package / name)
    manifest["files"] += ["server", "LICENSE", "ThirdPartyNotices.txt"]
    (package / "package.json").write_text(json.dumps(manifest, indent=2))


def _note(message: str) -> None:
    print(message, file=sys.stderr)


if __name__ == "__main__":
    main()
