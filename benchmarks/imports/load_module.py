"""Loads a file as Python would, and prints what goes wrong: `python -I load_module.py FILE`.

A cycle may fail from one end alone. So each module of the current folder that was loaded on the
way, and that names this one, is then loaded first in its turn.
"""

import io
import sys
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path


def main(file: Path) -> None:
    root = next(folder for folder in file.parents if not (folder / "__init__.py").exists())
    name = ".".join(file.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
    # As for a script, or for a project that is installed from `src`.
    sys.path[:0] = [str(root), str(Path.cwd() / "src")]
    _load_afresh(name)
    for other, path in _own_modules().items():
        if other != name and name.rpartition(".")[2].encode() in path.read_bytes():
            _load_afresh(other)


def _load_afresh(name: str) -> None:
    for loaded in _own_modules():
        del sys.modules[loaded]
    try:
        with redirect_stdout(io.StringIO()):
            import_module(name)
    except BaseException as error:
        print(f"{type(error).__name__}: {error}".partition("\n")[0])


def _own_modules() -> dict[str, Path]:
    files = {name: getattr(each, "__file__", None) for name, each in list(sys.modules.items())}
    paths = {name: Path(file) for name, file in files.items() if isinstance(file, str)}
    return {name: path for name, path in paths.items() if path.is_relative_to(Path.cwd())}


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
