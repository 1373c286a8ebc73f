"""Schedules, alerts and the check of the services."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import dagster as dg
import duckdb
import pytest
from dagster._core.remote_origin import (
    RegisteredCodeLocationOrigin,
    RemoteInstigatorOrigin,
    RemoteRepositoryOrigin,
)
from dagster._core.scheduler.instigation import (
    InstigatorState,
    InstigatorStatus,
    InstigatorType,
    ScheduleInstigatorData,
)

from linernotes.home import Home
from linernotes.pipelines.asset_state.asset_rows import ASSET_NAMES
from linernotes.pipelines.asset_state.names import Names
from linernotes.pipelines.dagster_instance.instance import dagster_folder, open_instance
from linernotes.pipelines.defs.graph import own_definitions
from linernotes.pipelines.defs.refreshing.jobs import refresh_job
from tests.pipelines.refresh.scenario import populate
from tests.samples import add, apart
from tests.standins.deezer import tone_mp3
from tests.standins.server import Response

DEFINITIONS = "linernotes.pipelines.definitions"


def make_due(instance, schedule):
    """As if it had been on for a minute, so that the daemon need not wait for the next."""
    location = RegisteredCodeLocationOrigin(DEFINITIONS)
    origin = RemoteInstigatorOrigin(RemoteRepositoryOrigin(location, "__repository__"), schedule)
    since = ScheduleInstigatorData("* * * * *", time.time() - 60)
    instance.add_instigator_state(
        InstigatorState(origin, InstigatorType.SCHEDULE, InstigatorStatus.DECLARED_IN_CODE, since)
    )


@pytest.mark.slow
@pytest.mark.parametrize("previews", [0, 2])
def test_the_daemon_fires_the_schedule_while_a_reader_holds_the_database(deezer, configured, cli, previews):
    for track in (1, 2):
        deezer.add_track(track, preview=track <= previews)
    deezer.add_playlist(1, [1, 2])
    home = configured(deezer=deezer.settings(), refresh={"scheduled": True, "cron": "* * * * *"})
    database = home.store.publish()
    environment = os.environ | {"LINERNOTES_HOME": str(cli.home), "DAGSTER_HOME": str(dagster_folder(home))}
    command = [Path(sys.executable).with_name("dagster-daemon"), "run", "-m", DEFINITIONS]
    with open_instance(home) as instance:
        make_due(instance, "refresh_playlists")
    with (
        duckdb.connect(database) as reader,  # not even read-only
        open_instance(home) as instance,
        subprocess.Popen(
            command, env=environment, start_new_session=True, stdout=subprocess.DEVNULL
        ) as daemon,
    ):
        try:
            for _ in range(480):
                if finished := [run for run in instance.get_runs() if run.is_finished]:
                    break
                assert daemon.poll() is None
                time.sleep(0.5)
        finally:
            os.killpg(daemon.pid, signal.SIGKILL)
        assert reader.execute("SELECT count(*) FROM playlists").fetchall() == [(0,)]
    assert (finished[-1].tags["dagster/schedule_name"], finished[-1].is_success) == (
        "refresh_playlists",
        True,
    )
    with duckdb.connect(database, read_only=True) as reader:
        counts = "SELECT (SELECT count(*) FROM playlist_tracks), count(*) FROM audio_embeddings"
        assert reader.execute(counts).fetchall() == [(2, previews)]


def test_schedules_start_off_and_data_assets_have_freshness_policies_and_pools(tmp_path):
    defs = own_definitions(tmp_path / "absent")
    assert {schedule.default_status for schedule in defs.schedules} == {dg.DefaultScheduleStatus.STOPPED}
    with dg.DagsterInstance.ephemeral():
        graph = defs.resolve_asset_graph()
    assert (
        graph.get(dg.AssetKey("playlists")).freshness_policy.fail_window.to_timedelta().total_seconds()
        == 36 * 3600
    )
    assert graph.get(dg.AssetKey("previews")).pools == {"services"}
    assert not (tmp_path / "absent").exists()


def test_retraining_waits_until_enough_has_changed(trained):
    home = Home(trained.home)

    def requested():
        defs = own_definitions(home.path)
        with open_instance(home) as instance:
            context = dg.build_schedule_context(instance, repository_def=defs.get_repository_def())
            [request] = defs.resolve_schedule_def("retrain_when_changed").evaluate_tick(context).run_requests
        return request.asset_selection and {key.path[-1] for key in request.asset_selection}

    untrained = {*ASSET_NAMES[1 : ASSET_NAMES.index("training_set")], "suggested_captions", "report"}
    assert {"audio_embeddings", "playlist_profiles"} < untrained
    for count, selection in [(2, untrained), (20, None)]:
        add(home.store, [apart(f"new{number}") for number in range(count)])
        trained("run", "dataset")
        assert requested() == selection


def test_a_failed_refresh_is_posted_once_and_fails_strict_status_until_it_is_mended(
    deezer, configured, cli, webhook
):
    deezer.add_playlist(1, [1])
    configured(deezer=deezer.settings())
    deezer.script = lambda request: Response({"error": {"message": "<!channel>"}})
    cli.error("run", "playlists")
    assert "Deezer answered" in cli.error("status", "--strict")
    cli("status")
    [alert] = webhook()
    assert (alert["kind"], alert["asset"], "<" in alert["text"]) == ("failed", "playlists", False)
    deezer.script = lambda request: None
    cli("run", "playlists")
    cli("status", "--strict")
    assert len(webhook()) == 1


def test_one_failed_service_is_reported_while_the_run_goes_on(
    deezer, spotify, configured, cli, webhook, monkeypatch
):
    deezer.add_playlist(1, [1])
    configured(deezer=deezer.settings(), spotify=spotify.settings(playlists=["abc"]))
    monkeypatch.delenv("SPOTIPY_CLIENT_ID")
    cli("run", "dataset")
    assert "SPOTIPY_CLIENT_ID is not set" in cli.error("status", "--strict")
    assert len(webhook()) == 1


def test_the_sensor_posts_an_overdue_refresh_and_again_if_the_webhook_was_down(
    deezer, configured, cli, webhook, bystander
):
    home = configured(deezer=deezer.settings(), refresh={"overdue_after_hours": 1e-9})
    with open_instance(home) as instance:
        sensor = own_definitions(home.path).resolve_sensor_def("watch_refreshes")
        for status in (404, 200, 200):
            bystander.script = lambda request, status=status: Response({}, status)
            sensor.evaluate_tick(dg.build_sensor_context(instance))
    assert [alert["kind"] for alert in webhook()] == ["overdue"] * 2
    assert "overdue" in cli.error("status", "--strict")


def test_a_refused_import_raises_no_alarm(cli, webhook, tmp_path):
    cli.error("import", tmp_path / "absent.csv")
    cli("status", "--strict")
    assert not webhook()


def test_check_services_makes_a_call_of_each_kind_and_reports_what_differs(
    deezer, spotify, discogs, configured, cli
):
    assert "No service is enabled" in cli.error("status", "--check-services")
    configured(**populate(deezer, spotify, discogs))
    discogs.add_release("Kurt Vile", "Childish Prodigy")
    deezer.audio = lambda track_id: tone_mp3(440, 30)
    rows = cli.json("status", "--check-services")
    assert ({row["result"] for row in rows}, len(rows)) == ({"ok"}, 11)

    deezer.script = lambda request: (
        Response({"id": 1, "genres": ["Pop"]}) if "/album" in request.path else None
    )
    discogs.script = lambda request: Response({"results": []})
    result = cli.invoke("status", "--check-services", "--format", "json")
    differing = {row["check"] for row in json.loads(result.stdout) if row["result"] == "differs"}
    assert (result.exit_code, differing) == (1, {"an album", "a search", "the rate headers"})


def test_a_refused_discogs_token_fails_strict_status(deezer, discogs, configured, cli, monkeypatch):
    deezer.add_playlist(1, [1])
    configured(deezer=deezer.settings(), discogs=discogs.settings())
    monkeypatch.setenv("DISCOGS_TOKEN", "wrong")
    cli("run", "track_tags")
    assert "DISCOGS_TOKEN" in cli.error("status", "--strict")


def test_a_scheduled_run_that_died_while_starting_is_failed_and_reported(configured, cli, monkeypatch):
    with open_instance(configured()) as instance:
        instance.add_run(
            dg.DagsterRun("refresh", tags=refresh_job(Names()).tags, status=dg.DagsterRunStatus.STARTING)
        )
    cli("status", "--strict")
    monkeypatch.setattr("linernotes.pipelines.dagster_instance.liveness._START_UP_SECONDS", 0)
    assert "was killed" in cli.error("status", "--strict")


def test_a_bad_cron_is_explained(cli):
    cli.configure(refresh={"cron": "0 25 * * *"})
    assert "`cron`" in cli.error("run")
