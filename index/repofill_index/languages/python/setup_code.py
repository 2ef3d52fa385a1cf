"""Finds the setup statements, such as changes to `sys.path`, that a new import has to follow."""

import re
import sys
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cached_property
from itertools import takewhile

from tree_sitter import Node

from repofill_index.languages.import_style import Import, TreeOf
from repofill_index.languages.nodes import descendants, first, text_of
from repofill_index.languages.python.loading import IMPORTS, is_for_scripts

# How many levels of calls are followed to find what a statement does.
_MAX_CALL_DEPTH = 2

_DEFINITIONS = ("function_definition", "class_definition", "decorated_definition")
_DOTTED = re.compile(r"[\w.]*")
_ALIAS = re.compile(r"(\w+) *= *([\w.]+)")
_SEARCH_PATH = r"sys\.(?:path|meta_path|path_hooks|modules)"
_CHANGING = r"\.(?:append|extend|insert|remove|pop|update|setdefault|__\w+__)"


class Effect(IntEnum):
    """How a statement affects later imports, from the weakest effect to the strongest."""

    NONE = 0
    SETTING = 1
    """The statement sets something that a module may read while it loads."""
    REQUIREMENT = 2
    """The statement requires a library, or chooses its version."""
    PATH = 3
    """The statement changes the search path, without which a module may not be found."""
    FRAMEWORK = 4
    """The statement starts a framework, without which its modules refuse to load."""
    PATCH = 5
    """The statement monkey-patches the standard library."""


# The effects of calls, by the callee's full name. Outside the standard library, its words are
# clues.
_STANDARD_CALLS = {
    Effect.PATH: re.compile(rf"{_SEARCH_PATH}{_CHANGING}|site\.add\w+"),
    Effect.SETTING: re.compile(
        rf"os\.(?:environ{_CHANGING}|putenv|chdir|add_dll_directory)|unittest\.mock\.patch.*"
    ),
}
_OTHER_CALLS = {
    Effect.PATCH: re.compile(r"monkey_?patch|monkey\.patch|patch_all"),
    Effect.FRAMEWORK: re.compile(r"django\.(?:setup|conf\.settings\.configure)$"),
    Effect.REQUIREMENT: re.compile(r"\.require_version|importorskip"),
    Effect.SETTING: re.compile(
        r"(?<![a-z])(?:use|setup|bootstrap|patch|install|(?:dot)?env|(?:sys)?paths?|backend)"
        r"(?![a-z])"
    ),
}


def required_setup(
    new: Import, statements: Sequence[Node], use: int, tree_of: TreeOf
) -> Iterator[Node]:
    """The top-level statements that a new import must follow. `use` is its first use's offset."""
    module, top = _Module(statements, tree_of), new.module.partition(".")[0]
    is_standard = top in sys.stdlib_module_names and not new.is_own
    above = [each for each in statements if each.end_byte <= use]
    opening = list(takewhile(lambda each: each.type not in _DEFINITIONS, above))
    last_import = max((each.start_byte for each in opening if each.type in IMPORTS), default=0)
    for statement in above:
        effect = module.effect_of(statement)
        if effect is Effect.PATCH or (effect > Effect.SETTING and not is_standard):
            yield statement
        elif is_standard:
            if any(name.partition(".")[0] == top for name in module.assigned_by(statement)):
                yield statement
        # A setting counts only near the top of the file. Any call among the imports counts too.
        elif (effect and module.is_in_opening(statement)) or (
            statement.start_byte < last_import and _bare_call(statement)
        ):
            yield statement
    # Also yield setup around or below the use. The import can't follow it, and so is not added.
    imported = (whole for each in above for _, whole in _bindings(each))
    is_found = not top or any(whole.partition(".")[0] == top for whole in imported)
    for statement in statements[len(above) :] if new.is_own else ():
        effect = module.effect_of(statement, until=use if statement.start_byte <= use else 0)
        if effect is Effect.FRAMEWORK or (effect is Effect.PATH and not is_found):
            yield statement


class _Module:
    def __init__(self, statements: Sequence[Node], tree_of: TreeOf) -> None:
        self._statements, self._tree_of = statements, tree_of
        self._definitions = {_name_of(e): e for e in statements if e.type in _DEFINITIONS}
        importing = (each for each in statements if b"import " in (each.text or b""))
        nodes = (node for each in importing for node in descendants(each, _is_compound))
        self._imported = dict(binding for node in nodes for binding in _bindings(node))
        for alias in filter(None, (_ALIAS.fullmatch(text_of(each)) for each in statements)):
            self._imported[alias[1]] = self._whole_name(alias[2])
        self._effects: dict[tuple[str, int], Effect] = {}

    def effect_of(self, statement: Node, depth: int = _MAX_CALL_DEPTH, until: int = 0) -> Effect:
        """A statement's strongest effect. With `until`, functions count too, up to that offset."""

        def runs(node: Node) -> bool:
            is_around = node.start_byte < until <= node.end_byte
            return _is_compound(node) and (is_around or node.type not in _DEFINITIONS)

        nodes = (e for e in descendants(statement, runs) if not until or e.end_byte <= until)
        return max((self._own_effect(node, depth) for node in nodes), default=Effect.NONE)

    def is_in_opening(self, statement: Node) -> bool:
        """Whether the statement comes before all definitions, apart from those that it uses."""
        above = (n for n, e in self._definitions.items() if e.start_byte < statement.start_byte)
        return set(re.findall(r"\w+", text_of(statement))).issuperset(above)

    def assigned_by(self, statement: Node) -> list[str]:
        """The full names of the imported modules' attributes that the statement assigns."""
        inner, call = first(statement), _bare_call(statement)
        if call and text_of(first(call)) == "setattr":
            target = first(call.child_by_field_name("arguments"))
        elif inner and inner.type.endswith("assignment") and (left := first(inner)):
            is_table = re.fullmatch(rf"{_SEARCH_PATH}|os\.environ", self._whole_name(text_of(left)))
            target = left if left.type == "attribute" or is_table else None
            target = None if left.type == "identifier" and inner.type == "assignment" else target
        else:
            return []
        return list(filter(None, [self._whole_name(text_of(target))]))

    def _own_effect(self, node: Node, depth: int) -> Effect:
        if node.type in IMPORTS:
            return self._effect_of_import(node, depth)
        if node.type != "expression_statement":
            return Effect.NONE
        effects = [self._effect_of_call(call, depth) for call in filter(None, [_bare_call(node)])]
        for name in self.assigned_by(node):
            effects.append(Effect.PATH if re.fullmatch(_SEARCH_PATH, name) else Effect.SETTING)
        # A call whose result is used is seldom setup, so count only its stronger effects.
        inner = descendants(node, lambda e: e.type != "lambda" and b"(" in (e.text or b""))
        used = (self._effect_of_call(each, 0) for each in inner if each.type == "call")
        return max([Effect.NONE, *effects, *(each for each in used if each > Effect.SETTING)])

    def _effect_of_import(self, statement: Node, depth: int) -> Effect:
        """An import's effect. The module's settings count only if its name is never used."""
        module = text_of(statement.child_by_field_name("module_name"))
        effects = [self._effect_of_loading(module, depth)]
        strongest = Effect.NONE
        for name, whole in _bindings(statement):
            effects.append(self._effect_of_loading(whole, depth))
            strongest = strongest if name in self._words else max(strongest, effects[-1])
        return max([strongest, *(each for each in effects if each > Effect.SETTING)])

    def _effect_of_call(self, call: Node, depth: int) -> Effect:
        key = text_of(first(call)), depth
        if key not in self._effects:
            whole = self._whole_name(key[0])
            is_standard = whole.partition(".")[0] in sys.stdlib_module_names
            patterns = _STANDARD_CALLS if is_standard else _OTHER_CALLS
            effects = [effect for effect, pattern in patterns.items() if pattern.search(whole)]
            module, _, function = whole.rpartition(".")
            if depth and not whole:
                effects.append(self._effect_of_function(key[0], depth))
            elif depth and (other := self._other(module or "." * whole.startswith("."))):
                effects.append(other._effect_of_function(function, depth))
            self._effects[key] = max(effects, default=Effect.NONE)
        return self._effects[key]

    def _effect_of_function(self, name: str, depth: int) -> Effect:
        function = self._definitions.get(name)
        if function is None or function.type == "class_definition":
            return Effect.NONE
        return self.effect_of(function, depth - 1, until=function.end_byte)

    def _effect_of_loading(self, specifier: str, depth: int) -> Effect:
        other = self._other(specifier) if depth else None
        if other is None:
            return Effect.NONE
        statements = (each for each in other._statements if not is_for_scripts(each))
        return max((other.effect_of(each, depth - 1) for each in statements), default=Effect.NONE)

    def _other(self, specifier: str) -> "_Module | None":
        """Another of the repository's modules, whose own imports are not followed."""
        root = self._tree_of(specifier) if specifier else None
        return _Module(root.named_children, lambda _: None) if root else None

    @cached_property
    def _words(self) -> set[str]:
        texts = (text_of(each) for each in self._statements if each.type not in IMPORTS)
        return set(re.findall(r"\w+", "\n".join(texts)))

    def _whole_name(self, expression: str) -> str:
        """A dotted name with imports and aliases resolved. Empty if it starts with no import."""
        written = _DOTTED.match(re.sub(r"""^__import__\(["']([\w.]+)["']\)""", r"\1", expression))
        name, dot, rest = (written[0] if written else "").partition(".")
        # Assume `sys`, `os` and `site` even without an import, which may be the one being added.
        known = self._imported.get(name, name if dot and name in ("sys", "os", "site") else "")
        return known and (known + dot + rest).replace("os.sys.", "sys.")


def _bindings(node: Node) -> Iterator[tuple[str, str]]:
    """Each name that an import binds, with the full dotted name that it stands for."""
    module = text_of(node.child_by_field_name("module_name"))
    for item in node.children_by_field_name("name") if node.type in IMPORTS else ():
        name = text_of(item.child_by_field_name("name") or item)
        alias = text_of(item.child_by_field_name("alias"))
        name = name if module or alias else name.partition(".")[0]
        yield alias or name, module + "." * bool(module.strip(".")) + name


def _is_compound(node: Node) -> bool:
    return node.type in ("block", *_DEFINITIONS) or (
        node.type.endswith(("_statement", "_clause")) and node.type != "expression_statement"
    )


def _bare_call(statement: Node) -> Node | None:
    inner = first(statement) if statement.type == "expression_statement" else None
    return inner if inner and inner.type == "call" else None


def _name_of(definition: Node) -> str:
    inner = definition.child_by_field_name("definition") or definition
    return text_of(inner.child_by_field_name("name"))
