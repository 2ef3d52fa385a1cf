"""Fits a packaged set of weights again."""

from benchmarks.groups import LazyGroup

WEIGHTS = {
    "ngram": ("training.ngram", "The network that scores the n-gram model's candidates."),
    "mixing": ("training.mixing", "The mix of the n-gram model with the language model."),
    "repeats": ("training.repeats", "The score of a repeated edit."),
    "fixes": ("training.fixes", "The score of a quick fix."),
    "encoder": ("training.encoder", "The word vectors of code search."),
}

main = LazyGroup(__doc__, WEIGHTS)
