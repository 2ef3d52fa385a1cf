"""An n-gram query in a folder and in ten times that."""

import random
import statistics
import time
from collections.abc import Mapping
from pathlib import Path
from string import ascii_lowercase

import click

from benchmarks.options import EXISTING
from repofill_index.ngram.index import NgramIndex
from repofill_index.ngram.predictor import Predictor
from repofill_index.ngram.surroundings import choose_files, surroundings_at

_COPIES = 10
_FILES, _KEYS = 30, 30


@click.command(help=__doc__)
@click.argument("folder", type=EXISTING)
def main(folder: Path) -> None:
    files = sorted(folder.rglob("*.py"))
    texts = {f.relative_to(folder).as_posix(): f.read_text("utf-8", "replace") for f in files}
    larger = dict(texts)
    for shift in range(1, _COPIES):
        # Rotating the alphabet gives each copy words of its own.
        letters = str.maketrans(ascii_lowercase, ascii_lowercase[shift:] + ascii_lowercase[:shift])
        larger |= {f"copy{shift}/{path}": text.translate(letters) for path, text in texts.items()}
    paths = random.Random(0).sample([path for path in texts if len(texts[path]) > 2_000], _FILES)
    small, large = (_seconds_a_query(each, paths) for each in (texts, larger))
    print(f"{1000 * small:.2f} ms, and {1000 * large:.2f} ms at ten times the size")


def _seconds_a_query(texts: Mapping[str, str], paths: list[str]) -> float:
    """The median over files of the mean over keys, with the choice of nearby files included."""
    index, means = NgramIndex(), []
    for path, text in texts.items():
        index.put(path, text)
    index.commit()
    index.rebuild()
    for path in paths:
        text, around, started = texts[path], None, time.perf_counter()
        others = choose_files(index.view, path, (), {}, (), None)
        for offset in range(len(text) // 2, len(text) // 2 + _KEYS):
            around = surroundings_at(others, text[:offset], offset, around)
            Predictor(around, text[:offset], offset).predict()
        means.append((time.perf_counter() - started) / _KEYS)
    return statistics.median(means)
