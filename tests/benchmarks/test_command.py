import subprocess
import sys

import pytest
from click.testing import CliRunner

from benchmarks.__main__ import BENCHMARKS, main
from benchmarks.training.command import WEIGHTS


@pytest.mark.parametrize("command", [*BENCHMARKS, *(f"train {name}" for name in WEIGHTS)])
def test_each_command_loads_and_explains_itself(command):
    result = CliRunner().invoke(main, [*command.split(), "--help"], catch_exceptions=False)
    assert result.exit_code == 0
    assert f" {command} [OPTIONS]" in result.output


def test_an_unknown_name_is_a_usage_error():
    assert "No such command 'speed'" in CliRunner().invoke(main, ["speed"]).output


def test_listing_the_benchmarks_imports_none_of_them():
    command = [sys.executable, "-v", "-m", "benchmarks", "--help"]
    listing = subprocess.run(command, capture_output=True, text=True, check=True)
    assert all(f"\n  {name} " in listing.stdout for name in BENCHMARKS)
    assert "import 'benchmarks.groups'" in listing.stderr
    assert "import 'repofill" not in listing.stderr
