"""A home that the first release's own code wrote. It needs that commit, so a shallow clone skips it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from linernotes.home import Home
from linernotes.pipelines.operations.instance import open_instance
from tests.samples import write_catalogue
from tests.test_architecture import ROOT

FIRST_RELEASE = "bb8f053"


@pytest.fixture
def released(tmp_path):
    archive = subprocess.run(["git", "archive", FIRST_RELEASE], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"needs commit {FIRST_RELEASE} in the clone's history")
    (tmp_path / "released").mkdir()
    subprocess.run(["tar", "x"], input=archive.stdout, cwd=tmp_path / "released", check=True)
    return tmp_path / "released"


@pytest.mark.slow
def test_its_history_is_whole_and_a_schedule_that_was_on_is_on(cli, released, tmp_path, quick_settings):
    def python(folder, *arguments):
        homes = {"LINERNOTES_HOME": str(cli.home), "DAGSTER_HOME": str(cli.home / "dagster")}
        command = [sys.executable, *map(str, arguments)]
        return subprocess.run(
            command, cwd=folder, env=os.environ | homes, text=True, stdout=subprocess.PIPE, check=True
        ).stdout

    cli.configure(**quick_settings)
    for command in (["import", write_catalogue(tmp_path)], ["run"]):
        python(released, "-c", "from pipelines.cli.main import main; main()", *command)
    python(
        released, "-m", "dagster", "schedule", "start", "refresh_playlists", "-w", "pipelines/workspace.yaml"
    )

    # As the UI asks. The daemon finds a schedule's state by the same key.
    query = "{ repositoriesOrError { ... on RepositoryConnection {"
    query += " nodes { schedules { name scheduleState { status } } } } } }"
    graphql = Path(sys.executable).with_name("dagster-graphql")
    python(
        ROOT, graphql, "-w", "pipelines/operations/workspace.yaml", "-t", query, "-o", tmp_path / "reply.json"
    )
    [ours] = json.loads((tmp_path / "reply.json").read_bytes())["data"]["repositoriesOrError"]["nodes"]
    assert {each["name"]: each["scheduleState"]["status"] for each in ours["schedules"]} == {
        "refresh_playlists": "RUNNING",
        "retrain_when_changed": "STOPPED",
    }
    details = {row["asset"]: row["details"] for row in cli.json("run")}
    assert "new_vectors=0" in details["audio_embeddings"]
    with open_instance(Home(cli.home)) as instance:
        assert [(run.job_name, run.is_success) for run in instance.get_runs()][1:] == [
            ("cli_run", True),
            ("cli_import", True),
        ]


@pytest.mark.slow
def test_its_linernotes_model_writes_the_same_captions_today(cli, released, tmp_path, quick_settings):
    def first_release(*arguments):
        program = [sys.executable, "-c", "from pipelines.cli.main import main; main()"]
        command = [*program, *map(str, arguments), "--home", cli.home]
        return subprocess.run(command, cwd=released, text=True, stdout=subprocess.PIPE, check=True).stdout

    cli.configure(**quick_settings)
    cli.configure(model={"name": "linernotes"}, training={"max_epochs": 2})
    first_release("import", write_catalogue(tmp_path, audio=False))
    first_release("run", "captioner")
    then = json.loads(first_release("caption", tmp_path / "playlists.jsonl", "--format", "json"))
    now = cli.json("caption", tmp_path / "playlists.jsonl")
    assert len(then) == 30 and [{name: row[name] for name in then[0]} for row in now] == then
