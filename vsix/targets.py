"""The platforms that a package can be built for."""

import platform
import sys
from collections.abc import Iterable
from dataclasses import dataclass

# A package runs on glibc 2.28 and macOS 12, however new the system that built it.
_GLIBC_TAGS = ("manylinux2014", *(f"manylinux_2_{minor}" for minor in range(17, 29)))


@dataclass(frozen=True)
class Target:
    name: str
    """The name that `vsce package --target` takes."""
    wheel_tags: tuple[str, ...]
    has_portable_wheel: bool = True
    """False where llama.cpp's makers compile their wheel for the CPU of their own machine."""


_TARGETS = {
    ("linux", "x86_64"): Target("linux-x64", tuple(f"{tag}_x86_64" for tag in _GLIBC_TAGS)),
    ("linux", "aarch64"): Target("linux-arm64", tuple(f"{tag}_aarch64" for tag in _GLIBC_TAGS)),
    ("darwin", "arm64"): Target("darwin-arm64", ("macosx_12_0_arm64",)),
    ("win32", "AMD64"): Target("win32-x64", ("win_amd64",), has_portable_wheel=False),
}


def this_target() -> Target:
    """A package is built on its own platform, since the build runs the Python that it bundles."""
    return _TARGETS.get((sys.platform, platform.machine())) or sys.exit(
        f"A package can be built on {', '.join(target.name for target in _TARGETS.values())}. "
        "llama.cpp has no prebuilt wheel for this platform."
    )


def wheel_options(tags: Iterable[str]) -> list[str]:
    """The options that make pip take only wheels with one of the tags."""
    return ["--only-binary=:all:", *(f"--platform={tag}" for tag in tags)]
