"""The simplified semantic tree of Gu et al. (ICSME 2021), and its four serialisations."""

import random
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from tree_sitter import Node

# How many paths are sampled from a tree, as in the paper.
SAMPLED_PATHS = 20
# Deeper syntax is a long chain of operators or of `else if`, and is cut off.
MAX_DEPTH = 60

# The first pattern that is found in a node's type gives its role, in every language.
_ROLES = {
    "": r"comment|modifier|^(primitive|predefined|integral|floating_point|void|boolean)_type$"
    r"|^(sized_type|storage_class|mutable)_specifier$|^type_qualifier$",
    "function": r"^(function|method|constructor|generator_function)_(definition|declaration|item)$"
    r"|lambda(_expression)?$|^(arrow_function|function_expression|func_literal|closure_expression)$",
    "parameters": r"^(formal_)?parameters$|^parameter_list$",
    "loop": r"^(enhanced_)?(for|foreach|while|do|loop)_(in_|range_)?(statement|expression|loop)$"
    r"|comprehension$|^generator_expression$",
    "branch": r"^(if|switch|match|\w+_switch|conditional|ternary)_(statement|expression)$"
    r"|^elif_clause$",
    "try": r"^try_\w*(statement|expression)$",
    "catch": r"^(catch|except|finally)_clause$",
    "throw": r"^(throw|raise)_(statement|expression)$",
    "return": r"^return_(statement|expression)$|^yield",
    "jump": r"^(break|continue|goto)_",
    "assign": r"assignment|^(variable|init)_declarator$|^(short_var|let)_declaration$|^var_spec$",
    "call": r"^call(_expression)?$|invocation|^new_expression$|creation_expression$",
    "member": r"^attribute$|^(member|member_access|field|selector)_expression$|^field_access$",
    "index": r"^subscript(_expression)?$|^(index|element_access)_expression$|^array_access$",
    "operator": r"^(binary|unary|boolean|comparison|not|update)_(operator|expression)$",
    "collection": r"^(list|dictionary|set|tuple|array|object|composite_literal|initializer_list)$"
    r"|^(array|struct|tuple)_expression$|^array_initializer$",
    "literal": r"literal$|^(template_)?string$|^(number|integer|float|true|false|none|null|nil)$",
    "name": r"identifier$",
}


@dataclass(frozen=True, slots=True)
class Tree:
    """Nodes are numbered in pre-order, so the root is 0."""

    labels: Sequence[str]
    parents: Sequence[int]
    """Each node's parent, and -1 for the root."""

    def leaves(self) -> list[int]:
        return sorted(set(range(len(self.labels))) - set(self.parents))

    def path_to(self, node: int) -> list[int]:
        path = [node]
        while path[-1]:
            path.append(self.parents[path[-1]])
        return path[::-1]


# Sequences of nodes. In a traversal, `~node` is the bracket that closes a node.
Serialisation = Callable[[Tree], list[list[int]]]


def simplified(function: Node) -> Tree:
    """Nodes without a role give way to their children. A name's label is the name."""
    labels, parents = ["function"], [-1]
    pending = [(child, 0, 0) for child in reversed(function.named_children)]
    while pending:
        node, parent, depth = pending.pop()
        role = _role(node.type)
        if role == "" or depth > MAX_DEPTH:
            continue
        children = [] if role == "literal" else node.named_children
        if role and not (role == "name" and children):
            labels.append((node.text or b"").decode().lower() if role == "name" else role)
            parents.append(parent)
            parent = len(labels) - 1
        pending += [(child, parent, depth + 1) for child in reversed(children)]
    return Tree(labels, parents)


def root_paths(tree: Tree) -> list[list[int]]:
    leaves = tree.leaves()
    return list(map(tree.path_to, _rng_for(tree).sample(leaves, min(SAMPLED_PATHS, len(leaves)))))


def leaf_paths(tree: Tree) -> list[list[int]]:
    leaves, rng, paths = tree.leaves(), _rng_for(tree), []
    for _ in range(SAMPLED_PATHS if len(leaves) > 1 else 0):
        up, down = map(tree.path_to, sorted(rng.sample(leaves, 2)))
        shared = len(set(up) & set(down))
        paths.append(up[shared:][::-1] + down[shared - 1 :])
    return paths


def structure_based(tree: Tree) -> list[list[int]]:
    """Each node opens, and closes after its children."""
    sequence: list[int] = []
    open_nodes = [-1]
    for node, parent in enumerate(tree.parents):
        while open_nodes[-1] != parent:
            sequence.append(~open_nodes.pop())
        sequence.append(node)
        open_nodes.append(node)
    return [sequence + [~node for node in reversed(open_nodes[1:])]]


def left_child_right_sibling(tree: Tree) -> list[list[int]]:
    """In-order over the binary form of the tree, which is the order in which nodes close."""
    return [[~node for node in structure_based(tree)[0] if node < 0]]


FORMS: dict[str, Serialisation] = {
    "root-paths": root_paths,
    "leaf-paths": leaf_paths,
    "structure-based": structure_based,
    "left-child-right-sibling": left_child_right_sibling,
}


def ngrams(tree: Tree, form: Serialisation) -> list[str]:
    """The tree's distinct bigrams and trigrams of labels. Pooling loses any longer order."""
    found: dict[str, None] = {}
    for sequence in form(tree):
        labels = [tree.labels[node] if node >= 0 else f"){tree.labels[~node]}" for node in sequence]
        found |= dict.fromkeys(map(">".join, pairwise(labels)))
        found |= dict.fromkeys(map(">".join, zip(labels, labels[1:], labels[2:], strict=False)))
    return list(found)


def coverage(tree: Tree, form: Serialisation) -> tuple[float, float]:
    """The share of links whose ends stand side by side in a sequence, and of nodes in one."""
    sequences = [[max(node, ~node) for node in sequence] for sequence in form(tree)]
    links = set(_links(tree, sequences))
    nodes = {node for sequence in sequences for node in sequence}
    return len(links) / max(1, len(tree.labels) - 1), len(nodes) / len(tree.labels)


def _links(tree: Tree, sequences: list[list[int]]) -> Iterator[int]:
    """The parent-child links that are adjacent in a sequence, each given as the child."""
    pairs = (sorted(pair) for sequence in sequences for pair in pairwise(sequence))
    return (lower for upper, lower in pairs if tree.parents[lower] == upper)


@cache
def _role(node_type: str) -> str | None:
    return next((role for role, pattern in _ROLES.items() if re.search(pattern, node_type)), None)


def _rng_for(tree: Tree) -> random.Random:
    return random.Random(len(tree.labels))
