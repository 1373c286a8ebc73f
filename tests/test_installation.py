"""The package as a stranger gets it."""

import subprocess
import sys
import zipfile

import pytest
from hatchling.builders.wheel import WheelBuilder

from tests.test_architecture import PACKAGES, ROOT


def test_the_wheel_holds_every_file_of_the_packages(tmp_path):
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    files = (path for package in PACKAGES for path in (ROOT / package).rglob("[!.]*") if path.is_file())
    expected = {path.relative_to(ROOT).as_posix() for path in files if "__pycache__" not in path.parts}
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected
    assert {
        "pipelines/dagster.yaml",
        "pipelines/templates/report.html",
        "warehouse/sql/tracks.sql",
    } < expected


def python_in(folder, script):
    return subprocess.run([sys.executable, "-c", script], cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize(("first", "own"), [("models", "models/__init__.py"), ("os", "models.py")])
def test_the_api_and_a_users_own_models_work_side_by_side(cli, tmp_path, first, own):
    cli.configure()
    (tmp_path / own).parent.mkdir(exist_ok=True)
    (tmp_path / own).write_text("WHOSE = 'mine'")
    script = f"import {first}, linernotes, models\n"
    script += "print(linernotes.FeatureStore('home').training_set().count(), models.WHOSE)"
    result = python_in(tmp_path, script)
    assert result.stdout == "0 mine\n", result.stderr


def test_a_file_that_hides_another_package_is_named(tmp_path):
    (tmp_path / "features.py").touch()
    assert (
        "linernotes.features.py hides Linernotes' own package"
        in python_in(tmp_path, "import linernotes").stderr
    )
