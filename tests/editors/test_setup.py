"""`repofill setup`. test_helix.py runs what it prints for Helix."""

from tests.editors.machine import printed_configuration
from tests.editors.neovim import readme_configuration


def test_neovim_gets_the_configuration_that_the_readme_has():
    assert printed_configuration("neovim") == readme_configuration()
