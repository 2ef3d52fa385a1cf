"""A script that runs pip without unpacking llama.cpp's web interface and examples.

No build needs them. Their paths have up to 190 characters, and below pip's temporary folder they
pass Windows' limit of 260. pip has no option for this, and it unpacks whatever it downloads.
"""

import runpy
import tarfile

# Folders below the archive's top one.
_LEFT_OUT = ("vendor/llama.cpp/ui/", "vendor/llama.cpp/examples/")


def main() -> None:
    all_members = tarfile.TarFile.getmembers

    def needed_members(self: tarfile.TarFile) -> list[tarfile.TarInfo]:
        return [member for member in all_members(self) if _is_needed(member.name)]

    tarfile.TarFile.getmembers = needed_members  # type: ignore[method-assign]
    runpy.run_module("pip", run_name="__main__", alter_sys=True)


def _is_needed(name: str) -> bool:
    return not f"{name.partition('/')[2]}/".startswith(_LEFT_OUT)


if __name__ == "__main__":
    main()
