import os
import tempfile
from pathlib import Path

import pytest

from repofill_index.files.projects import why_no_project
from repofill_index.repository import Repository
from tests.support.systems import WINDOWS

SHARED = ["/", tempfile.gettempdir(), *([] if WINDOWS else ["/var/tmp", "/var", "/dev/shm"])]


@pytest.mark.parametrize("name", SHARED)
def test_the_system_s_shared_folders_have_no_index(name):
    if not Path(name).is_dir():
        pytest.skip(f"there is no {name}")
    assert Repository(Path(name)).root is None


def test_a_mounted_drive_is_no_project_but_a_container_s_mount_is(monkeypatch):
    monkeypatch.setattr(os.path, "ismount", lambda _: True)
    drives = ["/mnt/c", "/Volumes/Backup", "/run/media/ada/stick"]
    folders = [*drives, "/workspace", "/mnt/code"]
    assert [name for name in folders if why_no_project(Path(name))] == drives


def test_a_project_may_keep_its_own_temporary_folder(tmp_path, monkeypatch):
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    assert why_no_project(tmp_path / "tmp") and not why_no_project(tmp_path)
