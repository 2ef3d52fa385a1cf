"""Seeded changes to a repository's definitions, each one edit that a person could make."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import cycle, pairwise

from tree_sitter import Node

from benchmarks.quality.sources import Span
from benchmarks.refactorings.definitions import (
    CallOrHead,
    Parameter,
    ancestors,
    definitions_in,
    language_of,
    list_after,
    lists_after,
    text_of,
    tree_of,
)

RENAMED = ("function", "method", "class", "field", "parameter", "local")
KINDS = ("rename", "swap", "removal", "addition")
# Half of the changes are renames.
_TURNS = [turn for pair in zip(RENAMED, KINDS[1:] * 2, strict=True) for turn in pair]
# A name that is spelled more often would take most of the run's time.
_MAX_MENTIONS = 300
_CONSTRUCTORS = ("__init__", "constructor")
_CONSTRUCTING = ("super", "this", "cls")
_INTEGER = {
    "python": "{}: int",
    "typescript": "{}: number",
    "go": "{} int",
    "java": "int {}",
    "rust": "{}: usize",
}
# The language or its standard library calls these by name, so nobody can change them.
_FIXED_NAMES = {
    "python": r"__(?!init__)\w+__|test.*",
    "typescript": r"toString|toJSON|valueOf",
    "go": r"main|init|(Test|Benchmark|Example|Fuzz).*|String|Error|Unwrap|Len|Less|Swap|Close"
    r"|Read(From)?|Write(Header)?|Header|ServeHTTP|Flush|Hijack|Push|(Unm|M)arshal(Text|JSON)",
    "java": r"main|toString|equals|hashCode|clone|compareTo|iterator|hasNext|next|close",
    "rust": r"main",
}
# A type parameter, a lifetime, or a constructor's way to declare a field.
_NOT_PORTABLE = re.compile(r"\b([A-Z]\d?|Self)\b|'|^(readonly|public|protected|private) ")
_WORD = re.compile(r"[\w$#]+")


@dataclass(frozen=True, slots=True)
class Change:
    kind: str
    subject: str
    """One of `RENAMED`, or `constructor`."""
    path: str
    span: Span
    text: str
    """What the user puts in the span's place."""
    name: str
    name_start: int
    callees: tuple[str, ...] = ()
    """For a function, the names by which it is called."""

    def applied_to(self, text: str) -> str:
        return text[: self.span[0]] + self.text + text[self.span[1] :]


def integer_parameter(language: str, name: str) -> str:
    return _INTEGER[language].format(name)


def seeded_changes(texts: Mapping[str, str], seed: int) -> Iterator[Change]:
    """The kinds take turns. No definition is changed twice, nor one that nothing else names."""
    choices, rng = _Choices(texts), random.Random(seed)
    pools: dict[str, list[Change]] = defaultdict(list)
    for change in choices.all():
        pools[change.subject if change.kind == "rename" else change.kind].append(change)
    for pool in pools.values():
        rng.shuffle(pool)
    used = set()
    for turn in cycle(rng.sample(_TURNS, len(_TURNS))):
        if not any(pools.values()):
            return
        while pools[turn]:
            change = pools[turn].pop()
            if (change.path, change.name_start) not in used:
                used.add((change.path, change.name_start))
                yield change
                break


class _Choices:
    def __init__(self, texts: Mapping[str, str]) -> None:
        self._texts, self._language = texts, language_of(next(iter(texts)))
        self._trees = {path: tree_of(path, text) for path, text in texts.items()}
        self._definitions = {path: definitions_in(path, t) for path, t in self._trees.items()}
        self._mentions = Counter(word for text in texts.values() for word in _WORD.findall(text))
        names = [name for found in self._definitions.values() for _, name in found]
        self._declared = Counter(map(text_of, names))
        self._original = {text_of(name) for name in names if not _is_marked_override(name)}
        self._calls: dict[str, list[tuple[str, CallOrHead]]] = defaultdict(list)
        for path, tree in self._trees.items():
            for listed in lists_after(self._declared, tree):
                if listed.is_call:
                    self._calls[text_of(listed.name)].append((path, listed))

    def all(self) -> Iterator[Change]:
        for path, found in self._definitions.items():
            for kind, name in found:
                if self._is_fixed(name):
                    continue
                is_constructor = kind == "constructor" or text_of(name) in _CONSTRUCTORS
                if not is_constructor and self._is_worth_renaming(kind, name):
                    yield self._rename(kind, path, name.byte_range)
                if kind in ("function", "method", "constructor") and (head := list_after(name)):
                    yield from self._at_head("constructor" if is_constructor else kind, path, head)

    def _is_fixed(self, name: Node) -> bool:
        """Whether something outside the repository prescribes the name."""
        word = text_of(name)
        bases = _bases_overridden_by(name)
        is_foreign = word not in self._original or not _WORD.fullmatch(word)
        is_foreign |= bool(bases) and not any(self._declared[each] for each in bases)
        above = name.parent and name.parent.prev_sibling
        is_foreign |= above is not None and text_of(above) == "#[test]"
        return is_foreign or word == "_" or bool(re.fullmatch(_FIXED_NAMES[self._language], word))

    def _is_worth_renaming(self, kind: str, name: Node) -> bool:
        word = text_of(name)
        if kind != "local":
            return self._declared[word] < self._mentions[word] <= _MAX_MENTIONS
        # A later assignment with a new name would be a new variable.
        function = _function_around(name) or name
        text, start = text_of(function), name.start_byte - function.start_byte
        return word not in _WORD.findall(text[:start]) and _WORD.findall(text).count(word) > 1

    def _rename(self, subject: str, path: str, span: Span) -> Change:
        old = self._texts[path][slice(*span)]
        is_snake = self._language in ("python", "rust") and not old.lstrip("_")[:1].isupper()
        suffix = "_ALT" if old.isupper() else "_alt" if is_snake else "Alt"
        return Change("rename", subject, path, span, old.rstrip("_") + suffix, old, span[0])

    def _at_head(self, subject: str, path: str, head: CallOrHead) -> Iterator[Change]:
        name, text = text_of(head.name), self._texts[path]
        body = _WORD.findall(text_of(head.brackets.parent or head.brackets))
        for each in head.parameters:
            if each.name not in ("", "_") and body.count(each.name) > 1:
                yield self._rename("parameter", path, each.name_span)
        callees: tuple[str, ...] = (name,)
        if subject == "constructor":
            owners = (n.child_by_field_name("name") for n in ancestors(head.brackets))
            owner = [text_of(each) for each in owners if each][1:2]
            callees = (*owner, name, *_CONSTRUCTING)
        if not self._calls[callees[0]] or self._mentions[callees[0]] > _MAX_MENTIONS:
            return
        edits = [
            *(("swap", *edit) for edit in _swaps(text, head.parameters)),
            *(("removal", *edit) for edit in _removals(head)),
            ("addition", *_addition(head, self._new_parameter(path, callees[0], body))),
        ]
        # In Rust, a borrowed result takes its lifetime from the one borrowed parameter.
        result = head.brackets.parent and head.brackets.parent.child_by_field_name("return_type")
        if self._language == "rust" and result and "&" in text_of(result) and not head.has_receiver:
            edits = [each for each in edits if each[0] == "swap"]
        overloads = [n for n in lists_after([name], self._trees[path]) if not n.is_call]
        counts = {len(each.parameters) - len(head.parameters) for each in overloads}
        for kind, span, new in edits:
            # With as many parameters as an overload, it may become a duplicate of that.
            if {"removal": -1, "addition": 1}.get(kind) not in counts:
                yield Change(kind, subject, path, span, new, name, head.name.start_byte, callees)

    def _new_parameter(self, path: str, callee: str, taken: list[str]) -> str:
        """A parameter of a caller in the same file, as when passing it down. Else an integer."""
        for call in (call for where, call in self._calls[callee] if where == path):
            caller = _function_around(call.name)
            brackets = caller and caller.child_by_field_name("parameters")
            for each in CallOrHead(brackets, brackets).parameters if brackets else ():
                code = self._texts[path][slice(*each.span)]
                is_free = each.name not in ("", "_", *taken) and code != each.name
                if is_free and not (each.is_optional or _NOT_PORTABLE.search(code)):
                    return code
        return integer_parameter(self._language, "quota")


def _swaps(text: str, parameters: list[Parameter]) -> Iterator[tuple[Span, str]]:
    for a, b in pairwise(parameters):
        is_alike = (a.is_optional, a.group) == (b.is_optional, b.group)
        if a.name and b.name and a.name != b.name and is_alike:
            swapped = text[slice(*b.span)] + text[a.span[1] : b.span[0]] + text[slice(*a.span)]
            yield (a.span[0], b.span[1]), swapped


def _removals(head: CallOrHead) -> Iterator[tuple[Span, str]]:
    parameters, items = head.parameters, head.items
    # Whoever removes a parameter that a type is inferred from has more than calls to change.
    generics = head.brackets.parent and head.brackets.parent.child_by_field_name("type_parameters")
    if generics and re.search(r"\b[A-Z]", text_of(generics)):
        return
    for each, following in pairwise(parameters):
        if each.name and each.group in (None, following.group):
            yield (each.span[0], following.span[0]), ""
    if parameters and parameters[-1].name and parameters[-1].group is None:
        if len(items) == 1:
            yield (head.brackets.start_byte + 1, head.brackets.end_byte - 1), ""
        elif text_of(items[-2][-1]) != "*":
            yield (items[-2][-1].end_byte, parameters[-1].span[1]), ""


def _addition(head: CallOrHead, parameter: str) -> tuple[Span, str]:
    """The edit that adds a parameter after the last required one."""
    for each in head.parameters:
        if each.is_optional or not each.name:
            return (each.span[0], each.span[0]), f"{parameter}, "
    end = head.items[-1][-1].end_byte if head.items else head.brackets.start_byte + 1
    return (end, end), f", {parameter}" if head.items else parameter


def _is_marked_override(name: Node) -> bool:
    """Java's `@Override`, TypeScript's `override`, or a function in Rust's `impl ... for`."""
    declaration, *outer = ancestors(name)
    lead = text_of(declaration)[: name.start_byte - declaration.start_byte]
    is_for_trait = any(each.child_by_field_name("trait") for each in outer[1:2])
    return is_for_trait or bool(re.search(r"\b[oO]verride\b", lead))


def _bases_overridden_by(name: Node) -> list[str]:
    """The bases of the method's class, if that is anonymous or the method is an override."""
    for owner in list(ancestors(name))[2:3]:
        if owner.type == "object_creation_expression" or _is_marked_override(name):
            fields = (
                ["trait"] if owner.type == "impl_item" else ["type", "superclass", "interfaces"]
            )
            clauses = map(owner.child_by_field_name, fields)
            written = (re.sub("<.*>|::.*", "", text_of(each)) for each in clauses if each)
            return _WORD.findall(" ".join(written))
    return []


def _function_around(node: Node) -> Node | None:
    return next((each for each in ancestors(node) if each.child_by_field_name("parameters")), None)
