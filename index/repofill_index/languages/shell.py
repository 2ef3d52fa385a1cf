"""Shell scripts and Makefiles."""

from repofill_index.languages.language import ENDS_WITH_VALUE, Language
from repofill_index.languages.lexicon import (
    ESCAPE,
    HASH_COMMENT,
    QUOTES,
    block,
    code,
    heredoc,
    interpolation,
    keywords,
    string,
)

# Where a command starts. Elsewhere a keyword is an argument, as in `echo done`.
_STARTS_COMMAND = r"(?:(?<![^\n\t;(])|(?<=[\s;&|({)] )|(?<=then )|(?<=else )|(?<=do ))"
_STARTS_LINE = r"(?:(?<![^\n])|(?<=\s )|(?<=else ))"

_SHELL = code(
    HASH_COMMENT,
    heredoc(r"""(?<!<)<<-? ?["'\\]?[A-Za-z_]\w*+["']?(?! ?\)\))"""),
    string('"', multiline=True, embeds=(interpolation(r"\$\(", ")"), interpolation(r"\$\{"))),
    string("'", r"(?<=\$)'", multiline=True),
    string("'", multiline=True, skip=None),
    block(keywords("if", _STARTS_COMMAND), "fi"),
    block(keywords("do", _STARTS_COMMAND), "done"),
    block(keywords("case", _STARTS_COMMAND), "esac"),
    closers=(keywords("fi done esac", _STARTS_COMMAND),),
    skip=ESCAPE,
)
_MAKE = code(
    HASH_COMMENT,
    *QUOTES,
    block(keywords("ifdef ifndef ifeq ifneq", f"(?<!else ){_STARTS_LINE}"), "endif"),
    block(keywords("define", _STARTS_LINE), "endef"),
    closers=(keywords("endif endef", _STARTS_LINE),),
    skip=ESCAPE,
)

LANGUAGES = (
    Language(
        "shellscript",
        (".sh", ".bash", ".zsh", ".ksh"),
        _SHELL,
        line_comment="#",
        file_names=(".bashrc", ".bash_profile", ".profile", ".zshrc"),
        block_opener=r"(?:[{(]|\b(?:then|else))$",
        finished_line=ENDS_WITH_VALUE,
    ),
    Language(
        "makefile",
        (".mk", ".mak", ".make"),
        _MAKE,
        line_comment="#",
        file_names=("makefile", "gnumakefile", "makefile.am", "makefile.in"),
        block_opener=r"^[^\s:=][^:=]*:(?!:?=)[^=]*$",
        has_significant_tabs=True,
    ),
)
