"""Homes that each release's own code wrote. It needs those commits, so a shallow clone skips it."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from linernotes.cli.main import main
from linernotes.home import Home
from linernotes.pipelines.dagster_instance.instance import open_instance
from tests.samples import write_catalogue
from tests.serving import schedule_states, serving
from tests.test_architecture import ROOT

RELEASES = {"bb8f053": "pipelines.cli.main", "d434c4e": "linernotes.cli.main"}

# One process for all of a release's commands, since its imports take longer than they do.
USE = """
import contextlib, glob, importlib, subprocess, sys
main, file = importlib.import_module(sys.argv[1]).main, sys.argv[2]

def release(*arguments):
    with open(f"{arguments[0]}.out", "w") as out, contextlib.redirect_stdout(out):
        assert not main(arguments, standalone_mode=False)

release("import", file)
[workspace] = glob.glob("pipelines/**/workspace.yaml", recursive=True)
start = ["-m", "dagster", "schedule", "start", "refresh_playlists", "-w", workspace]
with subprocess.Popen([sys.executable, *start]) as starting:
    release("run")
    release("caption", file, "--format", "json")
    release("sql", sys.argv[3], "--format", "json")
sys.exit(starting.returncode)
"""
PREDICTED = "SELECT run_id, prediction FROM predictions WHERE run_id IN (SELECT run_id FROM training_runs)"


@pytest.fixture(params=RELEASES)
def released(tmp_path, request):
    archive = subprocess.run(["git", "archive", request.param], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"needs commit {request.param} in the clone's history")
    (folder := tmp_path / request.param).mkdir()
    subprocess.run(["tar", "x"], input=archive.stdout, cwd=folder, check=True)
    return folder


def running_schedules(cli):
    with serving(cli, "ui", "/server_info") as url:
        return [name for name, state in schedule_states(url).items() if state == "RUNNING"]


def served_vector(cli):
    with serving(cli, "serve", "/openapi.json") as url:
        reply = requests.post(f"{url}/tracks/features", json={"track_ids": ["rock-0"]}, timeout=60)
        return reply.json()["rows"][0]["embedding"]


def test_every_command_works_in_its_home(cli, released, tmp_path, quick_settings, tiny_bert, monkeypatch):
    def today(*arguments):
        tried.add(arguments[0])
        return cli(*arguments).stdout

    tried, file = {"ui", "serve", "review", "demo", "login"}, write_catalogue(tmp_path)
    cli.configure(**quick_settings, audit={"text_model": str(tiny_bert), "seeds": 1})
    cli.configure(model={"name": "linernotes"}, training={"max_epochs": 2})
    homes = {"LINERNOTES_HOME": str(cli.home), "DAGSTER_HOME": str(cli.home / "dagster")}
    subprocess.run(
        [sys.executable, "-c", USE, RELEASES[released.name], file, PREDICTED],
        cwd=released,
        env=os.environ | homes | {"PYTHONPATH": str(released / "src")},
        check=True,
    )
    then, stored = (json.loads((released / f"{name}.out").read_bytes()) for name in ("caption", "sql"))
    run_id = (cli.home / "models/current").read_text()

    assert "30" in today("sql", "SELECT count(*) FROM playlists")
    with ThreadPoolExecutor() as beside:  # the servers are slow to start
        schedules, vector = beside.submit(running_schedules, cli), beside.submit(served_vector, cli)
        now = json.loads(today("caption", file, "--format", "json"))
        assert "jazz mix" in today("search", "jazz")
    assert schedules.result() == ["refresh_playlists"] and len(vector.result()) == 256
    assert len(then) == 30 and {row["playlist_id"] for row in now} == {row["playlist_id"] for row in then}
    kept = [row for row in cli.sql(PREDICTED) if row[0] == run_id]
    assert sorted(kept) == sorted(tuple(row.values()) for row in stored if row["run_id"] == run_id) != []
    assert "a home of your own" in cli.error("demo")
    monkeypatch.delenv("SPOTIPY_CLIENT_ID", raising=False)
    assert "SPOTIPY_CLIENT_ID" in cli.error("login")
    assert "exist already" in today("init")
    assert run_id in today("model", "list")
    assert "updated 0 playlist snapshots, 0 tracks and 0 tags" in today("import", file)
    cli("sql", "SELECT prediction, reference FROM predictions", "--out", tmp_path / "scored.csv")
    (tmp_path / "authors.csv").write_text(
        "author,caption\n" + "".join(f"{'ab'[n % 2]},Song {n} is {'slow' * (n % 2)}\n" for n in range(20))
    )
    cli.configure(comparison={"models": ["rule"], "folds": 3})
    for command in (
        ["status", "--strict"],
        ["report"],
        ["study", "--out", tmp_path / "survey.html"],
        ["export", tmp_path / "copy.duckdb"],
        ["model", "export", run_id, tmp_path / "model.zip"],
        ["embed", tmp_path / "audio", "--out", tmp_path / "vectors.parquet"],
        ["score", tmp_path / "scored.csv"],
        ["audit", tmp_path / "authors.csv"],
        ["compare"],
        ["maintain", "--keep-days", 0],
    ):
        today(*command)
    assert "new_vectors=0, encoder=msd-vgg" in today("run")
    with open_instance(Home(cli.home)) as instance:
        assert [(run.job_name, run.is_success) for run in instance.get_runs()][-2:] == [
            ("cli_run", True),
            ("cli_import", True),
        ]
    today("delete", "--playlist", "p0", "--purge")
    today("maintain")
    assert cli.sql("SELECT count(*) FROM playlists") == [(29,)]
    assert tried == set(main.commands)
