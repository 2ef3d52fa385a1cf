"""`repofill graph`"""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from repofill.cli.options import common_flags, setting_flags
from repofill.cli.scanning import scanned_repository
from repofill.cli.terminal import printable, show, show_json
from repofill.errors import UserError
from repofill_index.api.repository import Edge, Symbol, SymbolKind

_SHAPES = {
    SymbolKind.MODULE: "folder",
    SymbolKind.CLASS: "box",
    SymbolKind.FUNCTION: "ellipse",
    SymbolKind.VARIABLE: "plaintext",
}


@click.command()
@click.argument("name", required=False, metavar="[SYMBOL]")
@click.option("--dot", "as_dot", is_flag=True, help="Print Graphviz's DOT language.")
@common_flags
@setting_flags("exclude")
def graph(name: str | None, as_dot: bool, root: Path | None, as_json: bool, **flags: Any) -> None:
    """Show the edges of a name, a dotted name or a file; or of the whole repository."""
    if as_dot and as_json:
        raise click.UsageError("Give --dot or --json, not both.")
    repository = scanned_repository(root, flags)
    if repository.root is None:
        raise UserError(f"{repository.status().detail}.")
    asked = repository.graph.symbols(name) if name else []
    if name and not asked:
        raise UserError(f"Nothing in {repository.root} is called {name}.")
    found = [edge for symbol in asked for edge in repository.graph.edges(symbol)]
    edges = list(dict.fromkeys(found)) if name else repository.graph.edges()
    ends = [symbol for edge in edges for symbol in (edge.source, edge.target)]
    numbers = {symbol: number for number, symbol in enumerate(dict.fromkeys([*asked, *ends]))}
    if as_json:
        show_json(_as_json(numbers, edges))
    else:
        lines = _as_dot(numbers, edges) if as_dot else _as_text(asked, edges)
        show("\n".join(lines))


def _as_text(asked: list[Symbol], edges: list[Edge]) -> Iterator[str]:
    for symbol in asked:
        yield f"{symbol.kind.value} {symbol.name}  {symbol.path}:{symbol.start_line}"
        for edge in edges:
            if symbol in (edge.source, edge.target):
                sentence = f"{edge.source.name} {edge.kind.value} {edge.target.name}"
                yield f"    {sentence}  {edge.path}:{edge.line}"
    if not asked:
        for kind, count in Counter(edge.kind for edge in edges).most_common():
            yield f"{count:>9,} {kind.value}"
        yield f"{len(edges):>9,} edges. Name a symbol, or add --dot or --json, to see them."


def _as_json(numbers: dict[Symbol, int], edges: list[Edge]) -> dict[str, Any]:
    return {
        "nodes": [
            {"id": number, "name": symbol.name, "kind": symbol.kind.value, "path": symbol.path}
            | {"start_line": symbol.start_line, "end_line": symbol.end_line}
            for symbol, number in numbers.items()
        ],
        "edges": [
            {"source": numbers[edge.source], "kind": edge.kind.value}
            | {"target": numbers[edge.target], "path": edge.path, "line": edge.line}
            for edge in edges
        ],
    }


def _as_dot(numbers: dict[Symbol, int], edges: list[Edge]) -> Iterator[str]:
    yield "digraph repofill {"
    yield "  rankdir=LR;"
    for symbol, number in numbers.items():
        yield f"  n{number} [label={_quoted(symbol.name)}, shape={_SHAPES[symbol.kind]}];"
    for source, kind, target in dict.fromkeys((e.source, e.kind, e.target) for e in edges):
        yield f"  n{numbers[source]} -> n{numbers[target]} [label={_quoted(kind.value)}];"
    yield "}"


def _quoted(text: str) -> str:
    """Graphviz reads backslash escapes and HTML entities within a label."""
    text = printable(text).replace("\n", " ").replace("&", "&amp;")
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
