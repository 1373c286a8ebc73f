import ast
import subprocess
import sys
from pathlib import Path

import pytest

from linernotes.warehouse.dictionary import render

ROOT = Path(__file__).parents[1]
PACKAGES = ["linernotes", "pipelines", "models", "features", "warehouse"]


def imported_by(folder):
    nodes = [
        node for file in (ROOT / folder).rglob("*.py") for node in ast.walk(ast.parse(file.read_bytes()))
    ]
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    return {name.partition(".")[0] for name in names}


@pytest.mark.parametrize("package", PACKAGES)
def test_imports_run_one_way_and_only_pipelines_knows_dagster(package):
    assert not imported_by(package) & set(PACKAGES[: PACKAGES.index(package)])
    assert ("dagster" in imported_by(package)) == (package == "pipelines")


def test_sources_are_plain_python():
    assert "dagster" not in imported_by("pipelines/sources")


@pytest.mark.parametrize(
    ("module", "heavy"),
    [
        ("linernotes.cli.main", {"dagster", "pyarrow", "duckdb", "torch"}),
        ("linernotes", {"dagster", "torch"}),
        ("linernotes.pipelines.definitions", {"torch", "transformers", "librosa", "numba", "ray"}),
    ],
)
def test_heavy_libraries_load_only_when_needed(module, heavy):
    script = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not heavy & set(loaded.split())


def test_data_dictionary_is_current():
    assert (ROOT / "docs/data-dictionary.md").read_text(encoding="utf-8") == render() + "\n", (
        "run `make docs`"
    )
