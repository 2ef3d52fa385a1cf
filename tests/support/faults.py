"""Python code that makes its process fail as native code does."""

import sys

if sys.platform == "win32":
    ILLEGAL_INSTRUCTION = (
        "import ctypes; ctypes.windll.kernel32.RaiseException(0xC000001D, 0, 0, 0)"
    )
else:
    ILLEGAL_INSTRUCTION = """import os, resource, signal
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
os.kill(os.getpid(), signal.SIGILL)"""
