"""Checks a file's syntax with Python's own compiler."""

import ast
import warnings

_NAME = "<patched>"


def compiles(source: str) -> bool:
    """Whether the source compiles. The grammar alone accepts empty blocks and a stray `await`."""
    warnings.filterwarnings("ignore", module=_NAME)
    try:
        compile(source, _NAME, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True
