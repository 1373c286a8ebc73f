"""Our definitions inside another team's Dagster project."""

import re
import runpy
from contextlib import chdir

import dagster as dg
import pytest

from linernotes import LinernotesError, dagster_definitions
from linernotes.home import Home
from tests.cli import Cli
from tests.samples import write_catalogue
from tests.test_architecture import ROOT


@pytest.fixture
def home(tmp_path):
    cli = Cli(tmp_path / "music-home")
    cli.configure(tags={"encoder": "imported:none"})
    cli("import", write_catalogue(tmp_path, count=6))
    return cli


@pytest.fixture
def project(home, instance, tmp_path):
    """The example in the docs."""
    [code] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/your-dagster.md").read_text("utf-8"), re.S)
    (tmp_path / "project.py").write_text(code)
    with chdir(tmp_path):
        yield runpy.run_path("project.py")["defs"]


@pytest.fixture
def instance(tmp_path):
    (tmp_path / "theirs").mkdir()
    with dg.DagsterInstance.local_temp(str(tmp_path / "theirs")) as instance:
        yield instance


def tick(defs, instance):
    defs.resolve_sensor_def("music_watch_refreshes").evaluate_tick(dg.build_sensor_context(instance))


def test_a_downstream_asset_reads_the_rows_of_the_same_run(project, instance, capsys):
    theirs = dg.define_asset_job(
        "refresh",
        dg.AssetSelection.assets("report").upstream() | dg.AssetSelection.assets(["music", "previews"]),
    )
    defs = dg.Definitions.merge(project, dg.Definitions(jobs=[theirs]))
    assert defs.resolve_job_def("refresh").execute_in_process(instance=instance).success
    assert "9 vectors" in capsys.readouterr().out


def test_our_jobs_keep_to_our_assets_and_their_jobs_keep_their_executor(project, tmp_path):
    two = dg.Definitions.merge(project, dagster_definitions(tmp_path / "other", key_prefix=["more", "music"]))
    dg.Definitions.validate_loadable(two)
    assert two.executor is dg.multiprocess_executor
    for name in ("music_refresh", "music_retrain"):
        job = two.resolve_job_def(name)
        assert {tuple(key.path[:-1]) for key in job.asset_layer.executable_asset_keys} == {("music",)}
        assert job.executor_def.name == "in_process"
    assert not (tmp_path / "other").exists()
    with pytest.raises(LinernotesError, match="only letters"):
        dagster_definitions(tmp_path, key_prefix="my music")


def test_the_sensor_fails_and_reports_only_our_runs(project, home, instance, webhook, monkeypatch):
    @dg.asset
    def dataset():
        raise ValueError("their fault")

    dg.materialize([dataset], instance=instance, raise_on_error=False)
    monkeypatch.setattr("linernotes.pipelines.dagster_instance.liveness._START_UP_SECONDS", 0)
    ours = project.resolve_job_def("music_refresh")
    runs = {
        "theirs, long": dg.DagsterRun("refresh", status=dg.DagsterRunStatus.STARTED),
        "theirs, starting": dg.DagsterRun("music_refresh", status=dg.DagsterRunStatus.STARTING),
        "mixed": dg.DagsterRun(
            "__ASSET_JOB",
            asset_selection={dg.AssetKey("report"), dg.AssetKey(["music", "dataset"])},
            status=dg.DagsterRunStatus.STARTING,
        ),
        "ours, killed": dg.DagsterRun(ours.name, tags=ours.tags, status=dg.DagsterRunStatus.STARTED),
    }
    for run in runs.values():
        instance.add_run(run)
    (home.home / f"locks/run-{runs['ours, killed'].run_id}.lock").touch()
    tick(project, instance)
    assert [name for name, run in runs.items() if instance.get_run_by_id(run.run_id).is_failure] == [
        "ours, killed"
    ]
    assert [alert["cause"] for alert in webhook()] == [
        "The music_refresh run failed: Its process was killed."
    ]


def test_a_live_run_of_ours_is_left_alone(project, instance, monkeypatch):
    monkeypatch.setattr("linernotes.pipelines.dagster_instance.liveness._START_UP_SECONDS", 0)
    seen = []

    def look_up_albums(*_):
        tick(project, instance)
        seen.extend(run.status for run in instance.get_runs())
        return {}

    monkeypatch.setattr("linernotes.pipelines.defs.features.assets.look_up_albums", look_up_albums)
    assert project.resolve_job_def("music_refresh").execute_in_process(instance=instance).success
    assert seen == [dg.DagsterRunStatus.STARTED]


@pytest.mark.parametrize("mistake", ["[audio\n", "[refresh]\ncron = '0 25 * * *'\n", "deezer = 1\n"])
def test_a_mistake_in_the_settings_leaves_the_schedule_on_and_is_posted_once(
    home, instance, webhook, mistake
):
    home.configure(refresh={"scheduled": True, "cron": "0 5 * * *"})
    file = Home(home.home).settings_file
    right = file.read_text()
    dagster_definitions(home.home)
    file.write_text(mistake)

    defs = dagster_definitions(home.home, key_prefix="music")
    schedule = defs.resolve_schedule_def("music_refresh_playlists")
    assert (schedule.cron_schedule, schedule.default_status) == (
        "0 5 * * *",
        dg.DefaultScheduleStatus.RUNNING,
    )
    job = defs.resolve_job_def("music_refresh")
    assert not job.execute_in_process(instance=instance, raise_on_error=False).success
    tick(defs, instance)
    home.error("run")
    file.write_text(right)
    tick(defs, instance)
    [alert] = webhook()
    assert alert["cause"].startswith(str(file)) and "Options" not in alert["cause"]


def test_no_refresh_is_started_while_one_of_ours_is_unfinished(tmp_path, instance):
    defs = dagster_definitions(tmp_path / "home", key_prefix="music")
    job, schedule = (
        defs.resolve_job_def("music_refresh"),
        defs.resolve_schedule_def("music_refresh_playlists"),
    )
    instance.add_run(dg.DagsterRun(job.name, status=dg.DagsterRunStatus.STARTED))
    assert isinstance(schedule(dg.build_schedule_context(instance)), dg.RunRequest)
    instance.add_run(dg.DagsterRun(job.name, tags=job.tags, status=dg.DagsterRunStatus.STARTED))
    for skipped in (
        schedule(dg.build_schedule_context(instance)),
        defs.resolve_sensor_def("music_watch_feeds")(dg.build_sensor_context(instance)),
    ):
        assert skipped.skip_message == "The last music_refresh has not finished."
