"""Compares BM25, the packaged encoder and its trained variants at finding a function."""

import gc
from pathlib import Path

import click

from benchmarks.options import FOLDER
from benchmarks.search.comparing import Row, minilm_row, static_rows
from benchmarks.search.pools import pools_of
from benchmarks.search.recipes import RECIPES, Recipe
from benchmarks.search.tables import report
from repofill_index.search.encoder import EncoderError, load_encoder


@click.command(help=__doc__)
@click.argument("roots", nargs=-1, required=True, type=FOLDER)
@click.option("--variants", type=FOLDER, default=".cache/encoders", show_default=True)
@click.option("--rival", "rivals", multiple=True, help="A value for `embedding_model`.")
@click.option("--minilm/--no-minilm", default=True, help="This row takes most of the time.")
@click.option("--pools", "most", default=2, show_default=True, help="For each language.")
def main(
    roots: tuple[Path, ...], variants: Path, rivals: tuple[str, ...], minilm: bool, most: int
) -> None:
    # Millions of small objects live to the end, and collecting garbage doubles the time.
    gc.disable()
    pools = pools_of([root.resolve() for root in roots], most)
    if not pools:
        raise click.ClickException("No language has 1,000 documented functions there.")
    models = {"default": ("auto", Recipe())} | {name: (name, Recipe()) for name in rivals}
    models |= {n: (str(variants / n), r) for n, r in RECIPES.items() if (variants / n).is_dir()}
    rows: dict[str, Row] = {}
    for name, (model, recipe) in models.items():
        try:
            found = static_rows(load_encoder(model), recipe, pools)
        except EncoderError as error:
            raise click.ClickException(str(error)) from error
        rows |= {"BM25": found["lexical"], name: found["dense"], f"{name}, hybrid": found["hybrid"]}
    if minilm:
        rows["all-MiniLM-L6-v2"] = minilm_row(pools)
    for pool in pools:
        click.echo(f"{pool.language}: {', '.join(dict.fromkeys(s.project for s in pool.samples))}")
    print("", *report(rows, pools), sep="\n\n")
