import os
import shutil
import sys
import sysconfig

import pytest

from repofill.remedies import command

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="makes links")


def test_the_bare_name_is_used_only_where_it_runs_this_installation(tmp_path, monkeypatch):
    own = shutil.which("repofill", path=sysconfig.get_path("scripts"))
    for folder, program in [("own", own), ("other", shutil.which("true"))]:
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "repofill").symlink_to(program)

    def spelled(*folders):
        monkeypatch.setenv("PATH", os.pathsep.join(str(tmp_path / each) for each in folders))
        return command("doctor")

    assert spelled("own", "other") == "`repofill doctor`"
    assert spelled("other", "own") == spelled("none")
    assert own in spelled("none")
