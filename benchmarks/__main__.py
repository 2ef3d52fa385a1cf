"""Measures repofill, and fits the weights that it is packaged with."""

from benchmarks.groups import LazyGroup

BENCHMARKS = {
    "features": ("features.command", "The speed of every feature, beside a peer."),
    "quality": ("quality.command", "Context and suggestions, on cases cut from files."),
    "names": ("names.command", "Whether the prompt has the names that commits used."),
    "holes": ("holes.command", "Whether a perfect model's text arrives unspoiled."),
    "imports": ("imports.command", "Whether a removed import is added back."),
    "time-saved": ("time_saved.command", "Typing time saved, in commits and recorded typing."),
    "latency": ("latency.command", "The wait in each pause, beside llama.vim."),
    "latency-keys": ("latency.keystrokes", "The cost of each key, beside llama-server."),
    "edits": ("edits.command", "Next edits, in replayed commits."),
    "edits-sessions": ("edits.sessions", "Next edits, in recorded typing."),
    "edits-scenarios": ("edits.scenarios", "Next edits, in cursortab's and Zed's scenarios."),
    "edits-speed": ("edits.speed", "The wait for a next edit in a large folder."),
    "refactorings": ("refactorings.command", "Renames and signatures, judged by compilers."),
    "fixes": ("fixes.command", "Quick fixes, in replayed commits."),
    "search": ("search.command", "Finding a function by its description or its start."),
    "redaction": ("redaction", "What is blanked, in real files and made-up secrets."),
    "scale": ("scale.command", "Time and memory to index a folder."),
    "scale-data": ("scale.data", "The cost of large tables and a growing log."),
    "scale-keys": ("scale.keys", "The cost of a key in longer and longer files."),
    "scale-ngrams": ("scale.ngrams", "The cost of an n-gram query at ten times the size."),
    "soak": ("soak", "A long editing session with injected faults."),
    "install": ("install", "Time from a fresh clone to the first suggestion."),
    "train": ("training.command", "Fit a packaged set of weights again."),
}

main = LazyGroup(__doc__, BENCHMARKS)

if __name__ == "__main__":
    main()
