"""Trains the search encoder on the Debian packages that it lists, or trains the named variants.

It needs the `encoder` extra, and apt with `deb-src` sources.
"""

import gc
import shutil
import tempfile
from pathlib import Path

import click

from benchmarks.options import FOLDER
from benchmarks.search.recipes import RECIPES
from benchmarks.search.samples import distinct
from repofill_index.search.encoder import PACKAGED_MODEL

_CORPUS_FILE = "corpus.tsv"
_MODEL_FILES = ("config.json", "model.safetensors", "tokenizer.json")


@click.command(help=__doc__)
@click.argument("recipes", nargs=-1, type=click.Choice(list(RECIPES)))
@click.option("--downloads", type=FOLDER, default=".cache/corpus", show_default=True)
@click.option("--variants", type=FOLDER, default=".cache/encoders", show_default=True)
@click.option("--threads", default=1, show_default=True)
def main(recipes: tuple[str, ...], downloads: Path, variants: Path, threads: int) -> None:
    # Imported here so that `--help` works without the extra.
    from benchmarks.training.debian_corpus import names_in, read_package, write_record
    from benchmarks.training.word_vectors import train

    # Millions of small objects live to the end, and collecting garbage doubles the time.
    gc.disable()
    packages = [read_package(name, downloads) for name in names_in(PACKAGED_MODEL / _CORPUS_FILE)]
    samples = distinct([sample for package in packages for sample in package.samples])
    for name in recipes or ["default"]:
        click.echo(f"Training {name} on {len(samples):,} functions.", err=True)
        folder = PACKAGED_MODEL if name == "default" else variants / name
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as scratch:
            train(samples, RECIPES[name], threads).save_pretrained(scratch)
            for file in _MODEL_FILES:
                shutil.copyfile(Path(scratch, file), folder / file)
        write_record(folder / _CORPUS_FILE, packages)
