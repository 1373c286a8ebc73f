import ast
import subprocess
import sys
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

from linernotes.warehouse.dictionary import render

ROOT = Path(__file__).parents[1]
PACKAGES = ["pipelines", "models", "features", "warehouse"]
# Each part imports only those after it.
ORDER = {
    "": "cli server demo captioner pipelines feature_store training_data torch_batches models home features "
    "warehouse settings runtime errors",
    "pipelines": "definitions defs health dagster_instance asset_state report study review captioning "
    "scoring deleting html_pages feeds refresh ingest sources",
    "pipelines.sources": "files services records",
    "models": "audit comparison runs training captioners scoring",
    "features": "search online dataset profiles audio tags text vectors",
}


@cache
def sources():
    """Each module's file, by its name below `linernotes`."""
    own = ROOT / "src/linernotes"
    files = {file.relative_to(own): file for file in own.rglob("*.py")}
    files |= {file.relative_to(ROOT): file for package in PACKAGES for file in (ROOT / package).rglob("*.py")}
    return {
        ".".join(name.with_suffix("").parts): file for name, file in files.items() if name.stem != "__init__"
    }


@cache
def imported_by(module):
    """Also what it imports inside functions, or only for annotations."""
    names = set()
    for node in ast.walk(ast.parse(sources()[module].read_bytes())):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            names |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
    return names


def ours_imported_by(module):
    return {name.removeprefix("linernotes.") for name in imported_by(module)} & sources().keys()


@pytest.mark.parametrize("folder", ORDER)
def test_imports_run_one_way_between_the_parts_of_a_folder(folder):
    inside, order = f"{folder}." * bool(folder), ORDER[folder].split()
    parts = {name: name.removeprefix(inside).split(".")[0] for name in sources() if name.startswith(inside)}
    assert set(parts.values()) == set(order)
    assert not [
        (module, other)
        for module, part in parts.items()
        for other in ours_imported_by(module) & parts.keys()
        if order.index(parts[other]) < order.index(part)
    ]


def test_no_modules_import_each_other_in_a_circle():
    graph = {module: ours_imported_by(module) for module in sources()}
    assert len(list(TopologicalSorter(graph).static_order())) == len(graph)


def test_only_the_folders_about_dagster_import_it():
    users = {".".join(module.split(".")[:2]) for module in sources() if "dagster" in imported_by(module)}
    assert users == {f"pipelines.{each}" for each in ("defs", "health", "dagster_instance", "asset_state")}


def test_the_four_folders_are_imported_only_below_linernotes():
    assert not {name.split(".")[0] for module in sources() for name in imported_by(module)} & set(PACKAGES)


@pytest.mark.parametrize(
    ("script", "heavy"),
    [
        ("import linernotes.cli.main", {"dagster", "pyarrow", "duckdb", "torch"}),
        (
            "import linernotes; linernotes.FeatureStore('home').track_features(['t'])",
            {"dagster", "torch", "linernotes.pipelines", "linernotes.models"},
        ),
        ("import linernotes.pipelines.definitions", {"torch", "transformers", "librosa", "numba", "ray"}),
    ],
)
def test_heavy_libraries_load_only_when_needed(cli, tmp_path, script, heavy):
    cli.configure()
    command = [sys.executable, "-c", f"{script}; import sys; print(*sys.modules)"]
    loaded = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert not heavy & set(loaded.split())


def test_data_dictionary_is_current():
    assert (ROOT / "docs/data-dictionary.md").read_text(encoding="utf-8") == render() + "\n", (
        "run `make docs`"
    )
