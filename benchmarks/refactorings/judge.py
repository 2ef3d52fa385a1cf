"""Which of a change's edits were wrong, and which broken places were never shown to the user."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

from benchmarks.refactorings.arguments import bound_arguments, spelling
from benchmarks.refactorings.changes import Change, integer_parameter
from benchmarks.refactorings.compilers import Compiler, Error
from benchmarks.refactorings.definitions import (
    CallOrHead,
    language_of,
    lists_after,
    text_of,
    tree_of,
)
from benchmarks.refactorings.offers import Taken

# No call of a function with this many more parameters can fit it.
_PROBE_PARAMETERS = 12


@dataclass(frozen=True, slots=True)
class Verdict:
    wrong: list[str]
    missed: list[str]
    is_finished: bool
    """The edits alone left nothing broken."""
    edits: int
    jumps: int


def judge(compiler: Compiler, change: Change, taken: Taken) -> Verdict:
    result = _Result(compiler, change, taken)
    errors = result.new_errors({})
    wrong, broken = list(result.stray_edits()), list(errors)
    if change.kind == "rename":
        broken = result.after_renaming_by_hand(errors)
    elif change.kind == "swap":
        for error, is_edited in result.misplaced_arguments():
            errors.append(error)
            (wrong if is_edited else broken).append(error)
    unseen = [error for error in broken if not result.is_shown(error)]
    wrong += filter(result.is_from_an_edit, unseen)
    return Verdict(
        [*map(result.describe, wrong)],
        [result.describe(error) for error in unseen if error not in wrong],
        not (errors or wrong),
        taken.edits,
        len(taken.jumps),
    )


class _File:
    """Lines count from 1, in the text as the offers have left it."""

    def __init__(self, path: str, original: str, taken: Taken, change: Change) -> None:
        self.path, self.original, self.text = path, original, taken.texts.get(path, original)
        self.start = change.applied_to(original) if path == change.path else original
        self.lines = self.text.split("\n")
        self._change = change
        self.pointed: dict[int, set[int]] = {}
        """The columns that the user was taken to, by their line."""
        for jump in (each for each in taken.jumps if each.path == path):
            self.pointed.setdefault(_moved(jump.text, self.text)[jump.line], set()).add(jump.column)

    @cached_property
    def moved(self) -> dict[int, int]:
        """Where each line of the original is now."""
        return _moved(self.original, self.text)

    @cached_property
    def edited(self) -> set[int]:
        blocks = _blocks(self.start, self.text)
        return {
            line + 1
            for kind, _, _, first, last in blocks
            if kind != "equal"
            for line in range(first, max(last, first + 1))
        }

    @cached_property
    def lists(self) -> list[CallOrHead]:
        return self.lists_in(self.text)

    def lists_in(self, text: str) -> list[CallOrHead]:
        return list(
            lists_after(self._change.callees or [self._change.name], tree_of(self.path, text))
        )

    def list_at(self, line: int) -> CallOrHead | None:
        """The innermost call or head of the changed function's name."""
        return next((each for each in reversed(self.lists) if line in each.lines), None)

    def renamed_in(self, lines: set[int]) -> str:
        """With the new name at the places in those lines that were pointed at."""
        (old, new), tree = (self._change.name, self._change.text), tree_of(self.path, self.text)
        is_member, result = self._change.subject in ("field", "method"), list(self.lines)
        places = ((line - 1, column) for line in lines for column in self.pointed[line])
        for row, column in sorted(places, reverse=True):
            node = tree.descendant_for_point_range((row, column), (row, column + len(old)))
            if node and node.parent and result[row].startswith(old, column):
                is_shorthand = "shorthand" in node.type + node.parent.type
                text = (f"{new}: {old}" if is_member else f"{old}: {new}") if is_shorthand else new
                result[row] = result[row][:column] + text + result[row][column + len(old) :]
        return "\n".join(result)

    def place(self, line: int) -> set[int]:
        """The lines of the call or head around that line, which a person reads together."""
        listed = self.list_at(line)
        return set(listed.lines) if listed else {line}


class _Result:
    def __init__(self, compiler: Compiler, change: Change, taken: Taken) -> None:
        self._compiler, self._change, self._taken = compiler, change, taken
        self._files = {p: _File(p, text, taken, change) for p, text in compiler.texts.items()}
        self._old_name = re.compile(rf"(?<![\w$]){re.escape(change.name)}(?![\w$])")

    def new_errors(self, texts: Mapping[str, str]) -> list[Error]:
        """The errors on lines that had fewer before. `texts` must keep their line numbers.

        Whoever removes a parameter is in its function's body already, so that doesn't count.
        """
        files, found = self._files, []
        known = Counter(
            (e.path, files[e.path].moved.get(e.line)) for e in self._compiler.errors({})
        )
        for error in self._compiler.errors({**self._taken.texts, **texts}):
            known[error.path, error.line] -= 1
            if known[error.path, error.line] < 0 and not self._is_in_own_body(error):
                found.append(error)
        return found

    def stray_edits(self) -> Iterator[Error]:
        """The edits of a rename that do more than write the new name."""
        if self._change.kind != "rename":
            return
        old, new = self._change.name, self._change.text
        shorthand = re.compile(rf"{re.escape(old)}(?::| as) ((?:ref |mut )*{re.escape(old)})\b")
        for file in (self._files[path] for path in self._taken.texts if path in self._files):
            texts = (shorthand.sub(r"\1", t.replace(new, old)) for t in (file.start, file.text))
            for kind, _, _, first, _ in _blocks(*texts):
                if kind != "equal":
                    yield Error(file.path, first + 1, "more than the name has changed")

    def after_renaming_by_hand(self, errors: list[Error]) -> list[Error]:
        """The user renames what is pointed at and broken, since that may hide further errors."""
        done: dict[str, set[int]] = defaultdict(set)
        while True:
            count = sum(map(len, done.values()))
            for path, line, _ in errors:
                done[path] |= self._files[path].place(line) & self._files[path].pointed.keys()
            if count == sum(map(len, done.values())):
                return errors
            errors = self.new_errors({p: self._files[p].renamed_in(done[p]) for p in done})

    def misplaced_arguments(self) -> Iterator[tuple[Error, bool]]:
        """The calls that are wrong after a swap, each with whether an edit made it so.

        The compiler says which calls are the function's: they break when it gets more parameters.
        """
        change, own = self._change, self._files[self._change.path]
        old_head, new_head = (self._own_head(text) for text in (own.original, own.start))
        probed = self.new_errors({path: self._probe(path) for path in self._taken.texts})
        for file in self._files.values():
            lines = {error.line for error in probed if error.path == file.path}
            if not (lines or file.edited):
                continue
            olds = file.lists_in(file.original)
            if len(olds) != len(file.lists):
                yield Error(file.path, min(file.edited), "a call has come or gone"), True
                continue
            for old, new in zip(olds, file.lists, strict=True):
                if not new.is_call:
                    continue
                is_edited, line = spelling(old) != spelling(new), new.lines[0]
                wanted = bound_arguments(old, old_head)
                is_ours = wanted is not None and not lines.isdisjoint(new.lines)
                if is_ours and wanted != bound_arguments(new, new_head):
                    yield Error(file.path, line, "an argument reaches another parameter"), is_edited
                elif is_edited and not is_ours:
                    yield Error(file.path, line, f"this is another `{change.name}`"), True
        # The function is passed on, or called by another name, or a declaration disagrees with it.
        for error in probed:
            file = self._files[error.path]
            listed = file.list_at(error.line)
            if not (listed and listed.is_call) and file.edited.isdisjoint(file.place(error.line)):
                yield error._replace(message=f"with more parameters: {error.message}"), False

    def is_shown(self, error: Error) -> bool:
        """Whether the user was taken there, or to a declaration or a value that it follows from."""
        file = self._files[error.path]
        if not file.pointed.keys().isdisjoint(file.place(error.line)):
            return True
        listed = file.list_at(error.line)
        is_use = listed.is_call if listed else self._old_name.search(file.lines[error.line - 1])
        return not is_use and self._has_pointed_at_a_cause

    def is_from_an_edit(self, error: Error) -> bool:
        """Whether an edit caused the error, rather than an old name left in that line."""
        file, has_old = self._files[error.path], self._old_name.search
        is_rename = self._change.kind == "rename"
        if is_rename and has_old(error.message) and has_old(file.lines[error.line - 1]):
            return False
        return not file.edited.isdisjoint({error.line} if is_rename else file.place(error.line))

    def describe(self, error: Error) -> str:
        code = self._files[error.path].lines[error.line - 1].strip()
        return f"{error.path}:{error.line}: {error.message[:200]}\n      {code[:160]}"

    @cached_property
    def _has_pointed_at_a_cause(self) -> bool:
        """A declaration or a use as a value breaks other lines than its own."""
        for file in self._files.values():
            for line in file.pointed:
                listed, is_named = file.list_at(line), self._old_name.search(file.lines[line - 1])
                is_value = is_named and self._change.kind != "rename"
                if not listed.is_call if listed else is_value:
                    return True
        return False

    def _own_head(self, text: str) -> CallOrHead:
        heads = self._files[self._change.path].lists_in(text)
        return next(each for each in heads if each.name.start_byte == self._change.name_start)

    def _is_in_own_body(self, error: Error) -> bool:
        if self._change.kind != "removal" or error.path != self._change.path:
            return False
        return error.line in self._own_body and not self._files[error.path].list_at(error.line)

    @cached_property
    def _own_body(self) -> range:
        file = self._files[self._change.path]
        function = self._own_head(file.original).brackets.parent
        assert function is not None
        first, last = (file.moved[row + 1] for row, _ in (function.start_point, function.end_point))
        return range(first, last + 1)

    def _probe(self, path: str) -> str:
        """The file with more parameters at the start of each head that has been changed."""
        if (file := self._files.get(path)) is None:
            return self._taken.texts[path]
        text, pairs = file.text, zip(file.lists_in(file.original), file.lists, strict=False)
        for old, new in reversed(list(pairs)):
            is_changed = text_of(old.brackets) != text_of(new.brackets)
            if is_changed and not new.is_call and new.parameters:
                names = (f"probe{n}" for n in range(_PROBE_PARAMETERS))
                extra = [integer_parameter(language_of(path), name) for name in names]
                if language_of(path) == "go" and not new.parameters[0].name:
                    extra = [each.split()[1] for each in extra]
                start = new.parameters[0].span[0]
                text = text[:start] + ", ".join(extra) + ", " + text[start:]
        return text


def _blocks(old: str, new: str) -> list[tuple[str, int, int, int, int]]:
    olds, news = old.split("\n"), new.split("\n")
    if len(olds) != len(news):
        return list(SequenceMatcher(None, olds, news, autojunk=False).get_opcodes())
    kinds = ("equal" if a == b else "replace" for a, b in zip(olds, news, strict=True))
    return [(kind, n, n + 1, n, n + 1) for n, kind in enumerate(kinds)]


def _moved(old: str, new: str) -> dict[int, int]:
    return {
        line + 1: max(first, min(first + line - start, last - 1)) + 1
        for _, start, end, first, last in _blocks(old, new)
        for line in range(start, end)
    }
