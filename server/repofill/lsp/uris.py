"""Converts an editor's URIs to paths."""

import re
from base64 import b64decode
from pathlib import Path
from urllib.parse import quote, unquote

from pygls.uris import to_fs_path

from repofill_index.api.files import TextKind, is_secret
from repofill_index.api.languages import suffix_of

# Characters that no file name has, and that make system calls and tokenizers fail.
_IMPOSSIBLE = re.compile("[\0\ud800-\udfff]")
_DRIVE = re.compile("^[a-z]:")
_CELL = "vscode-notebook-cell:"
# VS Code ends a cell's URI with its number, an `s`, and its notebook's scheme in base 64.
_CELL_FRAGMENT = re.compile(r"[W-Za-f][0-6]+s((?:[A-Za-z0-9+/]{4})*[A-Za-z0-9+/]{2,4})=*")
_SCHEME_AND_HOST = re.compile(r"^[^:/]*:(?://[^/]*)?/*")
# Neovim's URI for a buffer that has no name.
_UNNAMED = "file://"


def file_of(uri: str) -> Path | None:
    try:
        path = to_fs_path(uri)
    except ValueError:
        return None
    if not path:
        return None
    # pygls lowers a drive's letter, which Windows and the resolved paths have in upper case.
    return Path(_DRIVE.sub(lambda drive: drive[0].upper(), _IMPOSSIBLE.sub("\ufffd", path)))


def locate(uri: str, language: str) -> tuple[Path, TextKind]:
    """A URI's path and kind. The path is relative if the text is not a file on this disk."""
    location, _, cell = uri.partition("#")
    scheme, file = uri.partition(":")[0].lower(), file_of(uri)
    if location.startswith(_CELL) and (notebook := file_of("file:" + location.removeprefix(_CELL))):
        # A cell's path is below its notebook's, so that the same folder and excludes apply.
        file = notebook / f"cell-{quote(cell, safe='', errors='replace')}{suffix_of(language)}"
        scheme = _notebook_scheme(cell)
    if scheme == "untitled" or uri == _UNNAMED:
        kind = TextKind.UNTITLED
    # In a remote window, the server runs on the machine that has the files.
    elif scheme in ("file", "vscode-remote") and file and file.is_absolute():
        kind = TextKind.FILE
    else:
        # A relative path keeps an old revision out of the index, and out of its notebook's cells.
        file, kind = file and file.relative_to(file.anchor), TextKind.VIRTUAL
    return file or _name_for(uri, language), kind


def _notebook_scheme(cell: str) -> str:
    found = _CELL_FRAGMENT.fullmatch(unquote(cell))
    return b64decode(found[1] + "==").decode("latin-1") if found else "file"


def _name_for(uri: str, language: str) -> Path:
    """Makes up a relative path for a URI with no file, with a suffix for its language."""
    path = unquote(re.split("[?#]", _SCHEME_AND_HOST.sub("", uri))[0])
    path = _IMPOSSIBLE.sub("\ufffd", path).strip("/") or "untitled"
    has_ending = "." in Path(path).name or is_secret(path)
    return Path(path if has_ending else path + suffix_of(language))
