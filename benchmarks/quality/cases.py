"""A benchmark case, and the JSONL files that cases are kept in."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any

from repofill_index.files.text import UnreadableFile, normalise_line_ends, read_text

Record = dict[str, Any]


class Kind(StrEnum):
    LINE = "line"
    API = "api"
    FUNCTION = "function"
    CROSS_FILE = "cross-file"


@dataclass(frozen=True, slots=True)
class Case:
    """The file `path` under `root` is `before + answer + after`, and the cursor ends `before`.

    The checkout still holds the answer: whoever indexes it must hide that file behind the buffer.
    """

    id: str
    repository: str
    root: Path
    path: str
    before: str
    after: str
    answer: str
    kind: Kind


class BadCases(Exception):
    """Cases can't be read or made. The message is one line, for the user."""


def read_cases(file: Path, checkouts: Path) -> list[Case]:
    """Reads what `write_cases` writes, CrossCodeEval's files or RepoEval's. Raises `BadCases`.

    A repository's folder in `checkouts` is OWNER__NAME, OWNER/NAME or NAME, or is named as the
    published benchmark names it.
    """
    read_source = cache(read_text)
    cases: dict[str, Case] = {}
    for number, line in enumerate(_read_lines(file), start=1):
        if not line.strip():
            continue
        try:
            case = _read_case(json.loads(line), checkouts, read_source)
        except (BadCases, UnreadableFile) as error:
            raise BadCases(f"{file}:{number}: {error}") from error
        except json.JSONDecodeError as error:
            raise BadCases(f"{file}:{number}: not a line of JSON: {error.msg}") from error
        except KeyError as error:
            raise BadCases(f"{file}:{number}: the case has no field {error}") from error
        except (TypeError, ValueError, AttributeError) as error:
            raise BadCases(f"{file}:{number}: not a case in a known format: {error}") from error
        cases.setdefault(case.id, case)
    if not cases:
        raise BadCases(f"{file} holds no cases")
    return list(cases.values())


def write_cases(file: Path, cases: Iterable[Case], commits: dict[str, str]) -> None:
    """Writes positions only, so the file holds no code. `commits` is by repository."""
    with file.open("w", encoding="utf-8") as output:
        for case in cases:
            line, column = _end_position(case.before)
            record = {
                "repository": case.repository,
                "commit": commits.get(case.repository),
                "file": case.path,
                "line": line,
                "column": column,
                "answer_chars": len(case.answer),
                "kind": case.kind,
            }
            print(json.dumps(record), file=output)


def cut_case(
    repository: str, root: Path, path: str, text: str, span: tuple[int, int], kind: Kind
) -> Case:
    """The case whose answer is `span` of `text`. Its id is the same whichever file it came from."""
    start, end = span
    line, column = _end_position(text[:start])
    identifier = f"{repository}/{path}:{line}:{column}:{kind}"
    return Case(identifier, repository, root, path, text[:start], text[end:], text[start:end], kind)


def _read_lines(file: Path) -> list[str]:
    try:
        return file.read_text(encoding="utf-8-sig").split("\n")
    except OSError as error:
        raise BadCases(f"cannot read {file}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise BadCases(f"{file} is not UTF-8 text") from error


def _read_case(record: Record, checkouts: Path, read_source: Callable[[Path], str]) -> Case:
    if "groundtruth" in record:
        return _crosscodeeval_case(record, checkouts)
    if "metadata" in record:
        return _repoeval_case(record["metadata"], checkouts, read_source)
    return _position_case(record, checkouts, read_source)


def _position_case(record: Record, checkouts: Path, read_source: Callable[[Path], str]) -> Case:
    repository, path = record["repository"], _relative_path(record["file"])
    names = [repository.replace("/", "__"), repository, repository.rpartition("/")[2]]
    root = _find_checkout(checkouts, names, repository)
    text = read_source(root / path)
    line, column, length = record["line"], record["column"], record["answer_chars"]
    start = _line_start(text, line) + column - 1
    fits = column >= 1 and 0 < length <= len(text) - start
    if not fits or _end_position(text[:start]) != (line, column):
        raise BadCases(
            f"{root / path} has no {length} characters at {line}:{column}; "
            f"is it at commit {record.get('commit')}?"
        )
    kind = Kind(record.get("kind", Kind.CROSS_FILE))
    return cut_case(repository, root, path, text, (start, start + length), kind)


def _crosscodeeval_case(record: Record, checkouts: Path) -> Case:
    """These records hold the whole file, and name its repository OWNER-NAME-COMMIT."""
    metadata = record["metadata"]
    repository = metadata["repository"]
    owner_and_name = re.sub(r"-[0-9a-f]{7}$", "", repository)
    root = _find_checkout(checkouts, [repository, *_spellings(owner_and_name, "-")], repository)
    before, answer, after = (
        normalise_line_ends(record[part]) for part in ("prompt", "groundtruth", "right_context")
    )
    path = _relative_path(metadata["file"])
    return Case(metadata["task_id"], repository, root, path, before, after, answer, Kind.CROSS_FILE)


def _repoeval_case(metadata: Record, checkouts: Path, read_source: Callable[[Path], str]) -> Case:
    """These records hold a shortened prompt, so the text comes from the checkout.

    Their line numbers start at 0, and their task ids are not unique.
    """
    repository, *parts = metadata["fpath_tuple"]
    root = _find_checkout(checkouts, [repository, *_spellings(repository, "_")], repository)
    path = _relative_path("/".join(parts))
    text = read_source(root / path)
    answer = normalise_line_ends(metadata["ground_truth"]).rstrip()
    is_function = "function_name" in metadata
    line = metadata["lineno" if is_function else "line_no"] + 1
    start = _line_start(text, line)
    if not answer or not text.startswith(answer, start):
        raise BadCases(
            f"{root / path} does not have the answer at line {line}; is it RepoEval's snapshot?"
        )
    # Nothing in a record tells an API call of one line from a line case, and both score alike.
    kind = Kind.FUNCTION if is_function else Kind.API if "\n" in answer else Kind.LINE
    span = (start + len(answer) - len(answer.lstrip()), start + len(answer))
    return cut_case(repository, root, path, text, span, kind)


def _spellings(joined: str, separator: str) -> list[str]:
    """Folder names for OWNER and NAME joined by a character that either may also contain."""
    splits = [(joined[:at], joined[at + 1 :]) for at, c in enumerate(joined) if c == separator]
    with_owner = [f"{owner}{between}{name}" for owner, name in splits for between in ("__", "/")]
    return [joined, *with_owner, *(name for _, name in splits)]


def _find_checkout(checkouts: Path, names: list[str], repository: str) -> Path:
    for name in names:
        if (checkouts / _relative_path(name)).is_dir():
            return (checkouts / name).resolve()
    raise BadCases(f"no checkout of {repository}: expected the folder {checkouts / names[0]}")


def _relative_path(text: str) -> str:
    path = PurePosixPath(text)
    if path.is_absolute() or ".." in path.parts or not path.parts:
        raise BadCases(f"{text!r} is not a path inside a checkout")
    return str(path)


def _line_start(text: str, line: int) -> int:
    return sum(len(earlier) + 1 for earlier in text.split("\n")[: line - 1])


def _end_position(text: str) -> tuple[int, int]:
    return text.count("\n") + 1, len(text) - text.rfind("\n")
