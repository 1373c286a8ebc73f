"""The package as a stranger gets it."""

import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.sdist import SdistBuilder
from hatchling.builders.wheel import WheelBuilder

from tests.test_architecture import PACKAGES, ROOT


def checkout_without_symlinks(folder):
    """As git makes it on Windows: a link is a file that holds its target."""
    for name in ("src", *PACKAGES):
        shutil.copytree(ROOT / name, folder / name, symlinks=True)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    for package in PACKAGES:
        (folder / "src/linernotes" / package).unlink()
        (folder / "src/linernotes" / package).write_text(f"../../{package}")
    return folder


def unpacked_sdist(folder):
    [sdist] = SdistBuilder(str(ROOT)).build(directory=str(folder))
    with tarfile.open(sdist) as archive:
        archive.extractall(folder, filter="data")
    return Path(sdist.removesuffix(".tar.gz"))


@pytest.mark.parametrize("source", [lambda _: ROOT, checkout_without_symlinks, unpacked_sdist])
def test_the_wheel_holds_every_file_and_only_linernotes(tmp_path, source):
    [wheel] = WheelBuilder(str(source(tmp_path))).build(directory=str(tmp_path), versions=["standard"])
    folders = {ROOT / "src/linernotes": "linernotes"} | {
        ROOT / name: f"linernotes/{name}" for name in PACKAGES
    }
    expected = [
        f"{name}/{path.relative_to(folder).as_posix()}"
        for folder, name in folders.items()
        for path in folder.rglob("[!.]*")
        if path.is_file() and "__pycache__" not in path.parts
    ]
    with zipfile.ZipFile(wheel) as archive:
        assert sorted(name for name in archive.namelist() if ".dist-info/" not in name) == sorted(expected)
    data = """pipelines/dagster_instance/dagster.yaml warehouse/sql/tracks.sql
        features/profiles/lexicon/artists.txt
        features/profiles/lexicon/genres.txt models/captioners/composing/wordings/any.txt"""
    assert {f"linernotes/{name}" for name in data.split()} < set(expected)


def test_the_api_works_beside_a_users_own_modules_of_the_same_names(cli, tmp_path):
    cli.configure()
    for own in ("pipelines.py", "models/__init__.py", "features.py", "warehouse/__init__.py"):
        (tmp_path / own).parent.mkdir(exist_ok=True)
        (tmp_path / own).write_text("WHOSE = 'mine'")
    script = """import models, linernotes, pipelines
linernotes.dagster_definitions('home')
print(linernotes.FeatureStore('home').training_set().count(), models.WHOSE, pipelines.WHOSE)"""
    result = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert result.stdout == "0 mine mine\n", result.stderr
