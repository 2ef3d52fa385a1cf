"""A script that runs pip without unpacking llama.cpp's web interface and examples.

No build needs them. Their paths have up to 190 characters, and below pip's temporary folder they
pass Windows' limit of 260. pip has no option for this, and it unpacks whatever it downloads.
"""

import re
import runpy
import tarfile

_LEFT_OUT = re.compile(r"[^/]+/vendor/llama\.cpp/(ui|examples)(/|$)")


def main() -> None:
    all_members = tarfile.TarFile.getmembers

    def needed_members(self: tarfile.TarFile) -> list[tarfile.TarInfo]:
        return [member for member in all_members(self) if not _LEFT_OUT.match(member.name)]

    tarfile.TarFile.getmembers = needed_members  # type: ignore[method-assign]
    runpy.run_module("pip", run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    main()
