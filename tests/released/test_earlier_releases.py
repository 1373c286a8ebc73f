"""Homes that each release's own code wrote. It needs those commits, so a shallow clone skips it."""

import json
import os
import subprocess
import sys

import pytest
import requests

from linernotes.cli.main import main
from linernotes.home import Home
from linernotes.pipelines.operations.instance import open_instance
from tests.samples import write_catalogue
from tests.serving import schedule_states, serving
from tests.test_architecture import ROOT

RELEASES = {"bb8f053": "pipelines.cli.main", "d434c4e": "linernotes.cli.main"}


@pytest.fixture(params=RELEASES)
def released(tmp_path, request):
    archive = subprocess.run(["git", "archive", request.param], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"needs commit {request.param} in the clone's history")
    (folder := tmp_path / request.param).mkdir()
    subprocess.run(["tar", "x"], input=archive.stdout, cwd=folder, check=True)
    return folder


def test_every_command_works_in_its_home(cli, released, tmp_path, quick_settings, tiny_bert, monkeypatch):
    def python(*arguments):
        homes = {"LINERNOTES_HOME": str(cli.home), "DAGSTER_HOME": str(cli.home / "dagster")}
        homes["PYTHONPATH"] = str(released / "src")
        command = [sys.executable, *map(str, arguments)]
        return subprocess.run(
            command, cwd=released, env=os.environ | homes, text=True, stdout=subprocess.PIPE, check=True
        ).stdout

    def release(*arguments):
        return python("-c", f"from {RELEASES[released.name]} import main; main()", *arguments)

    def today(*arguments):
        tried.add(arguments[0])
        return cli(*arguments).stdout

    tried, file = {"ui", "serve", "demo", "login"}, write_catalogue(tmp_path)
    cli.configure(**quick_settings, audit={"text_model": str(tiny_bert), "seeds": 1})
    cli.configure(model={"name": "linernotes"}, training={"max_epochs": 2})
    release("import", file)
    release("run")
    python(
        "-m",
        "dagster",
        "schedule",
        "start",
        "refresh_playlists",
        "-w",
        next(released.glob("pipelines/**/workspace.yaml")),
    )
    then = json.loads(release("caption", file, "--format", "json"))
    run_id = (cli.home / "models/current").read_text()
    predicted = f"SELECT prediction FROM predictions WHERE run_id = '{run_id}' ORDER BY 1"
    stored = json.loads(release("sql", predicted, "--format", "json"))

    now = json.loads(today("caption", file, "--format", "json"))
    assert len(then) == 30 and {row["playlist_id"] for row in now} == {row["playlist_id"] for row in then}
    assert cli.sql(predicted) == [tuple(row.values()) for row in stored] != []
    with serving(cli, "ui", "/server_info") as url:
        assert [name for name, state in schedule_states(url).items() if state == "RUNNING"] == [
            "refresh_playlists"
        ]
    with serving(cli, "serve", "/openapi.json") as url:
        reply = requests.post(f"{url}/tracks/features", json={"track_ids": ["rock-0"]}, timeout=60)
        assert len(reply.json()["rows"][0]["embedding"]) == 256
    assert "a home of your own" in cli.error("demo")
    monkeypatch.delenv("SPOTIPY_CLIENT_ID", raising=False)
    assert "SPOTIPY_CLIENT_ID" in cli.error("login")
    assert "exist already" in today("init")
    assert run_id in today("model", "list")
    assert "30" in today("sql", "SELECT count(*) FROM playlists")
    assert "jazz mix" in today("search", "jazz")
    assert "updated 0 playlist snapshots, 0 tracks and 0 tags" in today("import", file)
    cli("sql", "SELECT prediction, reference FROM predictions", "--out", tmp_path / "scored.csv")
    (tmp_path / "authors.csv").write_text(
        "author,caption\n" + "".join(f"{'ab'[n % 2]},Song {n} is {'slow' * (n % 2)}\n" for n in range(20))
    )
    cli.configure(comparison={"models": ["rule", "nn"], "folds": 3})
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
