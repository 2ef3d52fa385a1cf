"""Ruby's lexical rules."""

from dataclasses import replace

from repofill_index.languages.lexicon import (
    Lexeme,
    block,
    block_comment,
    code,
    heredoc,
    interpolation,
    keywords,
    line_comment,
    string,
)

_EMBEDS = (interpolation(r"#\{"),)
# Where a statement starts. Elsewhere `if` and `while` are modifiers, which have no `end`.
_STARTS_STATEMENT = r"(?:(?<![^\n(;])|(?<=[\s=;(|&] )|(?<=[\n\t]\t)|(?<=<< ))"
_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}


def _percent_closer(opener: str) -> str:
    return _CLOSERS.get(opener[-1], opener[-1])


LEXICON = code(
    line_comment("#"),
    replace(block_comment(r"(?<![^\n])=begin", "=end", "="), end=r"(?<![^\n]){}.*"),
    heredoc(r"""<<[-~]?["']?[A-Z_]+\b["']?|<<[-~]["']?\w+["']?"""),
    string('"', embeds=_EMBEDS),
    string("`", embeds=_EMBEDS),
    string("'"),
    string("/", r"(?:(?<=[(\[{,|!])|(?<=[(\[{,=~|&>] )|(?<=\w )(?!/[ =]))/", embeds=_EMBEDS),
    string(
        _percent_closer,
        r"(?<![\w)\]])%[qQwWiIrx]?[(\[{<|!]",
        starts="%",
        multiline=True,
        skip=Lexeme(r"\\.|\([^()\n]*\)|\[[^\[\]\n]*\]|#?\{[^{}\n]*\}", "\\([{#"),
    ),
    # `def name = value` has no `end`.
    block(keywords("def", after=r" (?![\w.?!]+(?:\([^()\n]*\) ?| )= )"), "end"),
    block(keywords("class module begin case do"), "end"),
    block(keywords("if unless", _STARTS_STATEMENT), "end"),
    block(keywords("while until for", _STARTS_STATEMENT, r"\b(?!:|.*\bdo\b)"), "end"),
    closers=(keywords("end"),),
    skip=Lexeme(r"""\$["'`/]|(?<![\w)\]])\?["'#(\[{](?!\w)""", "$?"),
)
