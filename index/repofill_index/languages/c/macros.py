"""Rewrites the common uses of macros that the C grammar can't parse. Lines keep their numbers."""

import re

# Macros to delete: export macros before a declaration or a class's name, and lock annotations.
_ANNOTATION = re.compile(
    rb"(?:(?<=\bclass )|(?<=\bstruct ))[A-Z][A-Z0-9_]+(?= +\w+\s*(?:[:{]|final\b))"
    rb"|\b[A-Z0-9_]*(?:GUARDED_BY|LOCKS_REQUIRED|LOCKS_EXCLUDED|LOCK_FUNCTION)\([^()\n]*\)"
    rb"|^[A-Z][A-Z0-9]*_(?:API|EXPORT|EXTERN)\b",
    re.MULTILINE,
)
_MULTILINE_DEFINITION = re.compile(rb"#[ \t]*define[ \t]+([A-Z_]\w*)[ \t]+\\\n((?:.*\\\n)*+.*)")
_STATEMENT_SIGNS = re.compile(rb"=|\+\+|\b(?:do|if|for|while|return|goto|case)\b")
_COMMENT = re.compile(rb"(?s)/\*.*?\*/")
_LONE_MACRO = re.compile(rb"\n[ \t]+[A-Z][A-Z0-9]*_[A-Z0-9_]+(?=[ \t]*\n)")
_ENDS_DECLARATION = (b";", b"{", b"*/")


def without_macros(source: bytes) -> bytes:
    """Removes annotation macros, and turns a macro that lists fields into a base struct."""
    source = _MULTILINE_DEFINITION.sub(_as_struct, _ANNOTATION.sub(b"", source))
    previous_end = -1

    def terminate(macro: re.Match[bytes]) -> bytes:
        nonlocal previous_end
        before = source[max(0, macro.start() - 3) : macro.start()].rstrip()
        if macro.start() != previous_end and not before.endswith(_ENDS_DECLARATION):
            return macro[0]
        previous_end = macro.end()
        return macro[0] + b";"

    return _LONE_MACRO.sub(terminate, source)


def _as_struct(definition: re.Match[bytes]) -> bytes:
    body = re.sub(rb"[ \t]*\\\n", b"\n", definition[2])
    code = _COMMENT.sub(b"", body)
    if b";" not in code or _STATEMENT_SIGNS.search(code):
        return definition[0]
    return b"struct " + definition[1] + b" {\n" + body + b"};"
