"""A simple matcher: a change of tokens that was made twice is made again further down its file."""

import re

from benchmarks.edits.commits import CommitEdit

_TOKEN = re.compile(r"\w+|\s+|\S")


def repeat_last(made: list[CommitEdit], text: str, cursor: int) -> str | None:
    """The file's text with the offer applied."""
    change = _change(made[-1])
    if change is None or sum(_change(edit) == change for edit in made) < 2:
        return None
    old, new = change
    left, right = (r"(?<!\w)" * old[0].isalnum(), r"(?!\w)" * old[-1].isalnum())
    pattern = re.compile(left + re.escape(old) + right)
    for found in pattern.finditer(text, cursor):
        if not text.startswith(new, found.start()):
            end = text.find("\n", found.end())
            line = pattern.sub(lambda _: new, text[found.start() : end])
            return text[: found.start()] + line + text[end:]
    return None


def _change(edit: CommitEdit) -> tuple[str, str] | None:
    """The old and new text of an edit, with a token of context unless a word is replaced."""
    old, new = (_TOKEN.findall("\n".join(lines)) for lines in (edit.before, edit.after))
    size = min(len(old), len(new))
    head = next((at for at in range(size) if old[at] != new[at]), size)
    tail = next((at for at in range(size - head) if old[~at] != new[~at]), size - head)
    if not any(token[0].isalpha() for token in old[head : len(old) - tail]):
        head, tail = max(0, head - 1), max(0, tail - 1)
    before, after = ("".join(tokens[head : len(tokens) - tail]) for tokens in (old, new))
    return (before, after) if before.strip() else None
