"""ReACC's changes to a function: cutting it short, renaming, and adding dead code."""

import random
import re
from collections.abc import Sequence
from dataclasses import replace

from benchmarks.search.samples import Sample
from repofill_index.languages.registry import language_with_id
from repofill_index.languages.scanner import literals

# A fragment keeps between these shares of the function's characters.
KEPT_SHARES = (0.3, 0.8)

_DEAD_CODE = ("{0} = {1}", "if {0} != {0}: {1}({2})", "while False: {0} += {1}")
_BRACED_DEAD_CODE = ("{0} = {1};", "if (false) {{ {0}({1}, {2}); }}", "while (false) {{ {0}++; }}")


def names_by_language(samples: Sequence[Sample]) -> dict[str, list[str]]:
    """The names of variables, each as often as functions use it."""
    names: dict[str, list[str]] = {}
    for sample in samples:
        names.setdefault(sample.language, []).extend(sample.variables)
    return names


def truncated(sample: Sample, rng: random.Random) -> Sample:
    """Ends at the end of a word, as code that is being typed does."""
    cut = int(len(sample.code) * rng.uniform(*KEPT_SHARES))
    rest_of_word = re.split(r"\W", sample.code[cut:], maxsplit=1)[0]
    return replace(sample, code=sample.code[:cut] + rest_of_word)


def renamed(sample: Sample, names: Sequence[str], rng: random.Random) -> Sample:
    """The function, its parameters and its variables take names from other functions."""
    new = {old: rng.choice(names) for old in (sample.name, *sample.variables)}
    spans = literals(language_with_id(sample.language), sample.code)
    in_literals = {offset for start, end, _ in spans for offset in range(start, end)}

    def rename(word: re.Match[str]) -> str:
        return word[0] if word.start() in in_literals else new.get(word[0], word[0])

    # A member matches with its accessor, and so is left as it is.
    code = re.sub(r"(?:\.|->)\w+|\w+", rename, sample.code)
    return replace(sample, name=new[sample.name], code=code)


def with_dead_code(sample: Sample, names: Sequence[str], rng: random.Random) -> Sample:
    lines = sample.code.split("\n")
    statement = rng.choice(_DEAD_CODE if sample.language == "python" else _BRACED_DEAD_CODE)
    lines.insert(rng.randrange(1, len(lines)), statement.format(*rng.choices(names, k=3)))
    return replace(sample, code="\n".join(lines))
