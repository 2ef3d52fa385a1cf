"""python -m benchmarks.search: train the encoder, and compare ways of finding a function."""

import gc
import shutil
import tempfile
from pathlib import Path

import click

from benchmarks.search.comparing import Row, minilm_row, static_rows
from benchmarks.search.pools import pools_of
from benchmarks.search.recipes import RECIPES, Recipe
from benchmarks.search.samples import distinct
from benchmarks.search.tables import report
from repofill_index.search.encoder import PACKAGED_MODEL, EncoderError, load_encoder

_CORPUS_FILE = "corpus.tsv"
_MODEL_FILES = ("config.json", "model.safetensors", "tokenizer.json")
_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.group(help=__doc__)
def main() -> None:
    # Millions of small objects live to the end, and looking through them doubles the time.
    gc.disable()


@main.command()
@click.argument("recipes", nargs=-1, type=click.Choice(list(RECIPES)))
@click.option("--downloads", type=_FOLDER, default=".cache/corpus", show_default=True)
@click.option("--variants", type=_FOLDER, default=".cache/encoders", show_default=True)
@click.option("--threads", default=1, show_default=True)
def train(recipes: tuple[str, ...], downloads: Path, variants: Path, threads: int) -> None:
    """Train the packaged model again on the packages that it lists, or else the named variants."""
    # Only training needs these parts of the `encoder` extra.
    from benchmarks.search import corpus, training

    record = PACKAGED_MODEL / _CORPUS_FILE
    packages = [corpus.read_package(name, downloads) for name in corpus.names_in(record)]
    samples = distinct([sample for package in packages for sample in package.samples])
    for name in recipes or ["default"]:
        click.echo(f"Training {name} on {len(samples):,} functions.", err=True)
        folder = PACKAGED_MODEL if name == "default" else variants / name
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as scratch:
            training.train(samples, RECIPES[name], threads).save_pretrained(scratch)
            for file in _MODEL_FILES:
                shutil.copyfile(Path(scratch, file), folder / file)
        corpus.write_record(folder / _CORPUS_FILE, packages)


@main.command()
@click.argument("roots", nargs=-1, required=True, type=_FOLDER)
@click.option("--variants", type=_FOLDER, default=".cache/encoders", show_default=True)
@click.option("--rival", "rivals", multiple=True, help="A value for `embedding_model`.")
@click.option("--minilm/--no-minilm", default=True, help="This row takes most of the time.")
@click.option("--pools", "most", default=2, show_default=True, help="For each language.")
def compare(
    roots: tuple[Path, ...], variants: Path, rivals: tuple[str, ...], minilm: bool, most: int
) -> None:
    """Compare BM25, the packaged model and the trained variants on repositories."""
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
    click.echo("\n".join(report(rows, pools)))


if __name__ == "__main__":
    main()
