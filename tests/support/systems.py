"""Marks for the tests that Windows, or Wine in its place, can't run."""

import ctypes
import sys

import pytest

WINDOWS = sys.platform == "win32"
WINE = WINDOWS and hasattr(ctypes.windll.ntdll, "wine_get_version")


def not_on_windows(reason):
    return pytest.mark.skipif(WINDOWS, reason=reason)


def not_under_wine(reason):
    return pytest.mark.skipif(WINE, reason=reason)
