"""Reads a call's arguments and a function's parameters from the tree, in one common form."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from tree_sitter import Node

from repofill_index.languages import code_patterns, node_types, vocabulary
from repofill_index.languages.nodes import child_by_fields
from repofill_index.syntax.trees import ParsedText, is_comment, is_name

# How many tree levels above a function's name its arguments or parameters are looked for.
_MAX_NESTING = 4


class ItemKind(Enum):
    PLAIN = auto()
    KEYWORD = auto()
    """An argument that names its parameter, or a parameter that must be named."""
    REST = auto()
    """Stands for any number of positional arguments, as `*args` does."""
    KEYWORD_REST = auto()
    RECEIVER = auto()
    """The object that a method runs on, which a call gives before the dot."""
    SEPARATOR = auto()
    """A lone `*` or `/`, which only says how the parameters beside it are passed."""


@dataclass(frozen=True, slots=True)
class ListItem:
    start: int
    end: int
    text: str
    """The item's source, with any comments before it."""
    kind: ItemKind = ItemKind.PLAIN
    name: str = ""
    """A parameter's name, or a keyword argument's label."""
    type: str = ""
    """A parameter's text without its name and its default."""
    has_default: bool = False
    comment: str = ""
    """The comment at the end of the item's line, with the blanks before it."""


@dataclass(frozen=True, slots=True)
class ItemList:
    start: int
    end: int
    """`start` and `end` are the offsets inside the brackets."""
    items: tuple[ListItem, ...]
    has_error: bool = False
    """The list has a syntax error or is unparsed, so its items may be split wrongly."""

    def with_receiver(self) -> "ItemList":
        """A copy whose first parameter is marked as the receiver, as Python's `self` is."""
        first = (replace(item, kind=ItemKind.RECEIVER) for item in self.items[:1])
        return replace(self, items=(*first, *self.items[1:]))


def argument_list_after(name: Node) -> Node | None:
    """The argument list of the call whose callee ends with this name, if there is one."""
    node, tokens = name, name.next_sibling
    # In a macro's arguments, treat whatever looks like a call as one.
    if tokens and tokens.type == node_types.MACRO_TOKENS and tokens.children[0].type == "(":
        return tokens if name.parent and name.parent.type == node_types.MACRO_TOKENS else None
    for _ in range(_MAX_NESTING):
        following = node.next_named_sibling
        while following and (following.is_extra or node_types.TYPE_ARGUMENT in following.type):
            following = following.next_named_sibling
        if following or node.parent is None:
            break
        node = node.parent
    is_list = following is not None and following.type in node_types.ARGUMENT_LISTS
    # A generator after a comma is the next item of a list, and not this name's argument.
    is_item = following is not None and (following.prev_sibling or node).type == ","
    return following if is_list and not is_item else None


def parameter_list_after(name: Node) -> Node | None:
    """The parameter list of the function with this name, or of the variable's function."""
    node = name
    for _ in range(_MAX_NESTING):
        if (holder := node.parent) is None:
            break
        value = child_by_fields(holder, node_types.VALUE_FIELDS)
        later = [child for child in holder.named_children if child.start_byte >= name.end_byte]
        inner = value.named_children if value and "function" in value.type else []
        if found := next((each for each in later + inner if is_parameter_list(each)), None):
            return found
        if later:
            break
        node = holder
    return None


def is_parameter_list(node: Node) -> bool:
    return bool(node_types.PARAMETER_LIST.search(node.type))


def label_of(argument: Node) -> Node | None:
    """The label of a keyword argument, which names its parameter."""
    children = argument.children if argument.type in node_types.LABELLED_ARGUMENTS else []
    return children[0] if len(children) > 2 and children[1].type in ("=", ":") else None


def read_arguments(parsed: ParsedText, listed: Node) -> ItemList:
    start, end = _inside(parsed, listed)
    if listed.type == node_types.GENERATOR:
        return ItemList(start, end, (ListItem(start, end, parsed.text_of(listed)),))
    items = []
    for item, nodes in _items(parsed, listed):
        label = label_of(nodes[0])
        kind = ItemKind.KEYWORD if label else _kind_of(nodes)
        items.append(replace(item, kind=kind, name=parsed.text_of(label) if label else ""))
    is_unparsed = listed.type == node_types.MACRO_TOKENS
    return ItemList(start, end, tuple(items), listed.has_error or is_unparsed)


def read_parameters(parsed: ParsedText, listed: Node) -> ItemList:
    items: list[ListItem] = []
    are_named = False
    for item, nodes in _items(parsed, listed):
        kind, names = _kind_of(nodes), _names_in(nodes)
        is_keyword = nodes[0].type == node_types.KEYWORD_PARAMETER
        is_self = nodes[0].type == node_types.SELF_PARAMETER
        if nodes[0].type.endswith(node_types.SEPARATOR_SUFFIX):
            kind = ItemKind.SEPARATOR
        elif is_self or code_patterns.RECEIVER_PARAMETER.match(item.text):
            kind = ItemKind.RECEIVER
        elif kind is ItemKind.PLAIN and (are_named or is_keyword):
            kind = ItemKind.KEYWORD
        are_named |= parsed.language.has_keywords and (kind is ItemKind.REST or item.text == "*")
        signs = [each for node in nodes for each in (node, *node.children) if each.type == "="]
        end = parsed.offset(signs[0].start_byte) if signs else parsed.span(nodes[-1])[1]
        has_default = bool(signs) or nodes[0].type.startswith("optional")
        if is_keyword:
            has_default = nodes[0].child_by_field_name("value") is not None
        item = replace(item, kind=kind, has_default=has_default)
        items += _by_name(parsed, item, names, parsed.span(nodes[0])[0], end)
    return ItemList(*_inside(parsed, listed), tuple(items), listed.has_error)


def bind_arguments(
    arguments: Sequence[ListItem], parameters: Sequence[ListItem]
) -> list[int | None] | None:
    """For each argument, the index of its parameter, or None if that is known only at run time.

    Returns None if the call doesn't fit. `parameters` must leave out a receiver that the call
    doesn't pass in its list.
    """
    by_kind = {kind: [at for at, p in enumerate(parameters) if p.kind is kind] for kind in ItemKind}
    open_places = sorted(by_kind[ItemKind.RECEIVER] + by_kind[ItemKind.PLAIN])
    by_name = {parameters[at].name: at for at in open_places + by_kind[ItemKind.KEYWORD]}
    bound: list[int | None] = []
    is_spread = False
    for argument in arguments:
        is_spread |= argument.kind is ItemKind.REST
        if argument.kind is ItemKind.KEYWORD:
            choices = [by_name[argument.name]] if argument.name in by_name else []
            choices = choices or by_kind[ItemKind.KEYWORD_REST]
        elif argument.kind is ItemKind.KEYWORD_REST or (is_spread and open_places):
            bound.append(None)
            continue
        else:
            choices = [open_places.pop(0)] if open_places else by_kind[ItemKind.REST]
        if not choices or (choices[0] in bound and choices[0] in by_name.values()):
            return None
        bound.append(choices[0])
    left = open_places + by_kind[ItemKind.KEYWORD]
    is_short = any(at not in bound and not parameters[at].has_default for at in left)
    return None if is_short and None not in bound else bound


def _inside(parsed: ParsedText, listed: Node) -> tuple[int, int]:
    start, end = parsed.span(listed)
    has_brackets = bool(listed.child_count) and listed.children[0].type in ("(", "|")
    return start + has_brackets, end - has_brackets


def _items(parsed: ParsedText, listed: Node) -> Iterator[tuple[ListItem, list[Node]]]:
    """The items between a list's commas, each with its nodes other than comments."""
    start, end = _inside(parsed, listed)
    groups: list[list[Node]] = [[]]
    comments: dict[int, str] = {}
    for child in listed.children:
        first, last = parsed.span(child)
        if not start <= first < end:
            continue
        ends_line = is_comment(child) and "\n" in parsed.text[last - 1 : last + 1]
        before = parsed.text[parsed.text.rfind("\n", 0, first) + 1 : first]
        if child.type == ",":
            groups.append([])
        elif ends_line and before.strip() and (groups[-1] or len(groups) > 1):
            blanks = before[len(before.rstrip()) :]
            comments[len(groups) - 1 - (not groups[-1])] = blanks + parsed.text_of(child).rstrip()
        # A comment on a line of its own goes with the item below it.
        elif not ends_line or (not before.strip() and all(map(is_comment, groups[-1]))):
            groups[-1].append(child)
    for number, group in enumerate(groups):
        if nodes := [node for node in group if not is_comment(node)]:
            first, last = parsed.span(group[0])[0], parsed.span(group[-1])[1]
            comment = comments.get(number, "")
            yield ListItem(first, last, parsed.text[first:last], comment=comment), nodes


def _kind_of(nodes: Sequence[Node]) -> ItemKind:
    types = [node.type for node in nodes]
    # A grammar may wrap each item in a node of its own.
    if "argument" in types[0] or "parameter" in types[0]:
        types += [child.type for child in nodes[0].children]
    if "modifiers" in types[0] and nodes[0].text == vocabulary.VARIADIC_MODIFIER:
        return ItemKind.REST
    if any(map(node_types.KEYWORD_REST.search, types)):
        return ItemKind.KEYWORD_REST
    return ItemKind.REST if any(map(node_types.REST.search, types)) else ItemKind.PLAIN


def _names_in(nodes: Sequence[Node]) -> list[Node]:
    """The names that a parameter declares: none for a pattern, several for Go's `a, b int`."""
    is_bare = is_name(nodes[-1]) and all(each.type != "=" for each in nodes)
    node = nodes[-1] if is_bare else next((n for n in nodes if "modif" not in n.type), nodes[0])
    while not is_name(node):
        fields = map(node.children_by_field_name, node_types.PARAMETER_NAME_FIELDS)
        named = [each for each in next(filter(None, fields), []) if each.is_named]
        if len(named) > 1:
            return named
        typed = node.child_by_field_name("type")
        untyped = (each for each in node.named_children if each != typed)
        inner = [each for each in untyped if not node_types.TYPE_OR_MODIFIER.search(each.type)]
        if node_types.DESTRUCTURING.search(node.type) or not (named or inner):
            return []
        node = (named or inner)[0]
    return [node]


def _by_name(
    parsed: ParsedText, item: ListItem, names: Sequence[Node], start: int, end: int
) -> Iterator[ListItem]:
    """One item for each name in a parameter. `start` and `end` exclude comments and default."""
    text = parsed.text
    if not names:
        yield replace(item, type=" ".join(text[start:end].split()))
        return
    spans = [parsed.span(name) for name in names]
    rest = text[start : spans[0][0]] + text[spans[-1][1] : end]
    item = replace(item, type=" ".join(rest.split()))
    for number, (first, last) in enumerate(spans, 1):
        name = text[first:last]
        if len(spans) == 1:
            yield replace(item, name=name)
        elif number < len(spans):
            yield ListItem(first, last, f"{name} {item.type}", name=name, type=item.type)
        else:
            yield replace(item, start=first, text=text[first : item.end], name=name)
