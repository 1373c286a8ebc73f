"""The short form of the benchmark of kills."""

import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_killed_import_purge_upkeep_or_migration_loses_and_doubles_no_row():
    """In a process of its own, since this one has run queries and so cannot fork."""
    command = [sys.executable, "-m", "benchmarks.kills", "--short", "--kills", "4"]
    result = subprocess.run(command, cwd=Path(__file__).parents[3], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "4 kills, 0 trials with a fault" in result.stdout
