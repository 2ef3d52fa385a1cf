"""Languages for which only the comments, strings and brackets are known."""

from repofill_index.languages.language import Language
from repofill_index.languages.lexicon import (
    BLOCK_COMMENT,
    C_COMMENTS,
    CHARACTER,
    CHARACTER_OR_NAME,
    DOUBLE_QUOTED,
    ESCAPE,
    HASH_COMMENT,
    NESTING_C_COMMENTS,
    QUOTES,
    SLASH_COMMENT,
    TEXT,
    TEXT_PAIRS,
    TRIPLE_QUOTES,
    Lexeme,
    Lexicon,
    block,
    block_comment,
    code,
    generic_code,
    keywords,
    line_comment,
    string,
)

_ANY_QUOTES = (*TRIPLE_QUOTES, *QUOTES)
_ML_QUOTES = (DOUBLE_QUOTED, CHARACTER_OR_NAME)
_ML_COMMENT = block_comment(r"\(\*(?!\))", "*)", nesting=3)


def _records_sharing(comment: str, lexicon: Lexicon, **suffixes: str) -> tuple[Language, ...]:
    """A record for each keyword argument, which maps an editor id to its suffixes."""
    return tuple(
        Language(name, tuple(f".{each}" for each in own.split()), lexicon, comment)
        for name, own in suffixes.items()
    )


LANGUAGES = (
    *_records_sharing(
        "//",
        generic_code(*C_COMMENTS, *_ANY_QUOTES),
        groovy="groovy gradle",
        proto="proto",
        zig="zig",
        solidity="sol",
        d="d",
        verilog="v",
        systemverilog="sv",
    ),
    *_records_sharing("//", code(*C_COMMENTS, DOUBLE_QUOTED, CHARACTER), glsl="glsl", hlsl="hlsl"),
    Language(
        "objective-c",
        (".m", ".mm"),
        code(*C_COMMENTS, DOUBLE_QUOTED, CHARACTER),
        editor_ids={".mm": "objective-cpp"},
    ),
    *_records_sharing(
        "//",
        generic_code(*NESTING_C_COMMENTS, *_ANY_QUOTES),
        scala="scala sbt",
        swift="swift",
        dart="dart",
    ),
    *_records_sharing("#", code(line_comment("#"), *_ANY_QUOTES), graphql="graphql gql"),
    *_records_sharing(
        "#", code(*C_COMMENTS, line_comment("#"), DOUBLE_QUOTED), terraform="tf tfvars", hcl="hcl"
    ),
    *_records_sharing(
        "#", code(HASH_COMMENT, block_comment(r"(?<!\S)/\*", "*/", "/"), DOUBLE_QUOTED), nix="nix"
    ),
    *_records_sharing(
        "#",
        code(
            HASH_COMMENT, *_ANY_QUOTES, block(keywords("do fn"), "end"), closers=(keywords("end"),)
        ),
        elixir="ex exs",
    ),
    *_records_sharing("#", code(block_comment("#=", "=#"), HASH_COMMENT, *_ANY_QUOTES), julia="jl"),
    *_records_sharing(
        "#", code(block_comment("<#", "#>"), HASH_COMMENT, *QUOTES), powershell="ps1 psm1"
    ),
    *_records_sharing(
        "--",
        code(
            line_comment(r"--++(?![>|<*+.])"),
            block_comment(r"\{-(?!#)", "-}", nesting=3),
            *_ML_QUOTES,
        ),
        haskell="hs",
        elm="elm",
        purescript="purs",
    ),
    *_records_sharing("--", code(line_comment("--"), *_ML_QUOTES), ada="adb ads", vhdl="vhd vhdl"),
    *_records_sharing("#", code(_ML_COMMENT, *_ML_QUOTES), ocaml="ml mli"),
    *_records_sharing("//", code(SLASH_COMMENT, _ML_COMMENT, *_ML_QUOTES), fsharp="fs fsi fsx"),
    *_records_sharing(
        ";",
        code(line_comment(";"), string('"', multiline=True), skip=ESCAPE),
        elisp="el",
        lisp="lisp",
        clojure="clj cljs cljc",
        scheme="scm",
        racket="rkt",
    ),
    *_records_sharing(
        ";", code(line_comment(r"(?<!\S)[#;]", "#;"), BLOCK_COMMENT, *QUOTES), asm="asm"
    ),
    *_records_sharing(
        "%", code(line_comment("%"), *QUOTES, skip=Lexeme(r"\$.", "$")), erlang="erl hrl"
    ),
    *_records_sharing("'", code(line_comment("'"), string('"', skip=None)), vb="vb vbs bas"),
    *_records_sharing("!", code(line_comment("!"), *QUOTES), fortran="f90 f95 f03"),
    Language(
        "latex",
        (".tex", ".sty", ".cls"),
        Lexicon((line_comment("%"), *TEXT_PAIRS), TEXT.closers, Lexeme(r"\\.", "\\")),
        line_comment="%",
        is_prose=True,
    ),
)
