"""What a run leaves in Dagster's history: metadata, versions and its log."""

import os
import signal
import subprocess
import time

import dagster as dg
import pytest

from linernotes.home import Home
from linernotes.pipelines.asset_state.asset_rows import ASSET_NAMES
from linernotes.pipelines.dagster_instance.instance import open_instance
from linernotes.pipelines.defs.graph import own_definitions
from linernotes.runtime.progress import progress
from tests.samples import write_catalogue, write_jsonl


def latest(cli):
    with open_instance(Home(cli.home)) as instance:
        events = {each: instance.get_latest_materialization_event(dg.AssetKey(each)) for each in ASSET_NAMES}
    return {name: event.asset_materialization for name, event in events.items() if event}


def metadata(cli):
    return {
        name: {key: entry.value for key, entry in made.metadata.items()} for name, made in latest(cli).items()
    }


def data_versions(cli):
    return {name: made.tags["dagster/data_version"] for name, made in latest(cli).items()}


def last_log(cli):
    with open_instance(Home(cli.home)) as instance:
        return instance.all_logs(instance.get_runs(limit=1)[0].run_id)


@pytest.mark.slow
def test_data_versions_change_with_the_rows_and_unchanged_tables_are_not_scanned(trained, tmp_path):
    before = data_versions(trained)
    trained("run")
    checks = [
        e.dagster_event.event_specific_data
        for e in last_log(trained)
        if e.dagster_event_type == dg.DagsterEventType.ASSET_CHECK_EVALUATION
    ]
    assert {check.metadata["tables_scanned"].value for check in checks if check.metadata} == {0}
    trained("maintain", "--keep-days", 0)
    trained("run", "predictions")
    assert data_versions(trained) == before

    trained("import", write_jsonl(tmp_path / "new.jsonl", [{"id": "new", "tracks": [{"id": "rock-0"}]}]))
    trained("run", "suggested_captions")
    changed = {name for name, version in data_versions(trained).items() if version != before[name]}
    assert changed == {"playlists", "dataset", "playlist_profiles", "suggested_captions"}


def test_assets_show_rows_of_the_current_model_and_why_they_were_skipped(trained):
    trained.configure(training={"max_epochs": 1})
    trained("run", "scores")
    shown = metadata(trained)
    [(run_id, tested)] = trained.sql(
        "SELECT run_id, count(*) FROM predictions GROUP BY 1 ORDER BY max(stored_at) DESC LIMIT 1"
    )
    assert (shown["predictions"]["dagster/row_count"], shown["predictions"]["rows_of"]) == (
        tested,
        "the current model",
    )
    assert (shown["scores"]["run_id"], shown["scores"]["internal_playlists"]) == (run_id, tested)
    assert " to " in shown["scores"]["internal_cider_95%_interval"]
    assert all("preview" in each for each in shown.values() if each.get("dagster/row_count"))
    assert all(
        "no caption with an author" in each["skipped"] for name, each in shown.items() if "audit" in name
    )


def test_every_definition_has_a_description_and_every_asset_a_code_version(tmp_path):
    defs = own_definitions(tmp_path)
    assert all(each.description for each in (*defs.schedules, *defs.sensors, *defs.jobs))
    with dg.DagsterInstance.ephemeral():
        assert all(
            spec.code_version for spec in defs.resolve_all_asset_specs() if spec.group_name != "settings"
        )


def test_warnings_progress_and_a_plain_cause_reach_the_run_log(cli, tmp_path, monkeypatch):
    cli("import", write_catalogue(tmp_path, count=3))
    (tmp_path / "audio/rock-0.wav").write_bytes(b"not audio")

    def slow_and_broken(*_):
        with progress("Asking", 8, "albums") as bar:
            bar.update(3)
            time.sleep(0.3)
        raise KeyError("lost")

    monkeypatch.setattr("linernotes.pipelines.dagster_instance.run_log.PROGRESS_SECONDS", 0.1)
    monkeypatch.setattr("linernotes.pipelines.defs.features.assets.look_up_albums", slow_and_broken)
    shown = cli.error("run", "previews", "track_tags")
    log = [(entry.level, entry.user_message) for entry in last_log(cli) if not entry.is_dagster_event]
    assert (30, "1 of 9 clips gave no vector: the `previews` view says why") in log
    assert (20, "Asking: 3 of 8 albums") in log
    assert (40, shown.removeprefix("Error: ")) in log and "KeyError" not in shown


@pytest.mark.parametrize("section", ["audio", "tags"])
def test_an_imported_encoder_without_vectors_stops_the_run(trained, section):
    trained.configure(**{section: {"encoder": "imported:typo"}})
    stored = {"audio": "msd-vgg", "tags": "minilm"}[section]
    assert f"imported:typo, which has no vectors here. The stored encoders are: {stored}." in trained.error(
        "run"
    )
    assert trained.sql("SELECT count(*) FROM training_runs") == [(1,)]


def test_ctrl_c_says_interrupted(configured, cli, deezer):
    deezer.add_playlist(1, [1])
    deezer.script = lambda request: os.kill(run.pid, signal.SIGINT)
    configured(deezer=deezer.settings())
    with cli.spawn("run", stderr=subprocess.PIPE) as run:
        message = run.communicate()[1]
    assert (run.returncode, message.splitlines()[-1]) == (
        130,
        "Error: The work was interrupted. Run it again to go on from where it stopped",
    )
