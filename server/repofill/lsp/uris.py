"""The paths that an editor's URIs stand for."""

import re
from pathlib import Path
from urllib.parse import quote, unquote

from pygls.uris import to_fs_path

from repofill_index.api.files import is_secret
from repofill_index.api.languages import suffix_of

# No file's name holds these, and the system's calls and tokenizers fail on them.
_IMPOSSIBLE = re.compile("[\0\ud800-\udfff]")
_CELL = "vscode-notebook-cell:"
_SCHEME_AND_HOST = re.compile(r"^[^:/]*:(?://[^/]*)?/*")


def file_of(uri: str) -> Path | None:
    try:
        path = to_fs_path(uri)
    except ValueError:
        return None
    return Path(_IMPOSSIBLE.sub("\ufffd", path)) if path else None


def name_for(uri: str, language: str) -> Path:
    """A path for what is no file on this disk. It ends as the language's files do."""
    location, _, cell = uri.partition("#")
    if location.startswith(_CELL) and (notebook := file_of("file:" + location.removeprefix(_CELL))):
        # Below its notebook, so that it has the same folder and the same excludes.
        return notebook / f"cell-{quote(cell, safe='', errors='replace')}{suffix_of(language)}"
    path = unquote(re.split("[?#]", _SCHEME_AND_HOST.sub("", uri))[0])
    path = _IMPOSSIBLE.sub("\ufffd", path).strip("/") or "untitled"
    has_ending = "." in Path(path).name or is_secret(path)
    return Path(path if has_ending else path + suffix_of(language))
