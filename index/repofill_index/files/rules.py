"""The reasons to skip a file or folder, based on its name or its content."""

import re
from collections.abc import Container
from enum import StrEnum

from repofill_index.files.secret_files import contains_private_key

# The largest file that is read: some 50,000 lines of code. Larger files are nearly always data.
MAX_FILE_BYTES = 2_000_000
# A minified bundle is a few huge lines, and one of them would fill the whole prompt.
MAX_MEAN_LINE_CHARS = 400
# Shorter files never count as minified: their long line is more likely a paragraph of prose.
MIN_MINIFIED_CHARS = 1_500
# How far into a file a "generated" comment is looked for. A licence notice may come first.
HEADER_CHARS = 1_500


class SkipReason(StrEnum):
    IGNORED = "ignored"
    EXCLUDED = "excluded"
    DEPENDENCY = "dependency"
    VERSION_CONTROL = "version control"
    SECRET = "secret"
    WITHHELD = "withheld"
    DATA = "data"
    BINARY = "binary"
    GENERATED = "generated"
    MINIFIED = "minified"
    TOO_LARGE = "too large"
    LINK = "link"
    NOT_A_FILE = "not a file"
    UNREADABLE = "unreadable"


def reason_from_file_name(name: str) -> SkipReason | None:
    if name in _VERSION_CONTROL:  # In a submodule or a worktree, `.git` is a file.
        return SkipReason.VERSION_CONTROL
    lowered = name.lower()
    if lowered.endswith(_BINARY_ENDINGS):
        return SkipReason.BINARY
    if lowered.endswith(_MINIFIED_ENDINGS):
        return SkipReason.MINIFIED
    if lowered.endswith(_GENERATED_ENDINGS):
        return SkipReason.GENERATED
    return None


def reason_from_folder_name(name: str, siblings: Container[str]) -> SkipReason | None:
    if name in _VERSION_CONTROL:
        return SkipReason.VERSION_CONTROL
    if name in _DEPENDENCY_FOLDERS:
        return SkipReason.DEPENDENCY
    if name == "vendor" and any(manifest in siblings for manifest in _VENDORING_MANIFESTS):
        return SkipReason.DEPENDENCY
    if name in _GENERATED_FOLDERS or name.endswith(".egg-info"):
        return SkipReason.GENERATED
    return None


def is_in_version_control_folder(relative_path: str) -> bool:
    return not _VERSION_CONTROL.isdisjoint(relative_path.split("/"))


def is_commit_message_name(name: str) -> bool:
    """Whether version control opens such a file for the user to write in, as for a commit."""
    return bool(_MESSAGE_NAME.fullmatch(name))


def reason_from_folder_entries(names: Container[str]) -> SkipReason | None:
    """Recognizes a virtual environment or a build folder by the marker files inside it."""
    if "pyvenv.cfg" in names or "conda-meta" in names:
        return SkipReason.DEPENDENCY
    if "CACHEDIR.TAG" in names or ("CMakeCache.txt" in names and "CMakeLists.txt" not in names):
        return SkipReason.GENERATED
    return None


def reason_from_text(text: str, name: str = "") -> SkipReason | None:
    if len(text) > MAX_FILE_BYTES:
        return SkipReason.TOO_LARGE
    if "\0" in text:
        return SkipReason.BINARY
    if contains_private_key(text):
        return SkipReason.SECRET
    if name.lower().endswith(_GENERATED_CODE_ENDINGS):
        return SkipReason.GENERATED
    header = _LEADING_COMMENTS.match(text, 0, HEADER_CHARS)
    if header and _GENERATED_HEADER.search(header[0]) and not name.endswith(_TEMPLATE_ENDINGS):
        return SkipReason.GENERATED
    if len(text) > max(MIN_MINIFIED_CHARS, MAX_MEAN_LINE_CHARS * (text.count("\n") + 1)):
        return SkipReason.MINIFIED
    return None


_VERSION_CONTROL = frozenset({".git", ".hg", ".svn", ".jj", ".bzr"})
_MESSAGE_NAME = re.compile(
    r"[A-Z_]+MSG|EDIT_DESCRIPTION|git-rebase-todo|.+\.jjdescription|hg-editor-.+\.txt"
)
_DEPENDENCY_FOLDERS = frozenset({
    "node_modules", "bower_components", "jspm_packages", ".yarn", ".pnpm-store", "site-packages",
    "dist-packages", "__pypackages__", ".eggs", ".tox", ".nox", ".terraform", "Pods",
})  # fmt: skip
_VENDORING_MANIFESTS = ("go.mod", "composer.json", "Gemfile", "Cargo.toml")
_GENERATED_FOLDERS = frozenset({
    "__pycache__", ".cache", ".gradle", ".hypothesis", ".ipynb_checkpoints", ".next", ".nuxt",
    ".parcel-cache", ".svelte-kit", "CMakeFiles",
})  # fmt: skip

# Files whose presence decides whether their folder, or a sibling folder, is skipped.
MARKER_NAMES = frozenset({
    "pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", "CMakeCache.txt", "CMakeLists.txt",
    *_VENDORING_MANIFESTS,
})  # fmt: skip

# Common binary files, skipped without being read. Others are detected by their NUL bytes.
_BINARY_ENDINGS = (
    ".7z", ".a", ".class", ".dll", ".dylib", ".exe", ".gguf", ".gif", ".gz", ".ico", ".jar",
    ".jpeg", ".jpg", ".mov", ".mp3", ".mp4", ".o", ".otf", ".pdf", ".png", ".pyc", ".so", ".swp",
    ".tar", ".ttf", ".wasm", ".wav", ".webp", ".whl", ".woff", ".woff2", ".xz", ".zip",
)  # fmt: skip
_MINIFIED_ENDINGS = (".min.js", ".min.mjs", "-min.js", ".min.css")
_GENERATED_ENDINGS = (
    ".lock", "-lock.json", "-lock.yaml", ".lock.json", "npm-shrinkwrap.json", "go.sum", ".js.map",
    ".css.map", ".ts.map", ".pb.cc", ".g.dart",
)  # fmt: skip
# Generated source files. They are skipped only after being read, so the graph gets their symbols.
_GENERATED_CODE_ENDINGS = (
    "_pb2.py", "_pb2.pyi", "_pb2_grpc.py", ".pb.go", ".pb.h", ".designer.cs", ".g.cs",
)  # fmt: skip

_TEMPLATE_ENDINGS = (
    ".erb", ".hbs", ".in", ".j2", ".jinja", ".mustache", ".template", ".tmpl", ".tpl",
)  # fmt: skip

# The comments before a file's first statement. A "generated" notice further down may be a
# generator's own template.
_LEADING_COMMENTS = re.compile(
    r"""(?: \s++ | (?:\#|//|--|;|<\?|package\ |['"]use\ ).*+
          | /\*(?s:.*?)(?:\*/|\Z) | <!--(?s:.*?)(?:-->|\Z) | \"\"\"(?s:.*?)(?:\"\"\"|\Z) )*+""",
    re.VERBOSE,
)
# A "generated" notice. It must start a comment, so that mere talk of generators doesn't match.
_GENERATED_HEADER = re.compile(
    r"""^[ \t]*(?:\#|//|/\*|\*|--|;|<!--|\"\"\")[^\w\n]{0,8}
    (?: (?<=@)generated\b | (?<=<)auto-?generated
      | (?:code\ |this\ (?:file|code)\ (?:is|was|has\ been)\ )?
        (?:auto-?|automatically\ )?generated\b.{0,200}\n?.{0,80}\bdo\ not\ (?:edit|modify)
      | do\ not\ (?:edit|modify)\b.{0,80}generated
      | this\ file\ (?:is|was|has\ been)\ (?:auto-?|automatically\ )generated )""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
