"""Python's own verdict on a file."""

import ast
import warnings

_NAME = "<patched>"


def compiles(source: str) -> bool:
    """The grammar accepts an empty block, and `continue` or `await` anywhere; this does not."""
    warnings.filterwarnings("ignore", module=_NAME)
    try:
        compile(source, _NAME, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True
